"""Which factors the service changes, and that it puts them back."""

import signal
import socket
import time

from fake import ended, job, started
from support import AS_BOB, SiteTest, gap, wait_for

WITH_ACCOUNTING = {"AccountingStorageType": "accounting_storage/slurmdbd"}


class Choices(SiteTest):
    def setUp(self):
        super().setUp()
        self.warm()

    def test_a_short_job_is_lifted_and_the_sites_factor_is_kept(self):
        self.slurm.set_jobs(*gap(), job(3), job(4, **AS_BOB), factors={3: -70})
        # sprio lists no job that has started.
        self.slurm.put("sprio.hook", "[ -e jobs/3 ] || exit 0")
        self.assertEqual(self.qbid("steer", "--once"), "Lifting job 3 of alice to start now\n")
        writes = [call for call in self.slurm.take_calls() if " update " in call]
        # Twice the top priority and a million, and twice that.
        factors = [-70 + 2 * (2 * 500 + 10**6), -70]
        self.assertEqual(writes, [f"scontrol update JobId=3 SiteFactor={n}" for n in factors])

    def test_only_a_start_under_the_lift_counts_as_its_gain(self):
        planned = {"StartTime": int(time.time()) + 5000}
        self.assertEqual(self.lifted(*gap(), job(3, **planned), job(4, **planned)), ["3", "4"])
        self.cycle(started(job(3), 5), started(job(4), -100))
        status = self.status()
        self.assertEqual((status["lifted"], status["compared"]), (1, 1))
        self.assertAlmostEqual(status["earlier"], 5000, delta=50)

    def test_a_factor_that_an_operator_sets_meanwhile_stays(self):
        self.slurm.put("scontrol.hook", '[ "$1" != update ] || echo "3 55" >sprio.out')
        self.assertEqual(len(self.cycle(*gap(), job(3))), 1)

    def test_jobs_that_slurm_would_not_start_are_left_alone(self):
        rows = [
            job(3, Reason="JobHeldUser", PriorityLong=0),
            job(4, Reason="None", Dependency="afterok:1(unfulfilled)"),
            job(5, Reason="QOSMaxJobsPerUserLimit"),
            job(6, Reason="None", EligibleTime=int(time.time()) + 999),
            job(7, HetJobID=7, HetJobOffset=0),
            job(8, Reservation="course"),
            job(9, Feature="[a|b]"),
            job(10, tres_per_node="gres:gpu:1"),
            job(11, Licenses="matlab"),
            job(12, OverSubscribe="NO"),
            job(13, MinCpus=5),
            job(14, tres_alloc="cpu=1,mem=15900M,node=1", MinMemory="15900M"),
        ]
        self.assertEqual(self.would_lift(*gap(), *rows, job(15)), ["15"])

    def test_the_smaller_job_takes_the_gap_by_all_that_it_would_hold(self):
        self.slurm.set_machine({"n1": {"Gres": "gpu:4"}})
        plain = job(4, NumCPUs=2, tres_per_node="gres:gpu:1")
        for large in ({"tres_per_node": "gres:gpu:4"}, {"MinCpus": 4}):
            self.assertEqual(self.would_lift(*gap(), job(3, **large)), ["3"])
            self.assertEqual(self.would_lift(*gap(), job(3, **large), plain), ["4"])

    def test_the_user_who_is_under_their_share_takes_the_gap_in_each_mode(self):
        self.slurm.set_settings(PriorityWeightFairshare=10000, PriorityWeightAge=1000, **WITH_ACCOUNTING)
        rows = [job(3, NumCPUs=3, Account="phys"), job(4, NumCPUs=3, Account="chem")]
        for mode in ("backfill", "prioritize"):
            self.configure(f"mode = {mode}")
            for phys, chem, lifted in ((0.9, 0.6, "3"), (0.6, 0.9, "4")):
                self.slurm.put("sshare.out", f"phys|alice|{phys}|\nchem|alice|{chem}|\nphys|bob|0.5|\n")
                self.assertEqual(self.would_lift(*gap(), *rows)[0], lifted)

    def test_a_corrected_request_is_lifted(self):
        self.assertEqual(self.lifted(*gap(), job(3, TimeLimit="2-00:00:00", **AS_BOB)), [])
        self.assertEqual(self.lifted(*gap(), job(3, TimeLimit="5:00", **AS_BOB)), ["3"])

    def test_gpus_in_each_spelling_are_counted(self):
        self.slurm.set_machine({"n1": {"Gres": "gpu:2080ti:2(S:0,1)"}})
        runner, first = gap()
        runner["tres-per-node"] = "gres/gpu:2080ti:1"
        too_many = [
            job(3, tres_per_node="gres:gpu:2"),
            job(4, tres_per_job="gres/gpu:2080ti=2"),
            job(5, tres_per_task="cpu=1,gres/gpu=1", NumCPUs=2),
        ]
        self.assertEqual(self.would_lift(runner, first, *too_many), [])
        self.assertEqual(self.would_lift(runner, first, job(6, tres_per_node="gres:gpu")), ["6"])

    def test_tasks_are_lifted_one_by_one_within_the_throttle(self):
        running = started(job(9, ArrayJobID=3, ArrayTaskID=1), 5)
        self.assertEqual(self.lifted(*gap(), running, job(3, ArrayTaskID="3-19:2%3")), ["3_3", "3_5"])

    def test_drained_nodes_reservations_and_named_nodes_count(self):
        self.slurm.set_machine({"n1": {}, "n2": {"State": "IDLE+DRAIN"}})
        self.assertEqual(self.would_lift(*gap(), job(3, NumCPUs=6), job(4, ReqNodes="n2")), [])
        self.assertEqual(self.would_lift(*gap(), job(4, ReqNodes="n1")), ["4"])
        soon = int(time.time()) + 1800
        self.slurm.put("scontrol.reservations", f"ReservationName=m StartTime={soon} EndTime={soon + 60} Nodes=n1\n")
        runner, first = gap()
        first["TimeLimit"] = "5:00"
        self.assertEqual(self.would_lift(runner, first, job(3), job(4, TimeLimit="25:00")), ["4"])

    def test_no_request_may_pass_the_first_jobs_deadline(self):
        self.configure("max-delay = 30m")
        self.assertEqual(self.would_lift(*gap(), job(3), job(4, TimeLimit="25:00")), ["4"])

    def test_observe_and_a_dry_run_change_no_priority(self):
        before = self.state.read_bytes()
        self.assertEqual(self.would_lift(*gap(), job(3)), ["3"])
        self.assertEqual(self.state.read_bytes(), before)
        self.configure("mode = observe")
        for _ in range(2):
            self.assertEqual(self.cycle(*gap(), job(3, StartTime=int(time.time()) + 5000)), [])
        status = self.status()
        self.assertEqual((status["chosen"], status["lifted"]), (1, 0))
        self.assertAlmostEqual(status["mean_earlier"], 5000, delta=100)

    def test_the_policy_sees_the_real_job(self):
        self.configure(policy='when account == "chem" or qos == "low" or user == "eve": admit = false')
        rows = [job(3, Account="chem"), job(4, QOS="low"), job(5, UserName="eve"), job(6)]
        self.assertEqual(self.would_lift(*gap(), *rows), ["6"])
        self.configure(policy="when memory > 1GiB: admit = false")
        self.assertEqual(self.would_lift(*gap(), job(3, tres_alloc="cpu=1,mem=2G,node=1", MinMemory="2G"), job(4)), ["4"])
        self.configure(policy='when name == "job2": score = 9\nscore = 0')
        rows = [job(3, NumCPUs=3), job(4, NumCPUs=3, Name="job2")]
        self.assertEqual(self.would_lift(*gap(), *rows), ["4"])

    def test_calls_are_capped(self):
        self.slurm.set_machine({"n1": {"CPUTot": 64}})
        self.configure("max-calls = 30", comments="yes")
        runner, _ = gap()
        first = job(2, NumCPUs=64, PriorityLong=500)
        self.slurm.set_jobs(runner, first, *(job(number) for number in range(3, 50)))
        self.qbid("steer", "--once")
        calls = self.slurm.take_calls()
        # Stopping reads the settings and the queue once more.
        self.assertLessEqual(len(calls), 30 + 2)
        self.assertEqual(sum("SiteFactor=2" in call for call in calls), 6)


