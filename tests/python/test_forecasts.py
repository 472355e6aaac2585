import copy
import csv
import math
import pickle

import numpy

import qbid
from support import PackageTest, command

LOG = """JobID|User|Submit|Start|End|Timelimit|ReqTRES|State
2|zoë|2024-07-01T12:00:00|2024-07-01T12:05:00|2024-07-01T12:15:00|UNLIMITED|cpu=8,gres/gpu:a100=2|FAILED
1|ada|2024-07-01T11:00:00|2024-07-01T11:00:00|2024-07-01T13:00:00|04:00:00|cpu=4|COMPLETED
3|ada|yesterday|2024-07-01T11:00:00|2024-07-01T13:00:00|04:00:00|cpu=4|COMPLETED
"""
NOON_IN_PARIS = 1719828000


class Workloads(PackageTest):
    def test_a_log_comes_as_sorted_columns(self):
        log = qbid.Workload.load(self.write("log", LOG), time_zone="Europe/Paris")
        columns = log.columns()
        self.assertEqual(list(columns["user"]), ["ada", "zoë"])
        self.assertEqual(list(columns["submit"]), [NOON_IN_PARIS - 3600, NOON_IN_PARIS])
        self.assertEqual(list(columns["run_time"]), [7200, 600])
        self.assertEqual(list(columns["ending"]), ["completed", "failed"])
        self.assertNotIn("used_memory", columns)
        self.assertEqual([skips.count for skips in log.skipped], [1])

    def test_a_job_comes_with_its_outcome_and_can_go_back(self):
        log = qbid.Workload.load(self.write("log", LOG), time_zone="+02:00")
        job, outcome = log[-1]
        self.assertEqual((job.user, job.cpus, job.wall_time, job.requests), ("zoë", 8, math.inf, {"gpu:a100": 2}))
        self.assertEqual((outcome.start, outcome.ending, outcome.paid), (NOON_IN_PARIS + 300, qbid.Ending.FAILED, None))
        self.assertEqual(qbid.Workload([log[1], log[0]])[1][0], job)

    def test_an_error_names_its_cause(self):
        with self.assertRaisesRegex(qbid.NotFoundError, "absent"):
            qbid.Workload.load(self.folder / "absent")
        with self.assertRaises(qbid.FormatError) as raised:
            qbid.Policy("price = 1\nprice = prise")
        self.assertEqual(raised.exception.line, 2)


class Forecasts(PackageTest):
    def test_a_whole_log_is_forecast_as_by_the_command(self):
        log = self.write("log.csv", command("log", "--generate", 800))
        command("profile", log, "--time-zone", "Asia/Tokyo", "--predictions", self.folder / "out.csv")
        with open(self.folder / "out.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        ours = qbid.forecast(qbid.Workload.load(log, time_zone="Asia/Tokyo"))
        self.assertEqual(list(ours.columns), list(rows[0]))
        self.assertEqual(list(ours.columns["job"]), [row["job"] for row in rows])
        for name in ("predicted", "bound", "actual"):
            numpy.testing.assert_allclose(ours.columns[name], [float(row[name]) for row in rows], rtol=1e-9, atol=0.006)
        actual, predicted = ours.columns["actual"], ours.columns["predicted"]
        self.assertAlmostEqual(
            ours.score.accuracy, numpy.mean(numpy.minimum(actual, predicted) / numpy.maximum(actual, predicted))
        )

    def test_a_profiler_learns_and_is_kept(self):
        profiler, job = qbid.Profiler(), qbid.Job(user="ada", wall_time=14400, memory=2**33)
        for now in range(0, 50 * 3600, 3600):
            ticket, _ = profiler.submit(job, now)
            profiler.finish(ticket, qbid.Outcome(start=now, end=now + 600, memory=2**30))
        profiler.save(self.folder / "state")
        for kept in (
            profiler,
            qbid.Profiler.load(self.folder / "state"),
            copy.copy(profiler),
            pickle.loads(pickle.dumps(profiler)),
        ):
            self.assertAlmostEqual(kept.predict(job, 180000).estimate, 600, delta=30)
            self.assertAlmostEqual(kept.predict_memory(job, 180000).estimate / 2**30, 1, delta=0.05)
            self.assertEqual(kept.info.learned, 50)
        self.assertEqual(profiler.evidence(job, 180000)[0].run_time, 600)

    def test_a_forecast_of_ones_own(self):
        forecast = qbid.Forecast({0.75: 300, 0.25: 100}, limit=1000)
        self.assertAlmostEqual(forecast.quantile(0.5), 200, places=3)
        self.assertEqual(qbid.Forecast(60).bound, 60)
