"""qbid log, and with it the loader that every command uses."""

import gzip
import os
import pty
import subprocess

from support import FIXTURES, QBID, CommandTest, csv_rows

LOGS = FIXTURES / "logs"
HEADER = "job,user,queue,name,submit,start,end,cpus,requested,runtime,cpu_time,status"
SACCT = "JobID|User|Submit|Start|End|State\n"
UTC = ("--time-zone", "UTC")


class LogTest(CommandTest):
    def rows(self, *arguments, **more):
        return csv_rows(self.qbid("log", *arguments, **more).stdout)

    def column(self, name, *arguments, **more):
        return [row[name] for row in self.rows(*arguments, **more)]


class Printing(LogTest):
    def test_csv_is_in_submit_order_with_unknown_values_empty(self):
        self.assertEqual(
            self.qbid("log", LOGS / "parts.swf").stdout.splitlines(),
            [
                HEADER,
                "1,1,1,9,1000000000,1000000005,1000000105,2,200,100,82,completed",
                "2,2,7,,1000000010,1000000012,1000000090,1,600,70,,completed",
                "3,1,1,,1000000020,1000000020,1000000027,1,60,7,,failed",
                "4,,1,,1000000030,,1000000045,2,300,,,cancelled",
            ],
        )

    def test_a_worksheets_empty_rows_are_read_but_endless_ones_are_not(self):
        job = "1,1700000000,60\n"
        table = "job,submit,runtime\n" + (job + "\n" * 2**20) * 2
        self.assertEqual(len(self.rows("-", stdin=table)), 2)
        self.assertRefused("no job follows", "log", "-", stdin=table + "\n" * 2**20)

    def test_quoted_lines_of_sacct_may_be_padded_with_empty_cells(self):
        for padding in ("", ",,", ";"):
            lines = f'"JobID|User|Submit|Elapsed|ReqTRES"{padding}\r\n"1001|ada|1700000000|00:01:00|cpu=2,mem=1G"{padding}\r\n'
            (row,) = csv_rows(self.qbid("log", "-", stdin=lines).stdout)
            self.assertEqual((row["job"], row["cpus"]), ("1001", "2"))

    def test_ties_keep_the_order_of_the_file(self):
        table = "job,submit,runtime\n" + "".join(f"{i},{9 - i % 2},1\n" for i in range(200))
        expected = [*range(1, 200, 2), *range(0, 200, 2)]
        self.assertEqual(self.column("job", "-", stdin=table), list(map(str, expected)))

    def test_json_has_the_jobs_and_what_was_skipped(self):
        result = self.json("log", LOGS / "sacct.txt", *UTC)
        self.assertEqual((result["log"]["format"], result["log"]["users"]), ("sacct", 3))
        self.assertEqual(result["log"]["skipped"]["step"]["count"], 1)
        self.assertEqual([job["name"] for job in result["jobs"]], ["sort|uniq", "two\nlines", "=1+1", "<b>"])
        last = result["jobs"][-1]
        self.assertEqual((last["submit"], last["requested"], last["unlimited"]), (1772442300, None, True))

    def test_our_csv_reads_back_unchanged(self):
        for log in LOGS.iterdir():
            for options in [], ["--all-columns"]:
                with self.subTest(log=log.name, options=options):
                    first = self.qbid("log", log, *options).stdout
                    self.assertEqual(self.qbid("log", "-", *options, stdin=first).stdout, first)

    def test_a_formula_stays_text(self):
        self.assertIn(",'=1+1,", self.qbid("log", LOGS / "sacct.txt").stdout)

    def test_control_codes_do_not_reach_a_terminal(self):
        log = self.write("a.csv", "name,submit,runtime\na\x1b[2Jb,1,1\n")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([QBID, "log", log], stdout=theirs, check=True)
        shown = b""
        while b"ended" not in shown:
            shown += os.read(ours, 4096)
        self.assertIn(rb"a\x1b[2Jb", shown)


