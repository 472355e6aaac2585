"""qbid state show, on the fixtures of every kind."""

from support import FIXTURES, CommandTest

STATES = FIXTURES / "state-1"


class Show(CommandTest):
    def show(self, name):
        return self.json("state", "show", STATES / f"{name}.state")

    def test_every_fixture_is_named_for_what_it_holds(self):
        paths = sorted(STATES.glob("*.state"))
        self.assertGreater(len(paths), 6)
        for path in paths:
            kind, _, variant = path.stem.partition("-")
            shown = self.show(path.stem)
            self.assertEqual((shown["kind"], shown["format"]), (kind, 1))
            self.assertEqual(shown["bytes"], path.stat().st_size)
            self.assertEqual(shown.get("model" if kind == "profiler" else kind) if variant else "", variant)
            self.assertRegex(self.qbid("state", "show", path).stdout, f"^The file is whole. Its kind is {kind}.*\n\nKind +{kind}\n")

    def test_the_counts_are_those_of_the_forty_steps(self):
        profiler = self.show("profiler-evolved")
        self.assertEqual([profiler[key] for key in ("users", "jobs", "in_flight")], [2, 40, 1])
        self.assertEqual(profiler["options"]["population"], "10")
        table = self.show("qtable")
        self.assertEqual([table[key] for key in ("states", "entries", "updates")], [5, 15, 40])
        strategy = self.show("strategy-truth")
        self.assertEqual([strategy[key] for key in ("bids", "learned", "in_flight")], [40, 37, 3])
        self.assertEqual(self.show("planner-satisfaction")["users"], 2)
        self.assertEqual(self.show("valuation")["decisions"], 40)

    def test_a_q_table_is_printed_alone_or_from_its_strategy(self):
        # Step n rewards action n % 3 in state n % 5 with n % 7.
        rows = {(row["state"], row["action"]): row for row in self.show("qtable")["table"]}
        self.assertEqual([round(rows["0", action]["value"], 3) for action in range(3)], [1, 3.5, 3.667])
        self.assertEqual([rows["0", action]["best"] for action in range(3)], [False, False, True])
        strategy = self.show("strategy-q")
        self.assertEqual(sum(row["visits"] for row in strategy["table"]), strategy["learned"])
        self.assertIn("Action", self.qbid("state", "show", STATES / "strategy-q.state").stdout)

    def test_a_model_of_waits_shows_the_jobs_that_it_saw(self):
        self.qbid("profile", "--generate", 50, "--target", "wait", "--state", "waits.state")
        shown = self.json("state", "show", "waits.state")
        self.assertEqual((shown["kind"], shown["started"]), ("waits", 50))

    def test_a_bundle_shows_its_pieces_and_lends_its_profiler(self):
        pieces = self.show("bundle")["pieces"]
        self.assertEqual(
            [(piece["name"], piece["kind"]) for piece in pieces],
            [("profiler", "profiler"), ("even", "data"), ("odd", "data")],
        )
        answers = [
            self.json("predict", "--state", STATES / name, "--user", "ada")
            for name in ("bundle.state", "profiler-last2.state")
        ]
        self.assertEqual(*answers)

    def test_mistakes_are_named(self):
        self.assertRefused("absent", "state", "show", "absent")
        self.assertRefused("expected FILE", "state", "show", status=2)
        table = STATES / "qtable.state"
        self.assertRefused("holds a qtable, not a profiler", "predict", "--state", table, "--user", "a")
