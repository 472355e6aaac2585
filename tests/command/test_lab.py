import math
import statistics

from support import CommandTest, csv_rows


class LabTest(CommandTest):
    def market(self, *arguments):
        return self.json("lab", *arguments)["markets"][0]

    def test_the_classic_traders_behave_as_published(self):
        result = self.json("lab", "--seeds", 15)
        markets = {market["market"]: market for market in result["markets"]}
        self.assertEqual((result["equilibrium"], result["best_surplus"]), (200, 750))
        self.assertGreaterEqual(markets["zip"]["efficiency"], 0.99)
        self.assertLessEqual(markets["zip"]["alpha"], 2)
        self.assertIn(result["winner"], ("zip", "gdx"))
        self.assertGreater(markets["zic"]["alpha"], 15)
        for name in ("gd", "mgd", "gdx"):
            self.assertGreater(markets[name]["efficiency"], 0.99)
        for name in ("gdx", "aa"):
            self.assertLess(markets[name]["alpha"], 3)

    def test_the_figures_follow_from_the_trades(self):
        def alpha(prices):
            return 100 * math.sqrt(statistics.mean((p - 200) ** 2 for p in prices)) / 200

        self.assertAlmostEqual(alpha([190, 200, 220]), 6.455, places=3)
        market = self.market(
            "--traders", "zic=6,aa=5", "--seeds", 1, "--periods", 1, "--trades", "t.csv"
        )
        rows = csv_rows((self.folder / "t.csv").read_text())
        trades = [
            [float(row[key]) for key in ("seller_limit", "price", "buyer_limit")]
            for row in rows
        ]
        self.assertEqual(market["trades"], len(trades))
        self.assertTrue(all(trade == sorted(trade) for trade in trades))
        self.assertAlmostEqual(market["alpha"], alpha([trade[1] for trade in trades]))
        surplus = sum(value - cost for cost, _, value in trades)
        self.assertAlmostEqual(market["efficiency"], surplus / 750)
        self.assertAlmostEqual(
            sum(row["profit"] * row["count"] for row in market["traders"]), surplus
        )

    def test_a_trade_is_at_the_resting_price(self):
        market = self.market(
            *("--buyers", "kaplan", "--sellers", "truth", "--seeds", 1),
            *("--buyer-limits", "30", "--seller-limits", "10", "--turns", 400),
        )
        self.assertEqual((market["efficiency"], market["alpha"]), (1, 50))
        self.assertEqual([row["profit"] for row in market["traders"]], [20, 0])

    def test_the_answer_names_who_gains(self):
        result = self.json(
            *("lab", "--buyers", "kaplan", "--sellers", "truth", "--seeds", 2),
            *("--buyer-limits", "30", "--seller-limits", "10", "--turns", 400),
        )
        self.assertEqual(result["winner"], "kaplan")
        self.assertIn("kaplan buyers do best: each earns 10.00 more", result["answer"])
        self.assertNotIn("noise", result["answer"])
        idle = self.json("lab", "--traders", "kaplan", "--seeds", 2)
        self.assertEqual(idle["answer"], "Nobody trades, so there is no winner.")

    def test_snipers_alone_never_trade(self):
        market = self.market("--traders", "kaplan", "--seeds", 2)
        self.assertEqual((market["trades"], market["alpha"]), (0, None))

    def test_schedules_have_their_equilibria(self):
        prices = {"flat-supply": 200, "excess-demand": 200, "excess-supply": 200}
        for name, price in prices.items():
            result = self.json("lab", "--traders", "q", "--schedule", name, "--seeds", 1)
            self.assertEqual(result["equilibrium"], price)

    def test_the_search_improves_on_the_defaults(self):
        small = ("--generations", 8, "--population", 10, "--trials", 3, "--periods", 2)
        result = self.json(
            "lab", "--evolve", "zip8", "--schedule", "flat-supply", *small, "--seeds", 30
        )
        default, evolved = result["markets"]
        self.assertLess(evolved["loss"], default["loss"])
        self.assertEqual(len(result["parameters"]), 5)

    def test_zip60_is_repeatable_and_has_a_range_for_each_rule(self):
        tiny = ("--evolve", "zip60", "--generations", 2, "--population", 2, "--seeds", 2)
        result = self.json("lab", *tiny, "--report", "page.html")
        self.assertEqual(result, self.json("lab", *tiny))
        self.assertEqual(len(result["parameters"]), 30)
        self.assertIn("Generation", (self.folder / "page.html").read_text())

    def test_it_prints_tables_and_writes_a_page(self):
        done = self.qbid("lab", "--traders", "zip", "--seeds", 2, "--report", "p.html")
        page = (self.folder / "p.html").read_text()
        self.assertIn("periods 6-10 of 2 seeds", done.stdout)
        self.assertTrue(done.stdout.startswith("The traders make"))
        self.assertIn("<svg", page)
        for text in (done.stdout, page):
            self.assertIn("do best", text)
            self.assertIn("Zero intelligence plus", text)
            self.assertNotIn("Dickhaut", text)

    def test_wrong_usage_is_explained(self):
        for words, *arguments in (
            ("unknown strategy 'zap'", "--traders", "zap"),
            ("makes 5 buyers", "--traders", "zip=5"),
            ("'epsilon'", "--traders", "zip:epsilon=1"),
            ("nothing to gain", "--buyer-limits", "10x3"),
            ("seller's limit of 900", "--seller-limits", "900"),
            ("quote at a loss", "--buyers", "q:ceiling=2"),
            ("quote at a loss", "--sellers", "truth:factor=0.5"),
            ("need --evolve", "--generations", 3),
            ("its own traders", "--evolve", "zip8", "--traders", "aa"),
        ):
            self.assertRefused(words, "lab", *arguments, status=2)
