"""Local time for the library, which reads no environment of its own."""

from __future__ import annotations

import datetime
import functools
import re
import zoneinfo
from typing import Any, Union

from ._library import callback
from .errors import InvalidError

TimeZone = Union[str, datetime.tzinfo, None]
"""A name such as "Europe/Paris", an offset such as "+01:00", or None for this machine's."""

QUARTER_HOUR = 900


def find_zone(zone: TimeZone) -> datetime.tzinfo | None:
    if not isinstance(zone, str):
        return zone
    if re.fullmatch(r"[+-]\d\d:\d\d", zone):
        return datetime.datetime.strptime(zone, "%z").tzinfo
    try:
        return zoneinfo.ZoneInfo(zone)
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        raise InvalidError(f"'{zone}' is not a time zone such as Europe/Paris or +01:00") from None


@functools.lru_cache(maxsize=None)
def zone_callback(zone: TimeZone) -> Any:
    """It is never released, as handles pass a zone on to one another."""
    found = find_zone(zone)

    # Offsets change on a quarter hour, and a log asks about each many times.
    @functools.lru_cache(maxsize=1024)
    def offset(quarter: float) -> int:
        utc = datetime.datetime.fromtimestamp(quarter * QUARTER_HOUR, datetime.timezone.utc)
        return int((utc.astimezone(found).utcoffset() or datetime.timedelta()).total_seconds())

    return callback("qbid_time_zone_fn", lambda time, _: offset(time // QUARTER_HOUR), 0)
