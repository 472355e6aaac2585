/* Which of the host's settings each handle of an experiment gets. */
#ifndef QB_EXPERIMENT_SETTINGS_H
#define QB_EXPERIMENT_SETTINGS_H

#include "sim/experiment/run.h"

/* Something that has options. A setting reaches it as OWNER.NAME or as NAME. */
typedef struct qb_experiment_component {
    qbid_status_t (*describe)(const char *kind, size_t index,
                              qbid_option_info_t *info, qbid_error_t *err);
    const char *kind;
    const char *owner; /* Then required. NULL makes the kind an optional one. */
} qb_experiment_component_t;

/* The NAME=VALUE of a setting if it is for this component; else NULL. */
const char *qb_experiment_setting_for(qb_experiment_component_t component,
                                      const char *setting);

/* The defaults, and the settings over them. Release `out` in any case. */
qbid_status_t qb_experiment_options_for(qbid_experiment_t *run,
                                        qb_experiment_component_t component,
                                        const char *const *defaults,
                                        qbid_options_t **out);

#endif
