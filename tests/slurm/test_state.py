"""What is learned outlives the controller, and no job counts twice."""

from support import *

FIGURES = ("submitted", "in_flight", "learned", "accuracy", "coverage")


class Persistence(SiteTest):
    def figures(self):
        status = self.status()
        return {name: status[name] for name in FIGURES}

    def test_a_stop_a_kill_and_a_reload_lose_nothing(self):
        def reload():
            self.evaluate("type(rawset(package.loaded, 'qbid_slurm', nil))")
            self.load_scripts()

        self.start()
        ways = [(self.stop, self.start), (self.kill, self.start), (reload,)]
        for number, steps in enumerate(ways, 1):
            self.run_jobs(9, 200)
            open_job = self.submit()
            self.settled(submitted=10 * number)
            before = self.figures()
            for step in steps:
                step()
            self.assertEqual(self.figures(), before)
            self.end(open_job, 200)
            self.assertEqual(self.settled(learned=10 * number)["in_flight"], 0)
        self.assertAlmostEqual(tag(self.submit())["estimate"], 200, delta=50)
        self.assertEqual(self.logged("error"), [])

    def test_a_journal_cut_short_keeps_its_whole_records(self):
        self.start()
        self.run_jobs(3, 200)
        self.stop()
        whole = self.journal.read_bytes()
        for ending, learned in ((whole[:-5], 2), (whole[:-50] + bytes(4096), 2), (whole + bytes(99), 3)):
            self.journal.write_bytes(ending)
            self.assertEqual(self.status()["learned"], learned)

    def test_a_journal_that_the_snapshot_holds_is_not_replayed(self):
        self.start()
        self.run_jobs(3, 200)
        self.stop()
        old, before = self.journal.read_bytes(), self.figures()
        self.start()
        self.stop()
        self.journal.write_bytes(old)
        self.assertEqual(self.figures(), before)

    def test_the_controller_catches_up_from_the_accounting(self):
        self.start()
        self.pass_time(-HOUR)
        seen = self.run_jobs(3, 200)
        self.pass_time(HOUR - 600)
        self.stop()
        self.set_accounting(*seen, *self.past_jobs(2, 200))
        self.launch()
        self.load_scripts()
        self.settled(learned=5, imported=2)
        self.sync()
        self.assertEqual(self.status()["learned"], 5)

    def test_a_second_controller_leaves_the_files_alone(self):
        self.start()
        first = self.lua
        self.addCleanup(first.communicate)
        self.launch()
        self.load_scripts()
        self.assertEqual(self.changes(), {})
        first.kill()
        wait_for(self.changes)


class Format1(SiteTest):
    """Alice bid 2 an hour on three jobs of 900 s, of which one is in the snapshot and one
    has yet to end. The profiler is "request" and the strategy "truth"."""

    def setUp(self):
        super().setUp()
        shutil.copytree(Path(os.environ["QBID_FIXTURES"]) / "slurm-1", self.state.parent, dirs_exist_ok=True)
        self.configure("[bidding]\nstrategy = truth")

    def test_it_opens_whole(self):
        status = self.status()
        figures = ("submitted", "learned", "in_flight", "request_accuracy", "largest_site_factor")
        self.assertEqual([status[name] for name in figures], [3, 2, 1, 0.25, 10000])
        (alice,) = status["accounts"]
        self.assertEqual([alice[name] for name in ("uid", "bids", "spent", "held")], [ALICE, 3, 1, 2])

    def test_a_newer_journal_is_refused(self):
        frames = self.journal.read_bytes()
        self.journal.write_bytes(frames[:2] + b"\2" + frames[3:])
        self.assertIn("newer release", self.qbid("status", status=1))


class WarmStart(SiteTest):
    def warm(self, *words):
        return json.loads(self.qbid("warm", "--json", *words))

    def test_before_the_controller_starts(self):
        self.set_accounting(*self.past_jobs(50, 200))
        self.assertEqual(self.warm()["learned"], 50)
        self.assertEqual(self.warm(), {"learned": 0, "known": 50, "not_run": 0, "unknown_user": 0})
        self.start()
        self.assertAlmostEqual(tag(self.submit())["estimate"], 200, delta=50)
        self.assertEqual(self.status()["learned"], 50)

    def test_while_it_runs(self):
        self.start()
        self.set_accounting(*self.past_jobs(1000, 200))
        self.assertEqual(self.warm()["learned"], 1000)
        self.assertAlmostEqual(tag(self.submit())["estimate"], 200, delta=50)

    def test_a_long_journal_becomes_a_snapshot(self):
        self.configure("[profiler]\nmodel = request")
        self.start()
        open_job = self.submit()
        self.set_accounting(*self.past_jobs(4000, 200, name="n" * 1000))
        self.assertEqual(self.warm()["learned"], 4000)
        self.assertLess(self.journal.stat().st_size, 10000)
        self.end(open_job, 200)
        self.stop()
        status = self.status()
        self.assertEqual((status["learned"], status["in_flight"]), (4001, 0))

    def test_a_name_cannot_pass_for_a_row(self):
        row = f"9|{BOB}||main|normal|1700000000|1700000000|1700000009|9|60|1|1|cpu=1|COMPLETED|x"
        self.set_accounting(*self.past_jobs(2, 200, name=f'"a|b\n{row}\n'))
        self.assertEqual(self.warm()["learned"], 2)
        self.assertEqual(self.status()["users"], 1)

    def test_from_a_saved_log(self):
        log = self.folder / "history.txt"
        log.write_text(
            "JobIDRaw|User|Submit|Start|End|TimelimitRaw|ReqCPUS|State\n"
            "1|root|1700000000|1700000000|1700000100|60|1|COMPLETED\n"
            "2|no-such-user|1700000000|1700000000|1700000100|60|1|COMPLETED\n"
            "3|root|1700000000|1700000000|1700000100|60|1|REQUEUED\n"
            "4|root|1700000000|None|1700000100|60|1|CANCELLED by 0\n"
        )
        self.assertEqual(self.warm(log), {"learned": 1, "known": 0, "not_run": 2, "unknown_user": 1})

    def test_an_empty_history_is_no_error(self):
        self.assertEqual(self.warm()["learned"], 0)
