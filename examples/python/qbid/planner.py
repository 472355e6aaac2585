"""Clusters, and the planner that decides what starts on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

from ._library import (
    Handle,
    Option,
    Options,
    Saved,
    call,
    callback,
    check,
    empty,
    ffi,
    from_c,
    get,
    invoke,
    lib,
    locked,
    python_text,
    read,
)
from .job import CJob, Job, Policy
from .profiler import Forecast
from .records import (
    ClusterInfo,
    Limit,
    NodeState,
    Partition,
    Plan,
    PlannerInfo,
    Queued,
    Reservation,
    Share,
    StartEstimate,
)

PriorityRule = Callable[[Queued, float], float]
"""Gives a waiting job's priority at a time. The highest goes first."""


def _priority_callback(rule: PriorityRule) -> object:
    return callback("qbid_priority_fn", lambda job, now, _: rule(from_c(Queued, job), now), math.nan)


class Cluster(Handle):
    """Nodes, partitions, limits and shares. Nodes go by host lists such as "n[01-16]"."""

    _kind = "cluster"

    def __init__(self) -> None:
        self._create(lib.qbid_cluster_new)

    def add_nodes(
        self,
        nodes: str,
        cpus: float,
        memory: float = 0,
        resources: Mapping[str, float] | None = None,
        features: str = "",
    ) -> None:
        """`resources` are those of each node, such as `{"gpu:a100": 4}`."""
        call(lib.qbid_cluster_add_nodes, self, nodes, cpus, memory)
        try:
            for name, amount in (resources or {}).items():
                call(lib.qbid_cluster_set_node_resource, self, nodes, name, amount)
            call(lib.qbid_cluster_set_node_features, self, nodes, features)
        except Exception:
            self.remove_nodes(nodes)
            raise

    def remove_nodes(self, nodes: str) -> None:
        call(lib.qbid_cluster_remove_nodes, self, nodes)

    def set_total(self, resource: str, amount: float) -> None:
        """Set what belongs to no node: licences, "power", or the "cpu" of a pool."""
        call(lib.qbid_cluster_set_total, self, resource, amount)

    def total(self, resource: str) -> float:
        return float(get(lib.qbid_cluster_total, self, resource))

    def set_partition(self, partition: Partition) -> None:
        call(lib.qbid_cluster_set_partition, self, partition)

    def add_to_partition(self, partition: str, nodes: str) -> None:
        call(lib.qbid_cluster_add_to_partition, self, partition, nodes)

    def add_reservation(self, reservation: Reservation, nodes: str | None = None) -> None:
        call(lib.qbid_cluster_add_reservation, self, reservation, nodes)

    def set_limit(self, limit: Limit) -> None:
        call(lib.qbid_cluster_set_limit, self, limit)

    def set_share(self, share: Share) -> None:
        call(lib.qbid_cluster_set_share, self, share)

    @property
    def info(self) -> ClusterInfo:
        return read(ClusterInfo, lib.qbid_cluster_info, self)


class Planner(Saved):
    """A queue and its machine. You name each job by a key of your choice."""

    _kind = "planner"

    def __init__(self, machine: Cluster | float, name: str = "default", **options: Option) -> None:
        """The machine is a cluster, or the processors of a pool."""
        self._create(lib.qbid_planner_new, name, Options(options))
        call(
            lib.qbid_planner_set_cluster if isinstance(machine, Cluster) else lib.qbid_planner_set_capacity,
            self,
            machine,
        )

    def set_policy(self, policy: Policy | None) -> None:
        call(lib.qbid_planner_set_policy, self, policy)

    def set_priority_rule(self, rule: PriorityRule | None) -> None:
        """The rule is not saved, and must not call this planner."""
        ask = None if rule is None else _priority_callback(rule)
        with locked(self):
            invoke(lib.qbid_planner_set_priority_rule, self, ask, None)
            self._rule = ask

    def set_node_state(self, nodes: str, state: NodeState) -> None:
        call(lib.qbid_planner_set_node_state, self, nodes, state)

    def submit(self, key: int, job: Job, now: float, forecast: Forecast | None = None) -> None:
        call(lib.qbid_planner_submit, self, key, CJob(job), forecast, now)

    def plan(self, now: float) -> tuple[list[int], float]:
        """The keys of the jobs to start now, and when to plan again at the latest."""
        plan = empty(Plan)
        with locked(self):
            check(lib.qbid_planner_plan, self, now, plan)
            return [plan.keys[i] for i in range(plan.count)], plan.wake

    def nodes(self, key: int) -> list[str]:
        """Where a job runs, or where the last plan would start it."""
        count = ffi.new("size_t *")
        with locked(self):
            nodes = invoke(lib.qbid_planner_nodes, self, key, count)
            cluster = invoke(lib.qbid_planner_cluster, self)
            return [python_text(lib.qbid_cluster_node_name(cluster, nodes[i])) for i in range(count[0])]

    def start(self, key: int, now: float) -> None:
        call(lib.qbid_planner_start, self, key, now)

    def finish(self, key: int, now: float, failed: bool = False) -> None:
        call(lib.qbid_planner_fail if failed else lib.qbid_planner_finish, self, key, now)

    def cancel(self, key: int, now: float) -> None:
        call(lib.qbid_planner_cancel, self, key, now)

    def hold(self, key: int, now: float) -> None:
        call(lib.qbid_planner_hold, self, key, now)

    def release(self, key: int, now: float) -> None:
        call(lib.qbid_planner_release, self, key, now)

    def requeue(self, key: int, now: float) -> None:
        call(lib.qbid_planner_requeue, self, key, now)

    def set_forecast(self, key: int, forecast: Forecast) -> None:
        call(lib.qbid_planner_set_forecast, self, key, forecast)

    def set_priority(self, key: int, priority: float) -> None:
        call(lib.qbid_planner_set_priority, self, key, priority)

    def queue(self, now: float) -> list[Queued]:
        """Every job in the queue's order, with its expected start and why it waits."""
        count, stride = ffi.new("size_t *"), ffi.sizeof(Queued.c_type)
        with locked(self):
            check(lib.qbid_planner_list, self, now, None, stride, 0, count)
            jobs = ffi.new("qbid_queued_t[]", count[0])
            check(lib.qbid_planner_list, self, now, jobs, stride, len(jobs), count)
            return [from_c(Queued, jobs[i]) for i in range(min(count[0], len(jobs)))]

    def estimate(self, job: Job, now: float, forecast: Forecast | None = None) -> StartEstimate:
        """When a job would start if it were submitted now."""
        return read(StartEstimate, lib.qbid_planner_estimate_new, self, CJob(job), forecast, 1, now)

    @property
    def info(self) -> PlannerInfo:
        return read(PlannerInfo, lib.qbid_planner_info, self)
