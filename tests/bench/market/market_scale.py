"""How the processor time of `qbid market` grows with machines and jobs."""

import os
import pathlib
import resource
import subprocess
import tempfile

CURIE = "swf/CEA-Curie-2011-2.1-cln.swf.gz"


def seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [os.environ["QBID"], "market", *map(str, arguments)]
    subprocess.run(command, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_log(path: pathlib.Path, jobs: int, span: int) -> pathlib.Path:
    """Jobs of 10 minutes to 3 hours that arrive evenly within `span` seconds."""
    path.write_text(
        "".join(
            f"{n} {n * span // jobs} 0 {600 + n * 7919 % 10200} 1 -1 -1 1 10800"
            " -1 1 1 1 -1 1 -1 -1 -1\n"
            for n in range(1, jobs + 1)
        )
    )
    return path


def main() -> None:
    print("| Machines | Microseconds a job in cda |\n|--:|--:|")
    for machines in (10, 50, 100, 500, 1000, 5000, 10000):
        source = ["--workload", "steady", "--count", 50000, "--machines", machines]
        spent = seconds(*source, "--mechanism", "cda", "--no-baseline")
        print(f"| {machines:,} | {spent / 50000 * 1e6:.0f} |", flush=True)

    print("\n| Case | 10,000 jobs | 100,000 jobs |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        log = pathlib.Path(folder) / "log.swf"
        for name, span, mechanism in (
            ("All at once on 50 machines", 0, "pay-as-bid"),
            ("Half as many machines as jobs", 12600, "dlgm"),
            ("Half as many machines as jobs", 12600, "cda"),
        ):
            cells = [
                f"{seconds(write_log(log, jobs, span), '--mechanism', mechanism):.2f} s"
                for jobs in (10000, 100000)
            ]
            print(f"| {name}, {mechanism} | {' | '.join(cells)} |", flush=True)

    curie = pathlib.Path(os.environ.get("QBID_DATA", "")) / CURIE
    if curie.exists():
        print(f"\nAll of Curie, with no options: {seconds(curie):.0f} s")
    else:
        print(f"\nCurie is skipped: QBID_DATA has no {CURIE}")


if __name__ == "__main__":
    main()
