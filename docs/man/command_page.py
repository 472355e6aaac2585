"""Usage: command_page.py VERSION QBID TEMPLATE

Prints the command's man page: the template, with each subcommand's --help.
"""

import re
import subprocess
import sys
from pathlib import Path


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return "\n".join(r"\&" + line if line.startswith(".") else line for line in text.split("\n"))


def verbatim(text: str) -> str:
    return f".PP\n.nf\n{escape(text)}\n.fi\n"


def options(block: str) -> str:
    entries = re.findall(r"^  (-\S+)\s+(.*(?:\n {3,}.*)*)", block, re.MULTILINE)
    return "".join(f".TP\n.B {escape(flag)}\n{escape(' '.join(text.split()))}\n" for flag, text in entries)


def describe(program: str, words: list[str]) -> str:
    text = subprocess.check_output([program, *words, "--help"], encoding="utf-8")
    if "\nCommands:\n" in text:
        names = re.findall(r"^  (\w+)  ", text.partition("\nCommands:\n")[2], re.MULTILINE)
        return "".join(describe(program, [*words, name]) for name in names)

    page = f".SS qbid {' '.join(words)}\n"
    for block in text.strip().split("\n\n"):
        heading, _, body = block.partition("\n")
        if heading == "Usage:":
            page += f".B {escape(body.strip())}\n"
        elif heading.lower().endswith("options:") and body.startswith("  -"):
            page += "" if heading == "Help Options:" else options(body)
        elif "\n " in block or block.startswith(" "):
            page += verbatim(block)
        else:
            page += f".PP\n{escape(block)}\n"
    return page


def main() -> None:
    version, program, template = sys.argv[1:]
    page = Path(template).read_text().replace("@COMMANDS@\n", describe(program, []))
    sys.stdout.write(page.replace("@VERSION@", version))


if __name__ == "__main__":
    main()
