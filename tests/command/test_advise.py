"""qbid advise: its advice, its ranking and its page."""

from support import CommandTest

HEADER = "JobID|User|Account|JobName|Submit|Start|End|Timelimit|AllocCPUS|ReqMem|TRESUsageInTot|State\n"


def jobs(user, account, name, count, seconds, limit, used):
    for number in range(count):
        start = 1700000000 + 90000 * number
        yield f"{user}|{account}|{name}{number}|{start}|{start}|{start + seconds}|{limit}|2|32G|mem={used}|COMPLETED\n"


class Advice(CommandTest):
    def setUp(self):
        super().setUp()
        rows = [
            *jobs("ada", "physics", "<b>fit", 40, 3600, "1-00:00:00", "2G"),
            *jobs("ada", "physics", "rare", 3, 60, "1-00:00:00", "1G"),
            *jobs("bob", "biology", "fold", 40, 3400, "01:00:00", "30G"),
        ]
        self.log = self.write("site.sacct", HEADER + "".join(f"{number + 1}|{row}" for number, row in enumerate(rows)))

    def test_each_kind_gets_its_own_verdict(self):
        result = self.json("advise", self.log)
        fit, rare, fold = result["kinds"]
        self.assertEqual([kind["time"]["verdict"] for kind in (fit, rare, fold)], ["lower", "withheld", "keep"])
        self.assertEqual([kind["memory"]["verdict"] for kind in (fit, rare, fold)], ["lower", "withheld", "keep"])
        self.assertTrue(3600 < fit["time"]["advised"] <= 9000)
        hours, minutes, _ = map(int, fit["time"]["ask_for"].split(":"))
        self.assertEqual(3600 * hours + 60 * minutes, fit["time"]["advised"])
        self.assertEqual((fold["time"]["ask_for"], fold["memory"]["ask_for"]), ("01:00:00", "32G"))
        self.assertIsNone(rare["time"]["advised"])
        self.assertEqual(fit["time"]["wasted_hours"], 40 * 2 * 23)
        self.assertEqual(fit["memory"]["wasted_hours"], 40 * 30)
        self.assertEqual((result["advised_jobs"], result["cut_short"]), (30, 0))
        self.assertEqual([row["user"] for row in result["users"]], ["ada", "bob"])
        self.assertEqual([row["account"] for row in result["accounts"]], ["physics", "biology"])

    def test_one_user_sees_all_of_their_own_kinds(self):
        text = self.qbid("advise", self.log, "--user", "ada").stdout
        self.assertRegex(text, r"rare2 .* withheld")
        self.assertNotIn("fold", text)
        self.assertEqual(self.json("advise", self.log, "--user", "bob")["time"]["jobs"], 40)
        self.assertRefused("no job of the user eve", "advise", self.log, "--user", "eve")

    def test_the_page_opens_with_the_answer_and_keeps_names_as_text(self):
        answer = self.qbid("advise", self.log, "--report", "page.html").stdout.split("\n\n")[0]
        page = (self.folder / "page.html").read_text()
        self.assertIn("Of 3 kinds of job, 1 should change a request", answer)
        self.assertIn(answer.split(".")[0], page)
        self.assertIn("&lt;b&gt;fit39", page)
        self.assertRefused("site.sacct", "advise", self.log, "--report", self.log, status=2)

    def test_a_log_without_memory_says_so(self):
        log = self.write("plain.csv", "job,user,submit,runtime,cpus,requested\n1,ada,1700000000,60,1,600\n")
        self.assertIn("no advice on memory", self.qbid("advise", log).stderr)
        self.assertRefused("least-jobs", "advise", log, "--set", "least-jobs=1", status=2)