class Converting(LogTest):
    def test_swf_keeps_the_numbers_and_lists_the_names(self):
        swf = self.qbid("log", LOGS / "sacct.txt", "--format", "swf", *UTC).stdout
        self.assertIn("; UnixStartTime: 1772442000\n", swf)
        self.assertIn("; Note: User: 2 bob\n", swf)
        self.assertIn("\n1 0 60 600 4 -1 -1 4 3600 2097152 1 1 -1 1 1 -1 -1 -1\n", swf)
        for name in "submit", "start", "end", "cpus", "requested", "runtime":
            self.assertEqual(self.column(name, "-", stdin=swf), self.column(name, LOGS / "sacct.txt", *UTC))

    def test_a_name_cannot_add_a_line_to_swf(self):
        table = 'user,submit,runtime\n"x\n9 0 0 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1",1,1\n'
        swf = self.qbid("log", "-", "--format", "swf", stdin=table).stdout
        self.assertEqual(len(self.rows("-", stdin=swf)), 1)

    def test_pseudonyms_leave_no_name_or_identifier(self):
        for output in "csv", "swf", "json":
            text = self.qbid(
                "log", LOGS / "sacct.txt", "--format", output, "--pseudonyms", "--all-columns", *UTC
            ).stdout
            for secret in "ann", "bob", "optics", "main", "sort", "lines", "101", "sacct.txt":
                self.assertNotIn(secret, text)
        self.assertEqual(self.column("user", LOGS / "sacct.txt", "--pseudonyms"), ["1", "2", "1", "3"])


class Loading(LogTest):
    def test_jobs_in_two_files_count_once_and_the_finished_one_wins(self):
        self.write("a", SACCT + "1|ann|10|20|30|COMPLETED\n2|ann|15|20|Unknown|RUNNING\n3|ann|16|None|None|PENDING\n")
        later = SACCT + "1|ann|10|20|30|COMPLETED\n2|ann|15|20|90|FAILED\n3|ann|16|50|None|RUNNING\n1|ann|70|80|85|FAILED\n"
        self.write("b", gzip.compress(later.encode()))
        for files in ("a", "b"), ("b", "a"):
            result = self.qbid("log", *files)
            self.assertEqual(
                [(row["job"], row["start"], row["status"]) for row in csv_rows(result.stdout)],
                [("1", "20", "completed"), ("2", "20", "failed"), ("3", "50", "unfinished"), ("1", "80", "failed")],
            )
            self.assertIn("skipped 3 duplicate records", result.stderr)

    def test_only_sacct_repeats_jobs_within_a_file(self):
        self.assertEqual(len(self.rows("-", stdin=(SACCT + "1|ann|10|20|30|FAILED\n") * 2)), 1)
        self.assertEqual(len(self.rows("-", stdin="job,submit,runtime\n1,5,5\n1,5,5\n")), 2)

    def test_a_folder_of_daily_files_is_one_log(self):
        (self.folder / "days").mkdir()
        lines = (LOGS / "accounting.pbs").read_text().splitlines(keepends=True)
        for day, text in enumerate(["", *lines]):
            self.write(f"days/2026030{day}", text)
        self.assertEqual(self.rows("days"), self.rows(LOGS / "accounting.pbs"))

    def test_local_times_follow_the_option_or_else_the_machine(self):
        table = "submit,runtime\n2026-03-02 10:00,1\n2026-07-01 11:00,1\n"
        expected = ["1772442000", "1782896400"]
        self.assertEqual(self.column("submit", "-", "--time-zone", "Europe/Paris", stdin=table), expected)
        self.assertEqual(self.column("submit", "-", stdin=table, env={**os.environ, "TZ": "Europe/Paris"}), expected)

    def test_a_log_gives_its_zone_by_name_but_not_by_path(self):
        swf = (LOGS / "parts.swf").read_text()
        self.assertEqual(self.json("log", "-", stdin=swf)["log"]["time_zone"], "Europe/Paris")
        by_path = swf.replace("Europe/Paris", "/usr/share/zoneinfo/Europe/Paris")
        self.assertEqual(self.json("log", "-", stdin=by_path)["log"]["time_zone"], "UTC")

    def test_accented_names_have_one_spelling(self):
        table = "user,submit,runtime\nzoe\u0301,1,1\nzo\u00e9,2,1\n"
        self.assertEqual(self.json("log", "-", stdin=table)["log"]["users"], 1)
        latin = b"user,submit,runtime\nzo\xe9,1,1\n"
        self.assertIn("input:2: 'zo\\351' is not UTF-8", self.qbid("log", "-", stdin=latin).stderr)
        self.assertEqual(self.column("user", "-", "--encoding", "windows-1252", stdin=latin), ["zo\u00e9"])

    def test_damage_and_possible_truncation_are_reported(self):
        self.write("a", SACCT + "1|ann|10|20|30|FAILED\n2|ann|x|20|30|FAILED\n3|ann|10|20|30|FAILED")
        errors = self.qbid("log", "a").stderr
        self.assertIn("skipped 1 damaged record: a:3: Submit 'x'", errors)
        self.assertIn("may be truncated", errors)

    def test_bad_input_and_bad_usage_are_refused(self):
        swf = LOGS / "parts.swf"
        self.assertRefused("absent", "log", swf, "absent")
        self.assertRefused("empty", "log", "-")
        self.assertRefused("no jobs", "log", "-", stdin=HEADER + "\n")
        self.assertRefused("truncated", "log", "-", stdin=gzip.compress(swf.read_bytes())[:-3])
        self.assertRefused("expected a LOG", "log", status=2)
        for option, value in [
            ("--time-zone", "Mars/Olympus"),
            ("--encoding", "UTF-16"),
            ("--format", "xml"),
            ("--columns", "sbumit=x"),
            ("--date-order", "ymd"),
        ]:
            self.assertRefused(value, "log", swf, option, value, status=2)
        self.assertRefused("not both", "log", swf, "--generate", 5, status=2)


