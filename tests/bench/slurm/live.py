"""Waits in a real Slurm, with and without the service. Arguments: behind, ahead, log.

All the clusters of one experiment run side by side and take the same jobs, so a
busy machine slows them alike.
"""

import csv
import gzip
import math
import os
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "integration"))

from cluster import sandbox
from cluster.cluster import WITH_FAIR_SHARE, Cluster, Node
from cluster.sandbox import NAMES, folder, run, wait_for
from cluster.service import Service

QBID = Path(os.environ["QBID"]).resolve()
INTERVAL = 2  # Seconds, for the service and for Slurm's backfill.
SCHEDULER = f"batch_sched_delay=0,sched_interval=2,sched_min_interval=0,bf_interval={INTERVAL},bf_resolution=2"

SEEDS, DURATION, LOAD = (1, 2, 3), 240, 0.95
NODES = [*(Node(f"n{i}", 16) for i in (1, 2, 3)), Node("g1", 16, gpus=4)]
PARTITIONS = {"main": "Nodes=ALL Default=YES", "gpu": "Nodes=g1"}
# Of each user: how often, processors, GPUs, seconds run and minutes asked for.
# Narrow jobs wait behind wide ones only if fair share ranks them lower. So in the
# first mix shares go by use, and in the second, where they are equal, few do.
MIXES = {
    "behind": [(8, 1, 0, 4, 60), (6, 2, 0, 6, 50), (4, 2, 0, 5, 60), (1, 56, 0, 15, 10)]
    + [(1, 16, 0, 30, 15), (1, 40, 0, 25, 10), (4, 1, 1, 5, 45), (2, 2, 2, 8, 40)],
    "ahead": [(6, 1, 0, 8, 30), (5, 2, 0, 15, 60), (3, 4, 0, 5, 20), (2, 8, 0, 20, 45)]
    + [(1, 16, 0, 30, 10), (0.5, 48, 0, 25, 15), (2, 2, 1, 10, 40), (0.5, 8, 4, 20, 15)],
}

LOG = "swf/KTH-SP2-1996-2.1-cln.swf.gz"
LOG_CPUS, SCALE, RUNS = 100, 240, 2
SLICE, PAST = range(15840, 16000), 2000


class Job(NamedTuple):
    submit: float
    user: str
    name: str
    cpus: int
    minutes: int
    seconds: int
    gpus: int = 0


def start_cluster(name, past, steers, **settings):
    cluster = Cluster(name, QBID.parent, SchedulerParameters=SCHEDULER, **settings)
    cluster.start()
    service = Service(cluster, QBID)
    if steers:
        folder(service.state.parent, cluster.user)
        service.configure("sync-interval = 20s\ncomments = no")
        service.warm([job[1:6] for job in past])
    return cluster, service if steers else None


def mean_wait(cluster, service, jobs):
    if service:
        service.start(f"{INTERVAL}s")
    begin, numbers = time.monotonic(), []
    for job in jobs:
        time.sleep(max(begin + job.submit - time.monotonic(), 0))
        options = [f"--ntasks={job.cpus}", f"--time={job.minutes}", f"--job-name={job.name}"]
        options += ["--partition=gpu", f"--gres=gpu:{job.gpus}"] if job.gpus else []
        numbers.append(cluster.submit(job.user, f"sleep {job.seconds}", *options))
    while cluster.run("squeue", "--noheader", "--states=pending").stdout:
        time.sleep(5)
    listed = ",".join(map(str, numbers))
    submits, starts = (map(int, cluster.field(listed, name).split()) for name in ("SubmitTime", "StartTime"))
    if service:
        service.stop()
        for line in service.log.read_text().splitlines():
            if not line.startswith("Lifting"):
                print(f"{cluster.name}: {line}", flush=True)
    cluster.run("scancel", *numbers)
    cluster.stop()
    return (sum(starts) - sum(submits)) / len(jobs)


def side_by_side(runs):
    with ThreadPoolExecutor(len(runs)) as pool:
        return list(pool.map(lambda arguments: mean_wait(*arguments), runs))


def habitual_jobs(habits, seed, duration):
    draw = random.Random(seed)
    weights = [habit[0] for habit in habits]
    work = sum(often * cpus * seconds for often, cpus, _, seconds, _ in habits) / sum(weights)
    rate = LOAD * sum(node.cpus for node in NODES) / work
    jobs = []
    for submit in sorted(draw.uniform(0, duration) for _ in range(round(rate * duration))):
        (index,) = draw.choices(range(len(habits)), weights)
        _, cpus, gpus, seconds, minutes = habits[index]
        jobs.append(Job(submit, NAMES[index], "work", cpus, minutes, round(seconds * draw.uniform(0.8, 1.2)), gpus))
    return jobs


