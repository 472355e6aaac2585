"""A test with a cluster of its own, on which the installed adapter is set up."""

import itertools
import json
import os
import re
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .cluster import WITH_HOOKS, Cluster
from .sandbox import folder, wait_for


class SiteTest(unittest.TestCase):
    def start_cluster(self, name, **settings):
        self.prefix = Path(os.environ["QBID_PREFIX"])
        self.cluster = Cluster(name, self.prefix, **settings)
        self.addCleanup(self.cluster.stop)
        self.config = self.cluster.etc / "qbid.conf"
        self.state = self.cluster.home / "qbid" / "slurm.state"
        self.gates = folder(self.cluster.home / "gates")
        self.gate_numbers = itertools.count()
        self.cluster.start()

    def install_adapter(self, **settings):
        advice = self.qbid("setup", "--state", self.state)
        for key, value in WITH_HOOKS.items():
            self.assertIn(f"{key}={value}", advice)
        self.edit_config(**{"sync-interval": "3s", **settings})
        return advice

    def enable_adapter(self):
        self.restart(**WITH_HOOKS)
        self.cluster.wait_until_idle()
        wait_for(lambda: "not been read" not in self.status().get("no_priority", ""), "a sync")

    def set_up_adapter(self, **settings):
        self.install_adapter(**settings)
        self.enable_adapter()

    def edit_config(self, **settings):
        text = self.config.read_text()
        for key, value in settings.items():
            text, count = re.subn(rf"^#?{key} = .*", f"{key} = {value}", text, flags=re.MULTILINE)
            self.assertEqual(count, 1)
        draft = self.config.with_name("draft")
        draft.write_text(text)
        draft.rename(self.config)

    def restart(self, **settings):
        self.cluster.stop_controller()
        self.cluster.configure(**settings)
        self.cluster.start_controller()

    def qbid(self, *words):
        return self.cluster.run("qbid", "slurm", *words).stdout

    def status(self):
        return json.loads(self.qbid("status", "--json"))

    def settled(self, **figures):
        def reached():
            self.last_status = self.status()
            return figures.items() <= self.last_status.items() and self.last_status

        try:
            return wait_for(reached, "the status")
        except TimeoutError:
            return self.fail(f"{figures} never showed in {self.last_status}")

    def sync(self):
        self.qbid("sync")
        posted = list(self.state.with_name("slurm.state.inbox").glob("*.events"))
        wait_for(lambda: not any(path.exists() for path in posted), "the inbox")

    def comment(self, job):
        return self.cluster.field(job, "admin_comment").replace("(null)", "")

    def forecast(self, job, figure="estimate"):
        return float(re.search(rf"qbid:ticket=\S*,{figure}=([\d.]+)", self.comment(job))[1])

    def site_factor(self, job):
        return int(self.cluster.run("sprio", "--noheader", f"--jobs={job}", "--format=%S").stdout)

    def run_time(self, job):
        return int(self.cluster.field(job, "EndTime")) - int(self.cluster.field(job, "StartTime"))

    def submit_gated(self, user, *options):
        """A job that runs for a second, and then until its gate is touched."""
        gate = self.gates / str(next(self.gate_numbers))
        script = f"sleep 1; until [ -e {gate} ]; do sleep 0.2; done"
        return self.cluster.submit(user, script, *options), gate

    def run_jobs(self, count, user, seconds, *options):
        jobs = [self.cluster.submit(user, f"sleep {seconds}", *options) for _ in range(count)]
        self.cluster.wait_until("COMPLETED", *jobs)
        return jobs

    def adapter_errors(self):
        return [line for line in self.cluster.log().splitlines() if "error: lua:" in line]


def run_side_by_side(tests):
    """They spend their time waiting for jobs. Returns whether all passed."""

    def run(test):
        result = unittest.TestResult()
        test.run(result)
        verdict = "ok" if result.wasSuccessful() else "FAILED"
        sys.stdout.write(f"{verdict:6} {test.shortDescription()}\n")
        for _, trace in result.errors + result.failures:
            log = test.cluster.log().splitlines()[-40:] if hasattr(test, "cluster") else []
            sys.stdout.write("\n".join([trace, *log, ""]))
        sys.stdout.flush()
        return result.wasSuccessful()

    with ThreadPoolExecutor(len(tests)) as pool:
        return all(list(pool.map(run, tests)))
