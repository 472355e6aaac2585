"""Reads the documented declarations of a public header."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Declaration:
    name: str
    code: str
    comment: str
    is_function: bool


@dataclass(frozen=True)
class Header:
    name: str
    comment: str
    declarations: list[Declaration]


# A comment in the first column documents the macro or declaration after it.
DOCUMENTED = re.compile(
    r"^/\*\*(?P<comment>(?:(?!\*/).)*)\*/\n"
    r"(?P<code>#define(?:[^\n]*\\\n)*[^\n]*"
    r"|(?:typedef|enum)[^;{]*\{.*?^\}[^;]*;"
    r"|(?:typedef|QBID_API)[^;]*;)?",
    re.MULTILINE | re.DOTALL,
)


NAME_PATTERNS = [
    r"\A#define (\w+)",
    r"\Aenum \{.*?\b(QBID_[A-Z]+_)",
    r"\Atypedef .*[ *](\w+);\Z",
    r"\Atypedef [^(]*\(\*(\w+)\)",
    r"(qbid_\w+)\(",
]


def name_of(code: str) -> str:
    """What the code declares. Nameless enumerations go by their prefix."""
    matches = (re.search(pattern, code, re.DOTALL) for pattern in NAME_PATTERNS)
    name = next(filter(None, matches))[1]
    return name + "*" if name.endswith("_") else name


def read_header(path: Path) -> Header:
    introduction = ""
    declarations = []
    for match in DOCUMENTED.finditer(path.read_text(encoding="utf-8")):
        comment = re.sub(r"^ \* ?", "", match["comment"], flags=re.MULTILINE).strip()
        code = match["code"]
        if comment.startswith("@file"):
            introduction = comment.removeprefix("@file").strip()
        elif code:
            declarations.append(Declaration(name_of(code), code, comment, code.startswith("QBID_API")))
    return Header(path.stem, introduction, declarations)
