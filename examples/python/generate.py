"""Usage: generate.py INCLUDE_FOLDER OUTPUT_FOLDER COMPILER...

Writes the two modules that follow from the public headers: _ffi.py, with cffi's
declarations, and records.py, with a class for each record and enumeration.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import cffi  # type: ignore[import]

# Where the bits of a `present` mask are not named after their record.
BIT_PREFIXES = {"event": "QBID_EVENT_HAS_", "facts": "QBID_FACT_"}
BOOKKEEPING = {"size", "present", "reserved"}
FIRST_DETAIL = 100
JOB_DETAILS = {"exclusive", "processes", "processes_per_node"}

PREAMBLE = '''"""The records and enumerations of the C headers, which document their fields."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import ClassVar


class Record:
    """An optional field is None where it is not present."""

    c_type: ClassVar[str]
    bits: ClassVar[dict[str, int]] = {}
'''


def declarations(include: str, compiler: list[str]) -> str:
    command = [*compiler, "-E", "-I", include, os.path.join(include, "qbid/qbid.h")]
    parts = re.split(r'(?m)^# \d+ "(.*)".*\n', subprocess.check_output(command, encoding="utf-8"))
    ours = "".join(text for path, text in zip(parts[1::2], parts[2::2]) if Path(path).parent.name == "qbid")
    return ours.replace('__attribute__((visibility("default")))', "")


def stem(c_name: str) -> str:
    return re.sub(r"^(struct |enum )?qbid_|_t$", "", c_name)


def class_name(c_name: str) -> str:
    return stem(c_name).title().replace("_", "")


def members(enumeration: Any) -> dict[str, int]:
    prefix = os.path.commonprefix(list(enumeration.relements)).rpartition("_")[0] + "_"
    pairs = sorted(enumeration.relements.items(), key=lambda pair: int(pair[1]))
    return {name[len(prefix) :]: value for name, value in pairs}


def enumeration_class(name: str, enumeration: Any) -> list[str]:
    lines = [f"class {class_name(name)}(enum.IntEnum):", f'    """{name}"""', ""]
    return lines + [f"    {member} = {value}" for member, value in members(enumeration).items()]


def annotation(member: Any) -> tuple[str, str] | None:
    """The type and the default of a field; None for one that is left out."""
    if member.kind == "primitive":
        return ("float", "0.0") if member.cname == "double" else ("int", "0")
    if member.kind in ("pointer", "array") and member.item.cname == "char":
        return "str", '""'
    if member.kind == "struct":
        return class_name(member.cname), f"field(default_factory={class_name(member.cname)})"
    return None


def record_class(name: str, record: Any, constants: dict[str, int]) -> list[str]:
    fields = {key: annotation(member.type) for key, member in record.fields}
    prefix = BIT_PREFIXES.get(stem(name), f"QBID_{stem(name).upper()}_")
    bits = {key[len(prefix) :].lower(): bit for key, bit in constants.items() if key.startswith(prefix)}
    bits = bits if "present" in fields else {}
    lines = ["@dataclass", f"class {class_name(name)}(Record):", f'    """{name}"""', ""]
    lines += [f'    c_type = "{name}"', *([f"    bits = {bits!r}"] if bits else [])]
    for key, typed in fields.items():
        if typed and key not in BOOKKEEPING:
            lines.append(
                f"    {key}: {typed[0]} | None = None" if key in bits else f"    {key}: {typed[0]} = {typed[1]}"
            )
    return lines + [f"    {key}: bool = False" for key in bits if key not in fields]


def job_class(ffi: Any) -> list[str]:
    lines = ["@dataclass", "class JobFields:", '    """The numbers and texts of a qbid_job_t."""', ""]
    for enumeration, typed in (("text", 'str = ""'), ("number", "float | None = None")):
        for key, value in members(ffi.typeof(f"qbid_job_{enumeration}_t")).items():
            if value < FIRST_DETAIL or key.lower() in JOB_DETAILS:
                lines.append(f"    {key.lower()}: {typed}")
    return lines


def records(ffi: Any, text: str) -> str:
    library = ffi.dlopen(None)
    masks = "".join(re.findall(r"(?m)^enum \{[^}]*\}", text))
    constants = {name: getattr(library, name) for name in re.findall(r"QBID_\w+", masks)}
    classes = [job_class(ffi)]
    for name in re.findall(r"\} (qbid_\w+_t);", text):
        c_type = ffi.typeof(name)
        if c_type.kind == "enum":
            classes.append(enumeration_class(name, c_type))
        elif name != "qbid_error_t" and not name.endswith(("_callbacks_t", "_hooks_t")):
            classes.append(record_class(name, c_type, constants))
    return PREAMBLE + "".join("\n\n" + "\n".join(lines) + "\n" for lines in classes)


def generate(include: str, output: str, compiler: list[str]) -> None:
    text = declarations(include, compiler)
    ffi = cffi.FFI()
    ffi.cdef(text)
    ffi.set_source("_ffi", None)
    ffi.compile(tmpdir=output)
    Path(output, "records.py").write_text(records(ffi, text), encoding="utf-8")


if __name__ == "__main__":
    generate(sys.argv[1], sys.argv[2], sys.argv[3:])
