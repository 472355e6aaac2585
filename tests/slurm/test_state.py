"""What the service learns, and the state of release 1.0."""

import fcntl
import json
import os
import pwd
import shutil
import time
from pathlib import Path

from fake import ended, job, line, started
from support import ALICE, SiteTest


def accounted(row):
    times = [row["StartTime"], row["EndTime"], row["EndTime"] - row["StartTime"]]
    request = [60, 1, 1, "cpu=1,mem=100M", row["State"], row["Name"]]
    return line([row["JobID"], row["SubmitTime"], row["UserID"], "phys", "main", "normal", *times, *request])


class Learning(SiteTest):
    def test_each_job_is_learned_once_from_the_queue_and_the_accounting(self):
        first, second = job(1), job(2)
        self.cycle(first, started(second, 5))
        self.assertEqual(self.status()["in_flight"], 2)
        done = [ended(first, 30), ended(second, 30, "TIMEOUT"), ended(job(3), 30)]
        nothing = [ended(job(4), 30, "NODE_FAIL"), ended(job(5), 0, "CANCELLED")]
        for _ in range(2):
            self.cycle(*done, *nothing)
        missed = ended(job(6), 9)
        self.slurm.put("sacct.out", "".join(map(accounted, [*done, *nothing, missed])))
        counts = json.loads(self.qbid("warm", "--json", "--days", 1))
        self.assertEqual(counts, {"learned": 1, "known": 3, "not_run": 2, "unknown_user": 0})
        self.cycle(*done, missed)
        self.qbid("sync")
        status = self.status()
        self.assertEqual((status["learned"], status["imported"], status["in_flight"]), (4, 1, 0))

    def test_the_accounting_fills_a_gap_in_what_the_service_saw(self):
        self.slurm.set_settings(AccountingStorageType="accounting_storage/slurmdbd", MinJobAge="1 sec")
        self.cycle(job(1))
        self.slurm.put("sacct.out", accounted(ended(job(1), 30)))
        time.sleep(1)
        self.cycle()
        self.assertEqual([self.status()[name] for name in ("learned", "in_flight")], [1, 0])

    def test_history_is_asked_for_in_slices_that_slurmdbd_accepts(self):
        self.slurm.put("sacct.hook", '[ -e refused ] || { : >refused; echo "too large" >&2; exit 1; }')
        self.qbid("warm", "--days", 2)
        slices = [[word[-19:] for word in call.split() if "time=" in word] for call in self.slurm.take_calls()]
        self.assertEqual(len(slices), 1 + 8 + 1)
        self.assertEqual(slices[1][0], slices[0][0])
        self.assertEqual([end for _, end in slices[1:-1]], [start for start, _ in slices[2:]])

    def test_no_name_or_comment_forges_a_row_or_a_field(self):
        forged = "|".join(map(str, ended(job(99), 30).values())) + "|\n"
        texts = ["a|b", "x\n" + forged, "\x1b[2J", "(null)"]
        self.cycle(*(ended(job(1 + i, Name=text, Comment=text), 30) for i, text in enumerate(texts)))
        self.assertEqual(self.status()["learned"], len(texts))
        self.slurm.put("squeue.out", forged)
        self.assertIn("fields", self.qbid("steer", "--once", status=1))

    def test_predict_takes_a_name(self):
        me = pwd.getpwuid(os.getuid())
        self.qbid("warm", self.write_log(**{str(me.pw_uid): 60}))
        words = ["--state", self.state, "--user", me.pw_name, "--name", "job", "--walltime", "1h", "--json"]
        self.assertAlmostEqual(json.loads(self.run_qbid("predict", *words).stdout)["predicted"], 60, delta=10)


class Release1(SiteTest):
    """Its journal holds a submit and an end beyond the state."""

    def setUp(self):
        super().setUp()
        for path in (Path(os.environ["QBID_FIXTURES"]) / "slurm-1").iterdir():
            shutil.copyfile(path, self.state.parent / path.name)
        self.journal = self.state.with_name("state.journal")
        self.configure("mode = prioritize\nhead-start = 1d\n[profiler]\nmodel = request\nwindow = 16")

    def summary(self):
        status = self.status()
        (alice,) = status["accounts"]
        money = [alice[name] for name in ("uid", "bids", "spent")] + [round(alice["balance"], 4)]
        return [status[name] for name in ("submitted", "learned", "request_accuracy")] + money

    def test_it_opens_whole_and_stays_so(self):
        whole = [3, 2, 0.25, ALICE, 3, 1, 9.1042]
        self.assertEqual(self.summary(), whole)
        self.assertEqual((self.status()["in_flight"], self.status()["accounts"][0]["held"]), (1, 2))
        shown = json.loads(self.run_qbid("state", "show", "--json", self.state).stdout)
        self.assertEqual([p["learned"] for p in shown["pieces"] if p["name"] == "profiler"], [2])
        self.cycle()
        self.assertFalse(self.journal.exists())
        self.assertEqual(self.summary(), whole)
        self.assertEqual((self.status()["in_flight"], self.status()["accounts"][0]["held"]), (0, 0))

    def test_its_factors_are_taken_off_waiting_jobs(self):
        note = {"admin_comment": f"qbid:ticket=ef9a1ee649347865,estimate=3600,bound=3600", "NumCPUs": 8}
        rows = [job(1, **note), job(2, **note), job(3, NumCPUs=8)]
        self.configure()
        self.assertEqual(self.cycle(*rows, factors={1: 4000, 2: 10**8, 3: 4000}), [("1", "0")])

    def test_it_is_left_to_a_controller_that_still_has_it(self):
        state = self.state.read_bytes()
        with open(f"{self.state}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertIn("restart it", self.qbid("steer", "--once", status=1))
        self.assertEqual(self.state.read_bytes(), state)

    def test_what_cannot_be_read_is_left_as_it_is(self):
        frames, state = self.journal.read_bytes(), self.state.read_bytes()
        self.journal.write_bytes(frames[:20] + b"?" + frames[21:])
        self.assertIn("damaged", self.qbid("steer", "--once", status=1))
        self.assertEqual(self.state.read_bytes(), state)
        self.journal.write_bytes(frames + frames[:30])
        self.assertEqual(self.status()["learned"], 2)


class Layout2(SiteTest):
    """The service had learned 81 jobs and taken a bid, and was killed while it lifted job 3."""

    def test_it_opens_whole_and_its_lift_is_put_back(self):
        for path in (Path(os.environ["QBID_FIXTURES"]) / "slurm-2").iterdir():
            shutil.copyfile(path, self.state.parent / path.name)
        self.configure("mode = observe\n[profiler]\nmodel = last2\nwindow = 16\n[bidding]\nallowance = 100\nstrategy = truth")
        status = self.status()
        self.assertEqual([status[name] for name in ("users", "learned", "imported", "lifted")], [2, 81, 80, 1])
        self.assertEqual([(account["uid"], account["bids"]) for account in status["accounts"]], [(ALICE, 1)])
        self.assertEqual(self.cycle(job(3, SubmitTime=1798725611), factors={3: 2002007}), [("3", "7")])
