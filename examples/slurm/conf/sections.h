/* What each kind of line means. */
#ifndef SLURM_CONF_SECTIONS_H
#define SLURM_CONF_SECTIONS_H

#include "slurm/conf/fields.h"

/* Nodes, pools, licences, partitions, reservations and outages. */
void conf_read_machine(conf_reader_t *reader);

/* Accounts, users and qualities of service. Read the machine first. */
void conf_read_accounts(conf_reader_t *reader);

/* Priority and backfilling. */
void conf_read_scheduler(conf_reader_t *reader);

#endif
