"""CPU time to forecast a whole log from Python and with the command, start-up included."""

import json
import os
import pathlib
import resource
import subprocess
import sys

LOGS = ("KTH-SP2-1996-2.1-cln", "CTC-SP2-1996-3.1-cln", "LANL-CM5-1994-4.1-cln")
PROGRAM = "import qbid, sys; print(qbid.forecast(qbid.Workload.load(sys.argv[1])).score.accuracy)"


def best_of_three(command: list[str]) -> tuple[float, str]:
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times), output


def main() -> None:
    print("| Log | Command, s | Python, s | Ratio | Accuracy: command | Python |\n|---|--:|--:|--:|--:|--:|")
    for name in LOGS:
        log = pathlib.Path(os.environ.get("QBID_DATA", ""), "swf", name + ".swf.gz")
        if not log.exists():
            print(f"{name} is skipped: QBID_DATA lacks it")
            continue
        theirs, result = best_of_three([os.environ["QBID"], "profile", str(log), "--model", "neural", "--json"])
        ours, accuracy = best_of_three([sys.executable, "-c", PROGRAM, str(log)])
        expected = json.loads(result)["models"][0]["accuracy"]
        print(f"| {name} | {theirs:.2f} | {ours:.2f} | {ours / theirs:.2f} | {expected:.6f} | {float(accuracy):.6f} |")


if __name__ == "__main__":
    main()
