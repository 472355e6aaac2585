"""Columns of numbers or texts. `pandas.DataFrame(columns)` takes them as they are."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.typing import NDArray

from ._library import call, ffi

Columns = dict[str, NDArray[Any]]


def copy_lent(values: Any, count: int) -> NDArray[numpy.float64]:
    if not count:
        return numpy.empty(0)
    return numpy.frombuffer(ffi.buffer(values, count * ffi.sizeof("double"))).copy()


def new_column(count: int) -> tuple[NDArray[numpy.float64], Any]:
    """An array, and a pointer through which the library fills it."""
    values = numpy.empty(count)
    return values, ffi.from_buffer("double[]", values)


def fill(function: Any, *arguments: object, count: int) -> NDArray[numpy.float64]:
    values, pointer = new_column(count)
    call(function, *arguments, pointer, count)
    return values
