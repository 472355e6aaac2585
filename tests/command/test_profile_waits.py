"""qbid profile --target wait: its scores, its CSV, its page and its state."""

from support import CommandTest, csv_rows

START = 1700000000


def log_text(first, count):
    """Wide jobs wait two hours, and narrow ones half a minute."""
    rows = (
        f"{n},<b>user{n % 2},{START + 9000 * n},{7200 if n % 3 == 0 else 30},600,{64 if n % 3 == 0 else 1},3600\n"
        for n in range(first, first + count)
    )
    return "job,user,submit,wait,runtime,cpus,requested\n" + "".join(rows)


class Waits(CommandTest):
    def setUp(self):
        super().setUp()
        self.profile = ("profile", self.write("site.csv", log_text(0, 300)), "--target", "wait")

    def test_the_scores_follow_from_the_predictions(self):
        result = self.json(*self.profile, "--at", "submit", "--predictions", "out.csv")
        text = (self.folder / "out.csv").read_text()
        self.assertEqual(text.splitlines()[0], "job,user,submit,requested,actual,predicted,bound")
        rows = csv_rows(text)
        self.assertEqual({row["requested"] for row in rows}, {""})
        self.assertEqual([row["actual"] for row in rows], ["7200", "30", "30"] * 100)
        pairs = [(max(float(row["actual"]), 300), max(float(row["predicted"]), 300)) for row in rows]
        self.assertAlmostEqual(result["accuracy"], sum(min(pair) / max(pair) for pair in pairs) / 300)
        self.assertAlmostEqual(result["waited_accuracy"], sum(min(pair) / max(pair) for pair in pairs[::3]) / 100)
        self.assertAlmostEqual(result["mae"], sum(max(pair) - min(pair) for pair in pairs) / 300)
        self.assertAlmostEqual(result["coverage"], sum(float(r["actual"]) <= float(r["bound"]) for r in rows) / 300)
        self.assertGreater(result["accuracy"], 0.85)
        self.assertLess(max(row["accuracy"] for row in result["scores"][1:]), 0.7)

    def test_the_page_opens_with_the_answer_and_keeps_names_as_text(self):
        answer = self.qbid(*self.profile, "--report", "page.html").stdout.split("\n\n")[0]
        page = (self.folder / "page.html").read_text()
        self.assertIn("the wait of 300 jobs", answer)
        self.assertIn(answer.split(".")[0], page)
        self.assertIn("&lt;b&gt;user1", page)

    def test_state_goes_on_and_learns_no_job_twice(self):
        self.qbid(*self.profile, "--state", "waits.state")
        self.assertEqual(self.json("state", "show", "waits.state")["started"], 300)
        longer = self.write("longer.csv", log_text(0, 330))
        result = self.json("profile", longer, "--target", "wait", "--state", "waits.state")
        self.assertEqual((result["jobs"], result["not_scored"]["already_learned"]), (30, 300))
        self.assertGreater(result["accuracy"], 0.95)
        self.assertIn("No new job", self.qbid(*self.profile, "--state", "waits.state").stdout)
        self.assertRefused("its own options", *self.profile, "--state", "waits.state", "--seed", "2", status=2)

    def test_what_cannot_be_done_is_refused(self):
        self.assertRefused("--at submit", *self.profile, "--at", "start", status=2)
        self.assertRefused("--model", *self.profile, "--model", "last2", status=2)
        self.assertRefused("resolution", *self.profile, "--set", "resolution=0", status=2)
        self.assertIn("max-groups", self.qbid("profile", "--target", "wait", "--list-options").stdout)
        log = self.write("plain.csv", f"job,user,submit,runtime,cpus\n1,ada,{START},60,1\n")
        self.assertRefused("start", "profile", log, "--target", "wait")
