"""The few pieces of man page markup that the generators need."""


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return "\n".join(r"\&" + line if line.startswith(".") else line for line in text.split("\n"))


def verbatim(text: str) -> str:
    return f".PP\n.nf\n{escape(text)}\n.fi\n"


def title(name: str, section: int, version: str) -> str:
    return f'.TH {escape(name.upper())} {section} "" "libqbid {version}" "libqbid manual"\n.ad l\n.nh\n'
