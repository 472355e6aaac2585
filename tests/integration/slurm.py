#!/usr/bin/env python3
"""The installed service in real Slurm clusters. Arguments select tests by name."""

import json
import shutil
import sys
import time
import unittest
from pathlib import Path

from cluster import sandbox
from cluster.cluster import WITH_ACCOUNTING, WITH_FAIR_SHARE, Node
from cluster.sandbox import USERS, wait_for
from cluster.site import HISTORY, SHORT, SiteTest, run_side_by_side

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
LIFT = 10**6  # The least that a lift adds.


def own_slurmdbd():
    """For a test that kills it, or changes a QOS. Also returns the setting that selects it."""
    accounting = sandbox.Accounting()
    accounting.start()
    return accounting, {"AccountingStoragePort": accounting.port}


class Steering(SiteTest):
    def test_gap(self):
        """Without slurmdbd, a job is lifted into a gap, keeps its limit, overruns and is not killed."""
        self.start_cluster("gap")
        cluster, service = self.cluster, self.service
        self.assertIn("needs no change to slurm.conf", self.advice)
        first = self.open_gap()
        job, gate = self.submit_gated("alice", *SHORT)
        cluster.run("scontrol", "update", f"job={job}", "SiteFactor=-9", 'AdminComment={"site": "a b"}')
        self.wait_until_planned(job)
        self.assertEqual(service.qbid("status", check=False).returncode, 1)

        service.start()
        cluster.wait_until("RUNNING", job)
        status = self.settled(lifted=1, standing_lifts=0, compared=1, healthy=True)
        self.assertGreater(status["earlier"], 1800)
        wait_for(lambda: "qbid" in cluster.field(job, "admin_comment"), "the comment")
        self.assertEqual(json.loads(cluster.field(job, "admin_comment"))["site"], "a b")

        self.runner_gate.touch()
        self.settled(overruns=1, delayed=1)
        # Slurm's shortest limit is a minute, and it enforces one up to 30 s late.
        time.sleep(max(int(cluster.field(job, "StartTime")) + 95 - time.time(), 0))
        self.assertEqual([cluster.field(n, "State") for n in (job, first)], ["RUNNING", "PENDING"])
        self.assertIn("TimeLimit=10:00:00 TimeMin=N/A", cluster.run("scontrol", "show", "job", job).stdout)
        gate.touch()
        cluster.wait_until("COMPLETED", job, first)
        self.assertGreater(self.settled(learned=len(HISTORY) + 3)["delay"], 1)
        self.assertEqual(service.stop(), 0)

        # sprio shows the factor only of a job that waits.
        cluster.run("scontrol", "update", "partition=main", "state=down")
        cluster.run("scontrol", "requeue", job)
        cluster.run("scontrol", "update", f"job={job}", "StartTime=now")
        self.assertEqual(wait_for(self.site_factors, "the requeued job"), {job: -9})

    def submit_heterogeneous(self):
        script = self.cluster.home / "two-parts"
        options = f"#SBATCH {' '.join(SHORT)} -n1 -o /dev/null\n"
        script.write_text(f"#!/bin/sh\n{options}#SBATCH hetjob\n{options}true\n")
        return int(self.cluster.run("sbatch", "--parsable", script, user="alice").stdout)

    def test_kinds_of_jobs(self):
        """Arrays, heterogeneous jobs, holds, dependencies, reservations and QOS limits behave."""
        settings = {**WITH_FAIR_SHARE, "PriorityWeightFairshare": 0, **own_slurmdbd()[1]}
        nodes = [Node("n1", 8), Node("p1", 1), Node("p2", 1)]
        partitions = {"main": "Nodes=n1 Default=YES", "pair": "Nodes=p[1-2]"}
        self.start_cluster("kinds", nodes=nodes, partitions=partitions, **settings)
        cluster = self.cluster
        cluster.manage("add", "qos", "single", "MaxJobsPerUser=1")
        cluster.add_account("phys", ["alice", "bob"], "qos=normal,single", "defaultqos=normal")
        first = self.open_gap(cpus=8)
        reservation = ["StartTime=now+15hours", "Duration=60", "Nodes=n1", "Users=alice"]
        cluster.run("scontrol", "create", "reservation", "ReservationName=later", *reservation)
        waiting = [
            cluster.submit("alice", "true", *SHORT, option)
            for option in ("--hold", f"--dependency=afterok:{first}", "--reservation=later", "--time=1000")
        ]
        parts = self.submit_heterogeneous()
        limited = [self.submit_gated("alice", *SHORT, "--qos=single")[0] for _ in range(2)]
        array, gate = self.submit_gated("alice", *SHORT, "--array=1-9:2%2")

        self.service.start()
        self.settled(lifted=3, standing_lifts=0)
        wait_for(lambda: "qbid:" in cluster.field(f"{parts}+1", "admin_comment"), "the comments")
        self.assertEqual(cluster.field(array, "State").split().count("RUNNING"), 2)
        self.assertEqual([cluster.field(job, "State") for job in limited], ["RUNNING", "PENDING"])
        for job in (first, *waiting, parts):
            self.assertEqual(set(cluster.field(job, "State").split()), {"PENDING"})
        self.assertEqual(cluster.field(waiting[0], "Reason"), "JobHeldUser")
        self.assertEqual((self.service.status()["refused"], self.site_factors()), (0, {}))

        gate.touch()
        self.runner_gate.touch()
        cluster.run("scancel", *limited, waiting[3])
        # Slurm's backfill needs a node for each part.
        cluster.run("scontrol", "update", f"job={parts}", "partition=pair", user="alice")
        cluster.wait_until("COMPLETED", array, first, parts, waiting[1])

    def test_preemption(self):
        """No priority changes where it could preempt a job."""
        partitions = {
            "main": "Nodes=ALL Default=YES PreemptMode=CANCEL",
            "high": "Nodes=ALL PriorityTier=2",
        }
        settings = {**WITH_ACCOUNTING, **own_slurmdbd()[1]}
        settings.update(PreemptType="preempt/partition_prio", PreemptMode="CANCEL")
        self.start_cluster("preemption", partitions=partitions, **settings)
        cluster, service = self.cluster, self.service
        first = self.open_gap("--partition=high")
        job = cluster.submit("alice", "true", *SHORT, "--partition=high")
        service.qbid("steer", "--once")
        self.assertEqual([service.status()[key] for key in ("chosen", "preemptors")], [0, 2])

        cluster.run("scancel", first, job)
        self.runner_gate.touch()
        self.restart(PreemptType="preempt/qos", PreemptMode="CANCEL", AccountingStorageEnforce="qos")
        cluster.add_account("phys", ["alice", "bob"])
        self.open_gap()
        job = cluster.submit("alice", "true", *SHORT)
        self.assertIn(f"job {job} ", service.qbid("steer", "--once", "--dry-run").stdout)
        # Without this the higher priority would end bob's running job.
        cluster.manage("modify", "qos", "normal", "set", "PreemptMode=cancel,within")
        service.qbid("steer", "--once")
        self.assertEqual((service.status()["chosen"], cluster.field(job, "State")), (0, "PENDING"))

    def test_hostile_names(self):
        """A hostile name or comment forges no job and no field, in the queue or the accounting."""
        self.start_cluster("names", **WITH_ACCOUNTING)
        cluster, service = self.cluster, self.service
        now = int(time.time())
        row = f"9|{now}|{USERS['bob']}||main|normal|{now}|{now + 5}|5|10|1|1|cpu=1|COMPLETED|x|"
        texts = ['say "so"', "it's; $(id)", "a|b", "%s%n", f"two\n{row}\nlines", "\x1b[2J", "(null)"]
        jobs = [cluster.submit("alice", "sleep 1", f"--job-name={text}", f"--comment={text}") for text in texts]
        cluster.wait_until("COMPLETED", *jobs)
        service.qbid("steer", "--once")
        wait_for(lambda: json.loads(service.qbid("warm", "--json", "--days=1").stdout)["known"] == len(texts), "sacct")
        status = service.status()
        self.assertEqual((status["learned"], status["users"]), (len(HISTORY) + len(texts), 1))
        held = cluster.submit("alice", "true", "--hold", f"--job-name={texts[4]}")
        (shown,) = json.loads(service.qbid("queue", "--json", user="alice").stdout)["jobs"]
        self.assertEqual((shown["job"], shown["name"]), (str(held), texts[4]))

    def let_slurm_save(self):
        """Or after a kill it would run again the jobs whose end it has forgotten."""
        marker = f"marker-{next(self.gate_numbers)}"
        self.cluster.submit(None, "true", "--hold", f"--job-name={marker}")
        saved = self.cluster.var / "slurmctld" / "job_state"

        def is_saved():
            try:
                return marker.encode() in saved.read_bytes()
            except FileNotFoundError:
                return False

        wait_for(is_saved, "Slurm's own state")

    def test_kills(self):
        """The service, the controller and slurmdbd are killed; no job suffers, and no factor stays."""
        accounting, port = own_slurmdbd()
        config = "mode = prioritize\nsync-interval = 2s"
        self.start_cluster("kills", config, **WITH_ACCOUNTING, **port)
        cluster, service = self.cluster, self.service
        first = self.open_gap()
        # It does not fit, so it waits at the front with its factor raised.
        front = cluster.submit("alice", "sleep 1", *SHORT, "-c3")
        service.start()
        wait_for(lambda: self.site_factors().get(front, 0) >= LIFT, "the lift")
        self.assertEqual(service.stop(), 0)
        self.assertEqual(self.site_factors(), {})

        service.start()
        wait_for(self.site_factors, "the lift")
        self.let_slurm_save()
        service.kill()
        cluster.kill_controller()
        service.configure("sync-interval = 2s")
        service.start()
        cluster.start_controller()
        wait_for(lambda: not self.site_factors(), "the factor to be put back")

        def run_short_job():
            cluster.wait_until("COMPLETED", cluster.submit("alice", "sleep 1", *SHORT))

        run_short_job()
        accounting.kill()
        run_short_job()
        self.settled(learned=len(HISTORY) + 2, healthy=True)
        accounting.start()
        service.kill()
        self.runner_gate.touch()
        cluster.wait_until("COMPLETED", first, front)
        service.start()
        self.settled(learned=len(HISTORY) + 5, standing_lifts=0)
        wait_for(lambda: json.loads(service.qbid("warm", "--json", "--days=1").stdout)["known"] == 5, "sacct")
        self.assertEqual(service.status()["learned"], len(HISTORY) + 5)

    def test_upgrade(self):
        """A controller with the scripts of release 1.0 takes jobs, and setup replaces them."""
        self.start_cluster("upgrade")
        cluster, service = self.cluster, self.service
        shutil.copytree(FIXTURES / "slurm-1-scripts", cluster.etc, dirs_exist_ok=True)
        self.restart(JobSubmitPlugins="lua", JobCompType="jobcomp/lua")
        cluster.wait_until("COMPLETED", cluster.submit("alice", "true", *SHORT))
        advice = service.qbid("setup").stdout
        for words in ("Updated", "Emptied", "no longer needed"):
            self.assertIn(words, advice)
        self.restart()

        # The hook runs before Slurm applies its defaults.
        done = cluster.run("sbatch", "--parsable", "--hold", "--array=1-3", *SHORT, "--wrap=true", user="alice")
        self.assertIn("qbid: your jobs like this one have ended within", done.stderr)
        array = int(done.stdout)
        self.assertRegex(cluster.field(array, "admin_comment"), r"^qbid:estimate=2,bound=\d+\n")
        for words in (["release", f"{array}_1"], ["hold", f"{array}_2"], ["release", f"{array}_2"]):
            cluster.run("scontrol", "update", "partition=main", "state=down")
            cluster.run("scontrol", *words, user="alice")
        cluster.run("scontrol", "update", f"job={array}", "TimeLimit=30", user="alice")

        parts = self.submit_heterogeneous()
        for words in (["hold", f"{parts}+1"], ["release", f"{parts}+1"], ["update", f"job={parts}", "TimeLimit=30"]):
            cluster.run("scontrol", *words, user="alice")

        own = cluster.etc / "job_submit.lua"
        own.write_text(own.read_text() + "-- The site's own line.\n")
        self.assertIn(f"Kept {own}", service.qbid("setup").stdout)

    def test_fair_share(self):
        """Under fair share on GPU nodes a job is lifted, users see only their own, and the export replays."""
        nodes = [Node("n1", 4), Node("n2", 4), Node("g1", 4, gpus=2)]
        partitions = {"main": "Nodes=n[1-2] Default=YES", "gpu": "Nodes=g1"}
        config = "sync-interval = 5s\n[bidding]\nallowance = 100"
        self.start_cluster("shares", config, nodes=nodes, partitions=partitions, PrivateData="jobs", **WITH_FAIR_SHARE)
        cluster, service = self.cluster, self.service
        cluster.add_account("chem", ["alice", "bob"], "MaxJobs=4")
        heavy, gate = self.submit_gated("alice", "-N2", "--exclusive")
        wait_for(lambda: (shares := cluster.fair_shares())["bob"] > shares["alice"] > 0, "fair share")
        gate.touch()

        runner, _ = self.submit_gated("bob", "-pgpu", "--gres=gpu:1", "--time=30")
        cluster.wait_until("RUNNING", runner)
        first = cluster.submit("bob", "true", "-pgpu", "--gres=gpu:2", "--time=600")
        self.wait_until_planned(first)
        bidder = cluster.submit("alice", "sleep 1", "-pgpu", "--gpus=1", *SHORT, "--comment=qbid:valuation=2")
        greedy = cluster.submit("alice", "true", "-pgpu", "--gres=gpu:a100:2", *SHORT)
        self.wait_until_planned(bidder)
        service.start()
        cluster.wait_until("COMPLETED", heavy, bidder)
        self.assertEqual(self.settled(lifted=1, refused=0)["accounts"][0]["bids"], 1)

        wait_for(lambda: "start=" in cluster.field(greedy, "admin_comment"), "the comment")
        for options in ([], ["--all"]):
            shown = json.loads(service.qbid("queue", "--json", *options, user="alice").stdout)
            self.assertEqual([job["job"] for job in shown["jobs"]], [str(greedy)])
            self.assertGreater(shown["jobs"][0]["start"], time.time())
            self.assertAlmostEqual(shown["balance"], 100, delta=5)

        folder = cluster.home / "export"
        wait_for(lambda: json.loads(service.qbid("export", folder, "--days=1", "--json").stdout)["jobs"] == 2, "sacct")
        self.assertIn("UserName=alice Account=chem Fairshare=1 MaxJobs=4", (folder / "cluster.conf").read_text())
        self.assertEqual(json.loads(cluster.run("qbid", "replay", folder, "--planner=slurm", "--json").stdout)["cpus"], 12)


def main():
    sandbox.enter()
    sandbox.start_munge()
    sandbox.start_accounting()
    names = unittest.defaultTestLoader.getTestCaseNames(Steering)
    chosen = [name for name in names if any(word in name for word in sys.argv[1:] or [""])]
    return 0 if run_side_by_side([Steering(name) for name in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
