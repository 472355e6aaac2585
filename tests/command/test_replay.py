import collections
import pathlib
import re
import subprocess

from support import QBID, CommandTest, csv_rows

PLANNERS = ("default", "easy", "easy++", "satisfaction", "slurm", "site")


def swf(*jobs, header="; MaxProcs: 10\n"):
    """Each job is (submit, wait, run, cpus, request, user)."""
    return header + "".join(
        f"{number} {submit} {wait} {run} {cpus} -1 -1 {cpus} {request} -1 1 {user} 1 -1 1 -1 -1 -1\n"
        for number, (submit, wait, run, cpus, request, user) in enumerate(jobs, 1)
    )


# Under EASY, job 2 waits for job 1, job 3 passes it, and job 4 must not.
SMALL = swf(
    (0, 0, 100, 6, 100, 1),
    (0, 500, 200, 8, 200, 2),
    (10, 0, 50, 4, 90, 1),
    (20, 0, 900, 3, 400, 3),
)


def by_planner(result):
    return {row["planner"]: row for row in result["planners"]}


def peak_use(schedule):
    changes = collections.Counter()
    for row in schedule:
        changes[float(row["start"])] += float(row["cpus"])
        changes[float(row["end"])] -= float(row["cpus"])
    used = peak = 0
    for time in sorted(changes):
        used += changes[time]
        peak = max(peak, used)
    return peak


