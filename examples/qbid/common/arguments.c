#include "common/arguments.h"

#include <stdio.h>
#include <string.h>

static void list_subcommands(FILE *stream, const subcommand_t *commands,
                             const char *summary)
{
    const char *program = g_get_prgname();
    fprintf(stream, "Usage:\n  %s COMMAND [OPTION…]\n\n%s\n\nCommands:\n",
            program, summary);
    for (const subcommand_t *command = commands; command->name; command++)
        fprintf(stream, "  %-9s  %s\n", command->name, command->summary);
    fprintf(stream, "\n'%s COMMAND --help' describes one.\n", program);
}

int run_subcommand(const subcommand_t *commands, const char *summary, int argc,
                   char **argv)
{
    if (argc < 2) {
        list_subcommands(stderr, commands, summary);
        return EXIT_BAD_USAGE;
    }
    const char *const asks_for_help[] = {"--help", "-h", "help", NULL};
    if (g_strv_contains(asks_for_help, argv[1])) {
        list_subcommands(stdout, commands, summary);
        return EXIT_SUCCESS;
    }
    for (const subcommand_t *command = commands; command->name; command++)
        if (strcmp(command->name, argv[1]) == 0) {
            char *program = g_strjoin(" ", g_get_prgname(), argv[1], NULL);
            g_set_prgname(program);
            g_free(program);
            return command->run(argc - 1, argv + 1);
        }
    die_usage("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command",
              argv[1]);
}

/* GOption leaves "--" in place when an operand after it starts with a dash. */
static int drop_separator(int argc, char **argv)
{
    int kept = 1;
    bool dropped = false;
    for (int i = 1; i < argc; i++)
        if (!dropped && strcmp(argv[i], "--") == 0)
            dropped = true;
        else
            argv[kept++] = argv[i];
    argv[kept] = NULL;
    return kept - 1;
}

int parse_arguments(const syntax_t *syntax, int argc, char **argv)
{
    GOptionContext *context = g_option_context_new(syntax->operands);
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_set_description(context, syntax->details);
    /* As the main group, its options show under a plain --help. */
    if (syntax->group)
        g_option_context_set_main_group(context, syntax->group);
    if (syntax->entries)
        g_option_context_add_main_entries(context, syntax->entries, NULL);

    GError *error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        die_usage("%s", error->message);
    g_option_context_free(context);

    int operands = drop_separator(argc, argv);
    if (operands < syntax->least)
        die_usage("expected %s", syntax->operands);
    if (operands > syntax->most)
        die_usage("unexpected argument '%s'", argv[syntax->most + 1]);
    return operands;
}

void free_arguments(const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == G_OPTION_ARG_STRING ||
            entry->arg == G_OPTION_ARG_FILENAME)
            g_clear_pointer((char **)entry->arg_data, g_free);
        else if (entry->arg == G_OPTION_ARG_STRING_ARRAY ||
                 entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((char ***)entry->arg_data, g_strfreev);
}

qbid_options_t *options_from_settings(char *const *settings)
{
    qbid_options_t *options = NULL;
    qbid_error_t err;
    check_input(qbid_options_new(&options, &err), &err);
    for (; settings && *settings; settings++) {
        char **parts = g_strsplit(*settings, "=", 2);
        if (g_strv_length(parts) != 2)
            die_usage("'%s' is not NAME=VALUE", *settings);
        check_usage(qbid_options_set(options, parts[0], parts[1], &err), &err);
        g_strfreev(parts);
    }
    return options;
}

static void print_option(const qbid_option_info_t *info)
{
    printf("%s=%s (%s)\n    %s\n", info->name, info->fallback, info->values,
           info->help);
}

void print_component_options(qbid_status_t (*describe)(size_t index,
                                                       qbid_option_info_t *info,
                                                       qbid_error_t *err))
{
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t index = 0; describe(index, &info, NULL) == QBID_OK; index++)
        print_option(&info);
}

void print_library_options(describe_option_fn describe, const char *kind)
{
    qbid_option_info_t info = {.size = sizeof info};
    qbid_error_t err;
    qbid_status_t status;
    size_t index = 0;
    for (; (status = describe(kind, index, &info, &err)) == QBID_OK; index++)
        print_option(&info);
    if (status != QBID_DONE)
        check_usage(status, &err);
    if (!index)
        printf("%s has no options.\n", kind);
}
