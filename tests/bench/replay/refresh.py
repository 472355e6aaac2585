"""What the default planner gains from fresh forecasts, on the logs under $QBID_DATA.

Its arguments are further options for the replay.
"""

import json
import os
import pathlib
import subprocess
import sys

LOGS = {"KTH": "swf/KTH*", "CTC": "swf/CTC*", "CM5": "swf/LANL-CM5*", "Theta": "csv/alcf-theta*", "Mason": "pbs/iu-mason*"}


def cells(path: pathlib.Path, *options: str) -> str:
    command = [os.environ["QBID"], "replay", str(path), "--json", *options, *sys.argv[1:]]
    row = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["planners"][-1]
    slowdown = f"{row['slowdown']:.1f} ± {row['slowdown_margin']:.1f}"
    wait = f"{row['mean_wait'] / 60:.1f} ± {row['mean_wait_margin'] / 60:.1f}"
    return f"{slowdown} | {wait}" + (f" | {row['refreshed'] / row['jobs']:.1f}" if row["refreshed"] else "")


def main() -> None:
    root = os.environ.get("QBID_DATA")
    if not root:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    os.environ["TZ"] = "UTC"
    print("| Log | Slowdown, at submit | Wait, min | Slowdown, refreshed | Wait, min | Refreshes a job |")
    print("|---" + "|--:" * 5 + "|")
    for name, pattern in LOGS.items():
        for path in pathlib.Path(root).glob(pattern):
            print(f"| {name} | {cells(path, '--no-refresh')} | {cells(path)} |", flush=True)


if __name__ == "__main__":
    main()
