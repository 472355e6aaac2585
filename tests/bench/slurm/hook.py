"""What the submit hook costs a real slurmctld, timed from inside it.

The state knows 10,000 users. Each reload is forced, by replacing the user's
excerpt before a submit.
"""

import os
import random
import shutil
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "integration"))

from cluster import sandbox
from cluster.cluster import Cluster
from cluster.sandbox import USERS, folder
from cluster.service import Service

SUBMITS, RELOADS = 1500, 100
PAST_JOBS, PAST_USERS = 100000, 10000
EXCERPTS = 256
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


def history():
    draw = random.Random(1)
    users = [*USERS, *range(1000, 1000 + PAST_USERS - len(USERS))]
    for number in range(PAST_JOBS):
        kind = draw.randrange(1, 9)
        user = draw.choice(users if number % 20 else list(USERS))
        yield user, f"run-{kind}", 1, 60, draw.randrange(20 * kind, 40 * kind)


def report(name, rows):
    for clock, times in zip(("wall", "CPU"), zip(*rows)):
        cuts = statistics.quantiles((1e6 * seconds for seconds in times), n=100, method="inclusive")
        figures = f"median {cuts[49]:.0f} µs, 99th percentile {cuts[98]:.0f} µs"
        print(f"{name}, {clock} time: {figures}, longest {1e6 * max(times):.0f} µs")


def main():
    sandbox.enter_or_skip()
    scripts, stopwatch = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["LUA_CPATH"] = f"{scripts}/?-5.1.so;{stopwatch.parent}/?-5.1.so"
    sandbox.start_munge()
    cluster = Cluster("hook", scripts, cpus=1, SchedulerParameters=None, JobSubmitPlugins="lua")
    service = Service(cluster, Path(os.environ["QBID"]).resolve())
    folder(service.state.parent, cluster.user)
    service.configure()
    service.warm(list(history()))
    times = cluster.var / "times"
    script = TIMING_SCRIPT.format(script=scripts / "job_submit.lua", times=times)
    (cluster.etc / "job_submit.lua").write_text(script)
    cluster.start()
    for user in USERS:
        cluster.submit(user, "sleep infinity")

    draw = random.Random(2)
    for number in range(SUBMITS + RELOADS):
        user = draw.choice(list(USERS))
        if number >= SUBMITS:
            excerpt = Path(f"{service.state}.hook/{USERS[user] % EXCERPTS:03}")
            shutil.chown(shutil.copy(excerpt, f"{excerpt}.new"), cluster.user)
            os.rename(f"{excerpt}.new", excerpt)
        job = cluster.submit(user, "true", "--time=60", f"--job-name=run-{draw.randrange(1, 9)}")
    assert "qbid:estimate=" in cluster.field(job, "admin_comment")
    rows = [list(map(float, line.split())) for line in times.read_text().splitlines()]
    report(f"{SUBMITS} submits", rows[len(USERS) : -RELOADS])
    report(f"{RELOADS} submits with a reload", rows[-RELOADS:])


if __name__ == "__main__":
    main()
