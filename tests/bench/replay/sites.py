"""Infers the site of each log under $QBID_DATA, without its header or any option.

Its arguments are the names of some logs, with commas, and options for the replay.
"""

import gzip
import json
import os
import pathlib
import subprocess
import sys
import tempfile

# The name, the file, and the machine's true processors.
LOGS = (
    ("KTH", "swf/KTH*", 100),
    ("CTC", "swf/CTC*", 338),
    ("RICC", "swf/RICC*", 8192),
    ("Mason", "pbs/iu-mason*", 576),
    ("CM5", "swf/LANL-CM5*", 1024),
    ("Curie", "swf/CEA-Curie*", 80640),
    ("Theta", "csv/alcf-theta*", 4392 * 64),
    ("LPC", "swf/LPC*", 140),
)


def print_row(name: str, path: pathlib.Path, cpus: int) -> None:
    with tempfile.NamedTemporaryFile() as bare, gzip.open(path) as lines:
        bare.writelines(line for line in lines if not line.lstrip().startswith(b";"))
        bare.flush()
        command = [os.environ["QBID"], "replay", bare.name, "--planner", "site", "--json", *sys.argv[2:]]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    trust, site = result["trust"], result["site"]
    later = trust["held_out"]
    found = [f"{len(site['limits'])}", f"{site['outages']}", "fair share" if site["fair_share"] else "age"]
    waits = [f"{part[key] / 3600:.2f}" for part in (trust, later) for key in ("logged_wait", "model_wait")]
    print("|", " | ".join([name, f"{cpus:,}", f"{result['cpus']:,}", *found, *waits, trust["verdict"]]), "|", flush=True)


def main() -> None:
    root = os.environ.get("QBID_DATA")
    if not root:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    os.environ["TZ"] = "UTC"
    print(
        "| Log | Processors | Inferred | Limits | Outages | Priority | Logged wait, h | `site` "
        "| Logged, later half | `site` | Verdict |\n|---|--:|--:|--:|--:|---|--:|--:|--:|--:|---|"
    )
    for name, pattern, cpus in LOGS:
        if len(sys.argv) < 2 or name in sys.argv[1].split(","):
            for path in pathlib.Path(root).glob(pattern):
                print_row(name, path, cpus)


if __name__ == "__main__":
    main()
