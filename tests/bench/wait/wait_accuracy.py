"""Scores forecasts of waits on the first 100,000 jobs of logs under $QBID_DATA."""

import csv
import gzip
import itertools
import os
import pathlib
import subprocess
import sys

LOGS = {
    "KTH": "swf/KTH-*",
    "CTC": "swf/CTC-*",
    "RICC": "swf/RICC-*",
    "Mason": "pbs/iu-mason-*",
    "Curie": "swf/CEA-Curie-*",
    "Theta": "csv/alcf-theta*",
}
MOST_JOBS = 100_000
MOST_LINES = 125_000  # Later jobs change no earlier forecast, so they are not read.
LEAST_WAIT = 300


def forecasts(log):
    """Each job's real wait, estimate and bound."""
    with gzip.open(log) as file:
        lines = b"".join(itertools.islice(file, MOST_LINES))
    command = [os.environ["QBID"], "profile", "-", "--target", "wait", "--requested-only", "--predictions", "-"]
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
    text = done.stdout.decode()
    rows = csv.DictReader(text.splitlines()[: MOST_JOBS + 1])
    return [[max(float(row[key]), LEAST_WAIT) for key in ("actual", "predicted", "bound")] for row in rows]


def score(jobs):
    """The accuracy, the mean error in hours, and the coverage."""
    accuracy = sum(min(wait, estimate) / max(wait, estimate) for wait, estimate, _ in jobs)
    error = sum(abs(wait - estimate) for wait, estimate, _ in jobs) / 3600
    covered = sum(wait <= bound for wait, _, bound in jobs)
    return accuracy / len(jobs), error / len(jobs), covered / len(jobs)


def main():
    root = os.environ.get("QBID_DATA")
    logs = {name: log for name, pattern in LOGS.items() if root for log in pathlib.Path(root).glob(pattern)}
    if not logs:
        print("Skipped: QBID_DATA names no folder of logs.")
        sys.exit(77)
    # For the logs that name no zone of their own.
    os.environ["TZ"] = "UTC"
    print("| Log | Jobs | Accuracy | If it waited | MAE, h | Coverage | If it waited |")
    print("|---" + "|--:" * 6 + "|")
    for name, log in logs.items():
        jobs = forecasts(log)
        accuracy, error, coverage = score(jobs)
        waited_accuracy, _, waited_coverage = score([job for job in jobs if job[0] > LEAST_WAIT])
        print(
            f"| {name} | {len(jobs):,} | {accuracy:.3f} | {waited_accuracy:.3f} | {error:.2f} "
            f"| {coverage:.3f} | {waited_coverage:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
