"""Bidding strategies, built in or your own, and Q-tables."""

from __future__ import annotations

import math
import pickle
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy

from ._library import (
    Option,
    Options,
    Saved,
    call,
    callback,
    empty,
    ffi,
    from_c,
    invoke,
    lib,
    locked,
    python_text,
    read,
    to_c,
)
from .columns import Columns
from .errors import InvalidError
from .job import CJob, Job, Policy, job_from_c
from .records import Bid, Context, Decision, Event, Offer, Outcome, Qentry, StrategyInfo

C = TypeVar("C", bound="CustomStrategy")


class QTable(Saved):
    """The value that each tried action has had in each state."""

    _kind = "qtable"

    def __init__(self, **options: Option) -> None:
        self._create(lib.qbid_qtable_new, Options(options))

    def update(self, state: int, action: int, reward: float, next_state: int | None = None) -> None:
        following = None if next_state is None else ffi.new("uint64_t *", next_state)
        call(lib.qbid_qtable_update, self, state, action, reward, following)

    def set(self, state: int, action: int, value: float, visits: int = 1) -> None:
        call(lib.qbid_qtable_set, self, state, action, value, visits)

    def get(self, state: int, action: int) -> Qentry:
        return read(Qentry, lib.qbid_qtable_get, self, state, action)

    def best_action(self, state: int) -> Qentry:
        return read(Qentry, lib.qbid_qtable_best_action, self, state)

    def columns(self) -> Columns:
        """state, name, action, visits and value, for each entry."""
        entries: list[Qentry] = []

        def visit(entry: Any, _data: object) -> bool:
            entries.append(from_c(Qentry, entry))
            return True

        with locked(self):
            invoke(lib.qbid_qtable_each, self, callback("qbid_qtable_visit_fn", visit, False), None)
            names = [python_text(invoke(lib.qbid_qtable_state_name, self, entry.state)) for entry in entries]
        types = {"state": "uint64", "action": "int64", "visits": "int64", "value": "float64"}
        columns: Columns = {
            key: numpy.array([getattr(entry, key) for entry in entries], dtype) for key, dtype in types.items()
        }
        return {**columns, "name": numpy.array(names, dtype=object)}


class Strategy(Saved):
    """A buyer, or with `side="seller"` a seller. Prices are money per hour."""

    _kind = "strategy"

    def __init__(self, name: str = "adaptive", **options: Option) -> None:
        self._create(lib.qbid_strategy_new, name, Options(options))

    def set_policy(self, policy: Policy | None) -> None:
        call(lib.qbid_strategy_set_policy, self, policy)

    def set_budget(self, money: float) -> None:
        call(lib.qbid_strategy_set_budget, self, money)

    def bid(self, job: Job, context: Context | None = None) -> tuple[int, Bid]:
        """The ticket names the bid until `update` or `cancel`."""
        return self._order(lib.qbid_strategy_bid, CJob(job), context)

    def ask(self, cost: float, context: Context | None = None) -> tuple[int, Bid]:
        return self._order(lib.qbid_strategy_ask, cost, context)

    def revise(self, ticket: int, context: Context | None = None) -> Bid:
        return read(Bid, lib.qbid_strategy_revise, self, ticket, context)

    def select_offer(self, ticket: int, offers: Sequence[Offer]) -> Offer:
        listed = list(offers)
        ours = [to_c(offer, []) for offer in listed]
        array, chosen = ffi.new("qbid_offer_t[]", [offer[0] for offer in ours]), ffi.new("size_t *")
        call(lib.qbid_strategy_select_offer, self, ticket, array, ffi.sizeof(Offer.c_type), len(array), chosen)
        return listed[int(chosen[0])]

    def observe(self, event: Event, active: bool = True) -> None:
        call(lib.qbid_strategy_observe, self, event, active)

    def update(self, ticket: int, outcome: Outcome) -> None:
        call(lib.qbid_strategy_update, self, ticket, outcome)

    def cancel(self, ticket: int) -> None:
        call(lib.qbid_strategy_cancel, self, ticket)

    def job_class(self, job: Job, context: Context | None = None) -> int:
        """A job's state in the Q-table."""
        state = ffi.new("uint64_t *")
        call(lib.qbid_strategy_job_class, self, CJob(job), context, state)
        return int(state[0])

    def qtable(self) -> QTable:
        """A copy of a "q" strategy's table."""
        with locked(self):
            table = invoke(lib.qbid_strategy_qtable, self)
            if not table:
                raise InvalidError('only the strategy "q" has a Q-table')
            return QTable._made_by(lib.qbid_qtable_clone, table)

    def set_qtable(self, table: QTable) -> None:
        call(lib.qbid_strategy_set_qtable, self, table)

    @property
    def info(self) -> StrategyInfo:
        return read(StrategyInfo, lib.qbid_strategy_info, self)

    def _order(self, function: Any, subject: object, context: Context | None) -> tuple[int, Bid]:
        bid, ticket = empty(Bid), ffi.new("qbid_ticket_t *")
        call(function, self, subject, context, bid, ticket)
        return ticket[0], from_c(Bid, bid)


