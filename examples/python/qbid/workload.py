"""A whole log in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy
from numpy.typing import NDArray

from ._library import (
    Handle,
    Option,
    Options,
    Path,
    call,
    empty,
    ffi,
    from_c,
    get,
    lib,
    read,
    read_each,
    take_bytes,
    texts,
)
from .columns import Columns, fill
from .errors import NotFoundError
from .job import CJob, Job, job_from_c
from .records import Column, Ending, Outcome, WorkloadInfo, WorkloadSkips
from .zones import TimeZone, zone_callback

_COLUMNS = {column.name.lower(): column for column in Column}


class _Builder(Handle):
    _kind = "workload_builder"

    def __init__(self, options: dict[str, Option]) -> None:
        self._create(lib.qbid_workload_builder_new, Options(options), None)


class Workload(Handle):
    """Jobs and their outcomes in submit order, each once. It never changes."""

    _kind = "workload"
    _is_constant = True
    time_zone: TimeZone = "UTC"
    """The zone of its users' working hours."""

    def __init__(self, jobs: Iterable[tuple[Job, Outcome]]) -> None:
        builder = _Builder({})
        for job, outcome in jobs:
            call(lib.qbid_workload_builder_add_job, builder, CJob(job), outcome)
        self._create(lib.qbid_workload_build, builder)

    @classmethod
    def load(cls, *paths: Path, columns: str | None = None, time_zone: TimeZone = None, **options: Option) -> Workload:
        """Merge files or folders of any format, plain or gzipped.

        `columns` and `time_zone` are as the command's --columns and --time-zone.
        """
        builder = _Builder(options)
        get(lib.qbid_workload_builder_set_time_zone, builder, zone_callback(time_zone), None)
        if columns is not None:
            call(lib.qbid_workload_builder_set_columns, builder, columns)
        for path in paths:
            call(lib.qbid_workload_builder_add_path, builder, os.fspath(path))
        workload = cls._made_by(lib.qbid_workload_build, builder)
        info = workload.info
        workload.time_zone = time_zone or info.time_zone or ("UTC" if info.relative_times else None)
        return workload

    @classmethod
    def generate(cls, jobs: int, seed: int = 1) -> Workload:
        """Make up the log of a busy machine."""
        return cls._made_by(lib.qbid_workload_generate, jobs, seed)

    def __len__(self) -> int:
        return int(get(lib.qbid_workload_count, self))

    def __getitem__(self, index: int) -> tuple[Job, Outcome]:
        job, outcome = CJob(), empty(Outcome)
        call(lib.qbid_workload_job, self, range(len(self))[index], job, outcome)
        return job_from_c(job._raw()), from_c(Outcome, outcome)

    @property
    def info(self) -> WorkloadInfo:
        return read(WorkloadInfo, lib.qbid_workload_info, self)

    @property
    def skipped(self) -> list[WorkloadSkips]:
        """The records that were left out, by reason."""
        return read_each(WorkloadSkips, lib.qbid_workload_skips, self)

    @property
    def warnings(self) -> list[str]:
        return texts(lib.qbid_workload_warning, self)

    @property
    def ignored_columns(self) -> list[str]:
        return texts(lib.qbid_workload_ignored_column, self)

    def column(self, name: str) -> NDArray[Any]:
        """A column such as "run_time". What the log does not say is NaN or ""."""
        if name not in _COLUMNS:
            raise NotFoundError(f"no column '{name}' (known: {', '.join(_COLUMNS)})")
        column = _COLUMNS[name]
        if column >= Column.ID:
            out, size = ffi.new("char **"), ffi.new("size_t *")
            call(lib.qbid_workload_texts, self, column, out, size)
            block = take_bytes(out[0], size[0]).decode("utf-8", "surrogateescape")
            return numpy.array(block.split("\0")[:-1], dtype=object)
        values = fill(lib.qbid_workload_numbers, self, column, count=len(self))
        if column == Column.ENDING:
            endings = numpy.array([get(lib.qbid_ending_name, ending) for ending in Ending], dtype=object)
            return endings.take(values.astype(int))
        return values

    def columns(self, *names: str) -> Columns:
        """The named columns, or all those in which some job has a value."""
        present = (name for name, column in _COLUMNS.items() if get(lib.qbid_workload_has, self, column))
        return {name: self.column(name) for name in names or present}
