/* What a planner needs of a job, as each format spells it. */
#include "trace/reading.h"

#define GIB (1024 * MIB)
#define JOB "JobID|User|Submit|Elapsed|State|"

static double request_of(size_t job, const char *wanted)
{
    double amount = 0;
    const char *name;
    for (size_t i = 0;
         (name = qbid_job_request(got.jobs[job], i, &amount, NULL)); i++)
        if (strcmp(name, wanted) == 0)
            return amount;
    return 0;
}

static bool ran_out_of_memory(size_t job)
{
    return got.outcomes[job].present & QBID_OUTCOME_OUT_OF_MEMORY;
}

static const struct {
    const char *headings, *cells;
    double gpus, a100s;
} gpus[] = {
    {"ReqTRES", "cpu=1,gres/gpu:a100=1,gres/gpu:v100=2", 3, 1},
    {"ReqTRES", "gres/gpu=2,gres/gpu:a100=2", 2, 2},
    {"ReqTRES", "gres/gpu:a100=2,gres/gpu=3,gres/gpumem=80G", 3, 2},
    {"ReqTRES|AllocTRES", "cpu=1|gres/gpu:a100=4,gres/gpu=4", 4, 4},
    {"ReqTRES|AllocTRES", "gres/gpu=1|gres/gpu:a100=1,gres/gpu=1", 1, 0},
    {"ReqTRES", "gres/gpu=2,gres/gpu:a100=1+", 2, 0},
    {"ReqGRES", "gpu:a100:4", 4, 4},
    {"ReqGRES", "mps:100,gpu", 1, 0},
    {"ReqGRES", "gpu:a100", 1, 1},
    {"NNodes|ReqGRES", "3|gpu:a100:2", 6, 6},
    {"NNodes|ReqGRES", "3|PER_NODE:gpu:a100:2", 6, 6},
    {"NNodes|ReqGRES", "3|PER_JOB:mps:1,gpu:4", 4, 0},
    {"NNodes|AllocGRES", "3|gpu:a100:6(IDX:0-1)", 6, 6},
    {"gpu_count|gpu_type", "2|a100", 2, 2},
    {"ReqGRES", "bandwidth:4", -1, 0},
};

START_TEST(gpus_are_counted_once_and_keep_their_type)
{
    char text[300];
    snprintf(text, sizeof text, JOB "%s\n1|al|9|5|FAILED|%s\n",
             gpus[_i].headings, gpus[_i].cells);
    assert_ok(read_text(text));
    assert_number(0, GPUS, gpus[_i].gpus);
    ck_assert_double_eq(request_of(0, "gpu:a100"), gpus[_i].a100s);
}
END_TEST

START_TEST(sacct_gives_what_was_asked_for_and_what_was_held)
{
    assert_ok(read_text(
        "JobID|Submit|Eligible|Start|End|State|ReqTRES|AllocTRES|NodeList|"
        "Reservation|SubmitLine\n"
        "1|100|150|200|300|OUT_OF_MEMORY|cpu=1,mem=1G,license/"
        "matlab=2|cpu=32,mem=64G,node=2|n2,n1|course|sbatch --exclusive a\n"
        "2|100|Unknown|None|Unknown|PENDING|cpu=1||None assigned||sbatch "
        "--wrap srun --exclusive a\n"));
    assert_number(0, CPUS, 1);
    assert_number(0, MEMORY, GIB);
    assert_number(0, NODES, 2);
    assert_number(0, EXCLUSIVE, 1);
    assert_text(0, RESERVATION, "course");
    ck_assert_double_eq(request_of(0, "license:matlab"), 2);
    assert_outcome(0, CPUS, cpus, 32);
    assert_outcome(0, NODES, nodes, 2);
    assert_outcome(0, GIVEN_MEMORY, given_memory, 64 * GIB);
    assert_outcome(0, ELIGIBLE, eligible, 150);
    ck_assert(ran_out_of_memory(0) && !ran_out_of_memory(1));
    ck_assert_str_eq(got.nodes[0], "n[1-2]");
    ck_assert_str_eq(got.nodes[1], "");
    assert_number(1, EXCLUSIVE, -1);
    assert_outcome(1, ELIGIBLE, eligible, -1);
}
END_TEST

START_TEST(node_lists_have_one_spelling_and_a_bounded_size)
{
    assert_ok(read_text(JOB "NodeList\n1|al|9|5|F|n03 "
                            "n01,n02,n01\n2|al|9|5|F|r[1-2]n[1-50000]\n3|al|9|"
                            "5|F|a[1-999]b[1-999]c\n4|al|9|5|F|n[1-\n"));
    const char *const lists[] = {"n[01-03]", "r1n[1-50000],r2n[1-50000]", "",
                                 ""};
    for (int i = 0; i < COUNT(lists); i++)
        ck_assert_str_eq(got.nodes[i], lists[i]);
}
END_TEST

