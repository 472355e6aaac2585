"""The one way into the shared library, which keeps misuse from crashing it.

A handle is locked for the length of each call, and so until what it lends has
been copied. An exception in a callback is kept, and raised when the call ends.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, TypeVar, Union

from . import errors, records
from ._ffi import ffi as ffi
from .records import Record, Status

lib: Any = ffi.dlopen(os.path.join(os.path.dirname(__file__), "libqbid.so.1"))

Option = Union[str, float, bool]
Path = Union[str, "os.PathLike[str]"]
H = TypeVar("H", bound="Handle")
S = TypeVar("S", bound="Saved")
R = TypeVar("R", bound=Record)

EXCEPTIONS: dict[int, type[errors.Error]] = {
    Status.ERR_INVALID: errors.InvalidError,
    Status.ERR_NOMEM: errors.OutOfMemoryError,
    Status.ERR_IO: errors.FileError,
    Status.ERR_FORMAT: errors.FormatError,
    Status.ERR_LIMIT: errors.LimitError,
    Status.ERR_NOT_FOUND: errors.NotFoundError,
    Status.ERR_REFUSED: errors.RefusedError,
    Status.ERR_UNSUPPORTED: errors.UnsupportedError,
    Status.ERR_BUSY: errors.BusyError,
}


class _ThisThread(threading.local):
    raised: BaseException | None = None


_thread = _ThisThread()


class Handle:
    """Owns an object of the library's."""

    _kind: ClassVar[str]
    _is_constant: ClassVar[bool] = False  # Then threads may share it.
    _pointer: Any = None
    _lock: threading.Lock
    _borrowed: tuple[Handle, ...] = ()

    def _create(self: H, constructor: Any, *arguments: object) -> H:
        if self._pointer is not None:
            raise errors.InvalidError(f"this {self._kind} has been created already")
        out = ffi.new(f"qbid_{self._kind}_t **")
        call(constructor, *arguments, out)
        self._lock = threading.Lock()
        self._borrowed = tuple(other for other in arguments if isinstance(other, Handle) and other._is_constant)
        self._free = getattr(lib, f"qbid_{self._kind}_free")
        self._pointer = out[0]
        return self

    @classmethod
    def _made_by(cls: type[H], constructor: Any, *arguments: object) -> H:
        return cls.__new__(cls)._create(constructor, *arguments)

    def _raw(self) -> Any:
        if self._pointer is None:
            raise errors.InvalidError(f"this {self._kind} is not initialised; call its __init__")
        for handle in self._borrowed:
            handle._raw()
        return self._pointer

    def __del__(self) -> None:
        pointer, self._pointer = self._pointer, None
        if pointer is not None:
            self._free(pointer)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {self._kind} cannot be copied or pickled")


class Saved(Handle):
    """A handle that learns. It can be saved, copied and pickled."""

    def to_bytes(self) -> bytes:
        out, size = ffi.new("void **"), ffi.new("size_t *")
        call(getattr(lib, f"qbid_{self._kind}_save"), self, out, size)
        return take_bytes(out[0], size[0])

    @classmethod
    def from_bytes(cls: type[S], state: bytes) -> S:
        view = ffi.from_buffer(bytes(memoryview(state)))
        return cls._made_by(getattr(lib, f"qbid_{cls._kind}_load"), view, len(view))

    def save(self, path: Path) -> None:
        """Replace a file, so that a crash leaves the old one whole."""
        call(getattr(lib, f"qbid_{self._kind}_save_file"), self, os.fspath(path))

    @classmethod
    def load(cls: type[S], path: Path) -> S:
        out, size = ffi.new("void **"), ffi.new("size_t *")
        call(lib.qbid_state_read, os.fspath(path), out, size)
        return cls.from_bytes(take_bytes(out[0], size[0]))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)


class Options(Handle):
    """Keyword arguments, with `max_users` for the option "max-users"."""

    _kind = "options"

    def __init__(self, values: Mapping[str, Option]) -> None:
        self._create(lib.qbid_options_new)
        for name, value in values.items():
            text = str(value).lower() if isinstance(value, bool) else str(value)
            call(lib.qbid_options_set, self, name.replace("_", "-"), text)


@contextlib.contextmanager
def locked(*arguments: object) -> Iterator[None]:
    held = []
    try:
        for handle in arguments:
            if isinstance(handle, Handle) and handle._raw() and not handle._is_constant:
                if not handle._lock.acquire(blocking=False):
                    raise errors.BusyError(f"this {handle._kind} is in use by another call")
                held.append(handle._lock)
        yield
    finally:
        for lock in held:
            lock.release()


