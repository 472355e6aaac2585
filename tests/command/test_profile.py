"""qbid profile: its scores, its files, and its care of state."""

import fcntl
import gzip
import os
import random
import resource
import signal
import subprocess
import time

from support import QBID, CommandTest, csv_rows

HEADER = "; UnixStartTime: 1000000000\n"
MODELS = ("neural", "evolved", "last2", "request")


def swf(jobs):
    """From (id, submit, wait, run, request, user)."""
    return HEADER + "".join(
        f"{number} {submit} {wait} {run} 1 -1 -1 1 {request} -1 1 {user} 1 -1 1 -1 -1 -1\n"
        for number, submit, wait, run, request, user in jobs
    )


def busy_jobs(count, first=1):
    """Jobs that overlap in time, from a few users with habits."""
    draw = random.Random(first)
    jobs = []
    for number in range(first, first + count):
        user = draw.randint(1, 4)
        run = 300 * user + draw.randint(0, 99)
        jobs.append((number, 100 * number, draw.randint(0, 500), run, 3600, user))
    return jobs


class Scores(CommandTest):
    def test_a_small_log_by_hand(self):
        jobs = [
            (1, 0, 10, 100, 1000, 7),
            (2, 50, 0, 1200, 1000, 7),  # Past its limit, and visible from 1250.
            (3, 1249, 0, 500, 1000, 7),
            (4, 1250, 0, 275, 1000, 7),
            (5, 1300, 0, 0, 1000, 7),
            (6, 1400, 0, 1800, -1, 8),
        ]
        log = self.write("small.swf", swf(jobs))
        result = self.json("profile", log, "--model", "last2", "--predictions", "p.csv")
        lines = (self.folder / "p.csv").read_text().splitlines()
        self.assertEqual(
            lines[:5],
            [
                "job,user,submit,requested,actual,predicted,bound",
                "1,7,1000000000,1000,100,1000,1000",
                "2,7,1000000050,1000,1000,1000,1000",
                "3,7,1000001249,1000,500,1000,1000",
                "4,7,1000001250,1000,275,550,1000",
            ],
        )
        self.assertRegex(lines[5], r"^6,8,1000001400,,1800,3600,\d+$")
        rows = {(row["model"], row["group"]): row for row in result["scores"]}
        requested = rows["last2", "jobs with a request"]
        self.assertAlmostEqual(requested["accuracy"], (0.1 + 1 + 0.5 + 0.5) / 4)
        self.assertEqual(requested["mae"], (900 + 0 + 500 + 275) / 4)
        self.assertEqual(rows["last2", "jobs without a request"]["accuracy"], 0.5)
        self.assertAlmostEqual(rows["request", "jobs with a request"]["accuracy"], 1.875 / 4)
        self.assertEqual((result["jobs"], result["not_scored"]["no_run_time"]), (5, 1))

        only = self.qbid("profile", log, "--requested-only", "--predictions", "-")
        self.assertEqual([row["job"] for row in csv_rows(only.stdout)], ["1", "2", "3", "4"])
        self.assertIn("skipped 1 job: no requested time", only.stderr)

    def test_the_published_figures_on_kth(self):
        log = self.data("swf/KTH-SP2-1996-2.1-cln.swf.gz")
        result = self.json("profile", log, "--requested-only", "--model", "evolved")
        accuracy = {row["model"]: round(row["accuracy"], 3) for row in result["scores"]}
        self.assertEqual(result["jobs"], 28468)
        self.assertEqual((accuracy["request"], accuracy["last2"]), (0.473, 0.534))
        self.assertGreaterEqual(accuracy["evolved"], 0.54)

    def test_no_forecast_depends_on_the_future(self):
        jobs = busy_jobs(400)
        cut = jobs[250][1]
        rewritten = [
            (number, submit, wait, run if submit + wait + run <= cut else 3000 + run, *rest)
            for number, submit, wait, run, *rest in jobs
        ]
        for model in MODELS[:3]:
            before, after = (
                [
                    (row["predicted"], row["bound"])
                    for row in csv_rows(
                        self.qbid(
                            "profile", "-", "--model", model, "--predictions", "-", stdin=swf(log)
                        ).stdout
                    )
                ]
                for log in (jobs, rewritten)
            )
            self.assertEqual(before[:251], after[:251], model)
            self.assertNotEqual(before[251:], after[251:], model)

    def test_a_forecast_at_the_start_sees_what_ended_in_the_wait(self):
        log = self.write("log.swf", swf([(1, 0, 0, 100, 900, 7), (2, 10, 500, 50, 900, 7), (3, 20, 0, 300, 900, 7)]))
        for moment, expected in ("submit", "900"), ("start", "200"):
            rows = csv_rows(self.qbid("profile", log, "--model", "last2", "--at", moment, "--predictions", "-").stdout)
            self.assertEqual([row["predicted"] for row in rows], ["900", expected, "900"])
        self.assertRefused("--at", "profile", log, "--at", "end", status=2)

    def test_memory_is_forecast_in_bytes(self):
        header = "JobID|User|Submit|Start|End|AllocCPUS|ReqMem|TRESUsageInTot|State\n"
        used = ["mem=1G|COMPLETED", "mem=3G|COMPLETED", "|COMPLETED", "mem=1G|OUT_OF_MEMORY"]
        times = [1700000000 + 100 * job for job in range(4)]
        log = self.write("log", header + "".join(f"{t}|ada|{t}|{t}|{t + 50}|1|8G|{u}\n" for t, u in zip(times, used)))
        options = "--target", "memory", "--model", "last2", "--state", "state"
        result = self.json("profile", log, *options, "--predictions", "p.csv", "--report", "page.html")
        last = csv_rows((self.folder / "p.csv").read_text())[-1]
        self.assertEqual([int(last[key]) >> 30 for key in ("requested", "actual", "predicted")], [8, 8, 2])
        self.assertEqual((result["jobs"], result["not_scored"]["not_measured"]), (3, 1))
        answer = self.json("predict", "--state", "state", "--user", "ada", "--memory", "16G")
        self.assertEqual(answer["predicted_memory"], (3 + 8) << 29)
        self.assertEqual([row["out_of_memory"] for row in answer["memory_evidence"]], [True, False])
        self.assertRefused("memory", "profile", self.write("log.swf", swf(busy_jobs(5))), "--target", "memory")

    def test_every_user_is_in_the_result_and_on_the_page(self):
        log = self.write("log.swf", swf([(job, job, 0, 500, 500, 1000 + job) for job in range(1, 215)]))
        result = self.json("profile", log, "--report", "page.html")
        page = (self.folder / "page.html").read_text()
        self.assertEqual(len(result["users"]), 214)
        self.assertTrue(all(f">{row['user']}<" in page for row in result["users"]))
        worse = sum(row["accuracy"] < 1 for row in result["users"])
        self.assertIn(f"For {worse} of 214 users", page)
        self.assertIn("coverage is 1 by definition", page)

    def test_a_grid_holds_each_single_run(self):
        log = self.write("log.swf.gz", gzip.compress(swf(busy_jobs(100)).encode()))
        evolved = "profile", log, "--model", "evolved"
        axes = "--grid", "memory=3,9", "--grid", "generations=1,2"
        rows = self.json(*evolved, *axes)["grid"]
        self.assertEqual([row["memory"] + row["generations"] for row in rows], ["31", "32", "91", "92"])
        self.assertEqual(len({row["accuracy"] for row in rows}), 4)
        single = self.json(*evolved, "--set", "memory=9", "--set", "generations=1")
        self.assertEqual(rows[2]["accuracy"], single["accuracy"])
        self.assertRegex(self.qbid(*evolved, *axes).stdout, r"memory +generations +Jobs +Accuracy")

    def test_names_stay_text(self):
        rows = "".join(f"{n},=1+1<b>,{1700000000 + 100 * n},50,100\n" for n in range(60))
        log = self.write("log.csv", "job,user,submit,runtime,requested\n" + rows)
        self.qbid("profile", log, "--report", "page.html", "--predictions", "p.csv")
        page = (self.folder / "page.html").read_text()
        self.assertIn("User =1+1&lt;b&gt;", page)
        self.assertNotIn("=1+1<b>", page)
        for title in ("Accuracy over time", "The bound over time", "Calibration"):
            self.assertIn(title, page)
        self.assertEqual(csv_rows((self.folder / "p.csv").read_text())[0]["user"], "'=1+1<b>")

    def test_mistakes_are_named(self):
        log = self.write("log.swf", swf(busy_jobs(5)))
        for words, *arguments in [
            ("unknown model 'oracle'", log, "--model", "oracle"),
            ("'memory'", log, "--set", "memory=5"),
            ("'seed'", log, "--seed", "x"),
            ("NAME=VALUE,VALUE", log, "--grid", "window"),
            ("given twice", log, "--grid", "seed=1", "--grid", "seed=2"),
            ("cannot go with", log, "--grid", "seed=1,2", "--state", "s"),
            ("only one result", log, "--json", "--predictions", "-"),
            ("named twice", log, "--predictions", log),
            ("named twice", log, "--predictions", "new", "--state", "new"),
            ("expected a LOG",),
        ]:
            self.assertRefused(words, "profile", *arguments, status=2)
        self.assertRefused("absent.swf", "profile", "absent.swf")
        bare = self.write("bare.swf", swf([(1, 0, 0, 5, -1, 1)]))
        self.assertRefused("no job has a requested time", "profile", bare, "--requested-only")
        idle = self.write("idle.swf", swf([(1, 0, 0, 0, 60, 1)]))
        self.assertRefused("no job has a run time", "profile", idle)
        options = self.qbid("profile", "--model", "evolved", "--list-options").stdout
        self.assertIn("generations=4", options)


