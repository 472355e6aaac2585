"""qbid market."""

import math
import statistics

from support import CommandTest, csv_rows

MECHANISMS = ["dlgm", "fifo", "cda", "share", "pay-as-bid"]
SMALL = ["--workload", "wave", "--count", 400, "--machines", 4]


def swf(*jobs):
    """A log from (submit, run time, requested time)."""
    return "".join(
        f"{n} {submit} 0 {run} 1 -1 -1 1 {request} -1 1 1 1 -1 1 -1 -1 -1\n"
        for n, (submit, run, request) in enumerate(jobs, 1)
    )


def cost(row):
    flow = float(row["completion"]) - float(row["release"])
    return float(row["valuation"]) * flow + float(row["paid"])


class MarketTest(CommandTest):
    def rows(self, *arguments):
        return csv_rows(self.qbid("market", *arguments, "--jobs", "-").stdout)

    def result(self, *arguments):
        """The result of the first mechanism."""
        return self.json("market", *arguments)["mechanisms"][0]


class Experiments(MarketTest):
    def test_the_papers_truthful_cells_come_within_five_percent(self):
        paper = {1: (110.48, 139.78), 2: (212.66, 276.92), 3: (403.58, 549.12)}
        for setting, cells in paper.items():
            result = self.json(
                "market", "--workload", f"paper{setting}", "--seeds", 20,
                "--mechanism", "dlgm,fifo", "--consumers", "truth=50",
            )
            for mechanism, cell in zip(result["mechanisms"], cells, strict=True):
                self.assertAlmostEqual(mechanism["cost"] / cell, 1, delta=0.05)

    def test_q_loses_to_truth_in_dlgm_and_changes_nothing_in_fifo(self):
        dlgm, fifo = self.json(
            "market", "--workload", "paper1", "--mechanism", "dlgm,fifo",
            "--consumers", "q=50", "--seeds", 5,
        )["mechanisms"]
        self.assertLess(dlgm["gain"] + dlgm["gain_margin"], 0)
        self.assertEqual(fifo["gain"], 0)

    def test_the_summary_follows_from_the_jobs(self):
        common = [*SMALL, "--mechanism", "cda", "--seeds", 3, "--max-bid", 2]
        mixed = ["--consumers", "truth=3,truth:factor=2=1"]
        truthful = self.rows(*common, "--consumers", "truth=4")
        rows = self.rows(*common, *mixed)

        def mean_costs(rows):
            return [
                statistics.mean(
                    cost(r) for r in rows if (r["seed"], r["consumer"]) == (seed, "3")
                )
                for seed in "123"
            ]

        gains = [
            100 * (1 - ours / theirs)
            for ours, theirs in zip(mean_costs(rows), mean_costs(truthful))
        ]
        group = self.result(*common, *mixed)["strategies"][1]
        self.assertAlmostEqual(group["cost"], statistics.mean(mean_costs(rows)))
        self.assertAlmostEqual(group["gain"], statistics.mean(gains))
        self.assertAlmostEqual(
            group["gain_margin"], 4.303 * statistics.stdev(gains) / 3**0.5, places=2
        )
        self.assertAlmostEqual(group["bid_ratio"], 2)
        self.assertNotIn("gain", self.result(*common, *mixed, "--no-baseline"))

    def test_every_strategy_meets_the_same_jobs_and_money_balances(self):
        everyone = "truth,adaptive=1,q=1,zip=1,zic=1,gd=1,mgd=1,gdx=1,kaplan=1,aa=1"
        rows = self.rows(*SMALL, "--consumers", everyone)
        plain = self.rows(*SMALL, "--consumers", "truth=50", "--mechanism", "fifo")
        results = self.json("market", *SMALL, "--consumers", everyone)["mechanisms"]
        same = ["job", "consumer", "release", "duration", "valuation"]
        self.assertEqual([r["mechanism"] for r in results], MECHANISMS)
        for result in results:
            own = [r for r in rows if r["mechanism"] == result["mechanism"]]
            self.assertEqual(
                [[r[k] for k in same] for r in own],
                [[r[k] for k in same] for r in plain],
            )
            self.assertEqual({r["status"] for r in own}, {"completed"})
            self.assertTrue(all(float(r["bid"]) <= float(r["valuation"]) for r in own))
            self.assertAlmostEqual(
                sum(float(r["paid"]) for r in own), result["revenue"], places=6
            )

    def test_sellers_of_every_kind_earn_at_least_their_cost(self):
        sellers = "truth=1,adaptive=1,q=1,zip=1,zic=1,gd=1,kaplan=1,aa=1"
        for result in self.json(
            "market", "--workload", "wave", "--count", 400, "--sellers", sellers,
            "--mechanism", "dlgm,cda", "--consumers", "truth=5",
        )["mechanisms"]:
            self.assertEqual(result["completed"], 400)
            self.assertGreater(result["revenue"], 0)
            self.assertEqual(len(result["sellers"]), 8)
            self.assertTrue(all(s["profit"] > -1e-9 for s in result["sellers"]))

    def test_an_auction_that_never_trades_still_ends(self):
        result = self.result(*SMALL, "--mechanism", "cda", "--sellers", "truth:factor=99")
        self.assertEqual(result["cancelled"], 400)

    def test_no_consumer_overdraws_its_budget(self):
        spent = {}
        for row in self.rows(*SMALL, "--consumers", "truth=1,adaptive=1", "--budget", 900):
            key = row["mechanism"], row["consumer"]
            spent[key] = spent.get(key, 0) + float(row["paid"] or 0)
        self.assertLessEqual(max(spent.values()), 900 + 1e-6)
        self.assertGreater(spent["share", "0"], 800)

    def test_bids_expire_and_are_counted(self):
        arguments = ["--workload", "paper1", "--mechanism", "fifo", "--validity", "6h"]
        rows = self.rows(*arguments)
        waits = [float(r["start"]) - float(r["release"]) for r in rows if r["start"]]
        self.assertLessEqual(max(waits), 6)
        self.assertEqual(self.result(*arguments)["expired"], 751 - len(waits))
        self.assertIn("Expired", self.qbid("market", *arguments).stdout)

    def test_the_output_opens_with_the_winner_and_explains_its_names(self):
        arguments = ["market", "--workload", "paper1", "--mechanism", "fifo,dlgm,cda"]
        shown = self.qbid(*arguments, "--report", "r.html").stdout
        self.assertTrue(shown.startswith("The best mechanism is dlgm"))
        for text in shown, (self.folder / "r.html").read_text():
            self.assertIn("continuous double auction", text)
            self.assertIn("Zero Intelligence Plus", text)
            self.assertNotIn("Proportional share", text)

    def test_a_policy_prices_and_refuses(self):
        self.write("p", "when duration > 7h: admit = false\nprice = valuation / 2\n")
        arguments = [*SMALL, "--mechanism", "dlgm", "--consumers", "truth=2", "--policy", "p"]
        for row in self.rows(*arguments):
            if float(row["duration"]) > 7:
                self.assertEqual(row["status"], "refused")
            else:
                self.assertAlmostEqual(float(row["bid"]), float(row["valuation"]) / 2)
        self.assertIn("p:1", self.result(*arguments)["refusals"][0]["reason"])

    def test_settings_reach_their_owner(self):
        arguments = [*SMALL, "--mechanism", "cda", "--consumers", "truth=2"]
        result = self.result(*arguments, "--set", "reserve=3", "--set", "truth.factor=0.1")
        self.assertIn("below the reserve", result["refusals"][0]["reason"])
        self.assertEqual(result["refusals"][0]["jobs"], result["refused"])
        self.assertIn("quote-clock=120", self.qbid("market", "--list-options", "cda").stdout)

    def test_threads_and_shards_do_not_change_the_result(self):
        arguments = ["market", *SMALL, "--seeds", 3, "--mechanism", "dlgm,cda"]
        whole = self.qbid(*arguments, "--json", "--threads", 1, "--jobs", "one.csv",
                          "--report", "one.html").stdout
        self.qbid(*arguments, "--threads", 5, "--jobs", "five.csv")
        for i in range(1, 6):
            self.write(f"s{i}", self.qbid(*arguments, "--shard", f"{i}/5").stdout)
        merge = ["market", "--merge", "s3", "s1", "s5", "s2"]
        merged = self.qbid(*merge, "s4", "--json", "--report", "five.html").stdout
        self.assertEqual(merged, whole)
        for kind in "csv", "html":
            self.assertEqual(
                (self.folder / f"one.{kind}").read_text(),
                (self.folder / f"five.{kind}").read_text(),
            )
        self.assertIn("How the bids converge", (self.folder / "one.html").read_text())

        self.write("other", self.qbid(*arguments, "--seed", 9, "--shard", "4/5").stdout)
        self.write("cut", (self.folder / "s4").read_text()[:200])
        self.assertRefused("shard 4/5 is missing", *merge)
        self.assertRefused("same shard", *merge, "s1")
        self.assertRefused("differ in 'seed'", *merge, "other")
        self.assertRefused("not a whole shard", *merge, "cut")

    def test_the_report_names_the_classes_of_the_strategy_that_it_plots(self):
        self.qbid("market", "--workload", "paper3", "--consumers", "adaptive=40,q=10",
                  "--mechanism", "dlgm", "--report", "r.html")
        page = (self.folder / "r.html").read_text()
        self.assertRegex(page, r"q in dlgm: \d h at \d per hour")
        self.assertNotRegex(page, r"q in dlgm: \d-")

    def test_learners_go_on_from_their_state(self):
        arguments = [*SMALL, "--mechanism", "cda", "--max-bid", 4, "--state", "s"]
        first = self.rows(*arguments, "--consumers", "adaptive=1")
        second = self.rows(*arguments, "--consumers", "adaptive=1")
        self.assertEqual(first[0]["bid"], first[0]["valuation"])
        self.assertNotEqual([r["bid"] for r in first[:4]], [r["bid"] for r in second[:4]])
        saved = (self.folder / "s").read_bytes()
        self.assertRefused("'adaptive' there", "market", *arguments, "--consumers", "q=1")
        self.assertEqual((self.folder / "s").read_bytes(), saved)

    def test_bad_usage_names_its_cause(self):
        for words, *arguments in [
            ("in one way",),
            ("wave", "--workload", "tide"),
            ("unknown mechanism", *SMALL, "--mechanism", "dutch"),
            ("'lucky'", *SMALL, "--consumers", "lucky=3"),
            ("--consumers", *SMALL, "--consumers", "truth=many"),
            ("names nobody", *SMALL, "--consumers", "truth=0"),
            ("3 sellers for 4", *SMALL, "--sellers", "zip=3"),
            ("nothing in this experiment", *SMALL, "--set", "colour=red"),
            ("--max-bid", *SMALL, "--max-bid", "nan"),
            ("raise max-bid", *SMALL, "--consumers", "truth:factor=2"),
            ("--shard", *SMALL, "--shard", "7/5"),
            ("--state", *SMALL, "--state", "s", "--seeds", 2),
            ("need a LOG", *SMALL, "--min-runtime", "1h"),
        ]:
            with self.subTest(words):
                self.assertRefused(words, "market", *arguments, status=2)


