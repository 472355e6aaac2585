"""Market experiments, and the laboratory for traders."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._library import (
    Handle,
    Option,
    Options,
    c_text,
    call,
    callback,
    check,
    empty,
    ffi,
    invoke,
    lib,
    locked,
    read,
    read_each,
    texts,
)
from .columns import Columns, copy_lent, fill
from .job import Policy
from .market import Market
from .profiler import Profiler
from .records import (
    ExperimentGroup,
    ExperimentInfo,
    ExperimentScore,
    ExperimentSetup,
    LabColumn,
    LabGroup,
    LabInfo,
    LabScore,
    LabSide,
    Status,
)
from .replays import Site
from .strategy import CustomStrategy, Strategy
from .workload import Workload
from .zones import zone_callback

ALL_GROUPS = int(ffi.cast("size_t", -1))
JOBS_BETWEEN_INTERRUPTS = 1000


class _Experiment(Handle):
    _kind = "experiment"


class _Lab(Handle):
    _kind = "lab"


@dataclass
class Experiment:
    columns: Columns
    """A row for each job, with its bid, times and payment."""
    score: ExperimentScore
    groups: dict[str, ExperimentScore]
    """By label. That of a group of sellers starts with "sellers "."""
    info: ExperimentInfo


def _results(run: _Experiment) -> Experiment:
    info = read(ExperimentInfo, lib.qbid_experiment_info, run)
    names = texts(lib.qbid_experiment_column_name)
    groups = read_each(ExperimentGroup, lib.qbid_experiment_group, run)
    return Experiment(
        {name: fill(lib.qbid_experiment_column, run, name, count=info.arrived) for name in names},
        read(ExperimentScore, lib.qbid_experiment_score, run, ALL_GROUPS),
        {
            "sellers " * group.sells + group.label: read(ExperimentScore, lib.qbid_experiment_score, run, index)
            for index, group in enumerate(groups)
            if info.has_sellers or not group.sells
        },
        info,
    )


def experiment(
    mechanism: str | Market = "dlgm",
    jobs: Workload | Site | None = None,
    *,
    consumers: str | None = None,
    sellers: str | None = None,
    strategies: Sequence[Strategy] = (),
    profiler: Profiler | None = None,
    policy: Policy | None = None,
    settings: Mapping[str, Option] | None = None,
    **options: Option,
) -> Experiment:
    """Run a market for one seed, as `qbid market` does.

    `consumers` is a list such as "truth=47,q=2,own=1", and each "own" takes one of
    `strategies`. `settings` are as --set. The options include `workload`, `seed`,
    `machines` and `baseline`. The "cluster" market needs a log or a site.
    """
    own = list(strategies)
    handles: dict[str, Handle | None] = {
        "site" if isinstance(jobs, Site) else "workload": jobs,
        "profiler": profiler,
        "policy": policy,
    }
    words = {"consumers": consumers, "sellers": sellers}
    if isinstance(mechanism, str):
        words["mechanism"] = mechanism
    else:
        handles["market"] = mechanism
    lent = {name: handle for name, handle in handles.items() if handle is not None}
    pairs = [c_text(f"{name}={value}") for name, value in (settings or {}).items()]
    log = jobs._workload if isinstance(jobs, Site) else jobs
    members: dict[str, Any] = {
        **{name: handle._raw() for name, handle in lent.items()},
        **{name: c_text(text) for name, text in words.items() if text is not None},
        "strategies": ffi.new("qbid_strategy_t *[]", [*(strategy._raw() for strategy in own), ffi.NULL]),
        "settings": ffi.new("char *[]", [*pairs, ffi.NULL]),
        "time_zone": ffi.NULL if log is None else zone_callback(log.time_zone),
    }
    setup = empty(ExperimentSetup)
    for name, value in members.items():
        setattr(setup, name, value)

    with locked(*lent.values(), *own):
        run = _Experiment._made_by(lib.qbid_experiment_new, setup, Options(options))
        run._borrowed = (*lent.values(), *own)
        while check(lib.qbid_experiment_step, run, JOBS_BETWEEN_INTERRUPTS):
            pass
        return _results(run)


@dataclass
class Laboratory:
    trades: Columns
    """Those of the last seed."""
    score: LabScore
    groups: list[LabGroup]
    info: LabInfo


Traders = tuple[Callable[[], CustomStrategy], int]
"""What makes a trader of your own, and how many there are."""


def _add_own_traders(run: _Lab, side: LabSide, traders: Traders, keep: list[object]) -> None:
    make, count = traders

    # The laboratory owns each strategy that it is given, so it gets a second one
    # with the same callbacks.
    def create(_data: object, options: Any, out: Any, error: Any) -> Any:
        trader = make()
        keep.append(trader)
        return lib.qbid_strategy_new_custom(CustomStrategy._callbacks(trader), ffi.NULL, options, out, error)

    hook = callback("qbid_lab_trader_fn", create, int(Status.ERR_INVALID))
    keep.append(hook)
    call(lib.qbid_lab_add_custom_traders, run, side, count, hook, None)


def lab(
    buyers: str | Sequence[str | Traders] = "zip",
    sellers: str | Sequence[str | Traders] = "zip",
    seeds: int = 1,
    **options: Option,
) -> Laboratory:
    """Run Smith's double auction, as `qbid lab` does.

    A side is a list such as "zip=6,gdx=5", or several parts such as
    `[(MyTrader, 1), "zip"]`. The options include `schedule`, `periods` and `seed`.
    """
    run = _Lab._made_by(lib.qbid_lab_new, Options(options), None, 0, None, 0)
    keep: list[object] = []
    for side, parts in ((LabSide.BUYERS, buyers), (LabSide.SELLERS, sellers)):
        for part in [parts] if isinstance(parts, str) else parts:
            if isinstance(part, str):
                call(lib.qbid_lab_add_traders, run, side, part)
            else:
                _add_own_traders(run, side, part, keep)
    info = read(LabInfo, lib.qbid_lab_info, run)
    for _ in range(seeds * info.periods):
        call(lib.qbid_lab_step, run)
    count = ffi.new("size_t *")
    trades: Columns = {}
    for column in LabColumn:
        values = invoke(lib.qbid_lab_trades, run, column, count)
        trades[column.name.lower()] = copy_lent(values, count[0])
    return Laboratory(
        trades, read(LabScore, lib.qbid_lab_score, run, 0), read_each(LabGroup, lib.qbid_lab_group, run), info
    )
