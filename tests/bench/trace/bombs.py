"""How long the command takes to refuse 16 GiB of text in each kind of compression."""

import os
import pathlib
import resource
import subprocess
import tempfile

PACKERS = ("gzip", "xz", "zstd", "bzip2")
FIRST_JOB = b"1 0 5 100 4 -1 -1 -1 200 -1 1 1 1 -1 1 -1 -1 -1\n"
BOMBS = (
    ("Zero bytes", b"", b"\0"),
    ("Empty lines after a job", FIRST_JOB, b"\n"),
    ("One endless record", FIRST_JOB, b"1 "),
    ("Comments of 1 KiB", FIRST_JOB, b";" * 1023 + b"\n"),
)
BLOCK_BYTES, BLOCKS, ROUNDS = 4 << 20, 4096, 3


def pack(packer: str, text: bytes) -> bytes:
    return subprocess.run([packer, "-c"], input=text, capture_output=True, check=True).stdout


def seconds_to_refuse(path: pathlib.Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([os.environ["QBID"], "log", path], capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 1 or b"compressed" in done.stderr:
        raise SystemExit(f"the bomb was not refused as such: {done.stderr!r}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    print("CPU seconds\n\n| Text | " + " | ".join(PACKERS) + " |\n|---" + "|--:" * 4 + "|")
    with tempfile.TemporaryDirectory(prefix="qbid-bench-") as folder:
        path = pathlib.Path(folder) / "bomb"
        for name, start, piece in BOMBS:
            cells = []
            for packer in PACKERS:
                block = pack(packer, piece * (BLOCK_BYTES // len(piece)))
                path.write_bytes(pack(packer, start + piece) + block * BLOCKS)
                cells.append(f"{min(seconds_to_refuse(path) for _ in range(ROUNDS)):.2f}")
            print(f"| {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