START_TEST(a_job_used_the_memory_of_its_largest_step)
{
    assert_ok(read_text(JOB "NTasks|MaxRSS|AveRSS|TRESUsageInTot\n"
                            "7|al|9|5|FAILED||||\n"
                            "7.0||9|5|COMPLETED|1|20G||\n"
                            "7.1||9|5|OUT_OF_MEMORY|1|30G||\n"
                            "8|al|9|5|COMPLETED||||\n"
                            "8.0||9|5|COMPLETED|4|3G|2G|cpu=00:00:01,mem=7G\n"
                            "9|al|9|5|COMPLETED||||\n"
                            "9.0||9|5|COMPLETED|4|3G|2G|\n"
                            "10|al|9|5|COMPLETED||||\n"
                            "10.batch||9|5|COMPLETED|4|1048576||\n"
                            "11|al|9|x|COMPLETED||||\n"
                            "11.0||9|5|COMPLETED|1|99G||\n"
                            "12|al|9|5|COMPLETED||||\n"
                            "13.0||9|5|COMPLETED|1|99G||\n"));
    const double used[] = {30 * GIB, 7 * GIB, 8 * GIB, 4 * MIB, -1};
    ck_assert_uint_eq(got.count, COUNT(used));
    for (int i = 0; i < COUNT(used); i++)
        assert_outcome(i, MEMORY, memory, used[i]);
    ck_assert(ran_out_of_memory(0) && !ran_out_of_memory(1));
}
END_TEST

START_TEST(slurms_database_marks_memory_for_each_processor)
{
    assert_ok(read_text("id_job|time_submit|time_start|time_end|timelimit|"
                        "state|cpus_req|nodes_alloc|mem_req\n"
                        "1|9|10|20|2|3|8|2|9223372036854776308\n"
                        "2|9|10|20|2|6|8|2|-9223372036854775308\n"
                        "3|9|10|20|2|11|8|2|2147484148\n"
                        "4|9|10|20|2|4|8|2|2000\n"
                        "5|9|10|20|2|5|8|2|9.223372036854776e+18\n"));
    for (int i = 0; i < 4; i++)
        assert_number(i, MEMORY, 4000 * MIB);
    assert_number(4, MEMORY, -1);
    assert_number(0, WALL_TIME, 120);
    assert_ending(0, QBID_COMPLETED);
    assert_ending(1, QBID_TIMED_OUT);
    ck_assert(ran_out_of_memory(2));
}
END_TEST

START_TEST(sacct_json_has_the_same_and_keeps_any_bytes)
{
    if (!has_format("sacct-json"))
        return;
    assert_ok(
        read_text("{\"jobs\": [{\"job_id\": 1, \"name\": \"caf\xE9 \\u00e9\", "
                  "\"user\": \"zo\xC3\xAB\", \"nodes\": \"g[2,1]\","
                  "\"reservation\": {\"name\": \"r\"}, \"state\": "
                  "{\"current\": [\"FAILED\"]},"
                  "\"time\": {\"submission\": 5, \"eligible\": 7, \"start\": "
                  "9, \"end\": 19},"
                  "\"steps\": [{\"state\": [\"OUT_OF_MEMORY\"], \"tres\": "
                  "{\"requested\": {\"total\": ["
                  "{\"type\": \"vmem\", \"count\": 9000}, {\"type\": \"mem\", "
                  "\"count\": 4096}]}}}],"
                  "\"tres\": {\"allocated\": [{\"type\": \"gres\", \"name\": "
                  "\"gpu:a100\", \"count\": 2},"
                  "{\"type\": \"mem\", \"name\": \"\", \"count\": 3}]}}]}\n"));
    assert_text(0, NAME, "caf\xE9 \xC3\xA9");
    assert_text(0, USER, "zo\xC3\xAB");
    assert_text(0, RESERVATION, "r");
    assert_outcome(0, ELIGIBLE, eligible, 7);
    assert_outcome(0, MEMORY, memory, 4096);
    assert_outcome(0, GIVEN_MEMORY, given_memory, 3 * MIB);
    assert_outcome(0, GPUS, gpus, 2);
    ck_assert(request_of(0, "gpu:a100") == 2 && ran_out_of_memory(0));
    ck_assert_str_eq(got.nodes[0], "g[1-2]");
}
END_TEST

#define PBS_END "01/05/2026 10:00:00;E;1.s;ctime=5 etime=7 start=9 end=19 "

