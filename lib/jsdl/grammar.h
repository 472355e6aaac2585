/*
 * Which element holds which field, in the order that the schemas ask for.
 * Reading and writing both follow these tables.
 */
#ifndef QB_JSDL_GRAMMAR_H
#define QB_JSDL_GRAMMAR_H

#include "job/details.h"
#include "jsdl/node.h"

/* The elements in which foreign ones can stay. */
typedef enum qb_jsdl_place {
    QB_IN_PARENT, /* For an element whose schema lets no foreign ones in. */
    QB_IN_DEFINITION,
    QB_IN_DESCRIPTION,
    QB_IN_IDENTIFICATION,
    QB_IN_APPLICATION,
    QB_IN_PROGRAM,
    QB_IN_RESOURCES,
    QB_IN_OS,
    QB_IN_OS_TYPE,
    QB_IN_ARCHITECTURE,
    QB_IN_PART,
    QB_IN_SOURCE,
    QB_IN_TARGET
} qb_jsdl_place_t;

/* Inside a part, a text's field is a qb_part_text_t. */
typedef enum qb_element_kind {
    /* These have children, and their field is their place. */
    QB_GROUP,
    QB_NAMING_GROUP, /* Not valid without its first child. */
    QB_PROGRAM,
    /* So has this, and its field is a qb_part_kind_t. */
    QB_PART,
    /* These hold a text. */
    QB_TEXT,
    QB_PATH,       /* With the file system that it is in. */
    QB_LABEL,      /* An NCName. */
    QB_WORD,       /* One of `words`. */
    QB_OPEN_WORD,  /* Any word, of which only `words` are valid. */
    QB_URI,        /* Any text, of which only URIs are valid. */
    QB_TRUTH,      /* "true" or "false". */
    QB_EXACT_TEXT, /* The text that the element before could not hold. */
    QB_ID,         /* The id, if the definition's attribute could not. */
    /* These add to a list. */
    QB_ITEM,
    QB_DEPENDENCY,
    /* These hold a number. */
    QB_NUMBER,
    QB_SWITCH,
    QB_COUNT_OR_CPUS, /* An attribute, words[0], can stand for the number. */
    /* These hold a range. */
    QB_RANGE,
    QB_WALL_LIMIT,
    QB_WALL_RANGE /* The range, if a whole upper limit could not say it. */
} qb_element_kind_t;

/* A table of these ends with {0}. */
typedef struct qb_element {
    const char *name;
    qb_space_t space;
    qb_element_kind_t kind;
    int field;
    const struct qb_element *children;
    const char *const *words;
    const char *fallback; /* What to write if it is required and unset. */
} qb_element_t;

extern const qb_element_t qb_jsdl_definition;

/* The ways to write a program. Reading takes SPMD's children in all. */
extern const qb_element_t qb_jsdl_posix, qb_jsdl_hpc, qb_jsdl_spmd;

/* The tables in which to look for an element that is out of place. */
extern const qb_element_t *const qb_jsdl_main_tables[];

/* What QB_OFFER_CHARGING holds for each qbid_charging_t. */
extern const char *const qb_charging_words[];

/* The text that names the file system of a QB_PATH. */
int qb_path_file_system(int field);

#endif
