"""Scores every model on every log under $QBID_DATA that has 1,000 jobs or more."""

import concurrent.futures
import json
import os
import pathlib
import subprocess
import sys

LEAST_JOBS = 1000
MODELS = ("neural", "evolved")


def profile(log, model):
    """Scores by model: on the jobs with a request, or on all if there are few."""
    for flags in (["--requested-only"], []):
        command = [os.environ["QBID"], "profile", log, "--json", "--model", model]
        done = subprocess.run([*command, *flags], capture_output=True)
        result = json.loads(done.stdout) if done.returncode == 0 else {"jobs": 0}
        if result["jobs"] >= LEAST_JOBS:
            return {row["model"]: row for row in result["scores"]}
    return None


def score(log):
    scores = {}
    for model in MODELS:
        found = profile(log, model)
        if not found:
            return None
        scores |= found
    return scores


def figure(value):
    return "-" if value is None else f"{value:.3f}"


def main():
    root = os.environ.get("QBID_DATA")
    logs = sorted(pathlib.Path(root).glob("*/*.gz")) if root else []
    if not logs:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    # For the logs that name no zone of their own.
    os.environ["TZ"] = "UTC"
    print(
        "| Log | Jobs | `request` | `last2` | `evolved` | `neural` "
        "| MAE, s | Coverage | Tightness | CPU: `last2` | CPU: `neural` |"
    )
    print("|---" + "|--:" * 10 + "|")
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for log, scores in zip(logs, pool.map(score, logs)):
            if not scores:
                continue
            neural = scores["neural"]
            cells = [log.name.split(".")[0], f"{neural['jobs']:,}"]
            for model in ("request", "last2", "evolved", "neural"):
                cells.append(figure(scores[model]["accuracy"]))
            cells.append(f"{neural['mae']:,.0f}")
            cells += [figure(neural["coverage"]), figure(neural["tightness"])]
            cells += [figure(scores[m]["cpu_accuracy"]) for m in ("last2", "neural")]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
