"""Markets, with a built-in mechanism or your own."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ._library import Option, Options, Saved, call, callback, check, empty, ffi, from_c, get, lib, locked, read
from .job import CJob, Job
from .planner import Cluster
from .records import (
    Award,
    Bid,
    Context,
    Ending,
    Event,
    IdleProvider,
    MarketJobInfo,
    MarketProviderInfo,
    Offer,
    Outcome,
    WaitingJob,
)
from .records import Notice as NoticeFields

ANY_PROVIDER = 2**64 - 1


@dataclass
class Notice(NoticeFields):
    """A start, an end with its outcome, or a public event."""

    outcome: Outcome | None = None
    event: Event | None = None


Mechanism = Callable[[float, list[WaitingJob], list[IdleProvider]], "Award | None"]
"""Given the time, the waiting jobs and the idle providers, starts one job or none."""


def _callbacks(mechanism: Mechanism) -> tuple[Any, Any]:
    def allocate(_data: object, state: Any, out: Any) -> None:
        out.ticket, out.price = state.jobs[0].ticket, math.nan  # Fails the call if the mechanism raises.
        jobs = [from_c(WaitingJob, state.jobs[i]) for i in range(state.job_count)]
        providers = [from_c(IdleProvider, state.providers[i]) for i in range(state.provider_count)]
        award = mechanism(state.now, jobs, providers) or Award()
        out.ticket, out.provider, out.fee, out.wake, out.price = (
            award.ticket,
            award.provider,
            award.fee,
            award.wake,
            award.price,
        )

    record = ffi.new("qbid_mechanism_callbacks_t *", {"size": ffi.sizeof("qbid_mechanism_callbacks_t")})
    hook = callback(ffi.typeof(record.allocate), allocate)
    record.allocate = hook
    return record, hook


class Market(Saved):
    """Its clock starts at 0, and moves only in `advance`."""

    _kind = "market"

    def __init__(self, mechanism: str | Mechanism = "dlgm", **options: Option) -> None:
        if isinstance(mechanism, str):
            self._create(lib.qbid_market_new, mechanism, Options(options))
        elif options:
            raise TypeError("a mechanism of your own takes no options")
        else:
            record, hook = _callbacks(mechanism)
            self._create(lib.qbid_market_new_custom, record, None)
            self._hook = hook

    def set_mechanism(self, mechanism: Mechanism) -> None:
        """Give a market its own mechanism again after a load."""
        record, hook = _callbacks(mechanism)
        with locked(self):
            check(lib.qbid_market_set_callbacks, self, record, None)
            self._hook = hook

    def add_provider(self, cluster: Cluster | None = None) -> None:
        """Add a machine that fits every job, or a cluster to the "cluster" market."""
        call(lib.qbid_market_add_provider if cluster is None else lib.qbid_market_add_cluster, self, cluster)

    def ask(self, provider: int, ask: Bid | None) -> None:
        call(lib.qbid_market_ask, self, provider, ask)

    def context(self, job: Job) -> Context:
        return read(Context, lib.qbid_market_context, self, CJob(job))

    def quote(self, job: Job, bid: Bid, most: int = 1024) -> list[Offer]:
        offers, count = ffi.new("qbid_offer_t[]", most), ffi.new("size_t *")
        call(lib.qbid_market_quote, self, CJob(job), bid, offers, ffi.sizeof(Offer.c_type), len(offers), count)
        return [from_c(Offer, offers[i]) for i in range(min(count[0], len(offers)))]

    def accept(self, job: Job, bid: Bid, provider: int = ANY_PROVIDER, tag: int = 0) -> int:
        """Place a job, and return its ticket. Its notices carry the tag."""
        ticket = ffi.new("qbid_ticket_t *")
        call(lib.qbid_market_accept, self, CJob(job), bid, provider, tag, ticket)
        return int(ticket[0])

    def rebid(self, ticket: int, bid: Bid) -> None:
        call(lib.qbid_market_rebid, self, ticket, bid)

    def withdraw(self, ticket: int) -> None:
        call(lib.qbid_market_withdraw, self, ticket)

    def complete(self, ticket: int, ending: Ending = Ending.COMPLETED) -> None:
        call(lib.qbid_market_complete, self, ticket, ending)

    def complete_after(self, ticket: int, run_time: float) -> None:
        call(lib.qbid_market_complete_after, self, ticket, run_time)

    def notices(self, until: float = math.inf) -> Iterator[Notice]:
        """Move the clock, stopping at each notice so that you can act on it."""
        record = empty(Notice)
        while True:
            with locked(self):
                if not check(lib.qbid_market_advance, self, until, record):
                    return
                notice = Notice(**vars(from_c(NoticeFields, record)))
                notice.outcome = from_c(Outcome, record.outcome) if record.outcome else None
                notice.event = from_c(Event, record.event) if record.event else None
            yield notice

    def advance(self, until: float = math.inf) -> list[Notice]:
        return list(self.notices(until))

    @property
    def now(self) -> float:
        return float(get(lib.qbid_market_now, self))

    def job_info(self, ticket: int) -> MarketJobInfo:
        return read(MarketJobInfo, lib.qbid_market_job_info, self, ticket)

    def provider_info(self, provider: int) -> MarketProviderInfo:
        return read(MarketProviderInfo, lib.qbid_market_provider_info, self, provider)
