/* Made-up names for an export. They are counted up, so none can be undone. */
#ifndef SLURM_CLIENT_PSEUDONYMS_H
#define SLURM_CLIENT_PSEUDONYMS_H

typedef struct pseudonyms pseudonyms_t;

typedef enum name_kind {
    NAME_USER,
    NAME_ACCOUNT,
    NAME_PARTITION, /* May be a list. */
    NAME_QOS,
    NAME_RESERVATION,
    NAME_JOB
} name_kind_t;

pseudonyms_t *pseudonyms_new(void);
void pseudonyms_free(pseudonyms_t *pseudonyms);

/*
 * The same pseudonym for the same name, lent until the handle is freed. With a
 * NULL handle it is the name itself. Job names that differ only in their
 * numbers still do so, since forecasts depend on that.
 */
const char *pseudonym(pseudonyms_t *pseudonyms, name_kind_t kind,
                      const char *name);

#endif
