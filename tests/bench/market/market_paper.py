"""Table 2 of the Q-Strategy paper: our mean cost per job, and the paper's."""

import json
import os
import pathlib
import subprocess

MECHANISMS = ("dlgm", "fifo", "cda")
LPC = "swf/LPC-EGEE-2004-1.2-cln.swf.gz"

# For each mechanism, truth-telling and then the Q-Strategy.
PAPER = {
    1: (110.48, 174.74, 139.78, 134.82, 79200, 103300),
    2: (212.66, 392.42, 276.92, 265.30, 119500, 146300),
    3: (403.58, 901.18, 549.12, 524.74, 78900, 232200),
    4: (1104, 1172, 4532, 4444, 99100, 110400),
}


def print_row(label: str, setting: int, seeds: int, source: list[str]) -> None:
    command = [os.environ["QBID"], "market", *source, "--json"]
    command += ["--mechanism", ",".join(MECHANISMS), "--machines", "50"]
    command += ["--consumers", "q:classes=exact=50", "--seeds", str(seeds)]
    done = subprocess.run(command, capture_output=True, check=True)
    ours = [
        f"{result[key]:,.1f} ± {result[key + '_margin']:,.1f}"
        for result in json.loads(done.stdout)["mechanisms"]
        for key in ("truth_cost", "cost")
    ]
    cells = (f"{cell} ({paper:,g})" for cell, paper in zip(ours, PAPER[setting]))
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    names = [f"{name} {kind}" for name in MECHANISMS for kind in ("truth", "q")]
    print(f"| Setting | {' | '.join(names)} |")
    print("|---" * (len(names) + 1) + "|")
    for setting in (1, 2, 3):
        print_row(str(setting), setting, 20, ["--workload", f"paper{setting}"])

    log = pathlib.Path(os.environ.get("QBID_DATA", "")) / LPC
    if not log.exists():
        print(f"Setting 4 is skipped: QBID_DATA has no {LPC}")
        return
    source = [str(log), "--min-runtime", "1h", "--max-runtime", "24h"]
    print_row("4, run time", 4, 20, source)
    print_row("4, requested time", 4, 5, [*source, "--run-as-requested"])


if __name__ == "__main__":
    main()
