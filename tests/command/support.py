"""What the tests of the qbid command share."""

import csv
import io
import json
import os
import pathlib
import subprocess
import tempfile
import unittest

QBID = os.environ.get("QBID", "qbid")
FIXTURES = pathlib.Path(__file__).resolve().parent.parent / "fixtures"


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class CommandTest(unittest.TestCase):
    """Runs qbid in a folder that is new for each test."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="qbid-test-")
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def data(self, name):
        """A file or folder of real data; skips the test without it."""
        root = os.environ.get("QBID_DATA")
        if not root or not (pathlib.Path(root) / name).exists():
            self.skipTest(f"QBID_DATA has no {name}")
        return pathlib.Path(root).resolve() / name

    def need_jsdl(self):
        if b"built without JSDL" in subprocess.run([QBID, "jsdl", "new"], capture_output=True).stderr:
            self.skipTest("the library is built without JSDL")

    def qbid(self, *arguments, status=0, stdin=b"", **more):
        """Runs the command and checks its exit status; stdout and stderr are text."""
        result = subprocess.run(
            [QBID, *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            cwd=self.folder,
            capture_output=True,
            timeout=600,
            **more,
        )
        result.stdout = result.stdout.decode(errors="surrogateescape")
        result.stderr = result.stderr.decode(errors="surrogateescape")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def json(self, *arguments, **more):
        return json.loads(self.qbid(*arguments, "--json", **more).stdout)

    def assertRefused(self, words, *arguments, status=1, **more):
        """The command fails with these words, and prints no result."""
        result = self.qbid(*arguments, status=status, **more)
        self.assertIn(words, result.stderr)
        self.assertEqual(result.stdout, "")
