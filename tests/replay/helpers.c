#include "replay/helpers.h"

#include <string.h>

const char small_log[] = "1 0 0 100 6 -1 -1 6 100 -1 1 1 1 -1 1 -1 -1 -1\n"
                         "2 0 500 200 8 -1 -1 8 200 -1 1 2 1 -1 1 -1 -1 -1\n"
                         "3 10 0 50 4 -1 -1 4 90 -1 1 1 1 -1 1 -1 -1 -1\n"
                         "4 20 0 900 3 -1 -1 3 400 -1 1 3 1 -1 1 -1 -1 -1\n";

const char log_with_hosts[] =
    "JobID|User|Partition|Submit|Start|End|Timelimit|AllocTRES|NodeList|State\n"
    "1|ann|main|1700000000|1700000000|1700000600|10:00|cpu=8,node=2|n[1-2]|"
    "COMPLETED\n"
    "2|bob|gpu|1700000000|1700000000|1700000600|10:00|cpu=2,node=1,gres/"
    "gpu=1,license/x=1|g1|COMPLETED\n"
    "3|bob|gpu|1700000000|1700000000|1700000600|10:00|cpu=2,node=1,gres/"
    "gpu=1|g1|COMPLETED\n"
    "4|ann|main|1700000300|1700000600|1700001200|10:00|cpu=1,node=1|n1|"
    "COMPLETED\n"
    "5|bob|gpu|1700000300|1700000600|1700001200|10:00|cpu=1,node=1,gres/"
    "gpu=1|g1|COMPLETED\n";

qbid_workload_t *load_text(const char *text)
{
    qbid_workload_t *workload = NULL;
    assert_ok(qbid_workload_load(write_scratch("log", text, strlen(text)), NULL,
                                 &workload, &error));
    return workload;
}

qbid_site_t *make_site(const qbid_workload_t *workload, const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_site_t *site = NULL;
    assert_ok(qbid_site_new(workload, NULL, NULL, options, &site, &error));
    qbid_options_free(options);
    return site;
}

qbid_site_info_t site_info(const qbid_site_t *site)
{
    qbid_site_info_t info = {.size = sizeof info};
    assert_ok(qbid_site_info(site, &info, &error));
    return info;
}

double job_figure(const qbid_replay_t *replay, qbid_replay_column_t column,
                  size_t job)
{
    double value = 0;
    assert_ok(qbid_replay_column(replay, column, job, 1, &value, &error));
    return value;
}
