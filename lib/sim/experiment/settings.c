#include "sim/experiment/settings.h"

#include <string.h>

const char *qb_experiment_setting_for(qb_experiment_component_t component,
                                      const char *setting)
{
    const char *owner = component.owner ? component.owner : component.kind;
    qbid_option_info_t info = {.size = sizeof info};
    size_t length = strlen(owner);

    if (strncmp(setting, owner, length) == 0 && setting[length] == '.')
        setting += length + 1;
    else if (component.owner)
        return NULL;
    length = strcspn(setting, "=");
    for (size_t i = 0;
         component.describe(component.kind, i, &info, NULL) == QBID_OK; i++)
        if (strlen(info.name) == length &&
            strncmp(info.name, setting, length) == 0)
            return setting;
    return NULL;
}

qbid_status_t qb_experiment_options_for(qbid_experiment_t *run,
                                        qb_experiment_component_t component,
                                        const char *const *defaults,
                                        qbid_options_t **out)
{
    QB_TRY(qbid_options_new(out, &run->err));
    for (; *defaults; defaults++)
        QB_TRY(
            qb_sim_set_option(*out, *defaults, strlen(*defaults), &run->err));
    for (const char *const *at = run->setup.settings; at && *at; at++) {
        const char *setting = qb_experiment_setting_for(component, *at);
        if (setting)
            QB_TRY(
                qb_sim_set_option(*out, setting, strlen(setting), &run->err));
    }
    return QBID_OK;
}