class CustomStrategy(Strategy):
    """Subclass it and define `price`. None of the four hooks may call this strategy.

    Saving pickles the attributes whose names do not start with "_", so load only
    state that you trust.
    """

    def __init__(self, **options: Option) -> None:
        self._create(lib.qbid_strategy_new_custom, self._callbacks(), None, Options(options))

    def price(self, job: Job | None, terms: Decision, context: Context) -> float:
        """The bid or ask, or a negative number to abstain. An ask or a revision has no job."""
        raise NotImplementedError("a custom strategy defines price()")

    def rate_offer(self, decision: Decision, offer: Offer, utility: float) -> float:
        """The offer with the highest rating is taken."""
        return utility

    def see(self, event: Event, active: bool) -> None:
        """Called for each public order or trade."""

    def learn(self, decision: Decision, outcome: Outcome, utility: float) -> None:
        """Called when a job, or a task of an array, has ended."""

    @classmethod
    def from_bytes(cls: type[C], state: bytes) -> C:
        strategy = super().from_bytes(state)
        call(lib.qbid_strategy_set_callbacks, strategy, strategy._callbacks(), None)
        return strategy

    def _save(self, _data: object, size: Any) -> Any:
        state = pickle.dumps({key: value for key, value in vars(self).items() if not key.startswith("_")})
        self._saved = ffi.from_buffer(state)
        size[0] = len(state)
        return self._saved

    def _load(self, _data: object, state: Any, size: int) -> bool:
        vars(self).update(pickle.loads(bytes(ffi.buffer(state, size))))
        return True

    def _callbacks(self) -> Any:
        """The record of callbacks, which this object keeps alive."""
        if "_record" in vars(self):
            return self._record
        hooks: dict[str, tuple[Any, object]] = {
            "price": (
                lambda _, job, terms, context: self.price(
                    job_from_c(job) if job else None,
                    from_c(Decision, terms),
                    from_c(Context, context) if context else Context(),
                ),
                math.nan,
            ),
            "rate_offer": (
                lambda _, decision, offer, utility: self.rate_offer(
                    from_c(Decision, decision), from_c(Offer, offer), utility
                ),
                math.nan,
            ),
            "learn_outcome": (
                lambda _, decision, outcome, utility: self.learn(
                    from_c(Decision, decision), from_c(Outcome, outcome), utility
                ),
                None,
            ),
            "save": (self._save, ffi.NULL),
            "load": (self._load, False),
        }
        # A market sends its many events only to those that listen.
        if type(self).see is not CustomStrategy.see:
            hooks["observe"] = (lambda _, event, active: self.see(from_c(Event, event), active), None)
        record = ffi.new("qbid_strategy_callbacks_t *", {"size": ffi.sizeof("qbid_strategy_callbacks_t")})
        self._hooks = {name: callback(ffi.typeof(getattr(record, name)), *hook) for name, hook in hooks.items()}
        for name, hook in self._hooks.items():
            setattr(record, name, hook)
        self._record: Any = record
        return record
