/*
 * Which element holds which field, in the order that the schemas ask for.
 * Reading and writing both follow these tables.
 */
#ifndef QB_JSDL_GRAMMAR_H
#define QB_JSDL_GRAMMAR_H

#include "job/details.h"
#include "job/job.h"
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

/* Inside a part, a text's field is a qb_job_part_text_t. */
typedef enum qb_jsdl_element_kind {
    /* These have children, and their field is their place. */
    QB_JSDL_GROUP,
    QB_JSDL_NAMING_GROUP, /* Not valid without its first child. */
    QB_JSDL_PROGRAM,
    /* So has this, and its field is a qb_job_part_kind_t. */
    QB_JSDL_PART,
    /* These hold a text. */
    QB_JSDL_TEXT,
    QB_JSDL_PATH,       /* With the file system that it is in. */
    QB_JSDL_LABEL,      /* An NCName. */
    QB_JSDL_WORD,       /* One of `words`. */
    QB_JSDL_OPEN_WORD,  /* Any word, of which only `words` are valid. */
    QB_JSDL_URI,        /* Any text, of which only URIs are valid. */
    QB_JSDL_TRUTH,      /* "true" or "false". */
    QB_JSDL_EXACT_TEXT, /* The text that the element before could not hold. */
    QB_JSDL_ID,         /* The id, if the definition's attribute could not. */
    /* These add to a list. */
    QB_JSDL_ITEM,
    QB_JSDL_DEPENDENCY, /* Its attribute "after" is one of `words`. */
    QB_JSDL_REQUEST,    /* So is its attribute "per". */
    /* These hold a number. */
    QB_JSDL_NUMBER,
    QB_JSDL_SWITCH,
    QB_JSDL_COUNT_OR_CPUS, /* An attribute, words[0], can stand for the number.
                            */
    /* These hold a range. */
    QB_JSDL_RANGE,
    QB_JSDL_WALL_LIMIT,
    QB_JSDL_WALL_RANGE /* The range, if a whole upper limit could not say it. */
} qb_jsdl_element_kind_t;

/* A table of these ends with {0}. */
typedef struct qb_jsdl_element {
    const char *name;
    qb_xml_space_t space;
    qb_jsdl_element_kind_t kind;
    int field;
    const struct qb_jsdl_element *children;
    const char *const *words;
    const char *fallback; /* What to write if it is required and unset. */
} qb_jsdl_element_t;

extern const qb_jsdl_element_t qb_jsdl_definition;

/* The ways to write a program. Reading takes SPMD's children in all. */
extern const qb_jsdl_element_t qb_jsdl_posix, qb_jsdl_hpc, qb_jsdl_spmd;

/* The tables in which to look for an element that is out of place. */
extern const qb_jsdl_element_t *const qb_jsdl_main_tables[];

/* What QB_OFFER_CHARGING holds for each qbid_charging_t. */
extern const char *const qb_jsdl_charging_words[];

/* The text that names the file system of a QB_JSDL_PATH. */
int qb_jsdl_path_file_system(int field);

#endif
