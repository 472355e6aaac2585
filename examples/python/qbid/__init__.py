"""Forecasts, bids and queue planning for batch schedulers, on libqbid."""

from . import _library
from .errors import (
    BusyError,
    Error,
    FileError,
    FormatError,
    InvalidError,
    LimitError,
    NotFoundError,
    OutOfMemoryError,
    RefusedError,
    UnsupportedError,
)
from .experiments import Experiment, Laboratory, experiment, lab
from .job import Job, Policy
from .market import Market, Notice
from .planner import Cluster, Planner
from .profiler import Forecast, Forecasts, Profiler, forecast
from .records import (
    Award,
    Bid,
    Condition,
    Context,
    Decision,
    Ending,
    Event,
    Facts,
    Grouping,
    IdleProvider,
    Limit,
    NodeState,
    NoticeKind,
    Offer,
    Outcome,
    Partition,
    Queued,
    Reason,
    Reservation,
    Share,
    WaitingJob,
)
from .replays import Schedule, Site, replay
from .strategy import CustomStrategy, QTable, Strategy
from .workload import Workload

__version__: str = _library.get(_library.lib.qbid_version)

__all__ = [
    "Award", "Bid", "BusyError", "Cluster", "Condition", "Context", "CustomStrategy", "Decision", "Ending", "Error",
    "Event", "Experiment", "Facts", "FileError", "Forecast", "Forecasts", "FormatError", "Grouping", "IdleProvider",
    "InvalidError", "Job", "Laboratory", "Limit", "LimitError", "Market", "NodeState", "NotFoundError", "Notice",
    "NoticeKind", "Offer", "OutOfMemoryError", "Outcome", "Partition", "Planner", "Policy", "Profiler", "QTable",
    "Queued", "Reason", "RefusedError", "Reservation", "Schedule", "Share", "Site", "Strategy", "UnsupportedError",
    "WaitingJob", "Workload", "experiment", "forecast", "lab", "replay",
]  # fmt: skip
