"""CPU time to forecast a whole log from Python and with the command."""

import json
import os
import pathlib
import resource
import subprocess
import sys

LOGS = ("KTH-SP2-1996-2.1-cln", "CTC-SP2-1996-3.1-cln", "LANL-CM5-1994-4.1-cln")
PROGRAM = """import qbid, sys, time
start = time.thread_time()
print(qbid.forecast(qbid.Workload.load(sys.argv[1])).score.accuracy, time.thread_time() - start)"""


def best_of_five(command: list[str]) -> tuple[float, str]:
    runs = []
    for _ in range(5):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output))
    return min(runs)


def main() -> None:
    print("| Log | Command, s | Python, s | With its start-up, s | Accuracy: command | Python |\n|---|--:|--:|--:|--:|--:|")
    for name in LOGS:
        log = pathlib.Path(os.environ.get("QBID_DATA", ""), "swf", name + ".swf.gz")
        if not log.exists():
            print(f"{name} is skipped: QBID_DATA lacks it")
            continue
        theirs, result = best_of_five([os.environ["QBID"], "profile", str(log), "--json"])
        ours, output = best_of_five([sys.executable, "-c", PROGRAM, str(log)])
        accuracy, seconds = map(float, output.split())
        expected = json.loads(result)["accuracy"]
        print(f"| {name} | {theirs:.2f} | {seconds:.2f} | {ours:.2f} | {expected:.6f} | {accuracy:.6f} |")


if __name__ == "__main__":
    main()
