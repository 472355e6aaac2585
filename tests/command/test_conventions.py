"""What all commands do alike: output files, array tasks and unused input."""

import json
import os
import signal
import subprocess
import time

from support import QBID, CommandTest, csv_rows

START = 1700000000
MARKET = ["market", "--workload", "paper1", "--count", 20, "--mechanism", "fifo"]
LAB = ["lab", "--traders", "zip", "--seeds", 1]
WRITERS = [
    ["profile", "log.csv", "--model", "last2", "--predictions"],
    ["replay", "log.csv", "--planner", "easy", "--schedule"],
    [*MARKET, "--jobs"],
    [*LAB, "--trades"],
]


class WithLog(CommandTest):
    def setUp(self):
        """Three arrays, whose four tasks each share an id and a submit time."""
        super().setUp()
        rows = [f"{job},ada,{START + 1000 * job},{60 + task},1,600\n" for job in range(3) for task in range(4)]
        self.write("log.csv", "job,user,submit,runtime,cpus,requested\n" + "".join(rows))

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.suffix != ".lock"}


class OutputFiles(WithLog):
    def keep_header(self, writer):
        """Makes out.csv an earlier result of this command, unlike the next."""
        header = self.qbid(*writer, "-").stdout.splitlines()[0]
        return self.write("out.csv", f"{header}\nkept\n")

    def test_a_file_of_another_kind_is_not_replaced(self):
        self.write("first.csv", (self.folder / "log.csv").read_text())
        self.write("page.html", "<!DOCTYPE html>\n<title>Our own page</title>")
        self.write("data.gz", bytes(range(256)))
        (self.folder / "link").symlink_to("first.csv")
        before = self.files()
        reporters = [[*writer[:-1], "--report"] for writer in WRITERS]
        for command in [*WRITERS, *reporters]:
            for victim in "first.csv", "page.html", "data.gz", "link":
                with self.subTest(command=command, victim=victim):
                    self.assertRefused(f"{victim} is not a", *command, victim, status=2)
        self.assertEqual(self.files(), before)

    def test_an_earlier_result_is_replaced(self):
        for writer in WRITERS:
            with self.subTest(writer[0]):
                table = self.keep_header(writer)
                self.qbid(*writer, table, "--report", "page.html")
                self.assertNotIn("kept", table.read_text())

    def test_an_input_of_the_same_kind_is_not_replaced(self):
        (self.folder / "logs").mkdir()
        self.qbid(*WRITERS[1], "logs/again.csv")
        log = self.folder / "logs/again.csv"
        before = log.read_bytes()
        self.assertRefused("named twice", "replay", log, "--schedule", "logs/../logs/again.csv", status=2)
        self.assertRefused("folder that is read", "replay", "logs", "--schedule", log, status=2)
        with log.open() as redirected:
            run = subprocess.run([QBID, "replay", "-", "--schedule", log], stdin=redirected, stderr=subprocess.PIPE)
        self.assertIn(b"named twice", run.stderr)
        self.assertEqual(log.read_bytes(), before)

    def test_an_empty_result_replaces_no_good_one(self):
        profile = [*WRITERS[0], "out.csv", "--state", "state", "--report", "page.html"]
        self.qbid(*profile)
        before = self.files()
        warnings = self.qbid(*profile).stderr
        for name in "out.csv", "page.html":
            self.assertEqual(self.files()[name], before[name])
            self.assertIn(f"{name} is left as it was", warnings)

    def test_a_run_that_fails_late_changes_no_file(self):
        for writer in WRITERS:
            self.keep_header(writer)
            before = self.files()
            state = ["--state", "state"] if writer[0] in ("profile", "market") else []
            with self.subTest(writer[0]):
                self.assertRefused("No space left", *writer, "out.csv", *state, "--report", "/dev/full")
                self.assertEqual(self.files(), before)

    def test_a_policy_that_fails_in_the_run_changes_no_file(self):
        self.keep_header([*MARKET, "--jobs"])
        self.write("bad.policy", "price = valuation - 100")
        before = self.files()
        self.assertRefused("bad.policy:1", *MARKET, "--policy", "bad.policy", "--jobs", "out.csv")
        self.assertEqual(self.files(), before)

    def test_two_results_cannot_go_to_one_place(self):
        before = self.files()
        for writer in WRITERS:
            with self.subTest(writer[0]):
                self.assertRefused("named twice", *writer, "new", "--report", "./new", status=2)
                self.assertRefused("standard output", *writer, "-", "--report", "-", status=2)
                self.assertRefused("standard output", *writer[:-1], "--report", "-", "--json", status=2)
                self.assertRefused("no/page", *writer, "new", "--report", "no/page")
                self.assertRefused("not the name of a file", *writer, "", status=2)
                self.assertTrue(self.qbid(*writer[:-1], "--report", "-").stdout.endswith("</html>\n"))
        self.assertRefused("named twice", *MARKET, "--jobs", "new", "--state", "new", status=2)
        self.assertRefused("needs a file", *MARKET, "--state", "-", status=2)
        self.assertEqual(self.files(), before)

    def test_a_file_keeps_its_mode_and_a_link_its_target(self):
        target = self.write("out.csv", "")
        target.chmod(0o640)
        self.qbid(*MARKET, "--jobs", "out.csv")
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        target.write_text("")
        (self.folder / "link").symlink_to("out.csv")
        self.qbid(*WRITERS[0], "link")
        self.assertEqual(len(csv_rows(target.read_text())), 12)

    def test_an_interrupted_run_leaves_nothing_behind(self):
        before = self.files()
        long_run = [QBID, "market", "--workload", "wave", "--seeds", "1000", "--jobs", "out.csv"]
        with subprocess.Popen(long_run, cwd=self.folder) as run:
            while run.poll() is None and not any(self.folder.glob("out.csv*")):
                time.sleep(0.01)
            run.terminate()
        self.assertEqual(run.returncode, -signal.SIGTERM)
        self.assertEqual(self.files(), before)

    def test_a_reader_that_leaves_early_spoils_no_file(self):
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run([QBID, *WRITERS[0], "out.csv"], cwd=self.folder, stdout=writer)
        os.close(writer)
        self.assertEqual(len(csv_rows((self.folder / "out.csv").read_text())), 12)


