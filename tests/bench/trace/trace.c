/* How fast each reader streams, and how SWF compares with `zcat | wc`. */
#include "bench.h"

#include <math.h>
#include <qbid/trace.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#define BLOCK_RECORDS 2000
#define LONGEST_RECORD 1024
#define RECORDS 400000
#define ROUNDS 5
#define FIRST_SUBMIT 1767571200

/* In a record, % is the job, & its user, ~ its run time and <, ^, > its times.
 */
typedef struct format {
    const char *name, *header, *record;
    bool dated; /* Times are local dates, not Unix seconds. */
} format_t;

static const format_t formats[] = {
    {"swf", "; UnixStartTime: 0\n",
     "%  <  120  ~  16  -1  -1  16  14400  1200000  1  &  7  -1  1 -1 -1 -1\n"},
    {"sacct",
     "JobIDRaw|User|Account|Partition|Submit|Start|End|Elapsed|Timelimit|"
     "AllocCPUS|ReqTRES|State|JobName\n",
     "%|user&|physics|normal|<|^|>|00:20:00|1-00:00:00|16|billing=16,cpu=16,"
     "mem=32G,node=1|COMPLETED|relax-%\n",
     true},
    {"sacct-fixed",
     "JobID       User  Partition              Submit               Start      "
     "           End    Elapsed  Timelimit      NCPUS      State    JobName \n"
     "------- -------- ---------- ------------------- ------------------- "
     "------------------- ---------- ---------- ---------- ---------- "
     "---------- \n",
     "%  user&     normal < ^ >   00:20:00 1-00:00:00         16  COMPLETED "
     "     relax \n",
     true},
    {"jobcomp", "",
     "JobId=% UserId=user&(1&) GroupId=physics(1000) Name=relax-% "
     "JobState=COMPLETED Partition=normal TimeLimit=1440 StartTime=^ EndTime=> "
     "NodeList=node017 NodeCnt=1 ProcCnt=16 WorkDir=/home/user&/relax "
     "ReservationName= Tres=cpu=16,mem=32G,node=1,billing=16 Account=physics "
     "QOS=normal WcKey= Cluster=main SubmitTime=< EligibleTime=< "
     "DerivedExitCode=0:0 ExitCode=0:0 \n",
     true},
    {"pbs", "",
     "01/05/2026 10:00:00;E;%.server;user=user& group=physics jobname=relax-% "
     "queue=batch ctime=< qtime=< etime=< start=^ owner=user&@login "
     "exec_host=node017/0-15 Resource_List.neednodes=1:ppn=16 "
     "Resource_List.nodect=1 Resource_List.nodes=1:ppn=16 "
     "Resource_List.vmem=32gb Resource_List.walltime=08:00:00 session=33051 "
     "total_execution_slots=16 unique_node_count=1 end=> Exit_status=0 "
     "resources_used.cput=05:10:00 resources_used.energy_used=0 "
     "resources_used.mem=87720kb resources_used.vmem=7044976kb "
     "resources_used.walltime=00:20:00\n"},
    {"sge", "",
     "long.q:node017:physics:user&:relax-%:%:sge:0:<:^:>:0:0:~:0.076421:"
     "0.145688:5552:0:0:0:0:27515:1:0:256:24:0:0:0:276:68:NONE:"
     "defaultdepartment:smp:16:0:18000.222109:0.000008:0.002004:-l "
     "h_rt=28800,mem_free=2G -pe smp 16:0:NONE:2306048:0:0\n"},
    {"sge-json", "",
     "{\"job_number\":%,\"task_number\":0,\"start_time\":^000000,\"end_time\":>"
     "000000,\"owner\":\"user&\",\"group\":\"physics\",\"qname\":\"long.q\","
     "\"hostname\":\"node017\",\"slots\":16,\"job_name\":\"relax-%\","
     "\"submission_time\":<000000,\"category\":\"-l "
     "h_rt=28800,mem_free=2G\",\"failed\":0,\"exit_status\":0,\"usage\":{"
     "\"rusage\":{\"ru_wallclock\":~,\"ru_utime\":0.076421,\"ru_maxrss\":5552},"
     "\"eusage\":{\"cpu\":18000.2,\"maxvmem\":2306048.0}}}\n"},
    {"csv",
     "job,user,queue,name,submit,start,end,cpus,requested,runtime,cpu_time,"
     "status\n",
     "%,user&,normal,relax-%,<,^,>,16,28800,~,18000.25,completed\n"},
};

/* Gives a header, and then one block of records again and again. */
typedef struct feed {
    char block[BLOCK_RECORDS * LONGEST_RECORD];
    size_t size;
    const char *next;
    size_t left, blocks;
} feed_t;

static size_t put_time(char *out, time_t time, bool dated)
{
    if (!dated)
        return (size_t)sprintf(out, "%lld", (long long)time);
    struct tm parts;
    return strftime(out, LONGEST_RECORD, "%FT%T", gmtime_r(&time, &parts));
}

