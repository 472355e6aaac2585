"""Stand-ins for Slurm's client commands, which print what a test has put in files."""

import time

JOB_FIELDS = {
    "JobID": None,
    "ArrayJobID": None,
    "ArrayTaskID": "N/A",
    "HetJobID": "N/A",
    "HetJobOffset": "N/A",
    "UserID": 61001,
    "UserName": "alice",
    "Account": "phys",
    "QOS": "normal",
    "Partition": "main",
    "State": "PENDING",
    "Reason": "Priority",
    "Dependency": "(null)",
    "PriorityLong": 100,
    "SubmitTime": None,
    "EligibleTime": None,
    "StartTime": "N/A",
    "EndTime": "N/A",
    "TimeUsed": "0:00",
    "TimeLimit": "1:00:00",
    "NumCPUs": 1,
    "NumNodes": 1,
    "NumTasks": None,
    "cpus-per-task": 1,
    "MinCpus": 1,
    "MinMemory": "100M",
    "tres-alloc": None,
    "tres-per-node": "N/A",
    "tres-per-job": "N/A",
    "tres-per-task": "N/A",
    "OverSubscribe": "OK",
    "Feature": "(null)",
    "Licenses": "(null)",
    "Reservation": "(null)",
    "NodeList": "",
    "ReqNodes": "",
    "Name": "job",
    "Comment": "(null)",
    "admin_comment": "(null)",
}
SETTINGS = {
    "AccountingStorageType": "accounting_storage/none",
    "BOOT_TIME": 1700000000,
    "ClusterName": "fake",
    "MinJobAge": "300 sec",
    "PreemptMode": "OFF",
    "PreemptType": "preempt/none",
    "PriorityType": "priority/multifactor",
    "PrivateData": "none",
    "SchedulerType": "sched/backfill",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_CPU_MEMORY",
    "SlurmUser": "root(0)",
}
DELIMITER = "<>"  # Stands for the one that the service draws.

# Each notes its call, and fails if NAME.down exists. A job that is lifted
# starts, unless the file "stuck" exists.
PROLOGUE = """#!/bin/sh
cd "${0%/*}"
name=${0##*/}
printf '%s\\0' "$name $*" >>calls
if [ -e "$name.down" ]; then echo "$name: error: Unable to contact slurm controller" >&2; exit 1; fi
if [ -e "$name.hook" ]; then . "./$name.hook"; fi
for last; do :; done
"""
CLIENTS = {
    "squeue": """
delimiter=${SQUEUE_FORMAT2#*:0}
case $last in
--jobs=*) file=jobs/${last#*=}; [ -e "$file" ] || exit 0 ;;
*) file=squeue.out ;;
esac
exec sed "s/<>/${delimiter%%,*}/g" "$file"
""",
    "scontrol": """
case $1 in
update) case $3 in SiteFactor=???????*) [ -e stuck ] || rm -f "jobs/${2#*=}" ;; esac ;;
*) exec cat "scontrol.$last" ;;
esac
""",
    "sprio": """
case $last in --jobs=*,*) echo "sprio: error: Invalid job id" >&2; exit 1 ;; esac
exec cat sprio.out
""",
    "sshare": "[ ! -e sshare.out ] || exec cat sshare.out\n",
    "sacctmgr": '[ ! -e "sacctmgr.$4" ] || exec cat "sacctmgr.$4"\n',
    "sacct": """
while [ "$1" != --delimiter ]; do shift; done
exec sed "s/<>/$2/g" sacct.out
""",
}


# A job is known by its submit time, so ages count from when the test's Slurm began.
began = int(time.time())


def clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def job(number, age=60, **fields):
    """A waiting job. Underscores in the names of fields stand for hyphens."""
    fields = {name if name in JOB_FIELDS else name.replace("_", "-"): v for name, v in fields.items()}
    row = {**JOB_FIELDS, "JobID": number, "ArrayJobID": number, **fields}
    cpus, submit = row["NumCPUs"], began - age
    usual = {"SubmitTime": submit, "EligibleTime": submit, "NumTasks": cpus}
    usual["tres-alloc"] = f"cpu={cpus},mem={100 * cpus}M,node={row['NumNodes']}"
    return {name: usual[name] if value is None else value for name, value in row.items()}


def started(row, ago, nodes="n1"):
    start = int(time.time()) - ago
    times = {"StartTime": start, "TimeUsed": clock(max(ago, 0)), "SubmitTime": min(row["SubmitTime"], start)}
    return {**row, **times, "State": "RUNNING", "Reason": "None", "NodeList": nodes}


def ended(row, seconds, state="COMPLETED"):
    row = started(row, seconds)
    return {**row, "State": state, "EndTime": row["StartTime"] + seconds}


def line(fields):
    return "".join(f"{field}{DELIMITER}" for field in fields) + "\n"


def words(record):
    return " ".join(f"{key}={value}" for key, value in record.items()) + "\n"


class FakeSlurm:
    def __init__(self, folder):
        global began
        began = int(time.time())
        self.folder = folder
        (folder / "jobs").mkdir(parents=True)
        for name, body in CLIENTS.items():
            (folder / name).write_text(PROLOGUE + body)
            (folder / name).chmod(0o755)
        for name in ("calls", "sacct.out", "scontrol.reservations", "scontrol.licenses"):
            self.put(name, "")
        self.set_settings()
        self.set_machine({"n1": {}})
        self.set_jobs()

    def put(self, name, text):
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.rename(self.folder / name)

    def remove(self, name):
        (self.folder / name).unlink()

    def set_settings(self, **changes):
        settings = {**SETTINGS, "SLURM_CONF": self.folder / "slurm.conf", **changes}
        self.put("scontrol.config", "".join(f"{k:23} = {v}\n" for k, v in settings.items()))

    def set_machine(self, nodes, partitions=None):
        """Nodes have 8 processors and are in the partition main, unless they say otherwise."""
        usual = {"CPUAlloc": 0, "CPUTot": 8, "RealMemory": 16000, "State": "IDLE", "Partitions": "main"}
        nodes = {name: {"NodeName": name, **usual, **node} for name, node in nodes.items()}
        self.put("scontrol.nodes", "".join(map(words, nodes.values())))
        lines = []
        for name, settings in (partitions or {"main": {}}).items():
            own = [node for node in nodes if name in nodes[node]["Partitions"].split(",")]
            usual = {"Nodes": ",".join(own), "PriorityTier": 1, "PreemptMode": "OFF", "State": "UP"}
            lines.append(words({"PartitionName": name, **usual, **settings}))
        self.put("scontrol.partitions", "".join(lines))

    def set_jobs(self, *rows, factors=None):
        """`factors` gives the site factors that are not 0, by job id."""
        self.put("squeue.out", "".join(line(row.values()) for row in rows))
        waiting = [row["JobID"] for row in rows if row["State"] == "PENDING"]
        self.put("sprio.out", "".join(f"{n} {(factors or {}).get(n, 0)}\n" for n in waiting))
        for path in (self.folder / "jobs").iterdir():
            path.unlink()
        for row in rows[:100]:
            self.put(f"jobs/{row['JobID']}", line(row.values()))

    def take_calls(self):
        calls = (self.folder / "calls").read_text().split("\0")[:-1]
        self.put("calls", "")
        return calls

    def take_updates(self, field):
        """The jobs and the values that scontrol was given since the last look, in order."""
        updates = [call.split(" ", 3)[2:] for call in self.take_calls() if call.startswith("scontrol update")]
        prefix = field + "="
        return [(name[len("JobId=") :], text[len(prefix) :]) for name, text in updates if text.startswith(prefix)]