class Escapes(CommandTest):
    NAME = "a\x1b[2J\x7f\x9b\u202e\u2066é"
    SHOWN = "a\\x1b[2J\\x7f\\x9b\\u202e\\u2066é"

    def setUp(self):
        super().setUp()
        rows = [f"{job},{self.NAME},{self.NAME},{START + 1000 * job},60,1,600\n" for job in range(9)]
        self.write("log.csv", "job,user,name,submit,runtime,cpus,requested\n" + "".join(rows))

    def test_no_control_reaches_a_table_a_pipe_or_a_page(self):
        commands = [["log", "log.csv"], ["profile", "log.csv", "--report", "-"], *([*each, "-"] for each in WRITERS[:2])]
        for command in commands:
            with self.subTest(command):
                shown = self.qbid(*command).stdout
                self.assertIn(self.SHOWN, shown)
                self.assertNotRegex(shown, "[\x1b\x7f\x9b\u202e\u2066]")
        self.assertRefused("\\u202e\\u2066é", "log", "log.csv", "--time-zone", self.NAME[-4:], status=2)

    def test_json_has_no_control_and_reads_back_the_same(self):
        self.write("site.policy", "class = user")
        text = self.qbid("policy", "site.policy", "--user", self.NAME, "--json").stdout
        self.assertNotRegex(text, "[\x1b\x7f\x9b\u202e\u2066]")
        self.assertIn(self.NAME, [row["value"] for row in json.loads(text)["decisions"]])


