"""Usage: table2.py [--log LPC-EGEE.swf.gz] [--seeds N] [--plot FILE]

Table 2 of the Q-Strategy paper: the mean cost of a job when all consumers tell
the truth and when all use the Q-Strategy. Its fourth setting needs the LPC log.
"""

import argparse
from typing import Any

import matplotlib.pyplot  # type: ignore[import]
import pandas  # type: ignore[import]

import qbid

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--log")
parser.add_argument("--seeds", type=int, default=20)
parser.add_argument("--plot", default="table2.png")
arguments = parser.parse_args()

settings: list[dict[str, Any]] = [{"workload": f"paper{number}"} for number in (1, 2, 3)]
if arguments.log:
    settings.append({"jobs": qbid.Workload.load(arguments.log), "min_runtime": 3600, "max_runtime": 86400})

runs = pandas.DataFrame(
    {
        "setting": number,
        "mechanism": mechanism,
        "strategy": strategy,
        "cost": qbid.experiment(mechanism, consumers=f"{spelling}=50", machines=50, seed=seed, **setting).score.cost,
    }
    for number, setting in enumerate(settings, 1)
    for mechanism in ("dlgm", "fifo", "cda")
    for strategy, spelling in (("truth", "truth"), ("q", "q:classes=exact"))
    for seed in range(1, arguments.seeds + 1)
)
table = runs.pivot_table("cost", "setting", ["mechanism", "strategy"], sort=False)
print(table.round(1).to_string())
table.plot.bar(logy=True, rot=0, ylabel="mean cost of a job", colormap="Paired")
matplotlib.pyplot.savefig(arguments.plot)
