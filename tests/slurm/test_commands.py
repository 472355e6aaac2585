"""qbid slurm, and the settings as people type them."""

import json
import os
import re
import time
from pathlib import Path

from fake import job, line, started
from support import SiteTest, figures, gap


class Settings(SiteTest):
    def test_the_installed_file_is_valid_and_shows_the_defaults(self):
        defaults = self.status()
        text = (Path(os.environ["QBID_SLURM_SOURCE"]) / "qbid.conf").read_text()
        text = re.sub(r"^#(?!policy)(?=\w)", "", text, flags=re.MULTILINE)
        self.slurm.put("qbid.conf", text.replace("/var/lib/qbid/slurm.state", str(self.state)))
        for name in ("mode", "max_delay", "head_start"):
            self.assertEqual(self.status()[name], defaults[name])
        self.assertEqual(defaults["mode"], "backfill")

    def test_other_ways_to_type_them(self):
        text = f'\ufeff\r\n[Adapter]\r  State="{self.state}"\r\nMODE = Observe # for now\nhead_start=2 H'
        (self.folder / "qbid.conf").write_bytes(text.encode())
        self.assertEqual([self.status()[name] for name in ("mode", "head_start")], ["observe", 7200])

    def test_mistakes_are_named(self):
        for text, message in {
            "mod = observe": "[adapter] mod: there is no such setting",
            "head-start = 60": "'60' is not a time",
            "head-start = nan d": "is not a time",
            "state = here": "'here' is not an absolute path",
            "mode = fast": "'fast' is not",
            "max-calls = 3": "not a whole number from 30",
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
            self.assertIn(str(self.folder / "qbid.conf"), complaint)

    def test_an_empty_or_missing_file(self):
        self.slurm.put("qbid.conf", "")
        self.assertIn("[adapter] is missing", self.qbid("status", status=1))
        self.slurm.remove("qbid.conf")
        self.assertIn("'qbid slurm setup' writes it", self.qbid("status", status=1))


class Comments(SiteTest):
    def setUp(self):
        super().setUp()
        self.warm()
        self.configure("mode = observe", comments="yes")

    def notes(self, *rows):
        return dict(self.cycle(*rows, field="AdminComment"))

    def test_what_the_site_wrote_stays(self):
        texts = ["site=7", '{"a": 1}', "{}", "x qbid:ticket=00000000000000ab,estimate=9,bound=9,mine=1"]
        notes = self.notes(*(job(1 + i, admin_comment=text) for i, text in enumerate(texts)))
        note = r"qbid:estimate=\d+,bound=\d+(,start\w*=\d+)+"
        self.assertRegex(notes["1"], f"^site=7 {note}$")
        self.assertEqual(list(json.loads(notes["2"])), ["a", "qbid"])
        self.assertRegex(json.loads(notes["3"])["qbid"], f"^{note}$")
        self.assertRegex(notes["4"], f"^x {note},mine=1$")

    def test_what_the_site_writes_during_a_cycle_stays(self):
        self.slurm.set_jobs(job(1))
        self.slurm.put("jobs/1", line(job(1, admin_comment="late").values()))
        self.qbid("steer", "--once")
        self.assertRegex(self.slurm.take_updates("AdminComment")[0][1], "^late qbid:")

    def test_a_note_is_written_once_and_reaches_the_user(self):
        rows = [*gap(), job(3, NumCPUs=8, Name="\x1b[2J")]
        notes = self.notes(*rows)
        for row in rows:
            row["admin_comment"] = notes[str(row["JobID"])]
        self.assertEqual(self.notes(*rows), {})
        self.assertNotIn("\x1b", self.qbid("queue", "--all"))
        running, first, last = json.loads(self.qbid("queue", "--all", "--json"))["jobs"]
        self.assertEqual(running["end"], rows[0]["StartTime"] + figures(notes["1"])["estimate"])
        self.assertTrue(time.time() - 60 <= first["start"] < last["start"] < last["end"] <= last["end_bound"])

    def test_the_start_is_learned_from_the_sites_real_waits(self):
        """The node is idle, but this site has always made Alice wait for two hours."""
        now = int(time.time())
        rows = ["JobIDRaw|UID|Partition|QOS|Submit|Start|End|TimelimitRaw|ReqCPUS|State|JobName"]
        for number in range(400, 0, -1):
            submit = now - 3 * 3600 * number
            rows.append(f"{10**6 - number}|61001|main|normal|{submit}|{submit + 7200}|{submit + 7260}|60|1|COMPLETED|job")
        self.slurm.put("history.txt", "\n".join(rows) + "\n")
        self.state.unlink()
        self.qbid("warm", self.folder / "history.txt")
        row = job(1, SubmitTime=now, EligibleTime=now)
        row["admin_comment"] = self.notes(row)["1"]
        self.slurm.set_jobs(row)
        (shown,) = json.loads(self.qbid("queue", "--all", "--json"))["jobs"]
        self.assertAlmostEqual(shown["start"], now + 7200, delta=1800)
        self.assertGreaterEqual(shown["start_bound"], shown["start"])

    def test_queue_without_the_service_goes_by_slurms_plan(self):
        start = int(time.time()) + 600
        self.slurm.set_jobs(job(1, StartTime=start), job(2, Reason="JobHeldUser", PriorityLong=0))
        self.slurm.remove("qbid.conf")
        planned, held = json.loads(self.qbid("queue", "--user", "alice", "--json"))["jobs"]
        self.assertEqual((planned["start"], planned["end"], held["start"]), (start, start + 3600, None))


class Export(SiteTest):
    def setUp(self):
        super().setUp()
        self.slurm.set_settings(AccountingStorageType="accounting_storage/slurmdbd", PriorityWeightFairShare=10)
        self.slurm.set_machine({"n1": {}, "n2": {}, "g1": {"Gres": "gpu:a100:2(S:0-1)"}})
        self.slurm.put("sacctmgr.qos", "normal||cluster|0|||4||||||1.0||\n")
        rows = ["root||||1||||||", "phys|root|||3||||||", "phys||alice||1|||2|||"]
        self.slurm.put("sacctmgr.associations", "".join(row + "\n" for row in rows))
        self.slurm.put("sacctmgr.events", "n2|1700000000|1700000100|\ngone|1700000000|1700000100|\n")
        now = int(time.time())
        rows = []
        for number, name in enumerate(("secret12", "secret13", 'x|y\n"z"'), 1):
            times = [now - 99, now - 90, now - 30, 60, 10]
            sizes = [1, 1, 1, "cpu=1", "cpu=1", "n1", ""]
            who = ["alice", "phys", "main", "normal", ""]
            rows.append(line([number, now - 99, *who, *times, *sizes, "CANCELLED by 61001", name]))
        self.slurm.put("sacct.out", "".join(rows))
        self.out = self.folder / "out"

    def texts(self, *options):
        self.assertEqual(json.loads(self.qbid("export", self.out, "--days=2", "--json", *options))["jobs"], 3)
        replay = self.run_qbid("replay", self.out, "--json")
        self.assertEqual(json.loads(replay.stdout)["cpus"], 24, replay.stderr)
        return (self.out / "cluster.conf").read_text(), (self.out / "jobs.sacct").read_text()

    def test_it_can_be_replayed(self):
        cluster, jobs = self.texts()
        for text in (
            "NodeName=n[1-2] CPUs=8 RealMemory=16000\n",
            "Gres=gpu:a100:2\n",
            "UserName=alice Account=phys Fairshare=1 MaxJobs=2\n",
            "MaxJobsPerUser=4",
            "OutageName=1 StartTime=1700000000 EndTime=1700000100 Nodes=n2\n",
        ):
            self.assertIn(text, cluster)
        self.assertNotIn("gone", cluster)
        self.assertEqual([row.count("|") for row in jobs.splitlines()], [20] * 4)

    def test_pseudonyms_leave_no_name(self):
        cluster, jobs = self.texts("--pseudonyms")
        for name in ("alice", "phys", "main", "normal", "secret", "by 61001"):
            self.assertNotIn(name, cluster + jobs)
        self.assertIn("UserName=user1 Account=account1", cluster)
        self.assertEqual([row.split("|")[-1] for row in jobs.splitlines()[1:3]], ["b1", "b2"])

    def test_it_replaces_no_other_file(self):
        self.out.mkdir()
        (self.out / "cluster.conf").write_text("NodeName=mine\n")
        self.assertNotEqual(self.run_qbid("slurm", "export", self.out, "--days=1").returncode, 0)
        self.assertEqual((self.out / "cluster.conf").read_text(), "NodeName=mine\n")


class Commands(SiteTest):
    def test_the_status_reads_as_a_table(self):
        self.cycle(started(job(1), 5))
        table = self.run_qbid("slurm", "status").stdout
        self.assertRegex(table, "^The service is not doing its job: it is not running")
        self.assertRegex(table, "Jobs in flight +1\n")

    def test_a_failing_sacct_changes_nothing(self):
        self.slurm.put("sacct.down", "")
        self.assertIn("sacct failed: sacct: error: Unable", self.qbid("warm", status=1))
        self.assertFalse(self.state.exists())

    def test_bad_usage(self):
        cases = [["warm", "--days=0"], ["warm", "--generate=9"], ["setup", "--state=x"], ["sing"]]
        for words in cases + [["steer", "--interval=0"], ["status", "--json", "--prometheus"]]:
            self.qbid(*words, status=2)