def c_text(text: str) -> Any:
    if "\0" in text:
        raise errors.InvalidError("a text may not hold a NUL")
    return ffi.new("char[]", text.encode("utf-8", "surrogateescape"))


def python_text(text: Any) -> str:
    return str(ffi.string(text).decode("utf-8", "surrogateescape")) if text != ffi.NULL else ""


def take_bytes(pointer: Any, size: int) -> bytes:
    try:
        return bytes(ffi.buffer(pointer, size))
    finally:
        lib.qbid_free(pointer)


def empty(kind: type[Record]) -> Any:
    record = ffi.new(kind.c_type + " *")
    if hasattr(record, "size"):
        record.size = ffi.sizeof(kind.c_type)
    return record


def to_c(record: Record, keep: list[object]) -> Any:
    """The texts that it points to are added to `keep`."""
    ours = empty(type(record))
    for field in dataclasses.fields(record):
        name, value, bit = field.name, getattr(record, field.name), record.bits.get(field.name, 0)
        if value is None:
            continue
        if not hasattr(ours, name) and bit:
            ours.present |= bit if value else 0
            continue
        if isinstance(getattr(ours, name), ffi.CData):
            value = c_text(value)
            keep.append(value)
        setattr(ours, name, value)
        if bit:
            ours.present |= bit
    return ours


def from_c(kind: type[R], record: Any) -> R:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(kind):
        bit = kind.bits.get(field.name, 0)
        if bit and not record.present & bit:
            continue
        value = getattr(record, field.name, True)
        if str(field.type) == "str":
            value = python_text(value)
        elif isinstance(value, ffi.CData):
            value = from_c(getattr(records, str(field.type)), value)
        values[field.name] = value
    return kind(**values)


def _convert(argument: object, wanted: Any, keep: list[object]) -> Any:
    if argument is None:
        return ffi.NULL
    if wanted.kind != "pointer" or isinstance(argument, ffi.CData):
        return argument
    if isinstance(argument, Handle):
        pointer = argument._raw()
    elif isinstance(argument, Record):
        pointer = to_c(argument, keep)
    else:
        pointer = c_text(argument) if isinstance(argument, str) else ffi.NULL
    # Left to itself, cffi would take a text for any pointer, and any pointer for a text.
    if not pointer or ffi.typeof(pointer).item is not wanted.item:
        raise TypeError(f"expected {wanted.item.cname}, not {type(argument).__name__}")
    return pointer


def invoke(function: Any, *arguments: object) -> Any:
    """Call a function whose handles the caller has locked."""
    keep: list[object] = []
    result = function(*[_convert(*pair, keep) for pair in zip(arguments, ffi.typeof(function).args)])
    raised, _thread.raised = _thread.raised, None
    if raised:
        raise raised
    return result


def check(function: Any, *arguments: object) -> bool:
    """As invoke(), for one that can fail. False means that nothing is left."""
    error = ffi.new("qbid_error_t *")
    status = invoke(function, *arguments, error)
    if status > Status.DONE:
        raise EXCEPTIONS.get(status, errors.Error)(python_text(error.message), error.line, error.column)
    return bool(status == Status.OK)


def call(function: Any, *arguments: object) -> bool:
    with locked(*arguments):
        return check(function, *arguments)


def get(function: Any, *arguments: object) -> Any:
    """Call a function that cannot fail. A text is copied, and NULL is None."""
    with locked(*arguments):
        result = invoke(function, *arguments)
        if isinstance(result, ffi.CData):
            return python_text(result) if result else None
        return result


def read(kind: type[R], function: Any, *arguments: object) -> R:
    """Call a function whose last argument before the error receives a record."""
    record = empty(kind)
    with locked(*arguments):
        check(function, *arguments, record)
        return from_c(kind, record)


def read_each(kind: type[R], function: Any, handle: Handle) -> list[R]:
    found: list[R] = []
    record = empty(kind)
    with locked(handle):
        while check(function, handle, len(found), record):
            found.append(from_c(kind, record))
    return found


def texts(function: Any, *arguments: object) -> list[str]:
    """The texts that a function gives for the indices from 0."""
    found: list[str] = []
    while (text := get(function, *arguments, len(found))) is not None:
        found.append(text)
    return found


def callback(signature: str, function: Callable[..., object], on_error: object = None) -> Any:
    """Keep the result for as long as the library may call it."""

    def guarded(*arguments: object) -> object:
        return on_error if _thread.raised else function(*arguments)

    def keep(_kind: object, exception: BaseException, _traceback: object) -> object:
        _thread.raised = exception
        return on_error

    return ffi.callback(signature, guarded, onerror=keep)