class State(CommandTest):
    def setUp(self):
        super().setUp()
        self.state = self.folder / "site.state"

    def learn(self, jobs, *more, **options):
        return self.qbid("profile", "-", "--state", self.state, *more, stdin=swf(jobs), **options)

    def start_learning(self, name, jobs):
        log = self.write(name, swf(jobs))
        writer = subprocess.Popen(
            [QBID, "profile", log, "--state", self.state],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(writer.stderr.close)
        return writer

    def learned(self):
        return self.json("state", "show", self.state)["learned"]

    def test_a_log_in_overlapping_parts_gives_the_forecasts_of_the_whole(self):
        jobs = busy_jobs(600)
        for model in MODELS:
            with self.subTest(model):
                flags = "--model", model, "--predictions", "-"
                whole = csv_rows(self.learn(jobs, *flags).stdout)
                uninterrupted = self.state.read_bytes()
                self.state.unlink()
                parts = []
                for part in (jobs[:200], jobs[100:401], jobs[401:]):
                    parts += csv_rows(self.learn(part, *flags).stdout)
                self.assertEqual(parts, whole)
                self.assertEqual(self.state.read_bytes(), uninterrupted)
                self.state.unlink()

    def test_learning_a_log_twice_changes_nothing(self):
        self.learn(busy_jobs(300), "--set", "window=100")
        once = self.state.read_bytes()
        again = self.learn(busy_jobs(300))
        self.assertIn("already learned", again.stderr)
        self.assertIn("older than the window", again.stderr)
        self.assertIn("No new job", again.stdout)
        self.assertEqual(self.state.read_bytes(), once)
        self.assertEqual(self.learned(), 300)

    def test_a_running_job_is_learned_from_the_next_log(self):
        header = "JobIDRaw|User|Submit|Start|End|TimelimitRaw|State\n"
        running = "1|ada|1700000000|1700000010|Unknown|60|RUNNING\n"
        ended = "1|ada|1700000000|1700000010|1700000110|60|COMPLETED\n"
        self.qbid("profile", "-", "--state", self.state, stdin=header + running)
        self.assertEqual(self.learned(), 0)
        result = self.json("profile", "-", "--state", self.state, stdin=header + ended)
        self.assertEqual(result["not_scored"]["resumed"], 1)
        shown = self.json("state", "show", self.state)
        self.assertEqual((shown["jobs"], shown["learned"], shown["in_flight"]), (1, 1, 0))

    def test_tasks_that_share_an_id_or_have_none_each_count_once(self):
        for number in ("7", ""):
            rows = [f"{number},ada,1700000000,{run}\n" for run in (30, 10, 20, 20, 40)]
            for part, expected in [(rows[1:2], 1), (rows[:4], 4), (rows, 5), (rows[2:], 5)]:
                table = "job,user,submit,runtime\n" + "".join(part)
                self.qbid("profile", "-", "--state", self.state, stdin=table)
                self.assertEqual(self.learned(), expected)
            self.state.unlink()
        self.learn(busy_jobs(20) + busy_jobs(30))
        self.assertEqual(self.learned(), 30)

    def test_the_state_decides_the_model_and_its_options(self):
        self.learn(busy_jobs(5), "--model", "evolved", "--set", "memory=7")
        self.assertIn("evolved", self.learn(busy_jobs(5, 10), "--set", "memory=7").stdout)
        refused = self.learn(busy_jobs(5, 20), "--model", "last2", status=2)
        self.assertIn("holds the model evolved, not last2", refused.stderr)
        refused = self.learn(busy_jobs(5, 20), "--set", "memory=8", status=2)
        self.assertIn("has memory=7", refused.stderr)
        self.assertEqual(self.learned(), 10)

    def test_a_damaged_file_is_refused_and_kept(self):
        self.learn(busy_jobs(50))
        whole = self.state.read_bytes()
        middle = len(whole) // 2
        flipped = whole[:middle] + bytes([whole[middle] ^ 4]) + whole[middle + 1 :]
        for words, content in [
            ("truncated", whole[:-1]),
            ("checksum", flipped),
            ("empty", b""),
            ("not a libqbid state file", swf(busy_jobs(2)).encode()),
        ]:
            self.state.write_bytes(content)
            message = self.learn(busy_jobs(5, 100), status=1).stderr
            self.assertRegex(message, f"site.state.*{words}")
            self.assertRefused(words, "state", "show", self.state)
            self.assertRefused(words, "predict", "--state", self.state, "--user", "1")
            self.assertEqual(self.state.read_bytes(), content)

    def limit_files_to(self, size, on_excess):
        def in_child():
            signal.signal(signal.SIGXFSZ, on_excess)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        return {"preexec_fn": in_child}

    def test_a_full_disk_leaves_the_old_file_whole(self):
        self.learn(busy_jobs(50))
        old = self.state.read_bytes()
        full = self.limit_files_to(len(old) // 2, signal.SIG_IGN)
        self.assertIn("site.state", self.learn(busy_jobs(50, 100), status=1, **full).stderr)
        self.assertEqual(self.state.read_bytes(), old)
        self.assertEqual(sorted(os.listdir(self.folder)), ["site.state", "site.state.lock"])

    def test_a_writer_that_dies_in_mid_write_leaves_the_old_file_whole(self):
        self.learn(busy_jobs(50))
        old = self.state.read_bytes()
        for written in (0, 1, len(old) // 2, len(old)):
            fatal = self.limit_files_to(written, signal.SIG_DFL)
            self.learn(busy_jobs(50, 100), status=-signal.SIGXFSZ, **fatal)
            self.assertEqual(self.state.read_bytes(), old)
        self.learn(busy_jobs(50, 100))
        self.assertEqual(self.learned(), 100)

    def test_a_writer_killed_at_any_moment_leaves_the_old_state_or_the_new(self):
        self.learn(busy_jobs(500))
        old = self.state.read_bytes()
        began = time.monotonic()
        self.start_learning("more.swf", busy_jobs(500, 1000)).wait()
        duration = time.monotonic() - began
        new = self.state.read_bytes()
        self.assertNotEqual(old, new)
        for step in range(20):
            self.state.write_bytes(old)
            writer = self.start_learning("more.swf", busy_jobs(500, 1000))
            time.sleep(duration * step / 20)
            writer.kill()
            writer.wait()
            self.assertTrue(self.state.read_bytes() in (old, new))

    def test_two_writers_keep_each_others_jobs(self):
        with open(f"{self.state}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            writers = [self.start_learning(f"{n}.swf", busy_jobs(200, n)) for n in (1, 1000)]
            for writer in writers:
                self.assertIn(b"waiting for another writer", writer.stderr.readline())
        self.assertEqual([writer.wait() for writer in writers], [0, 0])
        self.assertEqual(self.learned(), 400)
