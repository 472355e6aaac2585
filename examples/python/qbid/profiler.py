"""Forecasts of run times and memory, for one job or for a whole log."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy

from ._library import Handle, Option, Options, Saved, call, check, ffi, from_c, get, invoke, lib, locked, read
from .columns import Columns, copy_lent
from .job import CJob, Job
from .records import Evidence, Outcome, ProfilerInfo, Score, ScoringColumn, ScoringInfo
from .workload import Workload
from .zones import TimeZone, zone_callback

MOST_EVIDENCE = 64
JOBS_BETWEEN_INTERRUPTS = 10_000


class Forecast(Handle):
    """A distribution of a run time in seconds, or of memory in bytes."""

    _kind = "forecast"
    _is_constant = True

    def __init__(self, quantiles: float | Mapping[float, float], limit: float = 0) -> None:
        """A forecast of your own, from one value or from `{level: value}`."""
        self._create(lib.qbid_forecast_new)
        if isinstance(quantiles, Mapping):
            pairs = sorted(quantiles.items())
            levels, values = (ffi.new("double[]", [pair[i] for pair in pairs]) for i in (0, 1))
            call(lib.qbid_forecast_set_quantiles, self, levels, values, len(pairs), limit)
        else:
            call(lib.qbid_forecast_set_wall_time, self, quantiles, limit)

    @property
    def estimate(self) -> float:
        return float(get(lib.qbid_forecast_estimate, self))

    @property
    def bound(self) -> float:
        """What at least 95% of such jobs keep to."""
        return float(get(lib.qbid_forecast_bound, self))

    @property
    def mean(self) -> float:
        return float(get(lib.qbid_forecast_mean, self))

    def quantile(self, level: float) -> float:
        return float(get(lib.qbid_forecast_quantile, self, level))

    def remaining(self, elapsed: float) -> float:
        """The median of the seconds left to a job that has run for so long."""
        return float(get(lib.qbid_forecast_remaining, self, elapsed))

    def __repr__(self) -> str:
        return f"Forecast(estimate={self.estimate:g}, bound={self.bound:g})"


class Profiler(Saved):
    """Learns from a site's jobs. Its options are those of `qbid profile --set`."""

    _kind = "profiler"

    def __init__(self, model: str = "neural", **options: Option) -> None:
        self._create(lib.qbid_profiler_new, model, Options(options))

    def set_time_zone(self, zone: TimeZone) -> None:
        """Users keep local hours. The zone is UTC at first, and is not saved."""
        get(lib.qbid_profiler_set_time_zone, self, zone_callback(zone), None)

    def submit(self, job: Job, now: float) -> tuple[int, Forecast]:
        """Forecast a job that has arrived. The ticket names it until it ends."""
        forecast, ticket = Forecast._made_by(lib.qbid_forecast_new), ffi.new("qbid_ticket_t *")
        call(lib.qbid_profiler_submit, self, CJob(job), now, forecast, ticket)
        return ticket[0], forecast

    def refresh(self, ticket: int, now: float) -> Forecast:
        """Forecast a waiting job again."""
        return self._forecast(lib.qbid_profiler_refresh, ticket, now)

    def start(self, ticket: int, now: float, task: int = 0) -> None:
        call(lib.qbid_profiler_start, self, ticket, task, now)

    def finish(self, ticket: int, outcome: Outcome) -> None:
        call(lib.qbid_profiler_finish, self, ticket, outcome)

    def cancel(self, ticket: int) -> None:
        call(lib.qbid_profiler_cancel, self, ticket)

    def learn(self, job: Job, outcome: Outcome) -> None:
        """Learn from a job that has no ticket."""
        call(lib.qbid_profiler_learn, self, CJob(job), outcome)

    def advance(self, now: float) -> None:
        """Learn the outcomes up to `now` that `forecast()` held back."""
        call(lib.qbid_profiler_advance, self, now)

    def predict(self, job: Job, now: float) -> Forecast:
        return self._forecast(lib.qbid_profiler_predict, CJob(job), now)

    def predict_memory(self, job: Job, now: float) -> Forecast:
        return self._forecast(lib.qbid_profiler_predict_memory, CJob(job), now)

    def evidence(self, job: Job, now: float) -> list[Evidence]:
        """The earlier jobs that `predict` leans on, the heaviest first."""
        found, count = ffi.new("qbid_evidence_t[]", MOST_EVIDENCE), ffi.new("size_t *")
        call(lib.qbid_profiler_evidence, self, CJob(job), now, found, ffi.sizeof(found[0]), len(found), count)
        return [from_c(Evidence, found[i]) for i in range(count[0])]

    @property
    def info(self) -> ProfilerInfo:
        return read(ProfilerInfo, lib.qbid_profiler_info, self)

    def _forecast(self, function: Any, subject: object, now: float) -> Forecast:
        forecast = Forecast._made_by(lib.qbid_forecast_new)
        call(function, self, subject, now, forecast)
        return forecast


class _Scoring(Handle):
    _kind = "scoring"


@dataclass
class Forecasts:
    columns: Columns
    """job, user, submit, requested, actual, predicted and bound, for each scored job."""
    score: Score
    info: ScoringInfo
    """Why the other jobs were not scored."""


def forecast(workload: Workload, profiler: Profiler | None = None, **options: Option) -> Forecasts:
    """Forecast each job of a log from what was known before it, as `qbid profile` does.

    The options are `target`, `at` and `requested_only`. A profiler of your own
    keeps what it learns, and takes the workload's time zone.
    """
    if profiler is None:
        profiler = Profiler(learn_memory=options.get("target") == "memory")
    profiler.set_time_zone(workload.time_zone)
    with locked(profiler):
        scoring = _Scoring._made_by(lib.qbid_scoring_new, workload, profiler._raw(), Options(options))
        while check(lib.qbid_scoring_step, scoring, JOBS_BETWEEN_INTERRUPTS):
            pass
        columns = {"job": workload.column("id"), **workload.columns("user", "submit")}
        for name in ("requested", "actual", "predicted", "bound"):
            values = invoke(lib.qbid_scoring_column, scoring, ScoringColumn[name.upper()])
            columns[name] = copy_lent(values, len(workload))
        scored = ~numpy.isnan(columns["predicted"])
        return Forecasts(
            {name: values[scored] for name, values in columns.items()},
            read(Score, lib.qbid_scoring_score, scoring, None, 0),
            read(ScoringInfo, lib.qbid_scoring_info, scoring),
        )
