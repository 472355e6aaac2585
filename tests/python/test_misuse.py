"""Whatever is done to the package, the result is an exception and not a crash."""

import contextlib
import copy
import gc
import inspect
import math
import os
import random
import threading
import warnings

import qbid
from support import PackageTest

JOB = qbid.Job(user="ada", cpus=1, wall_time=60, valuation=1)


class Reckless(qbid.CustomStrategy):
    def __init__(self, act):
        super().__init__()
        self._act = act

    def price(self, job, terms, context):
        return self._act(self)


def one_of_each():
    log, cluster, market = qbid.Workload.generate(20), qbid.Cluster(), qbid.Market()
    cluster.add_nodes("n[1-2]", 256)
    market.add_provider()
    return [
        log, cluster, market, qbid.Site(log, cpus=256), qbid.Planner(cluster), qbid.Profiler("last2"), qbid.Forecast(60),
        qbid.Strategy("q"), Reckless(lambda _: 1), qbid.QTable(), qbid.Policy("price = 1"),
    ]  # fmt: skip


class Misuse(PackageTest):
    def test_every_call_survives_arguments_of_any_kind(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        warnings.simplefilter("error")
        handles, dice = one_of_each(), random.Random(1)
        oversized = qbid.Outcome(start=0, end=1)
        oversized.size = 4096
        values = [
            *handles, JOB, None, 0, 1, -1, 2**64, math.nan, math.inf, "", "n1", "\0", b"bytes", [], [1], {"size": 4096},
            object(), oversized, qbid.Bid(price=1), qbid.Context(), qbid.Limit(), [qbid.Offer()], qbid.Job(cpus="two"), len,
        ]  # fmt: skip
        calls = [getattr(handle, name) for handle in handles for name in dir(handle) if not name.startswith("_")]
        calls += [type(handle) for handle in handles] + [qbid.forecast, qbid.replay]
        raised = 0
        for function in filter(callable, calls):
            parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
            for _ in range(150):
                try:
                    function(*dice.choices(values, k=len(parameters)))
                except Warning:
                    raise
                except Exception:
                    raised += 1
        self.assertGreater(raised, 5000)

    def test_a_text_is_no_handle(self):
        with self.assertRaises(TypeError):
            qbid.Planner(4).set_policy("price = 1")

    def test_an_object_that_was_not_initialised_or_is_initialised_twice(self):
        with self.assertRaisesRegex(qbid.InvalidError, "not initialised"):
            qbid.Profiler.__new__(qbid.Profiler).predict(JOB, 0)
        site = qbid.Site(qbid.Workload.generate(20), cpus=256)
        with self.assertRaisesRegex(qbid.InvalidError, "already"):
            site.__init__(qbid.Workload.generate(5))
        with self.assertRaises(TypeError):
            copy.copy(site)
        gc.collect()
        self.assertEqual(len(qbid.replay(site).columns["job"]), site.info.jobs)

    def test_a_callbacks_exception_reaches_the_caller(self):
        with self.assertRaises(ZeroDivisionError):
            Reckless(lambda _: 1 / 0).bid(JOB)
        with self.assertRaises(TypeError):
            Reckless(lambda _: "high").bid(JOB)
        with self.assertRaisesRegex(qbid.InvalidError, "NaN"):
            Reckless(lambda _: math.nan).bid(JOB)
        with self.assertRaises(ZeroDivisionError):
            qbid.replay(qbid.Site(qbid.Workload.generate(20), cpus=256), priority=lambda job, now: 1 / 0)
        with self.assertRaises(ZeroDivisionError):
            qbid.experiment(qbid.Market(lambda *_: 1 / 0))

    def test_a_callback_cannot_enter_its_caller(self):
        with self.assertRaises(qbid.BusyError):
            Reckless(lambda strategy: strategy.bid(JOB)).bid(JOB)
        site = qbid.Site(qbid.Workload.generate(20), cpus=256)
        planner = site.planner()
        with self.assertRaises(qbid.BusyError):
            qbid.replay(site, planner, priority=lambda job, now: planner.cancel(job.key, now))

    def test_a_replay_refuses_a_planner_that_is_in_use(self):
        site = qbid.Site(qbid.Workload.generate(20), cpus=256)
        planner = site.planner()
        planner.submit(10**12, JOB, 0)
        with self.assertRaises(qbid.Error):
            qbid.replay(site, planner)

    def test_threads_that_share_a_profiler_lose_no_count(self):
        profiler, done = qbid.Profiler("last2"), []

        def submit():
            for now in range(300):
                with contextlib.suppress(qbid.BusyError):
                    done.append(profiler.submit(JOB, now))

        threads = [threading.Thread(target=submit) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(profiler.info.submitted, len(done))
