"""Usage: api_pages.py VERSION HEADER_FOLDER OUTPUT_FOLDER

Writes a man page for each public header, and a link to it for each function.
"""

import re
import sys
import textwrap
from pathlib import Path

from headers import Header, read_header
from roff import escape, title, verbatim


def inline(text: str) -> str:
    text = escape(" ".join(text.split()))
    text = re.sub(r"@p (\w+)", r"\\fI\1\\fP", text)
    return re.sub(r"`([^`]*)`", r"\\fB\1\\fP", text)


def paragraph(text: str) -> str:
    if text.startswith("    "):
        return ".RS 4\n" + verbatim(textwrap.dedent(text)) + ".RE\n"
    if tag := re.match(r"@(?:param (\w+)|return)\s", text):
        heading = rf"\fI{tag[1]}\fP" if tag[1] else "Returns"
        return f".TP 10\n{heading}\n{inline(text[tag.end():])}\n"
    if text.startswith("- "):
        return f".IP \\(bu 2\n{inline(text[2:])}\n"
    return f".PP\n{inline(text)}\n"


def prose(comment: str) -> str:
    parts = re.split(r"\n\n+|\n(?=@param|@return|- )", comment)
    return "".join(map(paragraph, parts))


def page_name(header: Header) -> str:
    return "libqbid" if header.name == "qbid" else f"qbid-{header.name}"


def page(header: Header, others: list[Header], version: str) -> str:
    summary = re.split(r"\.\s|\.\Z", header.comment)[0]
    functions = [item.name for item in header.declarations if item.is_function]
    text = title(page_name(header), 3, version)
    text += f".SH NAME\n{escape(', '.join([page_name(header), *functions]))} \\- {inline(summary)}\n"
    text += ".SH SYNOPSIS\n" + verbatim(f"#include <qbid/{header.name}.h>\n\ncc ... $(pkg-config --cflags --libs qbid)")
    text += ".SH DESCRIPTION\n" + prose(header.comment)
    for item in header.declarations:
        code = re.sub(r"/\*\*<?", "/*", item.code)
        if item.is_function:
            code = textwrap.fill(" ".join(code.split()[1:]), 70, subsequent_indent="    ")
        text += f".SS {item.name}\n{verbatim(code)}{prose(item.comment)}"
    links = [f".BR {escape(page_name(other))} (3)," for other in others if other != header]
    return text + ".SH SEE ALSO\n" + "\n".join(links) + "\n.BR qbid (1)\n"


def main() -> None:
    version, source, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    headers = [read_header(path) for path in sorted(source.glob("*.h"))]
    output.mkdir(exist_ok=True)
    for stale in output.iterdir():
        stale.unlink()
    for header in headers:
        name = page_name(header)
        (output / f"{name}.3").write_text(page(header, headers, version))
        for item in header.declarations:
            if item.is_function:
                (output / f"{item.name}.3").write_text(f".so man3/{name}.3\n")


if __name__ == "__main__":
    main()