class Generating(LogTest):
    def test_it_follows_its_seed_and_says_that_it_is_synthetic(self):
        first = self.qbid("log", "--generate", 300, "--seed", 7)
        self.assertIn("synthetic", first.stderr)
        self.assertEqual(first.stdout, self.qbid("log", "--generate", 300, "--seed", 7).stdout)
        self.assertNotEqual(first.stdout, self.qbid("log", "--generate", 300, "--seed", 8).stdout)

    def test_it_could_have_happened_on_its_machine(self):
        result = self.json("log", "--generate", 5000)
        jobs = result["jobs"]
        self.assertEqual(len(jobs), 5000)
        self.assertTrue(all(j["submit"] <= j["start"] and 0 < j["runtime"] <= j["requested"] for j in jobs))
        self.assertGreater(sum(j["start"] > j["submit"] for j in jobs), 500)
        busy = 0
        for _, change in sorted([(j["start"], j["cpus"]) for j in jobs] + [(j["end"], -j["cpus"]) for j in jobs]):
            busy += change
            self.assertLessEqual(busy, result["log"]["cpus"])


class RealLogs(LogTest):
    def test_each_has_the_right_number_of_jobs(self):
        columns = (
            "JobID,JobIDRaw,-,Partition,QOS,Account,Group,GID,User,UID,Submit,-,Start,End,Elapsed,ExitCode,"
            "State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName"
        )
        # Thunder has 1,190 more records, and Wynton one, that lack a submit time.
        for name, count in {
            "swf/KTH-SP2-1996-2.1-cln.swf.gz": 28476,
            "swf/LLNL-Thunder-2007-1.1-cln.swf.gz": 119849,
            "pbs/iu-mason-2017q4.pbs.gz": 16221,
            "pbs/torque2db-20130819.pbs.gz": 234,
            "pbs/infn-padova-200606.pbs.gz": 174,
            "sge/ucsf-wynton-2017.sge.gz": 999,
            "sge/xdmod-uge-sample.sge.gz": 2,
            "sacct/nrel-eagle-sample.csv.gz": 1000,
            "sacct/slurm2sql-1.csv": 2,
            "sacct/xdmod-pozidriv.sacct.gz": 11704,
            "sacct/xdmod-arrays.sacct": 6,
        }.items():
            options = ["--columns", columns] if name.startswith("sacct/xdmod") else []
            self.assertEqual(len(self.rows(self.data(name), *options)), count, name)

    def test_the_layouts_of_real_slurm_agree(self):
        fields = "submit", "start", "end", "cpus", "requested", "runtime", "status"
        for version in "22.05", "24.11":
            folder = self.data(f"sacct/slurm-{version}")
            expected = {row["job"]: row for row in self.rows(folder / "sacct-P.txt", *UTC) if row["runtime"]}
            for name, exception in {
                "sacct-all.txt": "3",  # Its name holds the delimiter.
                "sacct-delimiter.txt": None,
                "sacct-fixed.txt": None,
                "sacct-raw.txt": None,
                "sacct-trailing-p.txt": None,
                "sacct.json": None,
                "jobcomp-filetxt.txt": "18",  # Its suspension does not show.
            }.items():
                found = {row["job"]: row for row in self.rows(folder / name, *UTC)}
                for job in expected.keys() - {exception}:
                    self.assertEqual([found[job][f] for f in fields], [expected[job][f] for f in fields], name)
            for name in "default", "units", "relative":
                self.assertRefused("SLURM_TIME_FORMAT", "log", folder / f"sacct-{name}.txt")
