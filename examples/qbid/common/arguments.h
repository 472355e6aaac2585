/*
 * The command line, through GOption. Take a value as G_OPTION_ARG_STRING (or
 * FILENAME) and convert it with "common/values.h".
 */
#ifndef COMMON_ARGUMENTS_H
#define COMMON_ARGUMENTS_H

#include "common/errors.h"

#include <qbid/options.h>

typedef struct subcommand {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} subcommand_t;

/* Runs the one that argv[1] names, or prints the list, which ends with {0}. */
int run_subcommand(const subcommand_t *commands, const char *summary, int argc,
                   char **argv);

typedef struct syntax {
    const char *operands; /* Such as "LOG...". */
    const char *summary;  /* Shown above the options. */
    const char *details;  /* Shown below them: examples. May be NULL. */
    const GOptionEntry *entries;
    GOptionGroup *group; /* More options, taken over. May be NULL. */
    int least, most;     /* How many operands. */
} syntax_t;

/*
 * Handles --help and bad usage. Returns the number of operands, which are left
 * in argv from index 1, with NULL after them.
 */
int parse_arguments(const syntax_t *syntax, int argc, char **argv);

/* Frees the strings and lists that parsing stored through these entries. */
void free_arguments(const GOptionEntry *entries);

#define JSON_OPTION(flag)                                                      \
    {                                                                          \
        "json", 0, 0, G_OPTION_ARG_NONE, (flag), "Print one JSON object", NULL \
    }

/* The library's options from a NULL-terminated list of NAME=VALUE, or NULL. */
qbid_options_t *options_from_settings(char *const *settings);

typedef qbid_status_t (*describe_option_fn)(const char *kind, size_t index,
                                            qbid_option_info_t *info,
                                            qbid_error_t *err);

/* Prints what --set takes for one model, strategy, mechanism or planner. */
void print_library_options(describe_option_fn describe, const char *kind);

/* The same for a part of the library that has only one kind. */
void print_component_options(qbid_status_t (*describe)(size_t index,
                                                       qbid_option_info_t *info,
                                                       qbid_error_t *err));

#endif