class Preemption(SiteTest):
    def setUp(self):
        super().setUp()
        self.warm()

    def test_no_priority_changes_where_it_would_not_be_safe(self):
        cases = [
            ({"PreemptType": "preempt/qos", "PreemptMode": "CANCEL,WITHIN"}, "WITHIN"),
            ({"PreemptType": "preempt/partition_prio", "PreemptMode": "REQUEUE,PRIORITY"}, "PRIORITY"),
            ({"PreemptType": "preempt/qos", "PreemptMode": "CANCEL"}, "which QOS"),
            ({"PriorityType": "priority/basic"}, "multifactor"),
            ({"PrioritySiteFactorPlugin": "site_factor/own"}, "overwrite"),
        ]
        for settings, cause in cases:
            self.slurm.set_settings(**settings)
            self.assertEqual(self.cycle(*gap(), job(3)), [])
            self.assertIn(cause, self.status()["no_priority"])

    def test_a_qos_that_can_preempt(self):
        self.slurm.set_settings(PreemptType="preempt/qos", PreemptMode="CANCEL", **WITH_ACCOUNTING)
        rows = ["normal||cluster|", "high|normal|cluster|", "own||cancel,within|"]
        self.slurm.put("sacctmgr.qos", "".join(row + "|" * 11 + "\n" for row in rows))
        jobs = [job(3 + i, QOS=qos) for i, qos in enumerate(("high", "own", "new", "normal"))]
        self.assertEqual(self.would_lift(*gap(), *jobs), ["6"])

    def test_a_partition_that_can_preempt(self):
        self.slurm.set_settings(PreemptType="preempt/partition_prio", PreemptMode="CANCEL")
        partitions = {
            "main": {"PreemptMode": "CANCEL"},
            "high": {"PriorityTier": 2},
            "ranked": {"PreemptMode": "CANCEL,PRIORITY"},
        }
        self.slurm.set_machine({"n1": {"Partitions": "main,high,ranked"}}, partitions)
        runner, first = gap()
        first["Partition"] = "high"
        names = ("high", "ranked", "main,high", "main")
        jobs = [job(3 + i, Partition=name) for i, name in enumerate(names)]
        self.assertEqual(self.would_lift(runner, first, *jobs), ["6"])


