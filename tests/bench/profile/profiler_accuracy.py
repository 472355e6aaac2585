"""Scores forecasts and advice on the logs under $QBID_DATA.

Arguments choose among the tables: runtime, bursts, memory, advice and evolved.
"""

import csv
import gzip
import io
import json
import os
import pathlib
import subprocess
import sys

LOGS = {
    "KTH": "swf/KTH*",
    "Thunder": "swf/LLNL-Thunder*",
    "CTC": "swf/CTC*",
    "CM5": "swf/LANL-CM5*",
    "LPC": "swf/LPC*",
    "Curie": "swf/CEA-Curie*",
    "RICC": "swf/RICC*",
    "OSC": "swf/OSC*",
    "Mason": "pbs/iu-mason*",
    "Theta": "csv/alcf-theta*",
    "Graham": "csv/graham*",
}
BUSY_JOBS = 1000
BURST_JOBS = 1000
DAY = 86400


def path_of(name):
    return next(pathlib.Path(os.environ["QBID_DATA"]).glob(LOGS[name]))


def qbid(*arguments, stdin=None):
    return subprocess.run([os.environ["QBID"], *arguments], input=stdin, capture_output=True, check=True).stdout


def profile(name, *more):
    """On the jobs with a requested time, where the log has any."""
    only = ["--requested-only"] if name != "OSC" and "memory" not in more else []
    return json.loads(qbid("profile", path_of(name), "--json", *only, *more))


def cell(value):
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else value or "-"


def table(headings, rows):
    print("\n| " + " | ".join(headings) + " |\n|---" + "|--:" * (len(headings) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)


def accuracy_of(result, model):
    return sum(row["accuracy"] * row["jobs"] for row in result["scores"] if row["model"] == model) / result["jobs"]


def bound_cells(result):
    busy = [user["coverage"] for user in result["users"] if user["jobs"] >= BUSY_JOBS]
    return [result["coverage"], result["usage_coverage"], min(busy, default=None), result["tightness"]]


def runtime():
    results = {name: (profile(name), profile(name, "--at", "start")) for name in LOGS}
    table(
        ["Log", "Jobs", "`request`", "`last2`", "`neural`", "At the start", "MAE, s", "At the start", "CPU time"],
        [
            [name, submit["jobs"], accuracy_of(submit, "request"), accuracy_of(submit, "last2")]
            + [submit["accuracy"], start["accuracy"], round(submit["mae"]), round(start["mae"]), submit["cpu_accuracy"]]
            for name, (submit, start) in results.items()
        ],
    )
    table(
        ["Log"] + ["Jobs covered", "Core-hours", "Worst busy user", "Tightness"] * 2,
        [[name, *bound_cells(submit), *bound_cells(start)] for name, (submit, start) in results.items()],
    )


def burst_row(title, usual_jobs, run_time):
    """After KTH, a user runs some jobs of an hour, and then submits a burst."""
    log = gzip.decompress(path_of("KTH").read_bytes()).decode(errors="replace")
    first = int(log.splitlines()[-1].split()[1]) + 30 * DAY
    jobs = [(first + DAY * day, 3500 + day % 7 * 30) for day in range(usual_jobs)]
    jobs += [(first + DAY * usual_jobs, run_time)] * BURST_JOBS
    for number, (submit, seconds) in enumerate(jobs):
        log += f"{10**6 + number} {submit} 0 {seconds} 1 -1 -1 1 {DAY} -1 1 9999 1 -1 -1 -1 -1 -1\n"
    output = qbid("profile", "-", "--predictions", "-", stdin=log.encode()).decode()
    burst = list(csv.DictReader(io.StringIO(output)))[-BURST_JOBS:]
    covered = sum(float(job["bound"]) >= run_time for job in burst) / BURST_JOBS
    return [title, run_time, *(int(burst[place]["predicted"]) for place in (0, 1, -1)), covered]


def bursts():
    table(
        ["Burst", "Runs for, s", "First estimate", "Second", "Last", "Covered"],
        [burst_row("A new user", 0, 22 * 3600), burst_row("A known user", 100, 10 * 3600)],
    )


def memory():
    results = {name: profile(name, "--target", "memory") for name in ("Mason", "CM5", "LPC")}
    table(
        ["Log", "Jobs", "`last2`", "`neural`", "Jobs covered", "Held"],
        [
            [name, result["jobs"], accuracy_of(result, "last2"), result["accuracy"], result["coverage"], result["held"]]
            for name, result in results.items()
        ],
    )


def percent(share):
    return None if share is None else f"{100 * share:.1f}%"


def advice_row(name):
    result = json.loads(qbid("advise", path_of(name), "--json"))
    advised = result["advised_jobs"]
    cut = f"{result['cut_short']:,} ({100 * result['cut_short'] / advised:.2f}%)" if advised else None
    shares = [result[part][key] for part in ("time", "memory") for key in ("wasted_share", "freed_share")]
    return [name, result["time"]["jobs"], advised, cut, *map(percent, shares)]


def advice():
    headings = ["Log", "Jobs", "Advised", "Cut short", "Time unused", "Freed", "Memory unused", "Freed"]
    table(headings, map(advice_row, LOGS))


def evolved():
    table(["Log", "`evolved`"], ([name, profile(name, "--model", "evolved")["accuracy"]] for name in LOGS))


def main():
    if not os.environ.get("QBID_DATA"):
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    # For the logs that name no zone of their own.
    os.environ["TZ"] = "UTC"
    for part in runtime, bursts, memory, advice, evolved:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()


if __name__ == "__main__":
    main()