class Logs(MarketTest):
    def setUp(self):
        super().setUp()
        jobs = (100, 7200, 36000), (200, -1, 60), (3700, 1800, 3600), (7300, 9000, -1)
        self.write("log.swf", swf(*jobs))

    def test_a_log_gives_the_arrivals_and_run_times(self):
        rows = self.rows("log.swf", "--mechanism", "fifo", "--machines", 1)
        self.assertEqual(
            [[r[k] for k in ("job", "release", "duration", "completion")] for r in rows],
            [["1", "0", "2", "2"], ["3", "1", "0.5", "2.5"], ["4", "2", "2.5", "5"]],
        )
        shown = self.qbid("market", "log.swf")
        self.assertIn("synthetic", shown.stdout)
        self.assertIn("1 of 4 jobs: no run time", shown.stderr)
        # Five hours of work arrive within two.
        self.assertEqual(self.json("market", "log.swf")["setup"]["machines"], 3)

    def test_a_request_can_be_declared_or_run(self):
        def times(*more):
            rows = self.rows("log.swf", "--mechanism", "dlgm", *more)
            return [(r["declared"], r["duration"]) for r in rows]

        self.assertEqual(times("--durations", "requested"), [("10", "2"), ("1", "0.5")])
        self.assertEqual(times("--run-as-requested", "--max-runtime", "1h"), [("1", "1")])
        self.assertRefused("no job is left", "market", "log.swf", "--min-runtime", "1d")

    def test_the_profiler_learns_only_what_the_market_has_finished(self):
        self.write("same.swf", swf(*[(3000 * i, 3600, 36000) for i in range(40)]))
        arguments = ["same.swf", "--durations", "profiler", "--model", "last2",
                     "--mechanism", "dlgm"]
        declared = [float(r["declared"]) for r in self.rows(*arguments)]
        self.assertEqual(declared[:2], [10, 10])
        self.assertEqual(set(declared[3:]), {1})
        forecasts = self.result(*arguments)["forecasts"]
        self.assertAlmostEqual(forecasts["accuracy"], statistics.mean(1 / d for d in declared))
        self.assertAlmostEqual(forecasts["request_accuracy"], 0.1)

    def test_the_whole_loop_runs_on_a_generated_log(self):
        result = self.json("market", "--generate", 500, "--durations", "profiler")
        for mechanism in result["mechanisms"]:
            self.assertEqual(mechanism["completed"], result["setup"]["jobs"])
            forecasts = mechanism["forecasts"]
            self.assertGreater(forecasts["accuracy"], forecasts["request_accuracy"])


