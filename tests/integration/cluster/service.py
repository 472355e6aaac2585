"""The steering service on a test cluster."""

import json
import time

from .sandbox import USERS, start_daemon


class Service:
    def __init__(self, cluster, qbid="qbid"):
        self.cluster = cluster
        self.program = qbid
        self.config = cluster.etc / "qbid.conf"
        self.state = cluster.home / "qbid" / "slurm.state"
        self.log = cluster.home / "service.log"
        self.process = None

    def qbid(self, *words, **options):
        return self.cluster.run(self.program, "slurm", *words, **options)

    def status(self):
        return json.loads(self.qbid("status", "--json", check=False).stdout)

    def configure(self, text=""):
        draft = self.config.with_name("draft")
        draft.write_text(f"[adapter]\nstate = {self.state}\n{text}\n")
        draft.rename(self.config)

    def warm(self, jobs):
        """Each job is a user or a uid, a name, processors, the minutes asked for and the seconds run."""
        rows = ["JobIDRaw|UID|Submit|Start|End|TimelimitRaw|ReqCPUS|State|JobName"]
        start = int(time.time()) - sum(job[-1] + 1 for job in jobs)
        for user, name, cpus, minutes, seconds in jobs:
            times = f"{start}|{start}|{start + seconds}"
            rows.append(f"{10**6 + len(rows)}|{USERS.get(user, user)}|{times}|{minutes}|{cpus}|COMPLETED|{name}")
            start += seconds + 1
        log = self.cluster.home / "history.txt"
        log.write_text("\n".join(rows) + "\n")
        self.qbid("warm", log)

    def start(self, interval="2s"):
        command = [self.program, "slurm", "steer", "--interval", interval]
        self.process = start_daemon(command, self.log, env=self.cluster.environment)

    def stop(self):
        self.process.terminate()
        return self.process.wait()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
