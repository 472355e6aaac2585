/* --jobs: a row for each job of each run, with times in hours. */
#include "market/run.h"

#include <math.h>

csv_writer_t jobs_csv_open(const char *path)
{
    return csv_open(path, "seed,job,consumer,strategy,release,duration,"
                          "valuation,bid,completion,paid,mechanism,declared,"
                          "start,provider,status,reason");
}

static void write_entry(csv_writer_t *csv, const run_t *run, size_t index)
{
    const experiment_t *experiment = run->experiment;
    const entry_t *entry = &run->entries[index];
    const arrival_t *arrival = &entry->arrival;
    const char *id = workload_job_id(&experiment->workload, index);
    double origin = experiment->workload.origin;
    bool completed = entry->ending == QBID_COMPLETED;

    csv_number(csv, (double)run->plan.seed);
    if (id)
        csv_text(csv, id);
    else
        csv_number(csv, (double)index);
    csv_number(csv, arrival->consumer);
    csv_text(csv, group_of(&experiment->consumers, arrival->consumer)->label);
    csv_number(csv, (arrival->release - origin) / HOUR);
    csv_number(csv, arrival->run_time / HOUR);
    csv_number(csv, arrival->valuation);
    csv_number(csv, entry->bid);
    csv_number(csv, completed ? (entry->end - origin) / HOUR : NAN);
    csv_number(csv, entry->paid);
    csv_text(csv, run->plan.mechanism);
    csv_number(csv, entry->declared / HOUR);
    csv_number(csv, (entry->start - origin) / HOUR);
    csv_number(csv, isnan(entry->start) ? NAN : (double)entry->provider);
    csv_text(csv, entry->refusal ? "refused" : qbid_ending_name(entry->ending));
    csv_text(csv, entry->refusal ? entry->refusal : "");
    csv_end_row(csv);
}

void jobs_csv_write(csv_writer_t *csv, const run_t *run)
{
    for (size_t i = 0; i < run->experiment->workload.count; i++)
        write_entry(csv, run, i);
}
