"""What the adapter costs a real slurmctld.

Three clusters take the same sbatch calls in turn, so that a busy machine slows
them alike: one without any Lua hook, one with the adapter, and one that also
times the adapter's hook from inside the controller.
"""

import json
import os
import random
import shutil
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "integration"))

from cluster import sandbox
from cluster.cluster import WITH_ACCOUNTING, WITH_HOOKS, Cluster
from cluster.sandbox import USERS, folder, wait_for

SUBMITS = 2000
PAST_JOBS, PAST_USERS = 20000, 200
QBID = Path(os.environ["QBID"]).resolve()
TIMING_SCRIPT = """
local now = require("stopwatch")
local qbid = dofile("{script}")
local times = io.open("{times}", "w")
times:setvbuf("line")
function slurm_job_submit(job_desc, part_list)
    local wall_start, cpu_start = now()
    qbid.submit(job_desc, part_list)
    local wall, cpu = now()
    times:write(wall - wall_start, " ", cpu - cpu_start, "\\n")
    return slurm.SUCCESS
end
"""


def write_history(path):
    draw = random.Random(1)
    uids = [*USERS.values(), *range(1000, 1000 + PAST_USERS - len(USERS))]
    rows = ["JobIDRaw|UID|Partition|Submit|Start|End|TimelimitRaw|ReqCPUS|State|JobName"]
    for job in range(PAST_JOBS):
        start = int(time.time()) - 60 * (PAST_JOBS + 60 - job)
        kind = draw.randrange(1, 9)
        times = f"{start}|{start}|{start + draw.randrange(200 * kind, 400 * kind)}"
        rows.append(f"{10**6 + job}|{draw.choice(uids)}|main|{times}|60|1|COMPLETED|run-{kind}")
    path.write_text("\n".join(rows) + "\n")


def add_adapter(cluster, scripts, history):
    for script in ("job_submit.lua", "jobcomp.lua"):
        shutil.copy(scripts / script, cluster.etc)
    state = folder(cluster.var / "qbid", cluster.user) / "state"
    (cluster.etc / "qbid.conf").write_text(f"[adapter]\nstate = {state}\npath = {QBID.parent}\n")
    cluster.configure(**WITH_HOOKS)
    cluster.run(QBID, "slurm", "warm", history)


def status(cluster):
    return json.loads(cluster.run(QBID, "slurm", "status", "--json").stdout)


def time_submits(clusters):
    draw = random.Random(2)
    seconds = {cluster: [] for cluster in clusters}
    for _ in range(SUBMITS):
        user, name = draw.choice(list(USERS)), f"run-{draw.randrange(1, 9)}"
        for cluster in draw.sample(clusters, len(clusters)):
            start = time.perf_counter()
            cluster.submit(user, "true", "--time=60", f"--job-name={name}")
            seconds[cluster].append(time.perf_counter() - start)
    return seconds


def report(without, adapted, hook):
    extra = [ours - theirs for ours, theirs in zip(adapted, without)]
    margin = 1.96 * statistics.stdev(extra) * SUBMITS**0.5 / sum(without)
    print(f"{SUBMITS} sbatch calls without the adapter: {sum(without):.2f} s")
    print(f"{SUBMITS} sbatch calls with it:             {sum(adapted):.2f} s")
    print(f"longer by {sum(extra) / sum(without):+.1%} ± {margin:.1%} (target: at most 5%)")
    for clock, times in zip(("wall", "CPU"), zip(*hook)):
        cuts = statistics.quantiles((1e6 * seconds for seconds in times), n=100)
        print(f"submit hook, {clock} time: median {cuts[49]:.0f} µs, 99th percentile {cuts[98]:.0f} µs")
    print("(target: a 99th percentile under 200 µs)")


def main():
    if os.geteuid() != 0:
        print("Skipped: the private Slurm clusters need root.")
        sys.exit(77)
    sandbox.enter()
    scripts, stopwatch = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["LUA_CPATH"] = f"{scripts}/?-5.1.so;{stopwatch.parent}/?-5.1.so"
    sandbox.start_munge()
    sandbox.start_accounting()
    history = sandbox.ROOT / "history.txt"
    write_history(history)

    clusters = [
        Cluster(name, scripts, cpus=1, SchedulerParameters=None, **WITH_ACCOUNTING)
        for name in ("without", "adapted", "timed")
    ]
    without, adapted, timed = clusters
    for cluster in (adapted, timed):
        add_adapter(cluster, scripts, history)
    times = timed.var / "times"
    script = TIMING_SCRIPT.format(script=scripts / "job_submit.lua", times=times)
    (timed.etc / "job_submit.lua").write_text(script)
    for cluster in clusters:
        cluster.start()
        cluster.wait_until("RUNNING", cluster.submit(None, "sleep infinity"))
    wait_for(lambda: all("head_start" in status(c) for c in (adapted, timed)), "priorities")

    seconds = time_submits(clusters)
    wait_for(lambda: status(adapted)["submitted"] == SUBMITS + 1, "every job's forecast")
    hook = [map(float, line.split()) for line in times.read_text().splitlines()][-SUBMITS:]
    report(seconds[without], seconds[adapted], hook)


if __name__ == "__main__":
    main()
