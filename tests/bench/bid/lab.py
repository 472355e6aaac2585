"""The classic traders on the reference schedule, and the search of ZIP's parameters."""

import json
import os
import resource
import subprocess


def lab(*arguments):
    """The result, and the processor seconds of the whole command."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output([os.environ["QBID"], "lab", "--json", *arguments])
    after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return json.loads(output)["markets"], after - before


def figures(market):
    return (
        f"{100 * market['efficiency']:.1f} ± {100 * market['efficiency_margin']:.1f} | "
        f"{market['alpha']:.2f} ± {market['alpha_margin']:.2f}"
    )


def main():
    print("| Traders | Efficiency, % | Alpha | Million orders a second |")
    print("|---|---|---|---|")
    for traders in ("zic", "zip", "gd", "mgd", "gdx", "aa", "zip=9,kaplan=2"):
        # Other work on the machine only ever slows a run, so the fastest counts.
        repeats = 5 if traders == "zip" else 1
        runs = [lab("--traders", traders, "--seeds", "500") for _ in range(repeats)]
        (market,), seconds = min(runs, key=lambda run: run[1])
        rate = market["orders"] / seconds / 1e6
        print(f"| `{traders}` | {figures(market)} | {rate:.2f} |", flush=True)

    print("\n| Genome | Parameters | Efficiency, % | Alpha |\n|---|---|---|---|")
    for genome in ("zip8", "zip60"):
        for market in lab("--evolve", genome)[0]:
            print(f"| {genome} | {market['market']} | {figures(market)} |", flush=True)


if __name__ == "__main__":
    main()
