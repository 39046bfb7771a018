"""Reads a file of curves, as docs/curves.md describes it. Its text is matched, never evaluated."""

from __future__ import annotations

import configparser
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import soundness
from .rows import KummerLine, MontgomeryCurve, Prime, Row
from .soundness import Curve, Unsound, require
from .table import EDDSA, GROUPS, HYBRIDS, P448, SIGNATURES

MOST_CURVES, MOST_CHARACTERS = 32, 2**20
PRIME_BITS, PRIME_OFFSETS = range(210, 522), range(1, 1024)
COFACTORS = 4, 8, 16
CODE_POINTS = range(0xFE00, 0xFF00)  # TLS's for private use
KINDS, KEYS = ("montgomery", "kummer"), ("prime", "base", "cofactor", "order", "code_point", "oid")
BUILT_IN: Sequence[Row] = (*GROUPS, *SIGNATURES, *EDDSA, *HYBRIDS)

# OpenSSL has room for names of 49 characters.
NAME = r"(?=.{1,40}$)[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*"
OID = r"(?=.{1,100}$)([01]\.[1-3]?[0-9]|2\.(0|[1-9][0-9]*))(\.(0|[1-9][0-9]*))+"
NUMBER = r"0[xX][0-9a-fA-F]{1,200}|[0-9]{1,200}"


def _shown(text: str) -> str:
    return ascii(text[:60] + "..." * (len(text) > 60))


def _number(key: str, text: str) -> int:
    require(
        re.fullmatch(NUMBER, text := text.strip()),
        f"`{key}` has {_shown(text)}, which is not a number in decimal, or in hexadecimal after 0x",
    )
    return int(text, 16 if "x" in text.lower() else 10)


def prime(text: str) -> Prime:
    """From a number, or a difference of numbers and powers of 2. It may yet be composite."""

    def term(part: str) -> int:
        power = re.fullmatch(r"\s*2\s*(?:\^|\*\*)(.*)", part)
        return 2 ** min(_number("prime", power[1]), 1000) if power else _number("prime", part)

    first, *others = map(term, re.split("[-\N{MINUS SIGN}\N{EN DASH}]", text, maxsplit=2))
    size = max(first - sum(others), 0)
    m, c = size.bit_length(), 2 ** size.bit_length() - size
    require(
        (m in PRIME_BITS and c in PRIME_OFFSETS) or size == P448.size,
        f"the prime must be 2^m - c, with m from {PRIME_BITS[0]} to {PRIME_BITS[-1]} and c from 1"
        f" to {PRIME_OFFSETS[-1]}, or 2^448 - 2^224 - 1",
    )
    known = (g.field for g in GROUPS if isinstance(g.field, Prime) and g.field.size == size)
    return next(known, Prime(f"p{m}{c}", m, c))


def curve(name: str, section: Mapping[str, str], taken: Sequence[Row] = BUILT_IN) -> Curve:
    require(
        re.fullmatch(NAME, name),
        "a name is a letter, then at most 39 letters, digits and single - or _ between them",
    )
    for key in section:
        require(key in KINDS + KEYS, f"unknown key {_shown(key)}; use {', '.join(KINDS + KEYS)}")
    for key in KEYS:
        require(key in section, f"the key `{key}` is missing")
    kinds = [kind for kind in KINDS if kind in section]
    require(kinds, "the key `montgomery` or `kummer` is missing")
    require(len(kinds) == 1, "it has both `montgomery` and `kummer`")

    field, oid, is_kummer = prime(section["prime"]), section["oid"], kinds == ["kummer"]
    constants = [_number(kinds[0], part) for part in section[kinds[0]].split(",")]
    base, cofactor, order, code_point = (_number(key, section[key]) for key in KEYS[1:-1])
    require(len(constants) == 1 + is_kummer, "`kummer` takes two numbers, and `montgomery` one")
    require(max(base, *constants) < field.size, f"`{kinds[0]}` and `base` must be below the prime")
    require(cofactor in COFACTORS, f"the cofactor is {cofactor}, and must be 4, 8 or 16")
    require(code_point in CODE_POINTS, f"the code point {code_point:X} is outside FE00 to FEFF")
    require(re.fullmatch(OID, oid), f"{_shown(oid)} is not an OID of at most 100 characters")
    for row in taken:
        spellings = {x.lower().replace("_", "-") for x in (row.name, name)}
        require(len(spellings) == 2, f"the name is taken by {row.name}")
        require(row.tls_id != code_point, f"the code point {code_point:X} is taken by {row.name}")
        require(getattr(row, "oid", None) != oid, f"the OID {oid} is taken by {row.name}")

    trace = field.size + 1 - cofactor * order
    members: dict[str, Any] = {"name": name, "tls_id": code_point, "file_oid": oid, "field": field}
    members |= {"base": base, "cofactor": cofactor, "trace": trace}
    members["twist_cofactor"] = soundness.twist_cofactor(field.size + 1 + trace)
    members |= zip(("a2", "b2") if is_kummer else ("a",), constants)
    found = KummerLine(**members) if is_kummer else MontgomeryCurve(**members)
    soundness.check(found)
    return found


def _sections(path: Path) -> dict[str, Mapping[str, str]]:
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes=("#", ";"), default_section=""
    )
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MOST_CHARACTERS + 1)
    require(len(text) <= MOST_CHARACTERS, f"it is longer than {MOST_CHARACTERS} characters")
    require("\0" not in text, "it is not text in UTF-8")
    # An indented line would continue the value above it.
    parser.read_file(map(str.strip, text.split("\n")), path.name)
    names = parser.sections()
    require(len(names) <= MOST_CURVES, f"it has {len(names)} curves, and the most is {MOST_CURVES}")
    return {name: {key: x.strip("\"'") for key, x in parser[name].items()} for name in names}


def read(path: Path | str | None) -> list[Curve]:
    """The file's curves, all sound. Otherwise the program ends, with a line for each bad one."""
    try:
        sections = _sections(Path(path)) if path else {}
    except (OSError, configparser.Error, Unsound) as error:
        raise SystemExit(f"{path}: {getattr(error, 'strerror', error)}") from None
    curves, faults = list[Curve](), []
    for name, section in sections.items():
        try:
            curves.append(curve(name.strip(), section, [*BUILT_IN, *curves]))
        except Unsound as fault:
            faults.append(f"{path}: {_shown(name)[1:-1]}: {fault}")
    if faults:
        raise SystemExit("\n".join(faults))
    return curves
