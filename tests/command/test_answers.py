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

    def test_a_log_without_sizes_is_refused_or_remarked_on(self):
        self.write("bare.csv", "job,user,submit,start,runtime,width\n1,ada,1700000000,1700000009,60,4\n")
        for status, commands in (
            (1, (["replay"], ["market", "--mechanism", "cluster"], ["profile", "--target", "wait"])),
            (0, (["profile"], ["advise"], ["market", "--mechanism", "fifo"])),
        ):
            for command in commands:
                self.assertRegex(self.qbid(*command, "bare.csv", status=status).stderr, "no job sizes.*width.*--columns cpus=")

    def test_a_log_without_users_is_remarked_on(self):
        self.write("bare.csv", "job,submit,start,runtime,cpus,requested,who_ran\n1,1700000000,1700000009,60,4,90,ada\n")
        for command in (["profile"], ["advise"], ["replay"], ["market", "--mechanism", "cluster"]):
            self.assertRegex(self.qbid(*command, "bare.csv").stderr, "one user's.*who_ran.*--columns user=")
            self.assertNotIn("one user's", self.qbid(*command, "log.csv").stderr)

    def test_a_change_too_small_to_show_is_not_called_one(self):
        rows = "".join(f"{job},ada,{1700000000 + 100 * job},{101 if job == 5 else 50},1,200\n" for job in range(20))
        self.write("idle.csv", "job,user,submit,runtime,cpus,requested\n" + rows)
        answer = self.json("market", "idle.csv", "--mechanism", "cluster", "--cpus", 1)["answer"]
        self.assertEqual(answer, "Jobs wait less than a second on average on this machine, so bids change nothing.")

    def test_no_limit_of_weeks_is_advised_for_jobs_of_seconds(self):
        rows = [f"{job},ada,quick,{1700000000 + 100 * job},20,1\n" for job in range(12)]
        rows += [f"{100 + job},ada,slow,{1700010000 + 50000 * job},{(900000, 30, 200000)[job % 3]},1\n" for job in range(20)]
        self.write("mixed.csv", "job,user,name,submit,runtime,cpus\n" + "".join(rows))
        (quick,) = [kind["time"] for kind in self.json("advise", "mixed.csv")["kinds"] if kind["name"] == "quick"]
        self.assertLess(quick.get("advised") or 0, 86400)

    def test_the_demo_ends_with_three_answers(self):
        pages = self.folder / "pages"
        run = subprocess.run([DEMO, QBID, "log.csv"], cwd=self.folder, env={**os.environ, "DEMO_PAGES": pages}, capture_output=True, check=True)
        answers = run.stdout.decode().split("\n== ")[1:]
        self.assertEqual([answer.rstrip()[-1] for answer in answers], ["."] * 3)
        self.assertEqual(len(list(pages.glob("*.html"))), 3)