def sized_swf(*jobs):
    """A log from (submit, run time, processors, user)."""
    return "".join(
        f"{n} {submit} 0 {run} {cpus} -1 -1 {cpus} {run} -1 1 {user} 1 -1 1 -1 -1 -1\n"
        for n, (submit, run, cpus, user) in enumerate(jobs, 101)
    )


class Cluster(MarketTest):
    BUSY = ["--generate", 2000, "--mechanism", "cluster", "--cpus", 256]

    def test_small_jobs_share_an_idle_machine_for_nothing(self):
        self.write("log.swf", sized_swf(*[(0, 3600, 1, n % 2 + 1) for n in range(4)], (9, 60, 65, 1)))
        arguments = ["log.swf", "--mechanism", "cluster", "--cpus", 64, "--consumers", "truth"]
        self.assertEqual(
            [[r[k] for k in ("job", "consumer", "completion", "paid")] for r in self.rows(*arguments)],
            [[str(101 + n), str(n % 2), "1", "0"] for n in range(4)],
        )
        shown = self.qbid("market", *arguments)
        self.assertIn("1 of 5 jobs: the machine can never run them", shown.stderr)
        self.assertTrue(shown.stdout.startswith("No job waits"))

    def test_a_cluster_file_gives_the_nodes_and_the_limits(self):
        self.write("log.swf", sized_swf((0, 3600, 4, 1), (0, 3600, 4, 1), (0, 3600, 4, 2)))
        self.write("c.conf", "NodeName=n[1-4] CPUs=4\nUserName=DEFAULT MaxJobs=1\n")
        rows = self.rows("log.swf", "--mechanism", "cluster", "--cluster", "c.conf")
        self.assertEqual([r["start"] for r in rows], ["0", "1", "0"])

    def test_the_weighted_wait_follows_from_the_jobs_and_bids_cut_it(self):
        arguments = [*self.BUSY, "--seeds", 3, "--report", "r.html"]
        rows = self.rows(*arguments)
        result = self.json("market", *arguments)
        market = result["mechanisms"][0]
        waits = [float(r["valuation"]) * (float(r["start"]) - float(r["release"])) for r in rows]
        self.assertAlmostEqual(market["weighted_wait"], statistics.mean(waits))
        self.assertAlmostEqual(sum(float(r["paid"]) for r in rows), 3 * market["revenue"])
        self.assertGreater(market["revenue"], 0)
        self.assertGreater(market["wait_gain"], 5)
        self.assertIn("less than under the same planner without bids", result["answer"])
        self.assertIn("Gain over no bids", (self.folder / "r.html").read_text())

    def test_valuations_are_log_normal_with_a_mean_of_one(self):
        rows = self.rows(*self.BUSY, "--valuation-spread", 0.8, "--no-baseline")
        logs = [math.log(float(r["valuation"])) for r in rows]
        self.assertAlmostEqual(statistics.stdev(logs), 0.8, delta=0.05)
        self.assertAlmostEqual(statistics.mean(logs), -0.32, delta=0.06)

    def test_every_strategy_runs_and_shards_give_the_same_result(self):
        arguments = ["market", *self.BUSY, "--count", 300, "--seeds", 2, "--consumers",
                     "q=2,zip=1,zic=1,gd=1,kaplan=1,aa=1,truth:factor=3=1,adaptive"]
        for i in 1, 2:
            self.write(f"s{i}", self.qbid(*arguments, "--shard", f"{i}/2").stdout)
        whole = self.json(*arguments)
        self.assertEqual(self.json("market", "--merge", "s1", "s2"), whole)
        self.assertEqual(whole["mechanisms"][0]["completed"], 600)

    def test_bad_usage_names_its_cause(self):
        for words, *arguments in [
            ("need --mechanism cluster", *SMALL, "--cpus", 8),
            ("by itself", "--generate", 99, "--mechanism", "cluster,dlgm"),
            ("give --cpus", "--generate", 99, "--mechanism", "cluster", "--machines", 4),
            ("in one way", *self.BUSY, "--cluster", "c.conf"),
            ("the log has", *self.BUSY, "--consumers", "truth=9999"),
            ("--valuation-spread", *self.BUSY, "--valuation-spread", -1),
            ("--allowance", *self.BUSY, "--allowance", 0),
        ]:
            with self.subTest(words):
                self.assertRefused(words, "market", *arguments, status=2)


