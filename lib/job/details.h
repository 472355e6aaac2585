/*
 * The rest of a job's description. It hangs off the job only once a part of it
 * is set, so a job from a log costs no more than its plain fields.
 */
#ifndef QB_JOB_DETAILS_H
#define QB_JOB_DETAILS_H

#include "job/fields.h"
#include "job/range.h"
#include "job/words.h"

/* Numbers and texts from this identifier on are details. */
#define QB_FIRST_DETAIL QBID_JOB_EXCLUSIVE

/* Fields that only documents fill; they follow the public ones. */
enum {
    /* What a dialect says outside the ranges, for the plain numbers. */
    QB_JOB_STATED_WALL_TIME = QBID_JOB_THREAD_LIMIT + 1,
    QB_JOB_STATED_CPUS,
    /* On their way between a document and a resource or a bid. */
    QB_OFFER_COST,
    QB_OFFER_RESERVE_PRICE,
    QB_OFFER_PRICE,
    QB_OFFER_VALIDITY,
    QB_OFFER_MAX_WALL_TIME,
    QB_BID_PRICE,
    QB_BID_DURATION,
    QB_BID_VALIDITY,
    QB_BID_MAX_PAYMENT,
    QB_DETAIL_NUMBERS_END
};
enum {
    QB_JOB_OS_DESCRIPTION = QBID_JOB_DIRECTORY_FILE_SYSTEM + 1,
    QB_JOB_PROGRAM_LABEL,
    /* The element that held the program, where it was not POSIX's. */
    QB_JOB_PROGRAM_ELEMENT,
    QB_JOB_PROGRAM_NAMESPACE,
    QB_OFFER_CHARGING,
    QB_OFFER_STRATEGY,
    QB_DETAIL_TEXTS_END
};

#define QB_DETAIL_NUMBERS (QB_DETAIL_NUMBERS_END - QB_FIRST_DETAIL)
#define QB_DETAIL_TEXTS (QB_DETAIL_TEXTS_END - QB_FIRST_DETAIL)
#define QB_RANGES (QBID_RANGE_WALL_TIME + 1)
#define QB_LISTS (QBID_LIST_OTHER_PROJECTS + 1)
#define QB_NO_FIELD (-1)

/* An element or attribute of a document that is only kept to write it back. */
typedef struct qb_job_extra {
    int place;   /* The element that it was in: a qb_jsdl_place_t. */
    int states;  /* The plain number that it gives, or QB_NO_FIELD. */
    char *text;  /* An element's markup, or an attribute's value. */
    char *name;  /* An attribute's name; NULL for an element. */
    char *space; /* An attribute's namespace. */
} qb_job_extra_t;

typedef struct qb_job_extras {
    qb_job_extra_t *items;
    size_t count, capacity;
} qb_job_extras_t;

typedef struct qb_job_item {
    char *text, *file_system;
} qb_job_item_t;

typedef struct qb_job_list {
    qb_job_item_t *items;
    size_t count, capacity;
} qb_job_list_t;

typedef enum qb_job_part_kind {
    QB_FILE_SYSTEMS,
    QB_STAGINGS,
    QB_PART_KINDS
} qb_job_part_kind_t;

typedef enum qb_job_part_text {
    QB_PART_NAME,
    QB_PART_PATH, /* A mount point, or a staged file. */
    QB_PART_TYPE,
    QB_PART_DESCRIPTION,
    QB_PART_FILE_SYSTEM,
    QB_PART_CREATION,
    QB_PART_REMOVE,
    QB_PART_SOURCE,
    QB_PART_TARGET,
    QB_PART_TEXTS
} qb_job_part_text_t;

/* A file system or a staged file. */
typedef struct qb_job_part {
    char *texts[QB_PART_TEXTS]; /* NULL if unset. */
    qb_job_range_t space;
    qb_job_extras_t extras;
} qb_job_part_t;

typedef struct qb_job_parts {
    qb_job_part_t *items;
    size_t count, capacity;
} qb_job_parts_t;

typedef struct qb_job_details {
    uint32_t present; /* A bit for each of `numbers`. */
    uint32_t derived; /* A bit for each plain number that came from here. */
    double numbers[QB_DETAIL_NUMBERS];
    char *texts[QB_DETAIL_TEXTS]; /* NULL if unset. */
    qb_job_range_t ranges[QB_RANGES];
    qb_job_list_t lists[QB_LISTS];
    qb_job_parts_t parts[QB_PART_KINDS];
    qb_job_extras_t extras;
} qb_job_details_t;

/* Each ends with NULL. */
extern const char *const qb_file_system_types[];
extern const char *const qb_creation_flags[];

/* Gives the job details, if it has none yet. */
qbid_status_t qb_details_make(qbid_job_t *job, qbid_error_t *err);

void qb_details_free(qb_job_details_t *details);

/* Copies all but the lists into a new job. On failure, release that job. */
qbid_status_t qb_details_copy(qbid_job_t *to, const qbid_job_t *from,
                              qbid_error_t *err);

/* Any field, plain or detail, public or not. Unset is NAN or "". */
double qb_job_any_number(const qbid_job_t *job, int field);
const char *qb_job_any_text(const qbid_job_t *job, int field);

/* Only for fields from QB_FIRST_DETAIL on. */
qbid_status_t qb_details_put_number(qbid_job_t *job, int field, double value,
                                    qbid_error_t *err);
qbid_status_t qb_details_put_text(qbid_job_t *job, int field, const char *text,
                                  qbid_error_t *err);
void qb_details_unset_number(qbid_job_t *job, int field);

void qb_list_clear(qb_job_list_t *list);

/* Adds a copy. */
qbid_status_t qb_extras_add(qb_job_extras_t *extras,
                            const qb_job_extra_t *extra, qbid_error_t *err);
void qb_extra_release(qb_job_extra_t *extra);

/* Takes over the part's contents, also on failure. */
qbid_status_t qb_job_add_part(qbid_job_t *job, qb_job_part_kind_t kind,
                              qb_job_part_t *part, qbid_error_t *err);
void qb_part_release(qb_job_part_t *part);

/* Works out every plain number that the host has not set itself. */
void qb_job_derive(qbid_job_t *job);

/* The host has set or unset a plain number: drops what said otherwise. */
void qb_job_override(qbid_job_t *job, qbid_job_number_t field);

/* The plain number that a range gives, or QB_NO_FIELD. */
int qb_range_number(qbid_range_t range);

/* What messages call a range, such as "CPUs per node". */
const char *qb_range_name(qbid_range_t range);

#endif