class ReplayTest(CommandTest):
    def schedule(self, *arguments, **more):
        return csv_rows(self.qbid("replay", *arguments, "--seeds", 1, "--schedule", "-", **more).stdout)

    def test_easy_gives_the_schedule_worked_out_on_paper(self):
        output = self.qbid("replay", "-", "--planner", "easy", "--schedule", "-", stdin=SMALL).stdout
        self.assertEqual(
            output.splitlines(),
            [
                "job,user,submit,start,end,cpus,nodes",
                "1,1,0,0,100,6,",
                "2,2,0,100,300,8,",
                "3,1,10,10,60,4,",
                "4,3,20,300,700,3,",
            ],
        )

    def test_the_figures_are_those_of_the_schedule(self):
        result = self.json("replay", "-", "--planner", "easy", "--seeds", 1, stdin=SMALL)
        easy, logged = by_planner(result)["easy"], by_planner(result)["log"]
        self.assertEqual((easy["mean_wait"], easy["longest_wait"]), (95, 280))
        self.assertAlmostEqual(easy["slowdown"], (1 + 1.5 + 1 + 1.7) / 4)
        self.assertEqual(logged["mean_wait"], 125)
        # By the site's first backfill pass, at 30 s, job 3 no longer fits before job 2.
        comparison = self.json("replay", "-", "--planner", "site", "--seeds", 1, stdin=SMALL)["comparison"]
        self.assertEqual(
            [(row["name"], row["verdict"]) for row in comparison["by_user"]],
            [("2", "gains"), ("1", "loses"), ("3", "loses")],
        )
        self.assertEqual(
            [(row["name"], row["wait_after"]) for row in comparison["by_cpus"]],
            [("2-4", 285), ("5-10", 50)],
        )
        self.assertEqual(comparison["by_percentile"][-1]["wait_before"], 500)

    def test_with_no_option_it_compares_the_log_easy_site_and_default(self):
        self.assertEqual(list(by_planner(self.json("replay", "-", stdin=SMALL))), ["log", "easy", "site", "default"])
        output = self.qbid("replay", "-", stdin=SMALL).stdout
        for words in ("with default in place of site", "Processors", "99th", "The mean wait falls for"):
            self.assertIn(words, output)

    def test_no_planner_starts_a_job_early_cuts_it_short_or_overbooks(self):
        log = self.qbid("log", "--generate", 1500).stdout
        jobs = {row["job"]: row for row in csv_rows(log) if float(row["runtime"] or 0) > 0}
        for planner in PLANNERS:
            schedule = self.schedule("-", "--planner", planner, "--cpus", 256, stdin=log)
            self.assertEqual([row["job"] for row in schedule], list(jobs))
            self.assertLessEqual(peak_use(schedule), 256)
            for row in schedule:
                job = jobs[row["job"]]
                self.assertGreaterEqual(float(row["start"]), float(job["submit"]))
                self.assertEqual(
                    float(row["end"]) - float(row["start"]),
                    min(float(job["runtime"]), float(job["requested"])),
                )

    def test_the_planner_cannot_see_a_run_time_in_advance(self):
        jobs = [(40 * i, 0, 20 + i * 37 % 400, 1 + i * 7 % 10, 600, i % 3) for i in range(200)]
        before = self.schedule("-", stdin=swf(*jobs))
        moment = 5000
        # Jobs that have not ended by then now run to their limits.
        changed = [
            job if float(row["end"]) <= moment else (*job[:2], 600, *job[3:])
            for job, row in zip(jobs, before)
        ]
        after = self.schedule("-", stdin=swf(*changed))
        early = [[row["start"] for row in rows if float(row["start"]) <= moment] for rows in (before, after)]
        self.assertEqual(early[0], early[1])
        self.assertNotEqual(before, after)

    def test_easy_is_the_baseline_where_it_is_named(self):
        self.assertEqual(self.json("replay", "-", "--planner", "easy,default", stdin=SMALL)["comparison"]["before"], "easy")

    def test_published_studies_give_a_job_the_processors_that_it_asked_for(self):
        log = "; MaxProcs: 10\n1 0 0 100 8 -1 -1 6 100 -1 1 1 1 -1 1 -1 -1 -1\n"
        for cpus, *options in (("6", "--planner", "easy"), ("6", "--cpus", 10), ("8",)):
            self.assertEqual(self.schedule("-", *options, stdin=log)[0]["cpus"], cpus)

    def test_forecasts_are_refreshed_at_a_bounded_cost(self):
        arguments = ("replay", "--generate", 1000, "--cpus", 256, "--seeds", 1)
        fresh, stale = (by_planner(self.json(*arguments, *more))["default"] for more in ((), ("--no-refresh",)))
        self.assertTrue(0 == stale["refreshed"] < fresh["refreshed"] <= 6 * fresh["jobs"])
        self.assertNotEqual(fresh["slowdown"], stale["slowdown"])

    def test_runs_are_shaken_and_repeatable(self):
        arguments = ("replay", "--generate", 1000, "--model", "last2")
        result = self.json(*arguments)
        self.assertEqual(result, self.json(*arguments))
        easy = by_planner(result)["easy"]
        slowdowns = [run["slowdown"] for run in easy["runs"]]
        self.assertEqual(len(set(slowdowns)), 3)
        self.assertAlmostEqual(easy["slowdown"], sum(slowdowns) / 3)

    def test_the_example_prints_the_commands_slowdown(self):
        example = pathlib.Path(QBID).parent.parent / "replay"
        if not example.is_file():
            self.skipTest("the example is not built beside the command")
        log = self.write("jobs.swf", swf(*((40 * i, 0, 20 + i * 37 % 400, 1 + i * 7 % 10, 600, i % 3) for i in range(200))))
        printed = subprocess.run([example, log], capture_output=True, text=True, check=True).stdout
        slowdown = by_planner(self.json("replay", log, "--time-zone", "UTC"))["default"]["slowdown"]
        self.assertRegex(printed, rf"default: +{slowdown:.1f}\n")

    def test_planners_are_explained_and_a_list_says_that_it_is_cut(self):
        arguments = ("replay", "--generate", 3000, "--seeds", 1)
        text = self.qbid(*arguments).stdout
        for planner in ("log", "easy", "site", "default"):
            self.assertRegex(text, rf"\n{planner}: \w+ \w+.*\.\n")
        gainers = int(re.search(r"falls for (\d+) users", text)[1])
        rows = re.search(r"User who gains.*?\n(.*?)\n\n", text, re.S)[1].splitlines()
        self.assertEqual(rows[-1], f"... and {gainers - len(rows) + 1} more; --json gives them all.")

    def test_simulated_users_are_said_to_be_simulated(self):
        arguments = ("replay", "-", "--planner", "satisfaction")
        self.assertIn("users are simulated", self.qbid(*arguments, stdin=SMALL).stdout)
        rows = by_planner(self.json(*arguments, stdin=SMALL))
        self.assertEqual(list(rows), ["log", "easy", "site", "default", "satisfaction"])
        self.assertTrue(0 < rows["satisfaction"]["satisfaction"] <= 1)

    def test_jobs_that_are_left_out_are_counted(self):
        log = swf((0, 0, 9, 1, 9, 1), (0, 0, 0, 1, 9, 1), (0, 0, 50, 1, -1, 1), (0, 0, 9, 11, 9, 1))
        self.assertEqual(
            self.json("replay", "-", stdin=log)["workload"]["left_out"],
            {"other_queue": 0, "never_ran": 1, "no_request": 1, "too_wide": 1},
        )
        self.assertIn("1 job that the machine can never run", self.qbid("replay", "-", stdin=log).stderr)
        workload = self.json("replay", "-", "--all-jobs", stdin=log)["workload"]
        self.assertEqual((workload["jobs"], workload["assumed_request"]), (2, 50))
        self.assertRefused("no job is left", "replay", "-", "--queue", "other", stdin=log)

    def test_a_log_without_a_size_or_requests_is_replayed_at_its_peak_use(self):
        log = swf((0, 0, 100, 6, -1, 1), (0, 99, 100, 8, -1, 1), (0, 100, 5, 4, -1, 1), header="")
        workload = self.json("replay", "-", stdin=log)["workload"]
        self.assertEqual((workload["cpus"], workload["jobs"]), (14, 3))

    def test_a_policy_admits_and_orders(self):
        self.write("site.policy", 'when cpus < 4: admit = false\nwhen user == "2": score = 1\n')
        arguments = ("-", "--planner", "easy", "--policy", "site.policy")
        starts = {row["job"]: row["start"] for row in self.schedule(*arguments, stdin=SMALL)}
        self.assertEqual(starts, {"1": "200", "2": "0", "3": "200"})
        self.assertIn("job 4", self.qbid("replay", *arguments, stdin=SMALL).stderr)

    def test_a_power_cap_holds(self):
        schedule = self.schedule("-", "--power-cap", 80, "--set", "watts-per-cpu=10", stdin=SMALL)
        self.assertEqual((len(schedule), peak_use(schedule)), (4, 8))

    def test_the_report_keeps_names_as_text(self):
        log = "job,user,submit,start,end,cpus,requested\n" + "".join(
            f"{i},<b>{i}</b>,{1700000000 + i},{1700009000 + i},{1700009100 + i},1,200\n" for i in range(4)
        )
        self.qbid("replay", "-", "--planner", "site", "--report", "page.html", stdin=log)
        page = (self.folder / "page.html").read_text()
        self.assertIn("The distribution of waits", page)
        self.assertIn("&lt;b&gt;1", page)
        self.assertNotIn("<b>1", page)

    def test_bad_usage_is_explained(self):
        for words, *arguments in (
            ("easy++", "--planner", "fifo"),
            ("not both", "--cpus", "4", "--cluster", "slurm.conf"),
            ("--right-size", "--right-size", "0.5"),
            ("last2", "--model", "oracle"),
            ("--cpus", "--cpus", "0"),
            ("patience", "--set", "patiense=2"),
            ("watts-per-cpu", "--power-cap", "5"),
            ("standard output", "--json", "--schedule", "-"),
        ):
            self.assertRefused(words, "replay", "-", *arguments, status=2, stdin=SMALL)
        self.assertIn("head-start", self.qbid("replay", "--planner", "slurm", "--list-options").stdout)

    def test_easy_reproduces_the_published_slowdowns(self):
        for name, published in (("KTH-SP2-1996-2.1-cln", 92.6), ("CTC-SP2-1996-3.1-cln", 49.6)):
            result = self.json("replay", self.data(f"swf/{name}.swf.gz"), "--planner", "easy", "--seeds", 1)
            self.assertAlmostEqual(by_planner(result)["easy"]["slowdown"], published, delta=0.04 * published)

    def test_default_halves_the_slowdown_on_kth_without_starving_a_job(self):
        rows = by_planner(self.json("replay", self.data("swf/KTH-SP2-1996-2.1-cln.swf.gz"), "--seeds", 1))
        self.assertLess(rows["default"]["slowdown"], 50)
        self.assertLess(rows["default"]["mean_wait"], rows["easy"]["mean_wait"])
        self.assertLess(rows["default"]["longest_wait"], 1.5 * rows["easy"]["longest_wait"])
