"""Reads an SWF log, and describes each job by what was known at its submit."""

import collections
import dataclasses
import gzip
import math

import numpy as np

MISSING = math.nan
RECENT = 12
FEATURES = 72
DAY = 86400


@dataclasses.dataclass
class Log:
    """The jobs that have a run time and a request, as arrays in submit order."""

    submit: np.ndarray
    start: np.ndarray
    end: np.ndarray
    request: np.ndarray
    actual: np.ndarray
    cpus: np.ndarray
    labels: np.ndarray  # Memory, status, user, group, executable and queue.


def read_log(path):
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="latin-1") as file:
        table = np.loadtxt(file, comments=";", usecols=range(15), ndmin=2)
    table = table[(table[:, 3] > 0) & (table[:, 8] > 0)]
    table = table[table[:, 1].argsort(kind="stable")]
    _, submit, wait, run, given, _, _, asked, request = table.T[:9]
    start = submit + wait.clip(min=0)
    cpus = np.where(asked > 0, asked, given).clip(min=1)
    return Log(submit, start, start + run, request, run.clip(max=request), cpus, table[:, 9:])


# `limit`, `time` and `width` are logarithms of the request, run time and processors.
Job = collections.namedtuple(
    "Job", "submit start end limit time width memory status user group executable queue"
)


class Finished:
    """The finished jobs of one group, such as a user's jobs with one request."""

    __slots__ = ("recent", "spread", "count", "level", "swing", "at_limit", "end")

    def __init__(self):
        self.recent = collections.deque(maxlen=RECENT)
        self.count = 0

    def add(self, job):
        if not self.count:
            self.level, self.swing, self.at_limit = job.time, 0.0, 0.0
        self.count += 1
        rate = 1 / min(self.count, 10)
        surprise = job.time - self.level
        self.level += rate * surprise
        self.swing += rate * (abs(surprise) - self.swing)
        self.at_limit += rate * ((job.limit - job.time <= 0.02) - self.at_limit)
        self.end = job.end
        self.recent.appendleft(job.time)
        ranked = sorted(self.recent)
        self.spread = ranked[0], ranked[len(ranked) // 2], ranked[-1]

    def describe(self, job):
        if not self.count:
            return (MISSING,) * 11
        limit, recent, (least, median, most) = job.limit, self.recent, self.spread
        return (
            recent[0] - limit,
            recent[1] - limit if self.count > 1 else MISSING,
            recent[2] - limit if self.count > 2 else MISSING,
            least - limit,
            median - limit,
            most - limit,
            self.count,
            self.level - limit,
            self.swing,
            self.at_limit,
            job.submit - self.end,
        )


class Pending:
    """The unfinished jobs of one group."""

    __slots__ = ("starts", "count", "last_submit")

    def __init__(self):
        self.starts = {}
        self.count = 0
        self.last_submit = MISSING

    def submit(self, job):
        oldest = newest = MISSING
        if self.starts:
            starts = self.starts.values()
            oldest = math.log1p(job.submit - next(iter(starts))) - job.limit
            newest = math.log1p(job.submit - next(reversed(starts))) - job.limit
        row = len(self.starts), oldest, newest, self.count, job.submit - self.last_submit
        self.count += 1
        self.last_submit = job.submit
        return row


class History:
    """All that a scheduler could know, fed one event at a time."""

    def __init__(self):
        self.finished = collections.defaultdict(Finished)
        self.pending = collections.defaultdict(Pending)
        self.latest = collections.defaultdict(lambda: collections.deque(maxlen=3))
        self.shares = {}
        self.groups = {}

    @staticmethod
    def share_keys(job):
        return ("user", job.user), ("limit", job.limit), ("queue", job.queue), ("group", job.group)

    def submit(self, number, job):
        program = job.user, job.width, job.executable
        twins = *program, job.limit, job.queue, job.memory
        finished = [self.finished[key] for key in (job.user, (job.user, job.limit), program, twins)]
        pending = self.pending[job.user], self.pending[twins]
        self.groups[number] = finished, pending

        day, second = divmod(job.submit, DAY)
        row = [job.limit, job.width, job.memory, job.queue, job.user, job.group, second, day % 7]
        for group in finished:
            row += group.describe(job)
        if latest := self.latest[job.user]:
            last, earlier = latest[-1], latest[0]
            row += last.time, last.time - last.limit, earlier.time - earlier.limit
            row += last.limit - job.limit, last.width - job.width, last.status
        else:
            row += (MISSING,) * 6
        for group in pending:
            row += group.submit(job)
        row += [self.shares.get(key, MISSING) for key in self.share_keys(job)]
        return row

    def start(self, number, job):
        for group in self.groups[number][1]:
            group.starts[number] = job.start

    def finish(self, number, job):
        finished, pending = self.groups.pop(number)
        for group in finished:
            group.add(job)
        for group in pending:
            del group.starts[number]
            group.count -= 1
        self.latest[job.user].append(job)
        share = job.time - job.limit
        for key in self.share_keys(job):
            usual = self.shares.get(key, share)
            self.shares[key] = usual + 0.05 * (share - usual)


def describe_jobs(log):
    """One row of features for each job. Column 8 is the user's last run time."""
    logarithms = np.log([log.request, log.actual, log.cpus])
    columns = np.vstack([log.submit, log.start, log.end, logarithms, log.labels.T])
    jobs = list(map(Job._make, columns.T.tolist()))
    starts = collections.deque(log.start.argsort(kind="stable").tolist())
    ends = collections.deque(log.end.argsort(kind="stable").tolist())
    history = History()
    rows = np.empty((len(jobs), FEATURES), np.float32)
    for number, job in enumerate(jobs):
        while starts[0] < number and jobs[starts[0]].start <= job.submit:
            history.start(starts[0], jobs[starts.popleft()])
        while jobs[ends[0]].end <= job.submit:
            history.finish(ends[0], jobs[ends.popleft()])
        rows[number] = history.submit(number, job)
    return rows
