"""The adaptive strategy against truth-telling, the Q-Strategy and fixed bids."""

import argparse
import functools
import json
import os
import pathlib
import statistics
import subprocess

MECHANISMS = ("dlgm", "cda", "share", "pay-as-bid")
FACTORS = (0.5, 0.71, 0.84, 1, 1.19, 1.41, 2, 2.83, 4)
HIGH_CAP = 4
SEARCH_SEEDS = 5
LPC = pathlib.Path(os.environ.get("QBID_DATA", "")) / "swf/LPC-EGEE-2004-1.2-cln.swf.gz"
SOURCES = {name: ("--workload", name) for name in ("wave", "wide", "steady")}
if LPC.exists():
    SOURCES["LPC"] = (LPC, "--min-runtime", "1h", "--max-runtime", "24h")

PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("--seeds", type=int, default=20)
PARSER.add_argument("--workloads", nargs="+", choices=SOURCES, default=SOURCES)
PARSER.add_argument("--tables", nargs="+", choices=("lone", "default", "dilemma"))
OPTIONS = PARSER.parse_args()
SEEDS = OPTIONS.seeds
CELLS = [(name, mechanism) for name in OPTIONS.workloads for mechanism in MECHANISMS]


@functools.cache
def market(cell, consumers, cap=1, seeds=SEEDS):
    workload, mechanism = cell
    command = [
        *(os.environ["QBID"], "market", *SOURCES[workload], "--machines", 50),
        *("--mechanism", mechanism, "--consumers", consumers, "--max-bid", cap),
        *("--seeds", seeds, "--no-baseline", "--json"),
    ]
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return json.loads(done.stdout)["mechanisms"][0]


def truthful(cell):
    """All tell the truth, with the last consumer counted apart."""
    return market(cell, "truth=49,truth:factor=1=1")


def lone(cell, strategy, cap=1, seeds=SEEDS):
    return market(cell, f"truth=49,{strategy}=1", cap, seeds)["strategies"][-1]


def saving(run, reference):
    """The mean percent of the reference's cost that is saved on the same seed."""
    pairs = zip(run["cost_by_seed"], reference["cost_by_seed"])
    savings = [100 * (1 - cost / other) for cost, other in pairs]
    return statistics.mean(savings), 2 * statistics.stdev(savings) / len(savings) ** 0.5


def gain(run, reference):
    return "{:+.1f} ± {:.1f}".format(*saving(run, reference))


def best_factor(cell):
    """Walks along the factors while the cost falls."""
    seeds = SEEDS if cell[0] == "LPC" else min(SEEDS, SEARCH_SEEDS)

    def cost(index):
        return lone(cell, f"truth:factor={FACTORS[index]}", HIGH_CAP, seeds)["cost"]

    index = FACTORS.index(1.41)
    for step in (1, -1):
        while 0 <= index + step < len(FACTORS) and cost(index + step) < cost(index):
            index += step
    return FACTORS[index]


def lone_row(cell):
    truth = truthful(cell)["strategies"][-1]
    learner = lone(cell, "adaptive", HIGH_CAP)
    factor = best_factor(cell)
    fixed = lone(cell, f"truth:factor={factor}", HIGH_CAP)
    return (
        f"{truth['cost']:.1f}",
        gain(lone(cell, "q"), truth),
        gain(learner, truth),
        f"{saving(fixed, truth)[0]:+.1f} ({factor})",
        f"{100 * (learner['cost'] / fixed['cost'] - 1):+.1f}",
    )


def default_row(cell):
    truth = truthful(cell)
    return (
        gain(lone(cell, "adaptive"), truth["strategies"][-1]),
        gain(market(cell, "adaptive=50"), truth),
    )


def dilemma_row(cell):
    truth = truthful(cell)
    crowd = market(cell, "adaptive=50", HIGH_CAP)
    return (
        gain(lone(cell, "adaptive", HIGH_CAP), truth["strategies"][-1]),
        gain(crowd, truth),
        f"{100 * (1 - crowd['time_cost'] / truth['time_cost']):+.1f}",
    )


TABLES = {
    "lone": (
        f"One learner among 49 truthful consumers, highest bid {HIGH_CAP}v",
        ("Truth's cost", "`q`", "`adaptive`", "Best fixed (factor)", "Regret"),
        lone_row,
        CELLS,
    ),
    "default": (
        "`adaptive` with the default highest bid",
        ("One learner", "All 50 learn"),
        default_row,
        CELLS,
    ),
    "dilemma": (
        f"The prisoner's dilemma, highest bid {HIGH_CAP}v",
        ("One overbids", "All overbid", "All, in waiting cost alone"),
        dilemma_row,
        [cell for cell in CELLS if cell[0] in ("wave", "LPC")],
    ),
}


def main():
    if "LPC" not in SOURCES:
        print("The LPC rows are skipped: QBID_DATA does not have that log.\n")
    print(f"Percent of truth-telling's cost saved over {SEEDS} seeds, ± 2 SE.")
    for name in OPTIONS.tables or TABLES:
        title, headings, row, cells = TABLES[name]
        print(f"\n{title}\n\n| Workload | Market | {' | '.join(headings)} |")
        print("|---" * (2 + len(headings)) + "|")
        for cell in cells:
            print(f"| {' | '.join((*cell, *row(cell)))} |", flush=True)


if __name__ == "__main__":
    main()
