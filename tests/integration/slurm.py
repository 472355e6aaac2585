#!/usr/bin/env python3
"""The installed adapter in real Slurm clusters. Arguments select tests by name."""

import json
import statistics
import sys
import time
import unittest

from cluster import sandbox
from cluster.cluster import WITH_ACCOUNTING, WITH_HOOKS
from cluster.sandbox import USERS, run, wait_for
from cluster.site import SiteTest, run_side_by_side

REQUEST = "--time=10"
NO_HOOKS = dict.fromkeys(WITH_HOOKS)


class Adapter(SiteTest):
    def order_behind_a_full_queue(self, cpus):
        """Bob submits before Alice, while both have to wait for one processor."""
        cluster = self.cluster
        wide, wide_gate = self.submit_gated(None, f"--cpus-per-task={cpus - 1}")
        last, last_gate = self.submit_gated(None)
        cluster.wait_until("RUNNING", wide, last)
        order = self.gates / f"order-{last}"
        order.touch()
        order.chmod(0o666)
        jobs = [cluster.submit(user, f"echo {user} >>{order}", REQUEST) for user in ("bob", "alice")]
        last_gate.touch()
        cluster.wait_until("COMPLETED", *jobs)
        wide_gate.touch()
        cluster.wait_until("COMPLETED", wide)
        return order.read_text().split()

    def test_order(self):
        """Forecasts approach the run times, and a short job goes first only with the adapter."""
        self.start_cluster("order", cpus=16, **WITH_ACCOUNTING)
        self.set_up_adapter()
        cluster = self.cluster
        jobs = {"bob": [cluster.submit("bob", "sleep 30", REQUEST) for _ in range(12)]}
        jobs["alice"] = [job for _ in range(3) for job in self.run_jobs(4, "alice", 3, REQUEST)]
        cluster.wait_until("COMPLETED", *jobs["bob"])
        status = self.settled(learned=24, users=2, imported=0)
        self.assertGreater(status["accuracy"], status["request_accuracy"])

        for user, past in jobs.items():
            times = [self.run_time(job) for job in past]
            estimate = self.forecast(cluster.submit(user, "true", REQUEST, "--hold"))
            self.assertTrue(min(times) / 1.5 <= estimate <= max(times) * 1.5, (estimate, times))
            typical = statistics.median(times)
            self.assertLess(abs(estimate - typical), abs(self.forecast(past[0]) - typical))

        self.assertEqual(self.order_behind_a_full_queue(16), ["alice", "bob"])
        self.restart(**NO_HOOKS)
        self.assertEqual(self.order_behind_a_full_queue(16), ["bob", "alice"])
        self.assertEqual(self.adapter_errors(), [])

    def warm_from_a_log(self, **seconds_by_user):
        rows = ["JobIDRaw|User|Partition|Submit|Start|End|TimelimitRaw|ReqCPUS|State|JobName"]
        for hours_ago in range(100, 0, -1):
            start = int(time.time()) - 3600 * hours_ago
            for user, seconds in seconds_by_user.items():
                times = f"{start}|{start}|{start + seconds}"
                rows.append(f"{10**6 + len(rows)}|{user}|main|{times}|10|1|COMPLETED|wrap")
        log = self.cluster.home / "history.txt"
        log.write_text("\n".join(rows) + "\n")
        self.assertEqual(json.loads(self.qbid("warm", "--json", log))["learned"], len(rows) - 1)

    def test_ageing(self):
        """A long job starts although shorter ones never stop waiting."""
        ageing = {"PriorityMaxAge": 60, "PriorityCalcPeriod": 1, "PriorityWeightAge": 10**7}
        self.start_cluster("ageing", cpus=1, **{**WITH_ACCOUNTING, **ageing})
        self.set_up_adapter(**{"head-start": "30s"})
        self.warm_from_a_log(alice=2, bob=550)
        cluster = self.cluster

        stream = [self.submit_gated("alice", REQUEST)]
        cluster.wait_until("RUNNING", stream[0][0])
        long, _ = self.submit_gated("bob", REQUEST)
        stream.append(self.submit_gated("alice", REQUEST))
        self.assertGreater(self.site_factor(stream[-1][0]), self.site_factor(long))

        def has_started(job):
            return cluster.field(job, "State") != "PENDING"

        def long_job_beats_the_next():
            (_, gate), (waiting, _) = stream[-2:]
            gate.touch()
            wait_for(lambda: has_started(waiting) or has_started(long), "the next start")
            if not has_started(long):
                stream.append(self.submit_gated("alice", REQUEST))
            return has_started(long)

        wait_for(long_job_beats_the_next, "the long job's turn")
        self.assertGreater(len(stream), 2, "no short job went first")
        self.assertFalse(has_started(stream[-1][0]))

    def test_overrun(self):
        """A job that runs far beyond its forecast completes, with its limit unchanged."""
        self.start_cluster("overrun", **WITH_ACCOUNTING)
        self.set_up_adapter()
        self.warm_from_a_log(alice=2)
        cluster = self.cluster
        # Slurm's shortest limit is a minute, and it enforces one up to 30 s late.
        job = cluster.submit("alice", "sleep 95", REQUEST)
        self.assertLess(self.forecast(job), 10)
        cluster.wait_until("COMPLETED", job)
        self.assertGreaterEqual(self.run_time(job), 95)
        self.assertIn("TimeLimit=00:10:00 TimeMin=N/A", cluster.run("scontrol", "show", "job").stdout)

        def accounted():
            return cluster.run("sacct", "-nXP", "-o", "State,TimelimitRaw", f"-j{job}").stdout

        wait_for(lambda: "COMPLETED" in accounted(), "the accounting")
        self.assertEqual(accounted(), "COMPLETED|10\n")

    def test_odd_jobs(self):
        """Arrays, requeues, cancelled jobs, --test-only and odd names teach nothing false."""
        self.start_cluster("odd", **WITH_ACCOUNTING)
        self.set_up_adapter()
        cluster = self.cluster
        cluster.run("sbatch", "--test-only", "--wrap=true", user="alice")
        cluster.run("scancel", cluster.submit("alice", "true", "--hold"))
        array = cluster.submit("alice", "sleep 2", REQUEST, "--array=1-9:2%2", "--hold")
        cluster.run("scancel", f"{array}_[3,7]")
        cluster.run("scontrol", "release", array)

        now = int(time.time())
        row = f"9|{USERS['bob']}||main|normal|{now}|{now}|{now + 5}|5|10|1|1|cpu=1|COMPLETED|x"
        names = ['say "so"', "it's", "a|b", "%s%n", f"two\n{row}\nlines"]
        named = [cluster.submit("alice", "sleep 2", REQUEST, f"--job-name={n}") for n in names]

        requeued, gate = self.submit_gated("alice", REQUEST)
        cluster.wait_until("RUNNING", requeued)
        cluster.run("scontrol", "requeue", requeued)
        gate.touch()
        cluster.wait_until("PENDING", requeued)
        cluster.run("scontrol", "update", f"job={requeued}", "starttime=now")
        cluster.wait_until("COMPLETED", requeued, *named)
        for job in named:
            self.assertRegex(self.comment(job), r"^qbid:ticket=\w{16},estimate=\d+,bound=\d+$")

        whole_runs = 3 + len(names) + 1
        self.settled(learned=whole_runs, in_flight=0)
        wait_for(lambda: json.loads(self.qbid("warm", "--json"))["known"] == whole_runs, "sacct")
        status = self.status()
        self.assertEqual((status["learned"], status["users"]), (whole_runs, 1))
        self.assertEqual(self.adapter_errors(), [])

    def test_bids(self):
        """A bid raises a job's priority and is paid for; an enlarged job loses its lead."""
        self.start_cluster("bids", cpus=1, **WITH_ACCOUNTING)
        policy = self.cluster.etc / "qbid.policy"
        policy.write_text('when user == "bob": admit = false\nprice = min(valuation, 0.5)\n')
        self.set_up_adapter(policy=policy, allowance=100, strategy="truth")
        cluster = self.cluster
        blocker, gate = self.submit_gated(None)
        cluster.wait_until("RUNNING", blocker)

        valuation = "--comment=qbid:valuation=3"
        cluster.run("sbatch", "--test-only", valuation, "--wrap=true", user="alice")
        plain = cluster.submit("alice", "true", REQUEST)
        bidder = cluster.submit("alice", "sleep 2", REQUEST, valuation)
        refused = cluster.submit("bob", "true", REQUEST, valuation)
        self.assertEqual(self.forecast(bidder, "bid"), 0.5)
        before = self.site_factor(plain)
        self.assertGreater(self.site_factor(bidder), before)
        self.assertEqual(self.site_factor(refused), 0)

        cluster.run("scontrol", "update", f"job={plain}", "timelimit=1-0", user="alice")
        self.assertLess(self.site_factor(plain), before)
        gate.touch()
        cluster.wait_until("COMPLETED", plain, bidder, refused)
        alice = self.settled(in_flight=0)["accounts"][0]
        self.assertAlmostEqual(alice["spent"], 0.5 * self.run_time(bidder) / 3600)
        self.assertAlmostEqual(alice["held"], 0)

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

    def test_survival(self):
        """The state starts warm, survives a reconfigure, a restart and kill -9, and catches up."""
        self.start_cluster("survival", **WITH_ACCOUNTING)
        cluster = self.cluster
        self.run_jobs(2, "alice", 2, REQUEST)
        self.install_adapter()
        wait_for(lambda: self.qbid("warm") and self.status()["learned"] == 2, "the history")
        self.enable_adapter()

        def crash():
            cluster.kill_controller()
            cluster.start_controller()

        ways = [lambda: cluster.run("scontrol", "reconfigure"), self.restart, crash]
        for number, disturb in enumerate(ways, 1):
            self.run_jobs(1, "alice", 2, REQUEST)
            spanning, gate = self.submit_gated("alice", REQUEST)
            cluster.wait_until("RUNNING", spanning)
            self.let_slurm_save()
            before = self.settled(submitted=3 * number, learned=1 + 2 * number)
            disturb()
            wait_for(lambda: self.status()["running"], "the adapter")
            self.sync()
            self.assertEqual(self.status()["accuracy"], before["accuracy"])
            gate.touch()
            self.settled(learned=2 + 2 * number, imported=2, in_flight=number)

        self.restart(**NO_HOOKS)
        self.run_jobs(2, "bob", 2, REQUEST)
        self.restart(**WITH_HOOKS)
        self.settled(learned=10, imported=4)
        self.sync()
        self.assertEqual(self.status()["learned"], 10)
        self.assertEqual(self.adapter_errors(), [])

    def assert_harmless(self, cause):
        """Starts the controller with a fault in place."""
        known = len(self.adapter_errors())
        self.cluster.start_controller()
        jobs = self.run_jobs(2, "alice", 0, REQUEST)
        wait_for(lambda: self.run_jobs(1, "bob", 0) and self.adapter_errors()[known:], cause)
        for job in jobs:
            self.assertEqual(self.comment(job), "")
            self.assertEqual(self.cluster.field(job, "TimeLimit"), "10:00")
        (line,) = self.adapter_errors()[known:]
        self.assertRegex(line, f"{cause}.*Jobs are left unchanged")
        self.assertIsNone(self.cluster.controller.poll())
        self.cluster.stop_controller()

    def test_faults(self):
        """A missing module, bad settings and a corrupt or unwritable state stop no job."""
        self.start_cluster("faults", PriorityType="priority/basic")
        cluster = self.cluster
        self.assertIn("does not use PriorityType=priority/multifactor", self.install_adapter())
        self.enable_adapter()
        wait_for(lambda: self.run_jobs(1, "alice", 1) and self.adapter_errors(), "the warning")
        self.assertIn("priority/multifactor", self.adapter_errors()[0])
        cluster.stop_controller()

        scripts = {path: path.read_text() for path in cluster.etc.glob("*.lua")}
        for path, text in scripts.items():
            path.write_text(text.replace(f"{self.prefix}/lib", "/nowhere"))
        self.assert_harmless("module 'qbid_slurm' not found")
        for path, text in scripts.items():
            path.write_text(text)

        self.edit_config(mode="fast")
        self.assert_harmless("mode: 'fast' is neither")
        self.edit_config(mode="observe")

        whole = self.state.read_bytes()
        self.state.write_bytes(whole[:-1])
        self.assert_harmless("slurm.state: ")
        self.assertEqual(self.state.read_bytes(), whole[:-1])
        self.state.write_bytes(whole)

        run("mount", "--bind", "--read-only", self.state.parent, self.state.parent)
        self.assert_harmless("Read-only file system")
        run("umount", self.state.parent)

        # As a real daemon, which forks before it loads the scripts.
        cluster.run("slurmctld")
        wait_for(lambda: self.comment(self.run_jobs(1, "alice", 0)[0]), "a forecast")
        self.assertGreater(self.status()["learned"], 0)
        cluster.run("scontrol", "shutdown", "slurmctld")


def main():
    sandbox.enter()
    sandbox.start_munge()
    sandbox.start_accounting()
    names = unittest.defaultTestLoader.getTestCaseNames(Adapter)
    chosen = [name for name in names if any(word in name for word in sys.argv[1:] or [""])]
    return 0 if run_side_by_side([Adapter(name) for name in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
