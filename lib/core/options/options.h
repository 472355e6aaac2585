/* The contents of a qbid_options_t. Numbers are kept as their exact text. */
#ifndef QB_CORE_OPTIONS_H
#define QB_CORE_OPTIONS_H

#include <qbid/options.h>

typedef struct qb_setting {
    char *name, *value;
} qb_setting_t;

struct qbid_options {
    qb_setting_t *settings;
    size_t count, capacity;
};

#endif
