import re
import subprocess

from support import QBID, CommandTest


class Main(CommandTest):
    def commands(self):
        return re.findall(r"^  (\w+)  ", self.qbid("--help").stdout, re.M)

    def test_version(self):
        self.assertEqual(self.qbid("--version").stdout, "qbid 1.1.0\n")

    def test_no_command_is_bad_usage(self):
        self.assertRefused("Usage:", status=2)

    def test_unknown_command_is_named(self):
        self.assertRefused("unknown command 'prophecy'", "prophecy", status=2)

    def test_every_command_has_help_and_refuses_unknown_options(self):
        for command in self.commands():
            with self.subTest(command):
                self.assertIn(f"qbid {command}", self.qbid(command, "--help").stdout)
                self.assertRefused("--frobnicate", command, "--frobnicate", status=2)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([QBID, "--version"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"No space left", result.stderr)
