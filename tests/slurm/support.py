"""A site in a temporary folder: the adapter, a fake controller and fake clients."""

import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

QBID = Path(os.environ["QBID"])
BUILD = Path(os.environ["QBID_SLURM_BUILD"])
LUA = os.environ["QBID_LUA"]

NO_VAL, NO_VAL16, INFINITE = 4294967294, 65534, 4294967295
PENDING, RUNNING, COMPLETED, CANCELLED, FAILED, TIMEOUT, NODE_FAIL = 0, 1, 3, 4, 5, 6, 7
REQUEUE, RESIZING, COMPLETING = 1024, 8192, 32768
ALICE, BOB = 61001, 61002
HOUR, DAY = 3600, 86400

PARTITIONS = {
    "main": {"flag_default": 1, "default_time": NO_VAL, "max_time": 600},
    "brief": {"flag_default": 0, "default_time": 7, "max_time": 30},
    "endless": {"flag_default": 0, "default_time": NO_VAL, "max_time": INFINITE},
}
UNSET = {
    "time_limit": NO_VAL,
    "min_cpus": NO_VAL,
    "min_nodes": NO_VAL,
    "num_tasks": NO_VAL,
    "cpus_per_task": NO_VAL16,
    "site_factor": NO_VAL,
}
SETTINGS = {
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "JobCompType": "jobcomp/lua",
    "PriorityType": "priority/multifactor",
    "PriorityMaxAge": "10-00:00:00",
    "PriorityWeightAge": 100000,
}
SACCT_COLUMNS = "JobIDRaw UID Account Partition QOS Submit Start End ElapsedRaw TimelimitRaw"
SACCT_COLUMNS += " ReqCPUS AllocCPUS ReqTRES State JobName"
CLIENT = """#!/bin/sh
while [ $# -gt 0 ] && [ "$1" != --delimiter ]; do shift; done
exec sed "s/<>/${2-}/g" "$0.out"
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(pause)
        pause = min(2 * pause, 0.3)
    return value


def to_lua(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"[{to_lua(k)}]={to_lua(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return "nil" if value is None else repr(value)


def tag(job):
    """The numbers in a job's admin_comment."""
    note = re.search(r"qbid:ticket=\w+,([\w=,.+-]+)", job["admin_comment"])[1]
    return {name: float(value) for name, value in (item.split("=") for item in note.split(","))}


def replace(path, text):
    draft = path.with_name("draft")
    draft.write_text(text)
    draft.rename(path)


class SiteTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.addCleanup(self.kill)
        self.state = self.folder / "var" / "state"
        self.state.parent.mkdir()
        self.journal = self.state.with_name("state.journal")
        self.config = self.folder / "qbid.conf"
        self.environment = {
            **os.environ,
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "PATH": f"{self.folder}:{os.environ['PATH']}",
        }
        self.lua = None
        self.log = []
        self.clock_offset = 0
        self.ids = itertools.count(1)
        for client in ("scontrol", "squeue", "sacct"):
            (self.folder / client).write_text(CLIENT)
            (self.folder / client).chmod(0o755)
        self.set_cluster()
        self.set_queue()
        self.set_accounting()
        self.configure()

    def configure(self, text="", policy=None):
        head = f"[adapter]\nstate = {self.state}\npath = {QBID.parent}\nhead-start = 1d\n"
        if policy is not None:
            replace(self.folder / "site.policy", policy)
            head += f"policy = {self.folder / 'site.policy'}\n"
        replace(self.config, head + text + "\n")

    def set_cluster(self, **changes):
        lines = [f"{name:23} = {value}\n" for name, value in {**SETTINGS, **changes}.items()]
        replace(self.folder / "scontrol.out", "".join(lines))

    def set_queue(self, *jobs):
        replace(self.folder / "squeue.out", "".join(job["admin_comment"] + "\n" for job in jobs))

    def set_accounting(self, *records):
        rows = [SACCT_COLUMNS.split()]
        for job in records:
            times = [job["submit_time"], job["start_time"], job["end_time"]]
            rows.append(
                [job["job_id"], job["user_id"], "", "main", "normal", *times, times[2] - times[1]]
                + [job["time_limit"], 1, 1, "cpu=1", "COMPLETED", job["name"]]
            )
        text = "".join("".join(f"{field}<>" for field in row) + "\n" for row in rows)
        replace(self.folder / "sacct.out", text)

    def qbid(self, *words, status=0):
        done = subprocess.run(
            [QBID, "slurm", *map(str, words)], env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr

    def status(self):
        return json.loads(self.qbid("status", "--json"))

    def settled(self, **figures):
        """The status, once the journal has brought it these figures."""
        return wait_for(lambda: figures.items() <= (status := self.status()).items() and status)

    def launch(self, modules=BUILD):
        version = Path(LUA).name.removeprefix("lua")
        environment = {**self.environment, "LUA_CPATH": f"{modules}/?-{version}.so"}
        if "QBID_LUA_PRELOAD" in os.environ:
            environment["LD_PRELOAD"] = os.environ["QBID_LUA_PRELOAD"]
            environment["ASAN_OPTIONS"] = "detect_leaks=0"
        self.lua = subprocess.Popen(
            [LUA, Path(__file__).with_name("controller.lua")],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.pass_time(0)

    def load_scripts(self):
        for script in ("job_submit.lua", "jobcomp.lua"):
            self.evaluate(f"type(dofile({to_lua(str(BUILD / script))}))")

    def start(self):
        """Start the controller, and wait until it knows the cluster."""
        self.launch()
        self.load_scripts()
        wait_for(lambda: "not been read" not in (status := self.status()).get("no_priority", "")
                 and status["running"])
        self.sync()

    def sync(self):
        self.qbid("sync")
        inbox = self.state.with_name("state.inbox")
        wait_for(lambda: not list(inbox.glob("*.events")))

    def stop(self):
        self.lua.communicate()
        self.assertEqual(self.lua.returncode, 0)

    def kill(self):
        if self.lua and self.lua.returncode is None:
            self.lua.kill()
            self.lua.communicate()

    def evaluate(self, expression):
        print(expression, file=self.lua.stdin, flush=True)
        reply = json.loads(self.lua.stdout.readline())
        self.log += [reply["log"][key] for key in sorted(reply["log"], key=int)]
        return reply.get("value")

    def logged(self, level):
        return [line for line in self.log if line.startswith(level + ": ")]

    def now(self):
        return int(time.time()) + self.clock_offset

    def pass_time(self, seconds):
        self.clock_offset += seconds
        self.evaluate(f"type(rawset(_G, 'clock_offset', {self.clock_offset}))")

    def request(self, **fields):
        return {**UNSET, "user_id": ALICE, "name": "job", "min_cpus": 1, "time_limit": 60, **fields}

    def changes(self, **fields):
        """What the submit hook writes."""
        return self.evaluate(f"submit({to_lua(self.request(**fields))}, {to_lua(PARTITIONS)})")

    def submit(self, **fields):
        """The record of the job that results."""
        job = {**self.request(**fields), **self.changes(**fields)}
        job.update(job_id=next(self.ids), job_state=PENDING, submit_time=self.now())
        return {"partition": "main", **job}

    def modify(self, job, **fields):
        return self.evaluate(f"modify({to_lua({**UNSET, **fields})}, {to_lua(job)})")

    def end(self, job, seconds, state=COMPLETED | COMPLETING, **fields):
        start = self.now()
        self.pass_time(seconds)
        record = {**job, "job_state": state, "total_cpus": job["min_cpus"], **fields}
        record.update(start_time=start, end_time=start + seconds)
        self.evaluate(f"complete({to_lua(record)})")
        return record

    def run_jobs(self, count, seconds, **fields):
        return [self.end(self.submit(**fields), seconds) for _ in range(count)]

    def past_jobs(self, count, seconds, **fields):
        """Records of jobs that the hooks never saw, the last of which has just ended."""
        starts = [self.now() - seconds * left for left in range(count, 0, -1)]
        return [
            {**self.request(**fields), "job_id": next(self.ids), "submit_time": start}
            | {"start_time": start, "end_time": start + seconds}
            for start in starts
        ]
