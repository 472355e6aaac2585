"""qbid replay on a cluster: its file, its inference, its trust and its what-ifs."""

import heapq
import random

from support import CommandTest, csv_rows

T0 = 1700000000
COLUMNS = "JobID User Account QOS Partition Submit Eligible Start End Timelimit NNodes ReqTRES AllocTRES NodeList State"

TWO_KINDS = """\
NodeName=n[1-2] CPUs=4 RealMemory=8000
NodeName=g1 CPUs=4 RealMemory=8000 Gres=gpu:a100:2
PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=gpu Nodes=g1
"""


def job(submit=0, run=600, wait=0, held=0, user="ann", account="phys", qos="normal", partition="main",
        cpus=1, given=None, nodes=1, more="", hosts="", minutes=None):
    def tres(count):
        return f"cpu={count},node={nodes}{more}"

    start = T0 + submit + held + wait
    minutes = minutes or -(-run // 60)
    limit = f"{minutes // 60:02}:{minutes % 60:02}:00"
    times = (T0 + submit, T0 + submit + held, start, start + run)
    return (user, account, qos, partition, *times, limit, nodes, tres(cpus), tres(given or cpus), hosts, "COMPLETED")


def sacct(*jobs):
    rows = [COLUMNS.split(), *((number, *fields) for number, fields in enumerate(jobs, 1))]
    return "".join("|".join(map(str, row)) + "\n" for row in rows)


def busy_site(most_jobs=99, hosts=True, outage=(0, 0)):
    """
    A log from a scheduler of its own, which starts whatever fits: n1 to n6 have
    8 processors, and g1 and g2 have 4 and 2 GPUs. Users submit in bursts.
    """
    draw = random.Random(5)
    arrivals = []
    for burst in range(120):
        user = f"u{burst % 6}"
        gpu = burst % 6 == 5
        size = 2 if gpu else (1, 2, 4)[burst % 3]
        arrivals += [(burst * 900 + i, user, gpu, size, draw.randrange(600, 1800)) for i in range(10)]
    free = {**{f"n{i}": 8 for i in range(1, 7)}, "g1": 4, "g2": 4}
    events = [(arrival[0], 1, arrival) for arrival in arrivals] + [(outage[1], 2, ())]
    heapq.heapify(events)
    waiting, running, jobs = [], [], []
    while events:
        now, kind, what = heapq.heappop(events)
        if kind == 1:
            waiting.append(what)
        elif kind == 0:
            running.remove(what[0])
            free[what[1]] += what[2]
        for entry in [] if outage[0] <= now < outage[1] else list(waiting):
            submit, user, gpu, size, run = entry
            node = next((name for name, cpus in free.items() if cpus >= size and (name[0] == "g") == gpu), None)
            if node and running.count(user) < most_jobs:
                waiting.remove(entry)
                running.append(user)
                free[node] -= size
                heapq.heappush(events, (now + run, 0, (user, node, size)))
                jobs.append(job(submit, run, now - submit, user=user, partition="gpu" if gpu else "main", cpus=size,
                                more=",gres/gpu=1" if gpu else "", hosts=node if hosts else "", minutes=30))
    return sacct(*jobs)


class SiteTest(CommandTest):
    def schedule(self, cluster, *jobs, planner="site", options=()):
        self.write("slurm.conf", cluster)
        arguments = ("--cluster", "slurm.conf", "--planner", planner, "--seeds", 1, "--schedule", "-", *options)
        return csv_rows(self.qbid("replay", "-", *arguments, stdin=sacct(*jobs)).stdout)

    def assertStarts(self, expected, cluster, *jobs, **more):
        """To the minute, since the site's scheduler may wait for its next pass."""
        starts = [(int(row["start"]) - T0) // 60 for row in self.schedule(cluster, *jobs, **more)]
        self.assertEqual(starts, expected)

    def replay(self, log, *arguments):
        return self.json("replay", "-", "--planner", "site", "--seeds", 1, *arguments, stdin=log)

    def site(self, cluster):
        self.write("slurm.conf", cluster)
        return self.replay(sacct(job()), "--cluster", "slurm.conf")["site"]


class ClusterFileTest(SiteTest):
    def test_gpu_jobs_run_on_gpu_nodes_and_wait_for_gpus(self):
        gpu = job(partition="gpu", more=",gres/gpu=1")
        for planner in ("site", "default", "easy"):
            rows = self.schedule(TWO_KINDS, gpu, gpu, gpu, job(cpus=8, nodes=2), planner=planner)
            self.assertEqual([(row["nodes"], int(row["start"]) - T0) for row in rows],
                             [("g1", 0), ("g1", 0), ("g1", 600), ("n1 n2", 0)])

    def test_a_file_as_sites_write_it(self):
        self.write("nodes.moor", "nodename=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=2048\r\n"
                                 "NodeName=rack[1-2]n[01-03] Feature=ib # Six.\r\n"
                                 "NodeName=DEFAULT ThreadsPerCore=2\r\n"
                                 "NodeName=g1 \\\r\n  Gres=gpu:a100:2(S:0,1),gpu:v100:1 CoreSpecCount=1 MemSpecLimit=1024\r\n"
                                 "NodeName=soon State=FUTURE\r\n")
        site = self.site("\ufeffClusterName = moor\nInclude /etc/slurm/nodes.%c\nNodeSet=fast Feature=ib\n"
                         "PartitionName=DEFAULT MaxTime=INFINITE\nPartitionName=main Nodes=fast\n"
                         'PartitionName=all Nodes=ALL\nPartitionName=empty Nodes= Default=NO\nDownNodes=rack1n01 Reason="a disk"\n')
        self.assertEqual([(row["nodes"], row["cpus"], row["memory"], row["gpus"]) for row in site["nodes"]],
                         [(5, 8, 2**31, 0), (1, 14, 2**30, 3)])
        self.assertEqual([row["cpus"] for row in site["partitions"]], [40, 54, 0])
        self.assertEqual(site["not_modelled"], [])

    def test_a_node_outside_the_partitions_is_no_part_of_the_machine(self):
        self.write("slurm.conf", "NodeName=login[1-2] CPUs=64\n" + TWO_KINDS)
        self.assertEqual(self.replay(sacct(job()), "--cluster", "slurm.conf")["cpus"], 12)

    def test_continued_lines_and_rarer_values(self):
        site = self.site("NodeName=n[1-3] \\\n# CPUs=4 \\\n  CPUs=8 Weight=INFINITE Gres=gpu:1080ti\nNodeSet=every Nodes=ALL\n"
                         "PartitionName=main Nodes=n1,\\\n    n2 Default=YES\nPartitionName=wide Nodes=every\n"
                         "SchedulerParameters=default_queue_depth=0,sched_interval=0,\\\n    bf_busy_nodes\n")
        self.assertEqual([(row["nodes"], row["cpus"], row["gpus"]) for row in site["nodes"]], [(3, 8, 1)])
        self.assertEqual([row["cpus"] for row in site["partitions"]], [16, 24])
        self.assertEqual(site["not_modelled"], ["bf_busy_nodes"])

    def test_a_mistake_gives_its_file_and_line(self):
        for words, line in (
            ("'many' is not a number", "NodeName=x CPUs=many"),
            ("did you mean CPUs", "NodeName=x CPU=4"),
            ("did you mean NodeName", "NodeNmae=x"),
            ("did you mean PriorityWeightFairshare", "PriorityWeightFairshre=5"),
            ("n1", "NodeName=n1 CPUs=4"),
            ("NodeName", "NodeName=x[3-1"),
            ("n9", "PartitionName=p Nodes=n9"),
            ("MaxTime", "PartitionName=p Nodes=n1 MaxTime=soon"),
            ("Gres", "NodeName=x Gres=gpu:2x"),
            ("expected Key=value", "some words"),
            ("RealMemory cannot stand here", "  RealMemory=4000"),
            ("NodeName cannot stand here", "ClusterName=moor NodeName=x"),
            ("bf_window cannot stand here", "SchedulerParameters=bf_continue, bf_window=60"),
            ("closing quote", 'NodeName=x Feature="ib'),
            ("bf_window", "SchedulerParameters=bf_window=long"),
            ("cannot read", "Include missing.conf"),
            ("circle", "Include slurm.conf"),
            ("circle", "AccountName=a Parent=a"),
            ("no account 'b'", "AccountName=a Parent=b"),
            ("cpu=64", "UserName=ann GrpTRES=64"),
            ("ends before", "OutageName=1 StartTime=9 EndTime=5"),
            ("not a time", "OutageName=1 StartTime=noon EndTime=5"),
        ):
            self.write("slurm.conf", TWO_KINDS + line)
            result = self.qbid("replay", "-", "--cluster", "slurm.conf", stdin=sacct(job()), status=1)
            self.assertRegex(result.stderr, f"slurm.conf:5: .*{words}")
        self.write("slurm.conf", "ClusterName=moor\n")
        self.assertRefused("needs a NodeName", "replay", "-", "--cluster", "slurm.conf", stdin=sacct(job()))

    def test_settings_that_are_not_modelled_are_named(self):
        site = self.site(TWO_KINDS + "PreemptMode=REQUEUE\nPreemptType=preempt/none\nSlurmdPort=7\n"
                         "SchedulerParameters=bf_continue,bf_min_age_reserve=60\nPriorityWeightTRES=cpu=1\n"
                         "PartitionName=p Nodes=n1 OverSubscribe=FORCE:4\nQOSName=q GrpTRESMins=cpu=5\n")
        self.assertCountEqual(site["not_modelled"], ["PreemptMode", "bf_min_age_reserve", "PriorityWeightTRES",
                                                     "OverSubscribe=FORCE:4", "GrpTRESMins"])
        self.assertIn("Not modelled: ", self.qbid("replay", "-", "--cluster", "slurm.conf", stdin=sacct(job())).stdout)

    def test_each_kind_of_limit_holds_up_only_its_own_jobs(self):
        jobs = (job(), job(), job(user="bob", account="chem", qos="high", partition="gpu"))
        for lines in (
            "UserName=DEFAULT MaxJobs=1",
            "UserName=ann Account=phys GrpTRES=cpu=1",
            "AccountName=phys GrpJobs=1",
            "AccountName=phys Parent=science\nAccountName=science MaxJobs=1",
            "QOSName=normal MaxJobsPerUser=1",
            "QOSName=normal MaxTRESPerAccount=node=1",
            "QOSName=part GrpTRES=cpu=1\nPartitionName=main Nodes=n[1-2] QOS=part",
        ):
            with self.subTest(lines):
                self.assertStarts([0, 10, 0], TWO_KINDS + lines, *jobs)
        self.assertStarts([0, 0, 0], TWO_KINDS + "UserName=DEFAULT MaxJobs=1\nUserName=ann Account=phys MaxJobs=2", *jobs)
        self.assertStarts([0, 0, 0], TWO_KINDS + "UserName=DEFAULT MaxJobs=1\nAccountingStorageEnforce=none", *jobs)

    def test_fair_share_and_qos_change_the_order(self):
        node = "NodeName=n1 CPUs=1\nPriorityWeightAge=1000\n"
        jobs = (job(), job(10), job(20, user="bob", account="chem", qos="high"))
        self.assertStarts([0, 10, 20], node, *jobs)
        self.assertStarts([0, 20, 10], node + "PriorityWeightFairshare=10000", *jobs)
        self.assertStarts([0, 20, 10], node + "PriorityWeightFairshare=10000", *jobs, planner="default")
        self.assertStarts([0, 10, 20], node + "PriorityWeightFairshare=10000\nPriorityType=priority/basic", *jobs)
        self.assertStarts([0, 20, 10], node + "PriorityWeightQOS=10000\nQOSName=high Priority=5", *jobs)

    def test_backfill_follows_the_file(self):
        jobs = (job(cpus=3), job(1, cpus=4), job(2, run=60))
        self.assertStarts([0, 10, 0], "NodeName=n1 CPUs=4\n", *jobs)
        self.assertStarts([0, 10, 20], "NodeName=n1 CPUs=4\nSchedulerType=sched/builtin", *jobs)

    def test_memory_and_licences_count_where_slurm_counts_them(self):
        big, licensed = job(more=",mem=5G"), job(more=",license/matlab=1")
        node = "NodeName=n1 CPUs=4 RealMemory=8000\n"
        self.assertStarts([0, 10], node, big, big)
        self.assertStarts([0, 0], node + "SelectTypeParameters=CR_CPU", big, big)
        self.assertStarts([0, 10], node + "Licenses=matlab:1", licensed, licensed)
        self.assertStarts([0, 0], node, licensed, licensed)

    def test_outages_may_overlap_and_a_reservation_is_known_in_advance(self):
        node = "NodeName=n1 CPUs=4\n"
        outages = "".join(f"OutageName=x Nodes=n1 StartTime={T0 + a} EndTime={T0 + b}\n" for a, b in ((60, 900), (120, 300)))
        self.assertStarts([0, 15], node + outages, job(), job(200))
        self.assertStarts([15], node + f"ReservationName=m StartTime={T0 + 300} Duration=10", job())

    def test_jobs_that_fit_no_node_are_counted_with_the_reason(self):
        self.write("slurm.conf", TWO_KINDS)
        log = sacct(job(), job(more=",mem=9G"), job(more=",mem=20G"), job(partition="gpu", more=",gres/gpu=3"), job(partition="old"))
        result = self.replay(log, "--cluster", "slurm.conf")
        self.assertEqual(result["workload"]["left_out"]["too_wide"], 4)
        for row, (jobs, words) in zip(result["site"]["unfit"], ((2, "memory"), (1, "gpu"), (1, "old")), strict=True):
            self.assertEqual(row["jobs"], jobs)
            self.assertIn(words, row["first"])

    def test_an_exported_folder_brings_its_cluster(self):
        (self.folder / "site").mkdir()
        self.write("site/cluster.conf", TWO_KINDS)
        self.write("site/jobs.sacct", sacct(job()))
        for arguments in (("site",), ("site", "--cluster", "site"), ("site/jobs.sacct", "--cluster", "site/cluster.conf")):
            self.assertEqual(self.json("replay", *arguments)["cpus"], 12)
        self.assertEqual(self.qbid("replay", "site").stderr, "")


class LogTest(SiteTest):
    def test_a_job_takes_what_it_was_given(self):
        log = sacct(*[job(cpus=1, given=32)] * 4)
        for planner in ("easy", "site", "default"):
            arguments = ("--cpus", 32, "--planner", planner, "--schedule", "-")
            rows = csv_rows(self.qbid("replay", "-", *arguments, stdin=log).stdout)
            self.assertCountEqual([int(row["start"]) - T0 for row in rows], [0, 600, 1200, 1800])

    def test_slurms_mark_of_memory_for_each_processor_is_not_taken_for_petabytes(self):
        log = ("JobID|Submit|Start|End|NNodes|ReqCPUS|ReqMem|NodeList\n"
               f"1|{T0}|{T0}|{T0 + 60}|1|8|{2**31 + 1024}Mn|n1\n")
        self.assertEqual(self.replay(log)["site"]["nodes"][0]["memory"], 8 * 2**30)

    def test_a_job_starts_and_waits_from_when_it_is_eligible(self):
        (row,) = self.schedule(TWO_KINDS, job(held=3000))
        self.assertEqual((int(row["submit"]), int(row["start"])), (T0, T0 + 3000))
        self.assertEqual(self.replay(sacct(job(held=3000, wait=7)))["trust"]["logged_wait"], 7)

    def test_a_log_without_sizes_is_refused(self):
        result = self.qbid("replay", "-", stdin=f"job,submit,runtime,breadth\n1,{T0},60,4\n", status=1)
        self.assertRegex(result.stderr, "breadth.*columns")

    def test_nodes_partitions_and_a_limit_are_inferred_and_written(self):
        log = busy_site(most_jobs=5)
        result = self.replay(log, "--write-cluster", "site.conf")
        site = result["site"]
        self.assertEqual(site["limits"], [{"holder": "each user", "resource": "jobs", "amount": 5}])
        self.assertEqual(result["trust"]["verdict"], "close")
        self.assertAlmostEqual(result["trust"]["ratio"], 1, delta=0.15)
        again = self.replay(log, "--cluster", "site.conf")
        self.assertEqual((again["site"], again["planners"]), (site, result["planners"]))

    def test_no_limit_is_made_up_for_a_full_machine(self):
        site = self.replay(busy_site())["site"]
        self.assertCountEqual([(row["nodes"], row["cpus"], row["gpus"]) for row in site["nodes"]], [(6, 8, 0), (2, 4, 2)])
        self.assertEqual((site["limits"], site["outages"]), ([], 0))

    def test_a_short_job_beside_another_counts_and_a_late_logged_end_does_not(self):
        for cpus, second in ((3, job(100, run=5, hosts="n1")), (2, job(598, hosts="n1"))):
            self.assertEqual(self.replay(sacct(job(cpus=2, run=900 if cpus == 3 else 600, hosts="n1"), second))["cpus"], cpus)

    def test_partitions_stay_apart_without_host_lists(self):
        log = busy_site(hosts=False)
        result = self.replay(log, "--write-cluster", "site.conf")
        self.assertEqual(result["site"]["partitions"],
                         [{"name": "main", "cpus": 48, "gpus": 0}, {"name": "gpu", "cpus": 8, "gpus": 4}])
        self.assertEqual(self.replay(log, "--cluster", "site.conf")["planners"], result["planners"])

    def test_an_outage_is_inferred(self):
        result = self.replay(busy_site(outage=(40000, 60000)), "--write-cluster", "site.conf")
        self.assertEqual((result["site"]["outages"], result["trust"]["verdict"]), (1, "close"))
        self.assertIn("EndTime=2023-11-15T14:53:20Z", (self.folder / "site.conf").read_text())

    def test_a_name_in_the_log_forges_no_line_of_the_file(self):
        log = sacct(job(partition="a b#c NodeName=x", hosts="n1"), job(partition="main", hosts="n2"))
        first = self.replay(log, "--write-cluster", "site.conf")
        self.assertEqual(self.replay(log, "--cluster", "site.conf")["site"], first["site"])

    def test_a_sites_own_file_is_not_written_over(self):
        self.write("slurm.conf", TWO_KINDS)
        self.qbid("replay", "-", "--write-cluster", "slurm.conf", stdin=sacct(job()), status=2)
        self.assertEqual((self.folder / "slurm.conf").read_text(), TWO_KINDS)


class TrustTest(SiteTest):
    def opening(self, log):
        return " ".join(self.qbid("replay", "-", "--cpus", 1, "--seeds", 1, stdin=log).stdout.split("\n\n")[0].split())

    def test_the_output_opens_with_how_close_the_model_is(self):
        text = self.opening(sacct(job(), job(wait=900)))
        self.assertRegex(text, "^The model .* is close to the log: its mean wait is 5(.0)? minutes against a logged 7.5 minutes")
        self.assertIn("With the default planner, the mean wait would stay", text)

    def test_a_model_that_is_far_off_says_so_with_its_causes(self):
        log = sacct(job(), job(wait=1300, user="bob"))
        self.assertIn("describes a model and not your cluster", self.opening(log))
        self.assertIn("It is user 'bob'", " ".join(self.replay(log, "--cpus", 1)["trust"]["causes"]))
        self.assertIn("more room", " ".join(self.replay(sacct(job(), job()), "--cpus", 1)["trust"]["causes"]))

    def test_a_log_without_waits_cannot_vouch_for_the_model(self):
        self.assertIn("no waits", self.opening(f"job,submit,runtime,cpus\n1,{T0},60,1\n"))

    def test_a_fit_is_judged_on_the_later_jobs(self):
        # Pairs of jobs. In the later half the second waits far longer than any model explains.
        early = [job(4000 * i, wait=600 * second) for i in range(100) for second in (0, 1)]
        late = [job(4000 * i, wait=1500 * second) for i in range(100, 200) for second in (0, 1)]
        trust = self.replay(sacct(*early, *late))["trust"]
        self.assertEqual((trust["logged_wait"], trust["model_wait"], trust["close"]), (525, 300, True))
        self.assertEqual((trust["held_out"]["logged_wait"], trust["verdict"]), (750, "far"))


class WhatIfTest(SiteTest):
    def compare(self, jobs, *arguments):
        self.write("now.conf", "NodeName=n[1-2] CPUs=4\n")
        result = self.replay(sacct(*jobs), "--cluster", "now.conf", *arguments)
        return result, (result["comparison"]["wait_before"], result["comparison"]["wait_after"])

    def test_more_nodes(self):
        self.write("more.conf", "NodeName=n[1-3] CPUs=4\n")
        result, waits = self.compare([job(cpus=4)] * 4, "--what-if", "more.conf")
        self.assertEqual(waits, (300, 150))
        self.assertIn("With the changed cluster, the mean wait would fall by 50%", result["answer"])

    def test_jobs_that_no_longer_fit_are_left_out_of_both_sides(self):
        self.write("less.conf", "NodeName=n1 CPUs=4\n")
        result, waits = self.compare([job(cpus=4), job(cpus=8, nodes=2)], "--what-if", "less.conf")
        self.assertEqual(waits, (0, 0))
        self.assertIn("1 job would not run at all", result["answer"])

    def test_more_load(self):
        self.assertEqual(self.compare([job(600 * i, cpus=8, nodes=2) for i in range(2)], "--load", 2)[1], (0, 150))

    def test_right_sized_requests_backfill_and_cut_nothing_short(self):
        jobs = (job(cpus=4), job(1, cpus=8, nodes=2), job(2, run=100, minutes=60))
        self.assertStarts([0, 10, 20], "NodeName=n[1-2] CPUs=4\n", *jobs)
        rows = self.schedule("NodeName=n[1-2] CPUs=4\n", *jobs, options=("--right-size", 1.5))
        self.assertLess(int(rows[2]["start"]), T0 + 60)
        self.assertEqual([int(row["end"]) - int(row["start"]) for row in rows], [600, 600, 100])
