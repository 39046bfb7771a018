"""What a family of curves supplies to the operations."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from ..c_text import word_count
from ..fields.residues import Projective, Residue, Ring
from ..ir.numbers import Numbers
from ..ir.program import Program, Value
from ..rows import Group, LadderGroup
from ..stages.memory import Count, Pointer
from ..stages.operation import Operation
from ..stages.values import Array, Mask, Words

Point = TypeVar("Point")  # a peer's key, as the multiplication takes it: Words, or a tuple of them
C = TypeVar("C", bound="Curve[Any]")
Affine = Sequence[Residue]  # a product's coordinates
Products = Callable[[Count], Projective]  # by lane


class Curve(ABC, Generic[Point]):
    """One group on one kernel. Each method records its steps in the operation `op`."""

    def __init__(self, op: Operation, row: Group, denominators: Ring) -> None:
        self.op, self.row, self.kernel = op, row, op.kernel
        self.denominators = denominators  # the field of a product's coordinates

    def in_member(self: C, name: str, *parameters: str) -> C:
        """This curve in a function for that member of kernel.h, whose first parameter is `out`."""
        name = f"{self.row.symbol}_whole_{name}_{self.kernel.name}"
        op = Operation(name, self.kernel, self.op.scope, ["uint8_t *out", *parameters])
        again: Callable[..., C] = type(self)
        return again(op, self.row)

    # ---- Bytes ----

    @abstractmethod
    def scalar(self, private_key: Pointer) -> Words: ...

    @abstractmethod
    def check_encoding(self, key: Pointer) -> Words:
        """Refuses bytes that are out of range, and returns their words."""

    @abstractmethod
    def decode(self, key: Pointer) -> Point:
        """Refuses what is not a point. A batch multiplies the result even then."""

    @abstractmethod
    def has_small_order(self, point: Point) -> Mask: ...

    @abstractmethod
    def encode(self, point: Affine, is_public_key: bool) -> tuple[Words, Mask]:
        """A public key or a shared secret; and whether the point is the neutral one."""

    # ---- Scalar multiplication ----

    @abstractmethod
    def multiply(self, scalar: Words, point: Point) -> Projective: ...

    @abstractmethod
    def multiply_base(self, scalar: Words) -> Projective: ...

    def multiply_both(
        self, scalar: Words, point: Point, base_scalar: Words
    ) -> tuple[Projective, Projective]:
        """Some kernels run the two together."""
        return self.multiply(scalar, point), self.multiply_base(base_scalar)

    # ---- The same for `lanes` items of a batch at once ----

    @property
    def lanes(self) -> int:
        return self.kernel.lanes

    def multiply_lanes(self, scalars: Array[Words], points: Array[Point]) -> Products:
        return lambda lane: self.multiply(scalars[lane], points[lane])

    def multiply_base_lanes(self, scalars: Array[Words]) -> Products:
        return lambda lane: self.multiply_base(scalars[lane])


class FullPoints(ABC):
    """What a curve adds for kummer.h's calls on full points. Each refuses as that call does."""

    op: Operation
    row: Group

    @abstractmethod
    def multiply_point(self, scalar: Pointer, point: Pointer) -> Sequence[Words]: ...

    @abstractmethod
    def point_to_key(self, point: Pointer) -> Words: ...

    @abstractmethod
    def point_from_key(self, key: Pointer, is_odd: Mask) -> Sequence[Words]: ...


def clamp(row: LadderGroup, key: Words, bits: int = 0) -> Words:
    """The scalar that a private key stands for, in words enough for `bits` bits too."""
    rule = row.scalar

    def formula(ir: Program, key: list[Value]) -> list[Value]:
        numbers, count = Numbers(ir), word_count(rule.top + 1)
        if rule.factor == 2**rule.skipped:  # the free bits stay where they are
            free, top = (2**rule.free - 1) * rule.factor, 2**rule.top * rule.factor
            masks = (numbers.padded(numbers.constant(x), len(key)) for x in (free, top))
            return [ir.logic("or", ir.logic("and", x, y), z) for x, y, z in zip(key, *masks)]
        starts = range(0, rule.free, 64)
        words = [ir.bit_field(key, rule.skipped + i, min(rule.free - i, 64)) for i in starts]
        words += [ir.zero] * (count - len(words))
        words[-1] = ir.add(words[-1], ir.constant(1 << rule.top % 64))
        return list(numbers.scale(numbers.of(words), ir.constant(rule.factor)).words)

    meaning = f"r = {rule.factor} (2^{rule.top} + (a >> {rule.skipped}) mod 2^{rule.free})"
    return key.map(f"{row.symbol}_clamp", meaning, formula, word_count(max(bits, rule.bits)))