def put_fair_share_in_force(clusters, mix):
    """Factors are 0 until jobs have run across a recalculation."""
    for cluster in clusters:
        if mix == "ahead":
            cluster.add_account("small", NAMES[:4])
            cluster.add_account("large", NAMES[4:])
            continue
        for user, (often, cpus, _, seconds, _) in zip(NAMES, MIXES[mix]):
            cluster.add_account(f"of-{user}", [user], shares=often * cpus * seconds)
    jobs = [[cluster.submit(user, "sleep 600", f"-n{1 + i}") for i, user in enumerate(NAMES)] for cluster in clusters]
    for cluster, numbers in zip(clusters, jobs):
        wait_for(lambda: len(set(cluster.fair_shares().values()) - {0}) >= len(NAMES), "fair share")
        cluster.run("scancel", *numbers)
    for cluster in clusters:
        cluster.wait_until_idle()


def steady_habits(mix):
    past, runs = habitual_jobs(MIXES[mix], 0, 10 * DURATION), []
    for seed in SEEDS:
        for steers in (False, True):
            shape = {"nodes": NODES, "partitions": PARTITIONS, **WITH_FAIR_SHARE}
            runs.append((*start_cluster(f"{mix}{len(runs)}", past, steers, **shape), habitual_jobs(MIXES[mix], seed, DURATION)))
    put_fair_share_in_force([cluster for cluster, _, _ in runs], mix)
    waits = side_by_side(runs)
    print(f"Steady habits, narrow jobs {mix}, {len(runs[0][2])} jobs a run. Mean wait:")
    for seed, alone, steered in zip(SEEDS, waits[::2], waits[1::2]):
        print(f"  seed {seed}: Slurm alone {alone:.1f} s, with the service {steered:.1f} s, ratio {steered / alone:.2f}")
    print(f"  all: ratio {sum(waits[1::2]) / sum(waits[::2]):.2f}", flush=True)


def scaled_jobs(path):
    """The log's users are folded onto ours, and told apart by their jobs' names."""
    jobs = []
    with gzip.open(path, "rt") as lines:
        for fields in (line.split() for line in lines if not line.startswith(";")):
            submit, ran, cpus, asked, user = (int(fields[i]) for i in (1, 3, 4, 8, 11))
            if min(ran, cpus, asked) > 0:
                name = "".join(chr(ord("a") + int(digit)) for digit in str(user))
                times = math.ceil(asked / SCALE / 60), max(round(min(ran, asked) / SCALE), 1)
                jobs.append(Job(submit / SCALE, NAMES[user % len(NAMES)], name, cpus, *times))
    begin = jobs[SLICE[0]].submit
    jobs = [job._replace(submit=job.submit - begin) for job in jobs]
    return jobs[SLICE[0] - PAST : SLICE[0]], jobs[SLICE[0] : SLICE[-1] + 1]


def predicted_waits(cluster, past, jobs):
    """The past runs first, one job at a time, so that the replay has learned it too."""
    begin, rows = 10**9, ["JobIDRaw|User|Submit|Start|End|TimelimitRaw|ReqCPUS|State|JobName"]
    for number, job in enumerate(past + jobs):
        submit = begin + round(job.submit) * (number >= len(past))
        begin += (job.seconds + 1) * (number < len(past))
        times = f"{submit}|{submit}|{submit + job.seconds}"
        rows.append(f"{number + 1}|{job.user}|{times}|{job.minutes}|{job.cpus}|COMPLETED|{job.name}")
    log = cluster.home / "slice.txt"
    log.write_text("\n".join(rows) + "\n")
    waits = []
    for options in (["--planner=site"], ["--planner=slurm", f"--set=interval={INTERVAL}"]):
        schedule = cluster.home / f"schedule{len(waits)}.csv"
        run(QBID, "replay", log, "--cluster", cluster.etc / "slurm.conf", "--seeds=1", "--schedule", schedule, *options)
        own = [row for row in csv.DictReader(schedule.open()) if int(row["job"]) > len(past)]
        waits.append(statistics.mean(float(row["start"]) - float(row["submit"]) for row in own))
    return waits


def real_log():
    path = Path(os.environ.get("QBID_DATA", "/nonexistent")) / LOG
    if not path.exists():
        print(f"Skipped: QBID_DATA has no {LOG}.")
        return
    past, jobs = scaled_jobs(path)
    shape = {"cpus": LOG_CPUS, "PriorityType": "priority/multifactor"}
    runs = [(*start_cluster(f"log{i}", past, i % 2, **shape), jobs) for i in range(2 * RUNS)]
    predicted = predicted_waits(runs[0][0], past, jobs)
    waits = side_by_side(runs)
    print(f"{len(jobs)} jobs of KTH by age, {SCALE} times as fast. Mean wait:")
    for name, alone, steered in [("replay", *predicted), *(("live", *pair) for pair in zip(waits[::2], waits[1::2]))]:
        print(f"  {name}: Slurm alone {alone:.1f} s, with the service {steered:.1f} s, ratio {steered / alone:.2f}")


def main():
    sandbox.enter_or_skip()
    sandbox.start_munge()
    sandbox.start_accounting()
    for name in sys.argv[1:] or [*MIXES, "log"]:
        if name == "log":
            real_log()
        else:
            steady_habits(name)


if __name__ == "__main__":
    main()
