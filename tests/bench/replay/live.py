"""Runs one workload on three real Slurm clusters, and replays the export of each.

With a folder as its argument, it keeps the exports there.
"""

import json
import os
import pathlib
import random
import shutil
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "integration"))

from cluster import sandbox  # noqa: E402
from cluster.cluster import WITH_FAIR_SHARE, Cluster, Node  # noqa: E402

RUNS = 3
SECONDS = 420
NODES = [*(Node(f"n{i}", 8) for i in range(1, 5)), Node("g1", 8, gpus=2), Node("g2", 8, gpus=2)]
PARTITIONS = {"main": "Nodes=n[1-4] Default=YES MaxTime=1-0", "gpu": "Nodes=g[1-2] MaxTime=1-0"}

# Each user's jobs in a minute, their usual seconds and minutes, and their options.
HABITS = {
    "alice": (7.0, 24, 2, "-N1 -n2"),
    "bob": (1.2, 30, 5, "-N2 -n16"),
    "carol": (2.5, 25, 3, "-N1 -n8"),
    "dave": (4.0, 20, 1, "-N1 -n4"),
    "erin": (5.0, 16, 1, "-N1 -n1"),
    "frank": (3.5, 30, 3, "-pgpu -N1 -n2 --gres=gpu:1"),
    "grace": (2.0, 30, 2, "-pgpu -N1 -n4 --gres=gpu:2"),
}


class Job(NamedTuple):
    submit: float
    user: str
    seconds: int


def make_jobs(seed: int) -> list[Job]:
    draw = random.Random(seed)
    return sorted(
        Job(draw.uniform(0, SECONDS), user, round(seconds * draw.uniform(0.5, 1.5)))
        for user, (rate, seconds, _, _) in HABITS.items()
        for _ in range(round(rate * SECONDS / 60))
    )


def start_cluster(name: str) -> Cluster:
    parameters = "batch_sched_delay=0,sched_min_interval=0,sched_interval=2,bf_interval=5"
    cluster = Cluster(name, nodes=NODES, partitions=PARTITIONS, SchedulerParameters=parameters, **WITH_FAIR_SHARE)
    cluster.start()
    cluster.add_account("phys", ["alice"], "MaxJobs=3", shares=2)
    cluster.add_account("chem", ["bob", "carol", "frank"], shares=3)
    cluster.add_account("bio", ["dave", "erin", "grace"])
    return cluster


def run_and_replay(cluster: Cluster, jobs: list[Job]) -> dict[str, Any]:
    began = time.monotonic()
    for job in jobs:
        time.sleep(max(0, began + job.submit - time.monotonic()))
        _, _, minutes, options = HABITS[job.user]
        cluster.submit(job.user, f"sleep {job.seconds}", f"--time={minutes}", *options.split())
    sandbox.wait_for(lambda: not cluster.run("squeue", "-h").stdout, "the queue to empty", 900)
    sandbox.wait_for(lambda: not cluster.run("sacct", "-anX", "-sR").stdout, "the accounting")
    if len(set(cluster.fair_shares().values())) < len(HABITS):
        raise RuntimeError(f"fair share is not in force: {cluster.fair_shares()}")
    export = cluster.home / "export"
    cluster.run(os.environ["QBID"], "slurm", "export", export)
    if len(sys.argv) > 1:
        shutil.copytree(export, pathlib.Path(sys.argv[1]) / cluster.name)
    replay = sandbox.run(os.environ["QBID"], "replay", export, "--planner", "site", "--json")
    trust: dict[str, Any] = json.loads(replay.stdout)["trust"]
    return trust


def main() -> None:
    if os.geteuid() != 0 or not shutil.which("slurmdbd", path="/usr/sbin:/usr/bin"):
        print("Skipped: it needs root, and Slurm with its accounting.")
        sys.exit(77)
    sandbox.enter()
    sandbox.start_munge()
    sandbox.start_accounting()
    jobs = make_jobs(int(os.environ.get("QBID_SEED", 1)))
    clusters = [start_cluster(f"run{number}") for number in range(1, RUNS + 1)]
    with ThreadPoolExecutor(RUNS) as pool:
        results = list(pool.map(lambda cluster: run_and_replay(cluster, jobs), clusters))
    print("| Run | Jobs | Real mean wait, s | `site` | Error | Real 90th percentile, s | `site` |")
    print("|---" + "|--:" * 6 + "|")
    for number, trust in enumerate(results, 1):
        print(
            f"| {number} | {trust['jobs']} | {trust['logged_wait']:.1f} | {trust['model_wait']:.1f} "
            f"| {trust['ratio'] - 1:+.0%} | {trust['logged_90th']:.0f} | {trust['model_90th']:.0f} |"
        )
    real = [trust["logged_wait"] for trust in results]
    print(f"\nThe real runs spread over {(max(real) - min(real)) / statistics.mean(real):.0%} of their mean.")


if __name__ == "__main__":
    main()
