"""qbid slurm, and the settings as people type them."""

from support import *


class Settings(SiteTest):
    def test_the_installed_file_is_valid_with_every_line_in_force(self):
        text = (Path(os.environ["QBID_SLURM_SOURCE"]) / "qbid.conf").read_text()
        text = re.sub(r"^#(?!policy)(?=\w)", "", text, flags=re.MULTILINE)
        self.config.write_text(text.replace("/var/lib/qbid/slurm.state", str(self.state)))
        self.assertEqual(self.status()["mode"], "prioritize")

    def test_other_ways_to_type_them(self):
        text = f'\ufeff\r\n[Adapter]\r  State="{self.state}"\r\nMODE = Observe # for now\nhead_start=2 H'
        self.config.write_bytes(text.encode())
        self.assertEqual(self.status()["mode"], "observe")

    def test_mistakes_are_named(self):
        for text, message in {
            "mod = observe": "[adapter] mod: there is no such setting",
            "head-start = 60": "'60' is not a time",
            "head-start = nan d": "is not a time",
            "state = here": "'here' is not an absolute path",
            "just words": "just words",
            "[biding]\nallowance = 1": "[biding] allowance: there is no such setting",
            "[bidding]\nallowance = 1,5": "'1,5' is not an amount",
            "[bidding]\nfull-bid = 0": "full-bid: must be above 0",
            "[bidding]\nstrategy = greedy": "greedy",
            "[profiler]\nmodel =": "the value is missing",
            "[profiler]\nmax-user = 5": "max-user",
        }.items():
            self.configure(text)
            complaint = self.qbid("status", status=1)
            self.assertIn(message, complaint)
            self.assertIn(str(self.config), complaint)

    def test_an_empty_or_missing_file(self):
        self.config.write_text("")
        self.assertIn("[adapter] is missing", self.qbid("status", status=1))
        self.config.unlink()
        self.assertIn("'qbid slurm setup' writes it", self.qbid("status", status=1))


class Commands(SiteTest):
    def test_the_status_reads_as_a_table(self):
        self.configure("[bidding]\nallowance = 10")
        self.assertRegex(self.qbid("status"), "In use by a controller +no")
        self.start()
        self.run_jobs(2, 1800, comment="qbid:valuation=1")
        self.settled(learned=2)
        table = self.qbid("status")
        self.assertRegex(table, "Accuracy of users' requests +0.500")
        self.assertRegex(table, rf"user +bids +spent +balance +held\n(-.*\n)?{ALICE} +2 ")

    def test_a_failing_sacct_changes_nothing(self):
        (self.folder / "sacct").write_text("#!/bin/sh\necho accounting is disabled >&2; exit 1\n")
        self.assertIn("sacct failed: accounting is disabled", self.qbid("warm", status=1))
        self.assertFalse(self.state.exists())

    def test_bad_usage(self):
        for words in (["warm", "--days=0"], ["warm", "--generate=9"], ["setup", "--state=x"], ["sing"]):
            self.qbid(*words, status=2)