def document(resources="", extension=""):
    return f"""<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"
        xmlns:q="urn:libqbid:jsdl:1"><JobDescription><Resources>{resources}</Resources>
        {extension}</JobDescription></JobDefinition>"""


def cpus(count):
    return f"<TotalCPUCount><Exact>{count}</Exact></TotalCPUCount>"


class Folders(MarketTest):
    def job(self, name, count=1, hours=1, terms=""):
        (self.folder / "jobs").mkdir(exist_ok=True)
        duration = f"<q:Duration>{hours * 3600}</q:Duration>"
        terms = f"<q:Terms>{duration}<q:Valuation>9</q:Valuation>{terms}</q:Terms>"
        self.write(f"jobs/{name}.jsdl", document(cpus(count), terms))

    def provider(self, name, count, price):
        (self.folder / "providers").mkdir(exist_ok=True)
        offer = f"<q:Offer><q:Cost>1</q:Cost><q:Price>{price}</q:Price></q:Offer>"
        self.write(f"providers/{name}.jsdl", document(cpus(count), offer))

    def test_jobs_match_machines_and_wait_for_their_dependencies(self):
        self.provider("a-small", 4, price=2)
        self.provider("b-large", 64, price=5)
        self.job("=plot", terms="<q:Strategy>q</q:Strategy><q:DependsOn>solve</q:DependsOn>")
        self.job("solve", count=32, hours=3)
        self.job("huge", count=512)
        self.job("orphan", terms="<q:DependsOn>huge</q:DependsOn>")
        folders = ["--job-folder", "jobs", "--provider-folder", "providers"]
        for mechanism in "dlgm", "cda":
            rows = {r["job"]: r for r in self.rows(*folders, "--mechanism", mechanism)}
            shown = "strategy", "provider", "completion", "paid"
            self.assertEqual([rows["solve"][k] for k in shown], ["truth", "1", "3", "15"])
            self.assertEqual([rows["'=plot"][k] for k in shown[:3]], ["q", "0", "4"])
            self.assertIn("512", rows["huge"]["reason"])
            self.assertIn("'huge' was refused", rows["orphan"]["reason"])
        self.assertIn("no machine fits", self.qbid("market", *folders).stdout)

    def test_a_provider_can_hold_several_jobs(self):
        self.provider("large", 64, price=0)
        for name in "abcd":
            self.job(name)
        folders = ["--job-folder", "jobs", "--provider-folder", "providers"]
        for more, ends in [
            (["--mechanism", "fifo"], "1234"),
            (["--mechanism", "dlgm,fifo", "--set", "multiple-jobs=on"], "11111111"),
            (["--mechanism", "cluster"], "1111"),
        ]:
            self.assertEqual("".join(r["completion"] for r in self.rows(*folders, *more)), ends)

    def test_an_array_runs_each_task(self):
        self.job("sweep", terms="<q:Tasks>3</q:Tasks>")
        self.job("plot", terms="<q:DependsOn>sweep</q:DependsOn>")
        rows = self.rows("--job-folder", "jobs", "--machines", 1, "--mechanism", "dlgm")
        self.assertEqual(
            [(r["job"], r["completion"]) for r in rows],
            [("sweep_0", "1"), ("sweep_1", "2"), ("sweep_2", "3"), ("plot", "4")],
        )

    def test_impossible_dependencies_are_bad_input(self):
        self.job("a", terms="<q:DependsOn>b</q:DependsOn>")
        self.assertRefused("no job has that id", "market", "--job-folder", "jobs")
        self.job("b", terms="<q:DependsOn>a</q:DependsOn>")
        self.assertRefused("circle", "market", "--job-folder", "jobs")