START_TEST(pbs_sums_its_chunks)
{
    assert_ok(read_text(
        PBS_END "Resource_List.select=2:ncpus=4:mem=8gb:ngpus=1:gpu_type=a100+"
                "1:ncpus=1:mem=1gb "
                "Resource_List.place=scatter:excl exec_host=n2/0*4+n1/0*4+n3/1 "
                "resvname=r "
                "exec_vnode=(n2:ncpus=4:mem=9gb)+(n1:ncpus=4:mem=9gb)+(n3:mem="
                "1gb:ncpus=1) Exit_status=-27\n" PBS_END
                "Resource_List.nodes=2:ppn=2:gpus=1 exec_host=b/0+b/1+a/0-1 "
                "exec_gpus=b-gpu/0+a-gpu/1 Exit_status=0\n"));
    assert_number(0, MEMORY, 17 * GIB);
    assert_number(0, CPUS, 9);
    assert_number(0, NODES, 3);
    assert_number(0, EXCLUSIVE, 1);
    assert_text(0, RESERVATION, "r");
    assert_outcome(0, GIVEN_MEMORY, given_memory, 19 * GIB);
    assert_outcome(0, ELIGIBLE, eligible, 7);
    ck_assert(request_of(0, "gpu:a100") == 2 && ran_out_of_memory(0));
    ck_assert_str_eq(got.nodes[0], "n[1-3]");
    ck_assert_str_eq(got.nodes[1], "a,b");
    assert_outcome(1, GPUS, gpus, 2);
    assert_outcome(1, NODES, nodes, 2);
}
END_TEST

/* Each has four slots, ran for 600 s, and used 4 GiB. */
static const struct {
    const char *category;
    int failed, status;
    double memory;
    qbid_ending_t ending;
} sge_jobs[] = {
    {"-l h_vmem=2g", 0, 0, 8e9, QBID_COMPLETED},
    {"-l h_vmem=2G,s_rt=600", 0, 138, 8 * GIB, QBID_TIMED_OUT},
    {"-l h_rt=900,s_rt=0:10:00", 100, 138, -1, QBID_TIMED_OUT},
    {"-l s_rt=900", 0, 138, -1, QBID_FAILED},
    {"-l s_cpu=10", 100, 152, -1, QBID_TIMED_OUT},
    {"-l h_vmem=1G", 37, 137, 4 * GIB, QBID_FAILED},
    {"-scope master -hard -l h_vmem=8G", 0, 0, 8 * GIB, QBID_COMPLETED},
    {"-scope master -l h_vmem=8G -soft -l h_vmem=9G -scope slave -hard -l "
     "h_vmem=1G",
     0, 0, 11 * GIB, QBID_COMPLETED},
};

START_TEST(both_layouts_of_grid_engine_give_the_same_job)
{
    char texts[2][700];
    snprintf(texts[0], sizeof texts[0],
             "q:n7:g:al:run:5:sge:0:1600000000:1600000030:1600000630:%d:%d:600:"
             "0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:"
             "p:d:mpi:4:3:100:0:0:%s:0:NONE:4294967296:12:0\n",
             sge_jobs[_i].failed, sge_jobs[_i].status, sge_jobs[_i].category);
    snprintf(texts[1], sizeof texts[1],
             "{\"job_number\":5,\"task_number\":3,\"start_time\":"
             "1600000030000000,\"end_time\":1600000630000000,"
             "\"owner\":\"al\",\"hostname\":\"n7\",\"slots\":4,\"arid\":12,"
             "\"submission_time\":1600000000000000,"
             "\"failed\":%d,\"exit_status\":%d,\"category\":\"%s\",\"usage\":{"
             "\"rusage\":{\"ru_wallclock\":600},"
             "\"%s\":{\"wallclock\":601.5,\"cpu\":100.0,\"maxvmem\":4294967296."
             "0}}}\n",
             sge_jobs[_i].failed, sge_jobs[_i].status, sge_jobs[_i].category,
             _i % 2 ? "usage" : "eusage");
    for (int layout = 0; layout < 1 + has_format("sge-json"); layout++) {
        assert_ok(read_text(texts[layout]));
        assert_text(0, ID, "5_3");
        assert_text(0, USER, "al");
        assert_text(0, RESERVATION, "12");
        assert_times(0, 1.6e9, 1.6e9 + 30, 1.6e9 + 630, 600);
        assert_number(0, MEMORY, sge_jobs[_i].memory);
        assert_outcome(0, MEMORY, memory, 4 * GIB);
        assert_ending(0, sge_jobs[_i].ending);
        ck_assert_int_eq(ran_out_of_memory(0), sge_jobs[_i].failed == 37);
        ck_assert_str_eq(got.nodes[0], "n7");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, gpus_are_counted_once_and_keep_their_type, gpus);
    tcase_add_test(tests, sacct_gives_what_was_asked_for_and_what_was_held);
    tcase_add_test(tests, node_lists_have_one_spelling_and_a_bounded_size);
    tcase_add_test(tests, a_job_used_the_memory_of_its_largest_step);
    tcase_add_test(tests, slurms_database_marks_memory_for_each_processor);
    tcase_add_test(tests, sacct_json_has_the_same_and_keeps_any_bytes);
    tcase_add_test(tests, pbs_sums_its_chunks);
    add_cases(tests, both_layouts_of_grid_engine_give_the_same_job, sge_jobs);
}