class Recovery(SiteTest):
    def setUp(self):
        super().setUp()
        self.warm()

    def lift_and_die(self):
        """Returns the factor. The service is killed as it makes the update."""
        self.slurm.set_jobs(*gap(), job(3), factors={3: 7})
        self.slurm.put("scontrol.hook", '[ "$1" != update ] || kill -9 $PPID')
        self.qbid("steer", "--once", status=-signal.SIGKILL)
        self.slurm.remove("scontrol.hook")
        ((_, factor),) = self.slurm.take_updates("SiteFactor")
        return int(factor)

    def test_the_next_start_puts_back_what_a_kill_left(self):
        factor = self.lift_and_die()
        self.configure("mode = observe")
        self.assertEqual(self.cycle(job(3), factors={3: factor}), [("3", "7")])
        self.assertEqual(self.cycle(job(3), factors={3: 7}), [])

    def test_a_controller_that_forgets_is_told_again(self):
        self.lift_and_die()
        running = started(job(3), 5)
        self.assertEqual(self.cycle(running), [("3", "7")])
        self.assertEqual(self.cycle(running), [])
        self.slurm.set_settings(BOOT_TIME=1800000000)
        self.assertEqual(self.cycle(running), [("3", "7")])

    def test_a_job_that_ended_lifted_is_put_back_when_it_is_requeued(self):
        self.lift_and_die()
        self.assertEqual(self.cycle(ended(job(3), 5)), [])
        self.slurm.set_jobs(job(3, age=0, Reason="BeginTime"))
        self.slurm.put("sprio.out", "")
        self.qbid("steer", "--once")
        self.assertEqual(self.slurm.take_updates("SiteFactor"), [("3", "7")])

    def test_factors_go_back_although_the_state_is_damaged(self):
        self.lift_and_die()
        self.state.write_bytes(self.state.read_bytes()[:-1])
        self.slurm.set_jobs(started(job(3), 5))
        self.assertIn(str(self.state), self.qbid("steer", "--once", status=1))
        self.assertEqual(self.slurm.take_updates("SiteFactor"), [("3", "7")])

    def test_only_one_instance_acts_and_status_follows_it(self):
        self.assertIn("not running", self.qbid("status", status=1))
        service = self.start_service()
        wait_for(lambda: self.status()["healthy"])
        self.assertIn("qbid_slurm_healthy 1\n", self.qbid("status", "--prometheus"))
        self.assertIn("another instance", self.qbid("steer", "--once", status=1))
        self.assertEqual(self.warm()["not_run"], 0)

        self.slurm.put("squeue.down", "")
        wait_for(lambda: "Unable to contact" in self.status().get("problem", ""))
        self.slurm.remove("squeue.down")
        self.slurm.put("squeue.hook", "sleep 0.5")
        wait_for(lambda: self.status()["healthy"] and self.status()["pause"] >= 2)
        service.terminate()
        self.assertEqual(service.wait(), 0)

    def test_a_backup_controller_stands_by(self):
        self.slurm.set_settings(**{"SlurmctldHost[1]": "here"})
        ping = "Slurmctld(primary) at other is {}\nSlurmctld(backup) at " + socket.gethostname() + " is UP\n"
        self.slurm.put("scontrol.ping", ping.format("UP"))
        self.assertEqual(self.lifted(*gap(), job(3)), [])
        self.slurm.put("scontrol.ping", ping.format("DOWN"))
        self.assertEqual(self.lifted(*gap(), job(3)), ["3"])
