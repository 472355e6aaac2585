"""A test with a cluster of its own, on which the installed service is set up."""

import itertools
import os
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from .cluster import Cluster
from .sandbox import folder, wait_for
from .service import Service

MULTIFACTOR = {"PriorityType": "priority/multifactor"}
QUICK_BACKFILL = "batch_sched_delay=0,sched_interval=2,sched_min_interval=0,bf_interval=2"

# Alice's jobs ask for ten hours, and take two seconds.
SHORT = ("--time=600", "--job-name=short")
HISTORY = [("alice", "short", 1, 600, 2)] * 60


class SiteTest(unittest.TestCase):
    def start_cluster(self, name, config="", **settings):
        settings = {"SchedulerParameters": QUICK_BACKFILL, **MULTIFACTOR, **settings}
        self.cluster = Cluster(name, os.environ["QBID_PREFIX"], **settings)
        # The command and the hook must find their library by themselves.
        self.cluster.environment.pop("LD_LIBRARY_PATH", None)
        self.addCleanup(self.cluster.stop)
        self.service = Service(self.cluster)
        self.addCleanup(self.service.kill)
        self.gates = folder(self.cluster.home / "gates")
        self.gate_numbers = itertools.count()
        self.cluster.start()
        self.advice = self.service.qbid("setup", "--state", self.service.state).stdout
        if config:
            self.service.configure(config)
        self.service.warm(HISTORY)

    def restart(self, **settings):
        self.cluster.stop_controller()
        self.cluster.configure(**settings)
        self.cluster.start_controller()

    def settled(self, **figures):
        def reached():
            self.last_status = self.service.status()
            return figures.items() <= self.last_status.items() and self.last_status

        try:
            return wait_for(reached, "the status")
        except TimeoutError:
            return self.fail(f"{figures} never showed in {self.last_status}")

    def submit_gated(self, user, *options):
        """A job that runs for a second, and then until its gate is touched."""
        gate = self.gates / str(next(self.gate_numbers))
        script = f"sleep 1; until [ -e {gate} ]; do sleep 1; done"
        return self.cluster.submit(user, script, *options), gate

    def open_gap(self, *options, cpus=4):
        """Half of the node is free for at most 30 minutes. Returns the first job, which needs it all."""
        runner, self.runner_gate = self.submit_gated("bob", "--time=30", f"-c{cpus // 2}", *options)
        self.cluster.wait_until("RUNNING", runner)
        first = self.cluster.submit("bob", "sleep 1", "--time=600", f"-c{cpus}", *options)
        self.wait_until_planned(first)
        return first

    def wait_until_planned(self, job):
        """Slurm's own backfill has then seen the job, and left it waiting."""
        wait_for(lambda: self.cluster.field(job, "SchedNodes") not in ("", "(null)"), f"a plan for job {job}")
        self.assertEqual(self.cluster.field(job, "State"), "PENDING")

    def site_factors(self):
        """Those of the eligible jobs that are not 0."""
        rows = self.cluster.run("sprio", "--noheader", "--format=%i %S").stdout.splitlines()
        return {int(job): int(factor) for job, factor in map(str.split, rows) if factor != "0"}


def run_side_by_side(tests):
    """They spend their time waiting for jobs. Returns whether all passed."""

    def run(test):
        result = unittest.TestResult()
        test.run(result)
        verdict = "ok" if result.wasSuccessful() else "FAILED"
        sys.stdout.write(f"{verdict:6} {test.shortDescription()}\n")
        for _, trace in result.errors + result.failures:
            log = test.cluster.log().splitlines()[-8:] if hasattr(test, "cluster") else []
            if hasattr(test, "service") and test.service.log.exists():
                log += test.service.log.read_text().splitlines()[-20:]
            sys.stdout.write("\n".join([trace, *log, ""]))
        sys.stdout.flush()
        return result.wasSuccessful()

    with ThreadPoolExecutor(len(tests)) as pool:
        return all(list(pool.map(run, tests)))
