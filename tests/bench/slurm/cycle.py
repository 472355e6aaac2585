"""The cost of the service's cycle on a very large cluster, from recorded output."""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "slurm"))

from fake import FakeSlurm, clock, ended, job, started

NODES, GPU_NODES, WAITING, USERS = 5000, 500, 100000, 1000
TURNOVER, CYCLES = 300, 7  # Jobs that end and arrive between two cycles.
draw = random.Random(1)


def new_job(number, **fields):
    user = draw.randrange(USERS)
    kind = {"NumCPUs": draw.choice([1, 1, 4, 8, 16, 64])}
    if draw.random() < 0.1:
        nodes = draw.choice([2, 4, 16, 128])
        kind = {"NumCPUs": 64 * nodes, "NumNodes": nodes}
    elif draw.random() < 0.1:
        kind = {"NumCPUs": 8, "Partition": "gpu", "tres_per_node": f"gres:gpu:{draw.choice([1, 2, 4])}"}
    who = {"UserID": 10000 + user, "UserName": f"user{user}", "Name": f"run-{draw.randrange(20)}"}
    limit = clock(3600 * draw.choice([1, 4, 12, 24]))
    times = {"age": draw.randrange(86400), "TimeLimit": limit, "PriorityLong": draw.randrange(1, 10**6)}
    return job(number, **who, **times, **{**kind, **fields})


def fill_nodes():
    """Nine in ten nodes are full, and the others have a quarter free."""
    nodes, running = {}, []
    for index in range(NODES):
        has_gpus, parts = index < GPU_NODES, 4 if index % 10 else 3
        name, partition = f"n{index:04}", "gpu" if has_gpus else "main"
        nodes[name] = {"CPUTot": 64, "CPUAlloc": 16 * parts, "RealMemory": 256000, "Partitions": partition}
        nodes[name].update(Gres="gpu:a100:4" if has_gpus else "(null)", State="MIXED")
        size = {"NumCPUs": 16, "NumNodes": 1, "Partition": partition}
        size["tres_per_node"] = "gres:gpu:1" if has_gpus else "N/A"
        for _ in range(parts):
            running.append(started(new_job(len(running) + 1, **size), draw.randrange(3000), name))
    return nodes, running


def cpu_time(process):
    """Without that of its children."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main(folder):
    slurm = FakeSlurm(folder)
    nodes, running = fill_nodes()
    slurm.set_machine(nodes, {"main": {"Default": "YES"}, "gpu": {}})
    waiting = [new_job(10**6 + number) for number in range(WAITING)]
    slurm.set_jobs(*waiting, *running)
    slurm.put("qbid.conf", f"[adapter]\nstate = {folder}/state\n")
    environment = {**os.environ, "SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}:{os.environ['PATH']}"}
    command = [os.environ["QBID"], "slurm", "steer", "--interval", "5s"]
    service = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    report = folder / "state.health"
    try:
        for cycle in range(CYCLES):
            before = cpu_time(service)
            service.send_signal(signal.SIGCONT)
            while not report.exists():
                assert service.poll() is None
                time.sleep(0.1)
            service.send_signal(signal.SIGSTOP)
            health = json.loads(report.read_text())
            report.unlink()
            assert "problem" not in health and health["waiting"] == WAITING, health
            lifts = len(slurm.take_updates("SiteFactor"))
            print(f"cycle {cycle + 1}: {cpu_time(service) - before:.2f} s of CPU time, {lifts} changes of a factor")

            done = [ended(row, 600) for row in running[:TURNOVER]]
            first = (cycle + 2) * 10**6
            running = running[TURNOVER:] + [{**row, "JobID": first + i, "ArrayJobID": first + i} for i, row in enumerate(running[:TURNOVER])]
            waiting = waiting[TURNOVER:] + [new_job(first + TURNOVER + i) for i in range(TURNOVER)]
            slurm.set_jobs(*waiting, *running, *done)
        peak = next(line for line in open(f"/proc/{service.pid}/status") if line.startswith("VmHWM"))
        print(f"{WAITING:,} jobs waiting and {len(running):,} running on {NODES:,} nodes")
        print(f"Peak memory: {int(peak.split()[1]) / 1024:.0f} MiB. It starts with no state.")
    finally:
        service.kill()
        service.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
