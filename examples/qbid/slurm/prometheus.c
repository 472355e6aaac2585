#include "slurm/prometheus.h"

#include "common/results.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

/* By the format's custom, a name that ends in _total is that of a counter. */
static const struct {
    const char *key, *name, *help;
} metrics[] = {
    {"healthy", "healthy", "Whether the service is doing its job."},
    {"running", "up", "Whether the service is running."},
    {"backing_off", "backing_off",
     "Whether it waits longer than its interval."},
    {"last_cycle", "last_cycle_timestamp_seconds",
     "When its last cycle ended."},
    {"cycle_cpu_time", "cycle_cpu_seconds", "The CPU time of that cycle."},
    {"reading_time", "reading_seconds",
     "How long the controller took to be read."},
    {"calls", "cycle_calls", "Slurm commands in that cycle."},
    {"waiting", "waiting_jobs", "Jobs that wait; an array counts once."},
    {"running_jobs", "running_jobs", "Jobs that run."},
    {"standing_lifts", "standing_lifts", "Jobs whose factor is raised now."},
    {"chosen", "chosen_total", "Times that a job was chosen to start."},
    {"lifted", "lifted_total", "Jobs that a lift started."},
    {"refused", "refused_total", "Lifts after which the job did not start."},
    {"compared", "compared_total",
     "Chosen jobs for which Slurm had planned a start."},
    {"earlier", "earlier_seconds_total",
     "How much earlier than that they started."},
    {"overruns", "overruns_total", "Lifted jobs that outlasted their gap."},
    {"delayed", "delayed_total", "First jobs that an overrun kept waiting."},
    {"delay", "delay_seconds_total", "For how long it did."},
    {"restrained_users", "restrained_users",
     "Users who are lifted less, after overruns."},
    {"learned", "learned_total", "Jobs that were learned from."},
    {"accuracy", "accuracy_ratio", "Mean accuracy of the forecasts."},
    {"request_accuracy", "request_accuracy_ratio",
     "Mean accuracy of users' requests."},
    {"coverage", "coverage_ratio",
     "The share of jobs that ended within their bound."}};

void print_prometheus(const json_t *status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        const char *name = metrics[i].name;
        const json_t *member = json_object_get(status, metrics[i].key);
        double value = json_is_boolean(member)
                           ? json_is_true(member)
                           : get_figure(status, metrics[i].key);
        if (isnan(value))
            continue;
        printf("# HELP qbid_slurm_%s %s\n", name, metrics[i].help);
        printf("# TYPE qbid_slurm_%s %s\n", name,
               g_str_has_suffix(name, "_total") ? "counter" : "gauge");
        printf("qbid_slurm_%s %.15g\n", name, value);
    }
}
