"""Jobs, and the rules that a site applies to them."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field, fields
from typing import Any

from ._library import Handle, Path, call, check, ffi, lib, python_text
from .errors import RefusedError
from .records import Condition, Facts, JobFields, JobNumber, JobText, Scope

_NAMES = [member.name for member in fields(JobFields)]
_NUMBERS = {name: JobNumber[name.upper()] for name in _NAMES if name.upper() in JobNumber.__members__}
_TEXTS = {name: JobText[name.upper()] for name in _NAMES if name not in _NUMBERS}


@dataclass
class Job(JobFields):
    """A job as it is known before it runs: `Job(user="ada", cpus=4, wall_time=3600)`.

    Times are seconds, and memory is bytes. A wall time of `math.inf` is no limit.
    """

    requests: dict[str, float] = field(default_factory=dict)
    """Named resources in all, such as `{"license:matlab": 1}`."""
    node_requests: dict[str, float] = field(default_factory=dict)
    """The same for each node, such as `{"gpu:a100": 2}`."""
    dependencies: dict[str, Condition] = field(default_factory=dict)
    """The identifiers of the jobs that it waits for, and how each must end."""


class CJob(Handle):
    """The library's copy of a job, for the length of a call."""

    _kind = "job"

    def __init__(self, job: Job | None = None) -> None:
        self._create(lib.qbid_job_new)
        if job is None:
            return
        if not isinstance(job, Job):
            raise TypeError(f"expected a Job, not {type(job).__name__}")
        for name, text in _TEXTS.items():
            if value := getattr(job, name):
                check(lib.qbid_job_set_text, self, text, value)
        for name, number in _NUMBERS.items():
            if (value := getattr(job, name)) == math.inf:
                check(lib.qbid_job_set_unlimited, self, number)
            elif value is not None:
                check(lib.qbid_job_set_number, self, number, value)
        for scope, requests in ((Scope.JOB, job.requests), (Scope.NODE, job.node_requests)):
            for name, amount in requests.items():
                check(lib.qbid_job_set_request, self, name, amount, scope)
        for other, condition in job.dependencies.items():
            check(lib.qbid_job_add_dependency_on, self, other, condition)


def job_from_c(pointer: Any) -> Job:
    job = Job()
    for name, text in _TEXTS.items():
        setattr(job, name, python_text(lib.qbid_job_text(pointer, text)))
    for name, number in _NUMBERS.items():
        value = lib.qbid_job_number(pointer, number, math.nan)
        if not math.isnan(value):
            setattr(job, name, value)
        elif lib.qbid_job_is_unlimited(pointer, number):
            setattr(job, name, math.inf)
    amount, scope = ffi.new("double *"), ffi.new("qbid_scope_t *")
    while name := python_text(lib.qbid_job_request(pointer, len(job.requests) + len(job.node_requests), amount, scope)):
        (job.requests if scope[0] == Scope.JOB else job.node_requests)[name] = amount[0]
    index = 0
    while other := python_text(lib.qbid_job_dependency(pointer, index)):
        job.dependencies[other] = Condition(lib.qbid_job_dependency_condition(pointer, index))
        index += 1
    return job


class Policy(Handle):
    """Rules that admit, price and score jobs, such as "when gpus > 4: admit = false"."""

    _kind = "policy"
    _is_constant = True

    def __init__(self, text: str) -> None:
        self._create(lib.qbid_policy_compile, text, "policy")

    @classmethod
    def load(cls, path: Path) -> Policy:
        return cls._made_by(lib.qbid_policy_compile_file, os.fspath(path))

    def admits(self, job: Job, facts: Facts | None = None) -> bool:
        try:
            return call(lib.qbid_policy_admit, self, CJob(job), facts)
        except RefusedError:
            return False

    def price(self, job: Job, facts: Facts | None = None) -> float:
        return self._number(lib.qbid_policy_price, job, facts)

    def score(self, job: Job, facts: Facts | None = None) -> float:
        return self._number(lib.qbid_policy_score, job, facts)

    def _number(self, function: Any, job: Job, facts: Facts | None) -> float:
        value = ffi.new("double *", math.nan)
        call(function, self, CJob(job), facts, value)
        return float(value[0])