class ArrayTasks(WithLog):
    def test_a_market_learns_each_task_once(self):
        market = ["market", "log.csv", "--mechanism", "fifo", "--durations", "profiler", "--model", "last2"]
        for _ in range(2):
            self.qbid(*market, "--state", "state")
            pieces = {piece["name"]: piece for piece in self.json("state", "show", "state")["pieces"]}
            self.assertEqual(pieces["fifo/profiler"]["learned"], 12)

    def test_a_replay_is_the_same_as_with_an_id_for_each_task(self):
        def starts(ids):
            # Only the second task of each array shows that these jobs are short.
            jobs = [(0, 0, 900), (0, 0, 10), (0, 0, 10), (1, 2000, 100), (2, 2001, 400), (0, 2002, 10)]
            rows = [f"{id},u{user},{START + at},{run},1,{1000 if user == 0 else run}\n" for id, (user, at, run) in zip(ids, jobs)]
            self.write("tasks.csv", "job,user,submit,runtime,cpus,requested\n" + "".join(rows))
            replay = ["replay", "tasks.csv", "--cpus", 1, "--model", "last2", "--schedule", "-"]
            return [float(row["start"]) - START for row in csv_rows(self.qbid(*replay).stdout)]

        self.assertEqual(starts("111456"), starts("123456"))
        self.assertEqual(starts("111456")[3:], [2000, 2110, 2100])

    def test_a_schedulers_record_that_comes_again_is_one_job_everywhere(self):
        tasks = "".join(f"7 0 0 {run} 1 -1 -1 1 600 -1 1 1 1 -1 1 -1 -1 -1\n" for run in (60, 61))
        self.write("joined.swf", tasks * 2)
        for command, *options in [
            ("log",),
            ("profile", "--predictions", "-"),
            ("replay", "--schedule", "-"),
            ("market", "--mechanism", "fifo", "--jobs", "-"),
        ]:
            result = self.qbid(command, "joined.swf", *options)
            self.assertEqual(len(csv_rows(result.stdout)), 2, command)
            self.assertIn("skipped 2 duplicate records", result.stderr)

    def test_a_replays_policy_sees_the_id(self):
        self.write("site.policy", 'when id == "1": admit = false')
        result = self.qbid("replay", "log.csv", "--policy", "site.policy", "--schedule", "-")
        self.assertEqual([row["job"] for row in csv_rows(result.stdout)], list("00002222"))


class UnusedInput(WithLog):
    def test_an_option_without_effect_is_named(self):
        self.write("log.swf", "1 0 0 60 1 -1 -1 1 600 -1 1 1 1 -1 1 -1 -1 -1\n")
        self.write("site.policy", 'price = 2 * valuation\nclass = "a"')
        self.qbid("profile", "log.csv", "--model", "last2", "--state", "learned")
        self.qbid(*MARKET, "--state", "state")
        for words, *arguments in [
            ("ignored --columns", "log", "log.swf", "--columns", "job,submit"),
            ("ignored --encoding", "log", "--generate", 5, "--encoding", "latin1"),
            ("ignored --seed", "log", "log.csv", "--seed", 2),
            ("ignored --all-columns", "log", "log.csv", "--format", "swf", "--all-columns"),
            ("ignored --time-zone", *MARKET, "--time-zone", "UTC"),
            ("ignored --sellers", *MARKET, "--sellers", "zip"),
            ("keep the options", *MARKET, "--state", "state", "--set", "truth.factor=2"),
            ("ignored --model", "replay", "log.csv", "--planner", "easy", "--model", "last2"),
            ("its class rules", "replay", "log.csv", "--policy", "site.policy"),
            ("its price rules", "replay", "log.csv", "--policy", "site.policy"),
            ("no valuations", "replay", "log.csv", "--policy", "site.policy"),
            ("ignored --traders", *LAB, "--buyers", "zic", "--sellers", "zic"),
            ("ignored --schedule", *LAB, "--schedule", "reference", "--buyer-limits", 9, "--seller-limits", 2),
            ("ignored --wait", "policy", "site.policy", "--wait", "1h"),
            ("ignored --entry", "predict", "--state", "learned", "--user", "ada", "--entry", 2),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.qbid(*arguments).stderr)
        self.assertEqual(self.qbid("log", "log.csv", "--decimal-mark", "point").stderr, "")

    def test_a_merge_takes_no_options_of_an_experiment(self):
        self.write("shard", self.qbid(*MARKET, "--shard", "1/1").stdout)
        self.assertRefused("--seeds does not go", "market", "--merge", "shard", "--seeds", 5, status=2)

    def test_a_documents_field_without_effect_is_named(self):
        self.qbid("jsdl", "new", "--walltime", "1h", "--tasks", 3, "--deadline", START, "--strategy", "q", "-o", "job")
        self.qbid("jsdl", "new", "--provider", "--price", 1, "--validity", "1h", "--strategy", "zip", "-o", "offer")
        market = ["market", "--job-folder", "job", "--provider-folder", "offer", "--mechanism", "cda"]
        remarks = self.qbid(*market, "--consumers", "truth", "--sellers", "zic").stderr
        for field in "deadline", "job's strategy", "offer's validity", "price", "provider's strategy":
            self.assertIn(f"ignored the {field} in 1 of", remarks)
