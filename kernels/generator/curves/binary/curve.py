"""BKL251 and BEd251. A point is its key, and both are multiplied on the curve of weierstrass.py."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from ...fields.binary import ELEMENT_BYTES, ELEMENT_WORDS
from ...fields.binary_ring import BinaryRing, planned
from ...fields.residues import Projective, Residue
from ...formulas import binary
from ...formulas.binary import ENTRY_BYTES, WINDOW_BITS, WINDOW_ENTRIES
from ...stages.memory import Constant, Count, Pointer
from ...stages.operation import Operation
from ...stages.values import Array, Mask, Words
from ..curve import Affine, Curve, clamp
from .kernels import ACROSS, FOUR_LADDERS, LADDERS, LOOK_UPS, SUMS
from .weierstrass import Row, Weierstrass

Arguments = dict[str, Pointer | Count]
weierstrass = cache(Weierstrass)


class BinaryCurve(Curve[Residue]):
    row: Row

    def __init__(self, op: Operation, row: Row) -> None:
        self.field, self.curve = BinaryRing(op, row.field), weierstrass(row)
        self.b = self.field.constant(self.curve.b)
        super().__init__(op, row, self.field)

    # ---- Bytes ----

    def scalar(self, private_key: Pointer) -> Words:
        return clamp(self.row, Words.read(self.op, private_key, self.row.private_size))

    def check_encoding(self, key: Pointer) -> Words:
        words = Words.read(self.op, key, self.row.public_size)
        self.field.is_reduced(words).require("NOT_CANONICAL")
        return words

    def decode(self, key: Pointer) -> Residue:
        return self.field.at(self.check_encoding(key).at, is_canonical=True)

    def has_small_order(self, point: Residue) -> Mask:
        """On either curve, 0 and 1 are the keys of the points whose order divides 4."""
        return self.field.is_zero_or_one(point)

    def encode(self, point: Affine, is_public_key: bool) -> tuple[Words, Mask]:
        """A product has odd order, so its key is 0 only if it is the neutral point."""
        key = point[0].canonical()
        return key, key.is_zero()

    # ---- Between a key and x ----

    def abscissa(self, key: Residue) -> Residue:
        """The Edwards curve's neutral key, 0, gives x = b: a point of order 4, which is as good."""
        return self.b * key if self.curve.is_line else self.b / key + self.b

    def key(self, x: Residue, bz: Residue) -> Projective:
        """From x / z."""
        return Projective([x], bz) if self.curve.is_line else Projective([bz], x + bz)

    # ---- Scalar multiplication ----

    def multiply(self, scalar: Words, point: Residue) -> Projective:
        x, z, *_ = self.ladder(scalar, self.abscissa(point), self.row.scalar.bits)
        return self.key(x, self.b * z)

    def multiply_base(self, scalar: Words) -> Projective:
        own = self.in_member("comb", "const uint8_t *k")
        out = self.op.scratch("sum", 2 * ELEMENT_WORDS)
        own._comb(Pointer("out"), Words(own.op, Pointer("k"), scalar.count))
        self.op.call_member("comb", own.op, out, scalar.at)
        return self.key(self.field.at(out), self.field.at(out + ELEMENT_BYTES))

    def ladder(self, scalar: Words, x: Residue, bits: int) -> list[Residue]:
        """X and Z of [k]P and of [k + 1]P, from P's x, for a scalar k of at most `bits` bits."""
        own = self.in_member("ladder", "const uint8_t *k", "const uint8_t *x", "size_t bits")
        own._ladder(Pointer("out"), Words(own.op, Pointer("k"), scalar.count), Pointer("x"), "bits")
        out = self.op.scratch("products", 4 * ELEMENT_WORDS)
        self.op.call_member("ladder", own.op, out, scalar.at, x.at, bits)
        return [self.field.at(out.at(i, ELEMENT_BYTES)) for i in range(4)]

    # ---- What differs between kernels ----

    def _ladder(self, out: Pointer, scalar: Words, x: Pointer, bits: Count) -> None:
        given, masks = Array[Words](self.op, 2), scalar.spread(bits).at(bits, 1) + -1
        given[0], given[1] = self.field.at(x), self.b
        formula = ACROSS.get(planned(self.kernel, LADDERS)[0], binary.ladder_in_each_slot)
        arguments: Arguments = {"out": out, "masks": masks, "in": given[0].at, "count": bits}
        self.field.call("binary_ladder", LADDERS, binary.LADDER_MEANING, formula, arguments)

    def four_ladders(
        self, out: Array[Residue], scalars: Array[Words], xs: Callable[[Count], Residue]
    ) -> None:
        """A ladder in each slot, into [X, Z, X', Z'][slot]. Both its lanes need the masks."""
        op, bits = self.op, self.row.scalar.bits
        twice, given = Array[Words](op, 8), Array[Words](op, 5)
        with op.loop(4) as i:
            twice[f"2 * {i}"] = twice[f"2 * {i} + 1"] = scalars[i]
            given[i] = xs(i)
        given[4] = self.b
        masks = twice[0].spread(bits, 8).at(bits - 1, 8)
        arguments: Arguments = {"out": out[0].at, "masks": masks, "in": given[0].at, "count": bits}
        formula, meaning = binary.ladder_in_each_slot, binary.LADDER_MEANING
        self.field.call("binary_four_ladders", FOUR_LADDERS, meaning, formula, arguments)

    def _comb(self, out: Pointer, scalar: Words) -> None:
        """Each slot adds up its share of the windows' entries, and then the slots are joined."""
        op, f, slots, b = self.op, self.field, self.field.slots(SUMS), self.b.at
        windows = self.curve.windows
        terms = windows + -windows % slots
        table = Pointer(Constant(f"kummer_{self.row.symbol}_table", self.curve.table))
        xs, ss = (op.scratch(name, terms * ELEMENT_WORDS) for name in ("xs", "ss"))
        masks = scalar.spread(self.row.scalar.bits) + 1
        with op.loop(windows) as i:
            x, s = xs.at(i, ELEMENT_BYTES), ss.at(i, ELEMENT_BYTES)
            digit, window = masks.at(i, WINDOW_BITS), table.at(i, WINDOW_ENTRIES * ENTRY_BYTES)
            arguments: Arguments = {"x": x, "s": s, "masks": digit, "window": window}
            meaning = binary.LOOK_UP_MEANING
            f.call("binary_look_up", LOOK_UPS, meaning, lambda g: binary.look_up(g.ir), arguments)
        for spare in range(windows, terms):  # neutral points
            op.clear(xs.at(spare, ELEMENT_BYTES), ELEMENT_WORDS)
            op.copy(ss.at(spare, ELEMENT_BYTES), b, ELEMENT_WORDS)

        sums = op.scratch("sums", 4 * slots * ELEMENT_WORDS)
        arguments = {"out": sums, "xs": xs, "ss": ss, "b": b, "count": terms // slots - 1}
        f.call("binary_sum", SUMS, binary.SUM_MEANING, binary.sum_in_each_slot, arguments)
        for _ in range(slots.bit_length() - 1):
            f.call("binary_join", SUMS, binary.JOIN_MEANING, binary.join, {"r": sums, "b": b})
        # Adding (0, b^2) turned x into b^2 / x. So the sum's Z / X is the product's x / b.
        op.copy(out, sums.at(slots, ELEMENT_BYTES), ELEMENT_WORDS)
        op.copy(out + ELEMENT_BYTES, sums, ELEMENT_WORDS)
