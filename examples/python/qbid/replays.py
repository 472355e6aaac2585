"""Scheduling a log's jobs again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from ._library import Handle, Option, Options, call, check, empty, ffi, from_c, invoke, lib, locked, python_text, read
from .columns import Columns, new_column
from .errors import InvalidError
from .planner import Cluster, Planner, PriorityRule
from .profiler import Profiler
from .records import Grouping, ReplayColumn, ReplayInfo, SiteConfig, SiteInfo, WaitGroup
from .workload import Workload
from .zones import zone_callback

SECONDS_BETWEEN_INTERRUPTS = 86400


class Site(Handle):
    """A machine, and the jobs of a log that can run on it. It never changes."""

    _kind = "site"
    _is_constant = True

    def __init__(
        self,
        workload: Workload,
        cluster: Cluster | None = None,
        scheduler: Mapping[str, Option] | None = None,
        queue: str | None = None,
        **options: Option,
    ) -> None:
        """Without a cluster or the option `cpus`, the machine is inferred from the log.

        `scheduler` has the options of the "site" planner, and `queue` keeps one partition.
        """
        config, settings = None, Options(scheduler or {})
        if cluster is not None:
            config = empty(SiteConfig)
            config.cluster, config.scheduler = cluster._raw(), settings._raw()
        elif scheduler:
            raise InvalidError("a scheduler's options need a cluster")
        with locked(cluster):
            self._create(lib.qbid_site_new, workload, config, queue, Options(options))
        self._workload = workload

    def planner(self, name: str = "default", **options: Option) -> Planner:
        """A planner for this machine and its fair share."""
        return Planner._made_by(lib.qbid_site_planner, self, name, Options(options))

    @property
    def info(self) -> SiteInfo:
        return read(SiteInfo, lib.qbid_site_info, self)


class _Replay(Handle):
    _kind = "replay"


class _WaitStats(Handle):
    _kind = "wait_stats"


@dataclass
class Schedule:
    columns: Columns
    """job, user, submit, eligible, start, end, wait, cpus and nodes. A refused job's start is NaN."""
    mean_wait: float
    longest_wait: float
    slowdown: float
    """The mean bounded slowdown."""
    groups: dict[Grouping, list[WaitGroup]]
    info: ReplayInfo


def _column(run: _Replay, column: ReplayColumn, jobs: int) -> NDArray[numpy.float64]:
    values, pointer = new_column(jobs)
    call(lib.qbid_replay_column, run, column, 0, jobs, pointer)
    return values


def _nodes(site: Site, run: _Replay, jobs: int) -> NDArray[Any]:
    cluster = invoke(lib.qbid_site_config, site).cluster
    names: list[str] = []
    while name := python_text(lib.qbid_cluster_node_name(cluster, len(names))):
        names.append(name)
    lists = numpy.full(jobs, "", dtype=object)
    count, pointer = ffi.new("size_t *"), run._raw()
    for job in range(jobs if names else 0):
        nodes = lib.qbid_replay_nodes(pointer, job, count)
        lists[job] = " ".join([names[nodes[i]] for i in range(count[0])])
    return lists


def _schedule(site: Site, run: _Replay) -> Schedule:
    info = read(ReplayInfo, lib.qbid_replay_info, run)
    records = _column(run, ReplayColumn.RECORD, info.jobs).astype(int)
    columns: Columns = {"job": site._workload.column("id")[records], "user": site._workload.column("user")[records]}
    for name in ("submit", "eligible", "start", "end", "cpus"):
        columns[name] = _column(run, ReplayColumn[name.upper()], info.jobs)
    columns["wait"] = columns["start"] - columns["eligible"]
    columns["nodes"] = _nodes(site, run, info.jobs)

    stats = _WaitStats._made_by(lib.qbid_wait_stats_new, site)
    call(lib.qbid_wait_stats_add, stats, run, None)
    groups: dict[Grouping, list[WaitGroup]] = {grouping: [] for grouping in Grouping}
    for grouping, found in groups.items():
        while group := invoke(lib.qbid_wait_stats_group, stats, grouping, len(found)):
            found.append(from_c(WaitGroup, group))
    whole = groups[Grouping.ALL_JOBS][0]
    return Schedule(columns, whole.wait.mean, whole.longest, whole.slowdown.mean, groups, info)


def replay(
    site: Site,
    planner: Planner | str | None = "default",
    profiler: Profiler | str | None = "neural",
    priority: PriorityRule | None = None,
    **options: Option,
) -> Schedule:
    """Run the site's jobs once under a planner; None gives the log's own schedule.

    Without a profiler the planner goes by requests. The options are those of
    qbid_replay_new(), such as `shake` and `seed`.
    """
    if isinstance(planner, str):
        planner = site.planner(planner)
    if isinstance(profiler, str):
        profiler = Profiler(profiler, learn_memory=False) if planner else None
    if planner and priority:
        planner.set_priority_rule(priority)
    with locked(planner, profiler):
        raw = [None if handle is None else handle._raw() for handle in (planner, profiler)]
        run = _Replay._made_by(lib.qbid_replay_new, site, *raw, Options(options))
        invoke(lib.qbid_replay_set_time_zone, run, zone_callback(site._workload.time_zone), None)
        while (until := read(ReplayInfo, lib.qbid_replay_info, run).next) < numpy.inf:
            check(lib.qbid_replay_run, run, until + SECONDS_BETWEEN_INTERRUPTS)
        return _schedule(site, run)