static size_t put_record(char *out, const format_t *format, int index)
{
    const time_t submit = FIRST_SUBMIT + (time_t)index * 97;
    const int run_time = 1 + index % 20000 * 7919 % 20000;
    char *end = out;
    for (const char *c = format->record; *c; c++)
        if (*c == '%')
            end += sprintf(end, "%d", 1000000 + index);
        else if (*c == '&')
            end += sprintf(end, "%d", 100 + index * 31 % 200);
        else if (*c == '~')
            end += sprintf(end, "%d", run_time);
        else if (*c == '<' || *c == '^' || *c == '>')
            end += put_time(end,
                            submit + (*c != '<') * 120 + (*c == '>') * run_time,
                            format->dated);
        else
            *end++ = *c;
    return (size_t)(end - out);
}

static void fill_block(feed_t *feed, const format_t *format, int first)
{
    feed->size = 0;
    for (int i = 0; i < BLOCK_RECORDS; i++)
        feed->size += put_record(feed->block + feed->size, format, first + i);
}

static int read_feed(void *buffer, size_t size, size_t *filled, void *data)
{
    feed_t *feed = data;
    if (feed->left == 0 && feed->blocks) {
        feed->blocks--;
        feed->next = feed->block;
        feed->left = feed->size;
    }
    *filled = size < feed->left ? size : feed->left;
    memcpy(buffer, feed->next, *filled);
    feed->next += *filled;
    feed->left -= *filled;
    return 0;
}

static int32_t one_hour_east(double time, void *data)
{
    (void)time;
    (void)data;
    return 3600;
}

/* Reads to the end, releases the trace and gives the number of jobs. */
static size_t drain(qbid_trace_t *trace)
{
    qbid_job_t *job = NULL;
    MUST(qbid_job_new(&job, NULL));
    qbid_trace_set_time_zone(trace, one_hour_east, NULL);
    qbid_outcome_t outcome = {.size = sizeof outcome};
    size_t jobs = 0;
    qbid_status_t status;
    while ((status = qbid_trace_next(trace, job, &outcome, NULL)) == QBID_OK)
        jobs++;
    MUST(status == QBID_DONE ? QBID_OK : status);
    qbid_job_free(job);
    qbid_trace_free(trace);
    return jobs;
}

static double time_stream(feed_t *feed, const format_t *format, size_t records)
{
    feed->next = format->header;
    feed->left = strlen(format->header);
    feed->blocks = records / BLOCK_RECORDS;
    qbid_trace_t *trace = NULL;
    double before = cpu_seconds();
    MUST(qbid_trace_open_stream(format->name, read_feed, feed, NULL, &trace,
                                NULL));
    MUST(drain(trace) == records ? QBID_OK : QBID_ERR_FORMAT);
    return cpu_seconds() - before;
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void time_format(feed_t *feed, const format_t *format)
{
    fill_block(feed, format, 0);
    double small = INFINITY;
    double large = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        small = fmin(small, time_stream(feed, format, RECORDS / 10));
    long peak = peak_kib();
    for (int round = 0; round < ROUNDS; round++)
        large = fmin(large, time_stream(feed, format, RECORDS));
    printf("%-12s %12zu %12.0f %14.1f %17ld\n", format->name,
           feed->size / BLOCK_RECORDS, RECORDS / large, large / small,
           peak_kib() - peak);
}

static void run_zcat_wc(const char *path)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        execlp("sh", "sh", "-c", "zcat -- \"$0\" | wc >/dev/null", path, NULL);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    bool ran = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    MUST(ran ? QBID_OK : QBID_ERR_IO);
}

/* By the wall clock, as the pipeline has two processes. */
static void compare_with_zcat(const char *title, const char *path)
{
    double ours = INFINITY;
    double theirs = INFINITY;
    size_t jobs = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double before = wall_seconds();
        qbid_trace_t *trace = NULL;
        MUST(qbid_trace_open(path, NULL, &trace, NULL));
        jobs = drain(trace);
        double between = wall_seconds();
        run_zcat_wc(path);
        ours = fmin(ours, between - before);
        theirs = fmin(theirs, wall_seconds() - between);
    }
    printf("%s, %zu jobs: reader %.3f s, zcat | wc %.3f s, ratio %.2f\n", title,
           jobs, ours, theirs, ours / theirs);
}

static void compare_on_generated_swf(feed_t *feed)
{
    char path[] = P_tmpdir "/qbid-bench-XXXXXX";
    gzFile file = gzdopen(mkstemp(path), "w");
    MUST(file ? QBID_OK : QBID_ERR_IO);
    for (int first = 0; first < RECORDS / 4; first += BLOCK_RECORDS) {
        fill_block(feed, &formats[0], first);
        gzwrite(file, feed->block, (unsigned)feed->size);
    }
    MUST(gzclose(file) == Z_OK ? QBID_OK : QBID_ERR_IO);
    compare_with_zcat("Synthetic SWF", path);
    unlink(path);
}

int main(void)
{
    static feed_t feed;
    printf("%-12s %12s %12s %14s %17s\n", "Format", "Bytes/record", "Records/s",
           "Time for 10x", "More KiB for 10x");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        time_format(&feed, &formats[i]);
    putchar('\n');

    const char *data = getenv("QBID_DATA");
    char path[4096];
    snprintf(path, sizeof path, "%s/swf/RICC-2010-2.swf.gz", data ? data : "");
    if (data && access(path, R_OK) == 0)
        compare_with_zcat("RICC", path);
    else
        compare_on_generated_swf(&feed);
    return EXIT_SUCCESS;
}
