"""Replays the logs under $QBID_DATA: slowdowns, satisfaction and speed."""

import json
import os
import pathlib
import resource
import subprocess
import sys
from typing import Any

# The name, the start of the file's name, and the options that the log needs.
LOGS = (
    ("KTH", "KTH", ()),
    ("CTC", "CTC", ()),
    ("Curie", "CEA-Curie", ("--cpus", "80640")),
    ("CM5", "LANL-CM5", ()),
    ("LPC", "LPC", ()),
    ("RICC", "RICC", ("--cpus", "8192")),
)
# The defaults were not chosen on these, which get `easy` and `default` alone.
CHECKS = ("LPC", "RICC")
PLANNERS = ("easy", "easy++", "slurm", "default")


def replay(*arguments: str) -> dict[str, Any]:
    command = [os.environ["QBID"], "replay", "--json", *arguments]
    done = subprocess.run(command, capture_output=True, check=True)
    return {row["planner"]: row for row in json.loads(done.stdout)["planners"]}


def cell(row: dict[str, Any]) -> str:
    minutes, hours = row["mean_wait"] / 60, row["longest_wait"] / 3600
    return f"{row['slowdown']:.1f} / {minutes:.0f} / {hours:.0f}"


def print_slowdowns(logs: dict[str, list[str]]) -> None:
    print("Mean bounded slowdown / mean wait in minutes / longest wait in hours\n")
    print(
        "| Log | `easy`, unshaken | `easy` | `easy++` | `slurm` | `default` "
        "| `default`, last-2 |\n|---" + "|--:" * 6 + "|"
    )
    for name, log in logs.items():
        rows = replay(*log, "--planner", "default" if name in CHECKS else ",".join(PLANNERS))
        if name not in CHECKS:
            rows["control"] = replay(*log, "--model", "last2")["default"]
        cells = [cell(rows[key]) if key in rows else "" for key in (*PLANNERS, "control")]
        unshaken = f"{rows['easy']['unshaken_slowdown']:.1f}"
        print("|", " | ".join([name, unshaken, *cells]), "|", flush=True)


def print_satisfaction(log: list[str]) -> None:
    print("\n| Planner | Satisfaction | Lowest tenth of users | Lowest tenth of jobs |")
    print("|---|--:|--:|--:|")
    rows = replay(*log, "--planner", "satisfaction", "--seeds", "20")
    for name in ("easy", "default", "satisfaction"):
        cells = [
            f"{rows[name][key]:.3f} ± {rows[name][key + '_margin']:.3f}"
            for key in ("satisfaction", "lowest_tenth_of_users", "lowest_tenth_of_jobs")
        ]
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_speed(log: list[str]) -> None:
    before = cpu_seconds()
    replay(*log, "--seeds", "1")
    print(
        f"\nCurie, read and replayed once with easy and once with default: "
        f"{cpu_seconds() - before:.1f} s of CPU time"
    )


def main() -> None:
    root = os.environ.get("QBID_DATA")
    logs = {
        name: [str(path), *options]
        for name, prefix, options in LOGS
        for path in (pathlib.Path(root).glob(f"swf/{prefix}*") if root else ())
    }
    if not logs:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    # For the logs that name no zone of their own.
    os.environ["TZ"] = "UTC"
    print_slowdowns(logs)
    if "KTH" in logs:
        print_satisfaction(logs["KTH"])
    if "Curie" in logs:
        print_speed(logs["Curie"])


if __name__ == "__main__":
    main()
