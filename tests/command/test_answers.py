"""Every command and page opens with its answer, and the demo ends with three."""

import html
import os
import pathlib
import re
import subprocess

from support import QBID, CommandTest

DEMO = pathlib.Path(__file__).resolve().parents[2] / "pkgconfig/demo"
WITH_PAGES = [
    ["profile", "log.csv", "--state", "state"],
    ["replay", "log.csv", "--cpus", 8, "--seeds", 1],
    ["market", "--workload", "paper1", "--count", 50],
    ["lab", "--traders", "zip", "--seeds", 1],
]
OTHERS = [["advise", "log.csv"], ["predict", "--state", "state", "--user", "u1"], ["state", "show", "state"]]


class Answers(CommandTest):
    def setUp(self):
        super().setUp()
        rows = [f"{job},u{job % 3},{1700000000 + 300 * job},{60 + job * job % 997},{1 + job % 4},3600\n" for job in range(200)]
        self.write("log.csv", "job,user,submit,runtime,cpus,requested\n" + "".join(rows))

    def test_the_text_the_json_and_the_page_open_with_the_same_answer(self):
        for command in WITH_PAGES + OTHERS:
            with self.subTest(command[0]):
                has_page = command in WITH_PAGES
                first = command[:2] if command[0] == "profile" else command
                key, answer = next(iter(self.json(*first).items()))
                self.assertEqual(key, "answer")
                self.assertRegex(answer, r"\w.*\.$")
                text = self.qbid(*command, *["--report", "page.html"] * has_page).stdout
                self.assertEqual(text.split("\n\n")[0], answer)
                if has_page:
                    opening = re.search(r'<p class="subject">.*\n<p class="answer">(.*)</p>', (self.folder / "page.html").read_text())
                    self.assertEqual(html.unescape(opening[1]), answer)

    def test_the_demo_ends_with_three_answers(self):
        pages = self.folder / "pages"
        run = subprocess.run([DEMO, QBID, "log.csv"], cwd=self.folder, env={**os.environ, "DEMO_PAGES": pages}, capture_output=True, check=True)
        answers = run.stdout.decode().split("\n== ")[1:]
        self.assertEqual([answer.rstrip()[-1] for answer in answers], ["."] * 3)
        self.assertEqual(len(list(pages.glob("*.html"))), 3)
