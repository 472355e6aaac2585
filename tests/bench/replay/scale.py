"""Times the replay of made-up logs on 1,000 nodes with fair share.

Its arguments are the loads of the main partition to try.
"""

import json
import os
import pathlib
import random
import subprocess
import sys
import tempfile

CLUSTER = """\
NodeName=n[001-950] CPUs=32 RealMemory=128000
NodeName=g[01-50] CPUs=32 RealMemory=256000 Gres=gpu:4
PartitionName=main Nodes=n[001-950] Default=YES
PartitionName=gpu Nodes=g[01-50]
PriorityWeightAge=1000
PriorityWeightFairshare=10000
UserName=DEFAULT MaxJobs=500
"""
USERS = 300

# Nodes, processors on each, and how common such jobs are.
SHAPES = ((1, 1, 40), (1, 4, 20), (1, 16, 12), (1, 32, 15), (2, 32, 6), (8, 32, 5), (32, 32, 1.7), (128, 32, 0.3))
GPU_SHARE = 0.06
MEAN_RUN = 7200


def write_log(path: pathlib.Path, jobs: int, load: float) -> None:
    """Each user has a usual run time, and asks for several times as much."""
    draw = random.Random(1)
    weights = [weight for _, _, weight in SHAPES]
    mean_cpus = sum(nodes * cpus * weight for nodes, cpus, weight in SHAPES) / sum(weights)
    gap = (1 - GPU_SHARE) * mean_cpus * MEAN_RUN / (load * 950 * 32)
    usual = [MEAN_RUN * (0.1 + 1.8 * user / (USERS - 1)) for user in range(USERS)]
    now = 1700000000.0
    with path.open("w") as log:
        log.write("job,user,partition,submit,runtime,requested,nodes,cpus,gpus\n")
        for job, (nodes, cpus, _) in enumerate(draw.choices(SHAPES, weights, k=jobs), 1):
            now += draw.expovariate(1 / gap)
            user = draw.randrange(USERS)
            run = 1 + round(usual[user] * draw.uniform(0, 2))
            request = 3600 * (1 + int(3 * usual[user] / 3600))
            if draw.random() < GPU_SHARE:
                log.write(f"{job},u{user},gpu,{now:.0f},{run},{request},1,8,1\n")
            else:
                log.write(f"{job},u{user},main,{now:.0f},{run},{request},{nodes},{nodes * cpus},0\n")


def measure(folder: pathlib.Path, jobs: int) -> None:
    command = [os.environ["QBID"], "replay", folder / "jobs.csv", "--cluster", folder / "slurm.conf"]
    command += ["--planner", "site", "--seeds", "1", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    rows = result["planners"]
    wait = next(row["mean_wait"] for row in rows if row["planner"] == "site")
    print(
        f"| {jobs:,} | {result['workload']['load']:.0%} "
        f"| {wait / 60:.0f} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f} |",
        flush=True,
    )


def main() -> None:
    print("| Jobs | Load | `site`'s mean wait, min | CPU time, s | Memory, MiB |")
    print("|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "slurm.conf").write_text(CLUSTER)
        for load in map(float, sys.argv[1:] or (0.75, 0.9)):
            for jobs in (100_000, 1_000_000):
                write_log(folder / "jobs.csv", jobs, load)
                measure(folder, jobs)


if __name__ == "__main__":
    main()
