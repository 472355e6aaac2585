"""A site in a temporary folder: the service's settings, its state and a fake Slurm."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from fake import FakeSlurm, job, started

QBID = Path(os.environ["QBID"])
ALICE, BOB = 61001, 61002
AS_BOB = {"UserID": BOB, "UserName": "bob"}
HOUR, DAY = 3600, 86400


def wait_for(condition):
    deadline = time.monotonic() + 120
    pause = 0.05
    while True:
        value = condition()
        if value:
            return value
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(pause)
        pause = min(2 * pause, 0.5)


def figures(comment):
    """The numbers in a job's AdminComment."""
    note = comment.split("qbid:")[1].split('"')[0].split()[0]
    return {name: float(value) for name, value in (item.split("=") for item in note.split(","))}


def gap():
    """Half of the node is free for ten minutes, after which the first job takes all of it."""
    runner = job(1, NumCPUs=4, TimeLimit="11:00", Name="new", **AS_BOB)
    return [started(runner, 60), job(2, NumCPUs=8, PriorityLong=500, Reason="Resources", **AS_BOB)]


class SiteTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.slurm = FakeSlurm(self.folder)
        self.state = self.folder / "var" / "state"
        self.state.parent.mkdir()
        self.environment = {
            **os.environ,
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "PATH": f"{self.folder}:{os.environ['PATH']}",
        }
        self.configure()

    def configure(self, text="", policy=None, comments="no"):
        head = f"[adapter]\nstate = {self.state}\ncomments = {comments}\n"
        if policy is not None:
            self.slurm.put("site.policy", policy)
            head += f"policy = {self.folder / 'site.policy'}\n"
        self.slurm.put("qbid.conf", head + text + "\n")

    def run_qbid(self, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "universal_newlines": True}
        return subprocess.run([str(word) for word in (QBID, *words)], env=self.environment, **pipes)

    def qbid(self, *words, status=0):
        done = self.run_qbid("slurm", *words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr

    def status(self):
        return json.loads(self.run_qbid("slurm", "status", "--json").stdout)

    def write_log(self, jobs=40, minutes=60, state="COMPLETED", **seconds_by_uid):
        rows = ["JobIDRaw|UID|Partition|Submit|Start|End|TimelimitRaw|ReqCPUS|Account|QOS|ReqMem|State|JobName"]
        for hours_ago in range(2 * jobs, 0, -2):
            start = int(time.time()) - HOUR * hours_ago
            for uid, seconds in seconds_by_uid.items():
                times = f"{start}|{start}|{start + seconds}"
                rows.append(f"{10**6 + len(rows)}|{uid}|main|{times}|{minutes}|1|phys|normal|100M|{state}|job")
        self.slurm.put("history.txt", "\n".join(rows) + "\n")
        return self.folder / "history.txt"

    def warm(self):
        """Alice's jobs take a minute of the hour that they ask for, and Bob's nearly all of it."""
        return json.loads(self.qbid("warm", "--json", self.write_log(**{str(ALICE): 60, str(BOB): 3400})))

    def cycle(self, *rows, field="SiteFactor", **options):
        """The updates of one cycle."""
        self.slurm.set_jobs(*rows, **options)
        self.qbid("steer", "--once")
        return self.slurm.take_updates(field)

    def lifted(self, *rows):
        return [name for name, factor in self.cycle(*rows) if factor != "0"]

    def would_lift(self, *rows):
        self.slurm.set_jobs(*rows)
        return [line.split()[3] for line in self.qbid("steer", "--once", "--dry-run").splitlines()]

    def start_service(self):
        command = [str(QBID), "slurm", "steer", "--interval", "0.3s"]
        service = subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(service.wait)
        self.addCleanup(service.kill)
        return service
