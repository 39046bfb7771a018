"""The two kinds of Kummer line that can be searched: their candidates, and their table rows."""

from __future__ import annotations

import math
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from . import Gp, GpError, curve_file, rows, soundness, table

Candidate = tuple[int, ...]  # a line's constants


class Lines(ABC):
    """A range of candidates. Its text names it in a state file."""

    field: rows.Prime | rows.BinaryField
    constants: int  # how many a candidate has
    usual_cofactor: int  # the papers' limit

    @abstractmethod
    def __iter__(self) -> Iterator[Candidate]:
        """In the papers' order."""

    @abstractmethod
    def prepare(self, gp: Gp) -> None:
        """Checks the field, and defines `candidate`, which takes the constants."""

    @abstractmethod
    def label(self, candidate: Candidate) -> str:
        """The constants, as a row has them."""

    @abstractmethod
    def _names(self, candidate: Candidate) -> tuple[str, str, str]:
        """The row's class, the line's name and the field's."""

    @abstractmethod
    def _clearing_factor(self, cofactor: int, twist_cofactor: int) -> int:
        """What every scalar must be a multiple of."""

    def relative(self, candidate: Candidate) -> Candidate | None:
        """An earlier candidate that has the same orders."""
        return None

    def table_row(self, found: list[int]) -> str:
        """With the next free code point and arc."""
        *constants, trace, cofactor, twist_cofactor, base = found
        kind, name, field = self._names(tuple(constants))
        tls_id = max(row.tls_id for row in table.GROUPS + table.HYBRIDS) + 1
        arc = min(set(range(1, 1000)) - {row.arc for row in table.GROUPS + table.SIGNATURES})
        factor = self._clearing_factor(cofactor, twist_cofactor)
        top = self.field.bits - factor.bit_length()
        clamps = factor == cofactor and factor.bit_count() == 1
        return (
            f'    {kind}(\n        name="{name}", tls_id=0x{tls_id:X}, arc={arc}, '
            f"field={field}, {self.label(tuple(constants))}, base={base},\n"
            + (f"        rule=ScalarRule({factor}, top={top}, free={top - 1}),\n" * (not clamps))
            + f"        cofactor={cofactor}, twist_cofactor={twist_cofactor},\n"
            f"        trace={'-' * (trace < 0)}0x{abs(trace):X}),"
        )


@dataclass
class PrimeLines(Lines):
    field: rows.Prime
    a2: range
    b2: range

    constants = 2
    usual_cofactor = 8

    def __str__(self) -> str:
        return f"prime={self.field} a2={self.a2} b2={self.b2}"

    def __iter__(self) -> Iterator[Candidate]:
        """A common factor would only repeat an earlier line."""
        for a2 in self.a2:
            for b2 in range(self.b2.start, min(self.b2.stop, a2)):
                if math.gcd(a2, b2) == 1:
                    yield a2, b2

    def prepare(self, gp: Gp) -> None:
        if not gp(f"ispseudoprime({self.field.size})"):
            raise GpError(f"2^{self.field.bits}-{self.field.offset} is not prime")
        if not gp("has_seadata()"):
            raise GpError("PARI's seadata is missing. On Debian: apt-get install pari-seadata")
        gp(f"#Str(candidate = (a2, b2) -> prime_candidate({self.field.size}, a2, b2))")

    def label(self, candidate: Candidate) -> str:
        return f"a2={candidate[0]}, b2={candidate[1]}"

    def relative(self, candidate: Candidate) -> Candidate | None:
        """The dual line, (a2 + b2 : a2 - b2), has a 2-isogenous curve. It is earlier if halved."""
        a2, b2 = candidate
        return ((a2 + b2) // 2, (a2 - b2) // 2) if a2 % 2 == b2 % 2 else None

    def section(self, found: list[int], taken: list[rows.Row]) -> str:
        """For a file of curves, with the first free code point. The line then joins `taken`.

        Its OID is a UUID's, which needs no registration. Raises Unsound as the build would.
        """
        a2, b2, trace, cofactor, _, base = found
        name, m, c = f"KL{self.field.name[1:]}-{a2}-{b2}", self.field.bits, self.field.offset
        code_point = min(set(curve_file.CODE_POINTS) - {row.tls_id for row in taken})
        keys = {
            "prime": f"2^{m} - {'2^224 - 1' if self.field == table.P448 else c}",
            "kummer": f"{a2}, {b2}",
            "base": str(base),
            "cofactor": str(cofactor),
            "order": hex((self.field.size + 1 - trace) // cofactor),
            "code_point": f"0x{code_point:X}",
            "oid": f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, f'{rows.OID_PREFIX} {name} {base}').int}",
        }
        row = curve_file.curve(name, keys, taken)
        is_full = len(taken) - len(curve_file.BUILT_IN) == curve_file.MOST_CURVES
        soundness.require(not is_full, f"the file has {curve_file.MOST_CURVES} curves already")
        taken.append(row)
        return "\n".join([f"\n[{name}]", *(f"{key} = {value}" for key, value in keys.items())])

    def _names(self, candidate: Candidate) -> tuple[str, str, str]:
        known = any(group.field == self.field for group in table.GROUPS)
        field = self.field.name.upper() if known else repr(self.field)
        return "KummerLine", f"KL{self.field.name[1:]}-{candidate[0]}", field

    def _clearing_factor(self, cofactor: int, twist_cofactor: int) -> int:
        # With three points of order 2, half a cofactor clears all the small points.
        return math.lcm(cofactor, twist_cofactor // 2)


@dataclass
class BinaryLines(Lines):
    field: rows.BinaryField
    b: range

    constants = 1
    usual_cofactor = 4

    def __str__(self) -> str:
        return f"field={self.field} b={self.b}"

    def __iter__(self) -> Iterator[Candidate]:
        return ((b,) for b in self.b)

    def prepare(self, gp: Gp) -> None:
        gp(f"#Str(generator = binary_field({[*self.field.exponents]}))")
        gp("#Str(candidate = b -> binary_candidate(generator, b))")

    def label(self, candidate: Candidate) -> str:
        return f"b=0x{candidate[0]:X}"

    def _names(self, candidate: Candidate) -> tuple[str, str, str]:
        bits = self.field.bits
        return "BinaryKummerLine", f"BKL{bits}-{candidate[0]:X}", f"GF{bits}"

    def _clearing_factor(self, cofactor: int, twist_cofactor: int) -> int:
        return math.lcm(cofactor, twist_cofactor)
