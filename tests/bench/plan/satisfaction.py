"""Replays KTH, from under $QBID_DATA, for the satisfaction of simulated users."""

import json
import os
import pathlib
import subprocess
import sys

FIGURES = ("satisfaction", "lowest_tenth_of_users", "lowest_tenth_of_jobs")


def main() -> None:
    root = os.environ.get("QBID_DATA")
    logs = list(pathlib.Path(root).glob("swf/KTH*")) if root else []
    if not logs:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    command = [os.environ["QBID"], "replay", "--json", str(logs[0]), "--cpus", "100"]
    command += ["--planner", "easy,default,satisfaction", "--seeds", "5"]
    done = subprocess.run(command, capture_output=True, check=True)
    rows = {row["planner"]: row for row in json.loads(done.stdout)["planners"]}
    print("| Planner | Satisfaction | Lowest tenth of users | Lowest tenth of jobs |")
    print("|---|--:|--:|--:|")
    for name in ("easy", "default", "satisfaction"):
        row = rows[name]
        cells = [f"{row[key]:.3f} ± {row[key + '_margin']:.3f}" for key in FIGURES]
        print(f"| `{name}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
