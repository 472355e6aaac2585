"""What pacing an allowance buys on a cluster, against other ways to bid."""

import argparse
import json
import os
import pathlib
import statistics
import subprocess

DATA = pathlib.Path(os.environ.get("QBID_DATA", ""))
LOGS = {
    "KTH": "swf/KTH-SP2-1996-2.1-cln.swf.gz",
    "CTC": "swf/CTC-SP2-1996-3.1-cln.swf.gz",
    "Theta": "csv/alcf-theta.csv.gz",
}
RIVALS = {
    "Known valuations": ("truth", "--allowance", "unlimited"),
    "3 × the valuation until broke": ("truth:factor=3",),
    "`q`": ("q",),
    "`adaptive:reserve=0`": ("adaptive:reserve=0",),
}

PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("--seed", default="11")
PARSER.add_argument("--seeds", default="10")
PARSER.add_argument("--logs", nargs="+", choices=LOGS, default=LOGS)
OPTIONS = PARSER.parse_args()


def market(log, *consumers):
    command = [
        *(os.environ["QBID"], "market", DATA / LOGS[log], "--mechanism", "cluster"),
        *("--valuation-spread", "1.5", "--seed", OPTIONS.seed, "--seeds", OPTIONS.seeds),
        *("--json", "--consumers", *consumers),
    ]
    done = subprocess.run(command, capture_output=True, check=True)
    return json.loads(done.stdout)["mechanisms"][0]


def print_row(name, runs, baselines, prefix=""):
    cells = [
        "{:.2f} ± {:.2f} ({:.0f})".format(
            run[prefix + "weighted_wait"],
            run[prefix + "weighted_wait_margin"] or 0,
            run[prefix + "max_wait"] / 3600,
        )
        for run in runs
    ]
    ratio = statistics.geometric_mean(
        run[prefix + "weighted_wait"] / baseline["baseline_weighted_wait"]
        for run, baseline in zip(runs, baselines)
    )
    paid = 0 if prefix else statistics.mean(run["paid"] for run in runs)
    print(f"| {name} | {' | '.join(cells)} | {ratio:.3f} | {paid:.2f} |", flush=True)


def main():
    logs = [log for log in OPTIONS.logs if (DATA / LOGS[log]).exists()]
    if not logs:
        print("Skipped: QBID_DATA does not have the logs.")
        return
    print(f"| Bids | {' | '.join(logs)} | Against no bids | Paid for a job |")
    print("|---" + "|--:" * (len(logs) + 2) + "|")
    paced = [market(log, "adaptive") for log in logs]
    print_row("None", paced, paced, "baseline_")
    print_row("`adaptive`", paced, paced)
    for name, consumers in RIVALS.items():
        print_row(name, [market(log, *consumers, "--no-baseline") for log in logs], paced)


if __name__ == "__main__":
    main()
