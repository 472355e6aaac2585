#include "slurm/health.h"

#include "common/results.h"
#include "slurm/state/store.h"

#include <stdio.h>
#include <time.h>

static json_t *describe(const service_t *service, const health_t *health)
{
    const findings_t *findings = &service->findings;
    json_t *facts = json_object();
    set_figure(facts, "last_cycle", (double)time(NULL));
    set_figure(facts, "pause", health->pause);
    set_figure(facts, "cycle_cpu_time", health->cpu_time);
    set_figure(facts, "reading_time", findings->reading);
    set_figure(facts, "calls", service->controller.calls);
    set_figure(facts, "waiting", findings->waiting);
    set_figure(facts, "running_jobs", findings->running);
    set_figure(facts, "preemptors", findings->preemptors);
    set_figure(facts, "standing_lifts", lifts_standing(&service->lifts));
    json_object_set_new(
        facts, "backing_off",
        json_boolean(health->pause > service->config->interval));
    json_object_set_new(facts, "standing_by",
                        json_boolean(findings->is_standing_by));
    if (health->problem)
        set_text(facts, "problem", health->problem);
    if (findings->obstacle)
        set_text(facts, "no_priority", findings->obstacle);
    if (findings->accounting.code)
        set_text(facts, "accounting_problem", findings->accounting.message);
    return facts;
}

/* If it cannot be written, `status` finds it out of date and says so. */
void health_write(const service_t *service, const health_t *health)
{
    json_t *facts = describe(service, health);
    char *path = store_path(service->config, HEALTH_SUFFIX);
    char *draft = g_strconcat(path, ".new", NULL);
    if (json_dump_file(facts, draft, 0) != 0 || rename(draft, path) != 0)
        remove(draft);
    g_free(draft);
    g_free(path);
    json_decref(facts);
}

json_t *health_read(const config_t *config)
{
    char *path = store_path(config, HEALTH_SUFFIX);
    json_t *facts = json_load_file(path, 0, NULL);
    g_free(path);
    if (json_is_object(facts))
        return facts;
    json_decref(facts);
    return json_object();
}
