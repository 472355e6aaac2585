"""An exception for each way in which a call can fail."""

from __future__ import annotations


class Error(Exception):
    """`line` and `column` locate a fault in a file, and are 0 otherwise."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class InvalidError(Error, ValueError):
    """A bad argument or option."""


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class FormatError(Error, ValueError):
    """Malformed, truncated or damaged input."""


class LimitError(Error):
    """Past a documented limit."""


class NotFoundError(Error, LookupError):
    """No such file, ticket, key or name."""


class RefusedError(Error):
    """A well-formed request that cannot be served."""


class UnsupportedError(Error):
    """State from a later release, or a part that this build lacks."""


class BusyError(Error):
    """Another thread is using the object, or a callback called its caller."""
