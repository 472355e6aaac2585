"""A Slurm cluster. Several can run side by side in the sandbox."""

import itertools
import os
import re
from typing import NamedTuple

from .sandbox import HOST, MUNGE_SOCKET, ROOT, USERS, folder, run, start_daemon, wait_for

_ports = itertools.count(20000, 100)

WITH_ACCOUNTING = {
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AccountingStorageHost": HOST,
    "AccountingStoragePass": MUNGE_SOCKET,
    "PriorityType": "priority/multifactor",
    "PriorityWeightAge": 100000,
}
WITH_FAIR_SHARE = {
    **WITH_ACCOUNTING,
    "AccountingStorageEnforce": "associations,limits,qos",
    "PriorityWeightAge": 100000,
    "PriorityWeightFairshare": 1000000,
    "PriorityCalcPeriod": 1,
}


class Node(NamedTuple):
    name: str
    cpus: int
    gpus: int = 0
    memory: int = 16000  # MiB.
    features: str = "plain"


class Cluster:
    def __init__(self, name, tree="/", cpus=4, nodes=None, partitions=None, **settings):
        """
        The controller's user must be able to load the adapter from the folder `tree`.
        `nodes` lists Node records, and `partitions` gives each name its settings.
        """
        can_read = run("test", "-x", tree, user="slurm", extra_groups=[], check=False)
        self.user = "slurm" if can_read.returncode == 0 else "root"
        self.name = name
        self.home = folder(ROOT / name)
        self.etc = folder(self.home / "etc")
        self.var = folder(self.home / "var", self.user)
        self.environment = {**os.environ, "SLURM_CONF": str(self.etc / "slurm.conf")}
        self.controller = None
        self.nodes = nodes or [Node("n1", cpus)]
        self.node_daemons = []
        port = next(_ports)
        partitions = partitions or {"main": "Nodes=ALL Default=YES MaxTime=1-0"}
        self.settings = {
            "ClusterName": name,
            "SlurmctldHost": f"{HOST}(127.0.0.1)",
            "SlurmctldPort": port,
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser": self.user,
            "AuthInfo": f"socket={MUNGE_SOCKET}",
            "StateSaveLocation": folder(self.var / "slurmctld", self.user),
            "SlurmdSpoolDir": folder(self.home / "spool") / "%n",
            "SlurmctldPidFile": self.var / "slurmctld.pid",
            "SlurmdPidFile": self.home / "slurmd-%n.pid",
            "SlurmctldLogFile": self.var / "slurmctld.log",
            "ProctrackType": "proctrack/linuxproc",
            "MpiDefault": "none",
            "MailProg": "/bin/true",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU_Memory",
            "DefMemPerCPU": 100,
            "GresTypes": "gpu",
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1,sched_min_interval=0",
            "MessageTimeout": 100,
            "MinJobAge": 3600,
            "ReturnToService": 2,
            "NodeName": [self._add_node(node, port + 1 + i) for i, node in enumerate(self.nodes)],
            "PartitionName": [f"{name} {text}" for name, text in partitions.items()],
        }
        if "AccountingStorageType" in settings:
            self.settings["AccountingStorageTRES"] = "gres/gpu"
        self.configure(**settings)
        version = re.search(r"(\d+)\.\d+", run("slurmd", "-V").stdout)
        cgroups = "disabled" if int(version[1]) >= 24 else "cgroup/v1"
        (self.etc / "cgroup.conf").write_text(f"CgroupPlugin={cgroups}\n")

    def _add_node(self, node, port):
        """Returns its line in slurm.conf. Empty files stand for its GPUs."""
        line = f"{node.name} NodeHostname={HOST} NodeAddr=127.0.0.1 Port={port} CPUs={node.cpus}"
        line += f" RealMemory={node.memory} Features={node.features}"
        devices = folder(self.home / "devices" / node.name)
        with open(self.etc / "gres.conf", "a") as gres:
            for device in (devices / f"gpu{index}" for index in range(node.gpus)):
                device.touch()
                gres.write(f"NodeName={node.name} Name=gpu Type=a100 File={device}\n")
        return line + (f" Gres=gpu:a100:{node.gpus}" if node.gpus else "")

    def configure(self, **settings):
        """Change slurm.conf. None removes a setting, and a list gives several lines."""
        self.settings.update(settings)
        lines = [
            f"{key}={value}\n"
            for key, values in self.settings.items()
            for value in (values if isinstance(values, list) else [values])
            if value is not None
        ]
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
        for node in self.nodes:
            command, log = ["slurmd", "-D", "-N", node.name], self.home / f"{node.name}.out"
            self.node_daemons.append(start_daemon(command, log, env=self.environment))
        self.wait_until_idle()

    def wait_until_idle(self):
        def states():
            return set(self.run("sinfo", "--all", "-h", "-o", "%T").stdout.split())

        wait_for(lambda: states() == {"idle"}, "the nodes")

    def manage(self, *words):
        """Run sacctmgr."""
        return self.run("sacctmgr", "--immediate", *words).stdout

    def add_account(self, account, users, *settings, shares=1):
        """`settings`, such as "MaxJobs=2", are for each user. Returns once they are in force."""
        here = f"cluster={self.name}"
        # slurmdbd tells only a controller that has registered.
        port = str(self.settings["SlurmctldPort"])
        wait_for(lambda: port in self.manage("show", "cluster", self.name, "format=ControlPort"), "slurmdbd")
        self.manage("add", "account", account, here, f"fairshare={shares}")
        self.manage("add", "user", ",".join(users), here, f"account={account}", *settings)
        wait_for(lambda: self.fair_shares().keys() >= set(users), f"the account {account}")

    def fair_shares(self):
        """Each user's factor, as the controller has it. It follows use once a minute."""
        rows = self.run("sshare", "-a", "-n", "-P", "-o", "User,FairShare").stdout.split()
        pairs = (row.split("|") for row in rows)
        return {user: float(factor or 0) for user, factor in pairs if user}

    def stop_controller(self):
        self.controller.terminate()
        self.controller.wait()

    def kill_controller(self):
        self.controller.kill()
        self.controller.wait()

    def stop(self):
        for daemon in (self.controller, *self.node_daemons):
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
