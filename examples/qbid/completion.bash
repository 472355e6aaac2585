# Bash completion for qbid. It asks the command itself, so it is never stale.
# shellcheck shell=bash

_qbid() {
    local word=${COMP_WORDS[COMP_CWORD]} command=("$1") help choices index=1
    help=$("$1" --help 2>/dev/null) || return
    while [[ $help == *$'\nCommands:\n'* ]] && ((index < COMP_CWORD)); do
        command+=("${COMP_WORDS[index++]}")
        help=$("${command[@]}" --help 2>/dev/null) || return
    done

    if [[ $word == -* ]]; then
        choices=$(sed -n 's/^  \(-., \)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
    elif [[ $help == *$'\nCommands:\n'* ]]; then
        choices=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _qbid qbid
