"""A one-node Slurm cluster. Several can run side by side in the sandbox."""

import itertools
import os
import re

from .sandbox import HOST, MUNGE_SOCKET, ROOT, USERS, folder, run, start_daemon, wait_for

_ports = itertools.count(20000, 2)

WITH_ACCOUNTING = {
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AccountingStorageHost": HOST,
    "AccountingStoragePass": MUNGE_SOCKET,
    "PriorityType": "priority/multifactor",
    "PriorityWeightAge": 100000,
}
WITH_HOOKS = {"JobSubmitPlugins": "lua", "JobCompType": "jobcomp/lua"}


class Cluster:
    def __init__(self, name, tree, cpus=4, **settings):
        """The controller's user must be able to load the adapter from the folder `tree`."""
        can_read = run("test", "-x", tree, user="slurm", extra_groups=[], check=False)
        self.user = "slurm" if can_read.returncode == 0 else "root"
        self.name = name
        self.home = folder(ROOT / name)
        self.etc = folder(self.home / "etc")
        self.var = folder(self.home / "var", self.user)
        self.environment = {**os.environ, "SLURM_CONF": str(self.etc / "slurm.conf")}
        self.controller = None
        self.node = None
        port = next(_ports)
        self.settings = {
            "ClusterName": name,
            "SlurmctldHost": f"{HOST}(127.0.0.1)",
            "SlurmctldPort": port,
            "SlurmdPort": port + 1,
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser": self.user,
            "AuthInfo": f"socket={MUNGE_SOCKET}",
            "StateSaveLocation": folder(self.var / "slurmctld", self.user),
            "SlurmdSpoolDir": folder(self.home / "spool"),
            "SlurmctldPidFile": self.var / "slurmctld.pid",
            "SlurmdPidFile": self.home / "slurmd.pid",
            "SlurmctldLogFile": self.var / "slurmctld.log",
            "ProctrackType": "proctrack/linuxproc",
            "MpiDefault": "none",
            "MailProg": "/bin/true",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1,sched_min_interval=0",
            "MessageTimeout": 100,
            "MinJobAge": 3600,
            "ReturnToService": 2,
            "NodeName": f"{HOST} NodeAddr=127.0.0.1 CPUs={cpus}",
            "PartitionName": "main Nodes=ALL Default=YES MaxTime=1-0",
        }
        self.configure(**settings)
        version = re.search(r"(\d+)\.\d+", run("slurmd", "-V").stdout)
        cgroups = "disabled" if int(version[1]) >= 24 else "cgroup/v1"
        (self.etc / "cgroup.conf").write_text(f"CgroupPlugin={cgroups}\n")

    def configure(self, **settings):
        """Change slurm.conf. None removes a setting."""
        self.settings.update(settings)
        lines = [f"{key}={value}\n" for key, value in self.settings.items() if value is not None]
        draft = self.etc / "slurm.conf.new"
        draft.write_text("".join(lines))
        draft.rename(self.etc / "slurm.conf")

    def run(self, *command, user=None, **options):
        if user:
            options.update(user=USERS[user], group=USERS[user], extra_groups=[])
        return run(*command, env=self.environment, cwd="/", **options)

    def start_controller(self):
        self.controller = start_daemon(
            ["slurmctld", "-D"], self.home / "slurmctld.out", env=self.environment
        )
        wait_for(self._answers, "slurmctld")

    def _answers(self):
        if self.controller.poll() is not None:
            raise RuntimeError("slurmctld has ended:\n" + self.log())
        return " is UP" in self.run("scontrol", "ping", check=False).stdout

    def start(self):
        self.start_controller()
        self.node = start_daemon(["slurmd", "-D"], self.home / "slurmd.out", env=self.environment)
        self.wait_until_idle()

    def wait_until_idle(self):
        wait_for(lambda: self.run("sinfo", "-h", "-o", "%T").stdout.strip() == "idle", "the node")

    def stop_controller(self):
        self.controller.terminate()
        self.controller.wait()

    def kill_controller(self):
        self.controller.kill()
        self.controller.wait()

    def stop(self):
        for daemon in (self.controller, self.node):
            if daemon:
                daemon.kill()
                daemon.wait()

    def log(self):
        path = self.var / "slurmctld.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def submit(self, user, script, *options):
        """Return the id of a new batch job."""
        words = ["--parsable", "--output=/dev/null", *options, f"--wrap={script}"]
        return int(self.run("sbatch", *words, user=user).stdout)

    def field(self, job, name):
        """One of squeue's fields of a job, or of each task of an array."""
        words = ["--noheader", "--array", "--states=all", f"--jobs={job}", f"--Format={name}:0"]
        return self.run("env", "SLURM_TIME_FORMAT=%s", "squeue", *words).stdout.strip()

    def wait_until(self, state, *jobs):
        for job in jobs:
            wait_for(
                lambda: set(self.field(job, "State").split()) == {state},
                f"job {job} of {self.name} to be {state}",
            )
