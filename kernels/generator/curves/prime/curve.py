"""Kummer lines and Montgomery curves over a prime field, X25519 among them. A point is its x."""

from __future__ import annotations

from collections.abc import Callable

from ...c_text import word_count
from ...fields.prime import PrimeRing
from ...fields.residues import Projective, Residue
from ...rows import KummerLine, MontgomeryCurve
from ...stages.memory import Count, Pointer
from ...stages.operation import Argument, Operation
from ...stages.values import Array, Mask, Words
from ..comb_across import PointInLimbs
from ..curve import Affine, Curve, Products, clamp
from . import fixed_base, stages
from .kernels import is_small

ByLane = Callable[[Count], Residue]


class PrimeCurve(Curve[Residue]):
    row: KummerLine | MontgomeryCurve

    def __init__(self, op: Operation, row: KummerLine | MontgomeryCurve) -> None:
        self.field = PrimeRing(op, row.field)
        super().__init__(op, row, self.field)
        self._longest_scalar = max(row.scalar.bits, 8 * row.public_size)

    # ---- Bytes ----

    def scalar(self, private_key: Pointer) -> Words:
        key = Words.read(self.op, private_key, self.row.private_size)
        return clamp(self.row, key, fixed_base.comb_bits(self.row))

    def check_encoding(self, key: Pointer) -> Words:
        """RFC 7748's curves take any bytes: unused bits are ignored, and x is taken mod p."""
        words = Words.read(self.op, key, self.row.public_size)
        if not self.row.standard:
            self.field.is_reduced(words).require("NOT_CANONICAL")
        return words

    def decode(self, key: Pointer) -> Residue:
        return self.field.truncated(self.check_encoding(key))

    def encode(self, point: Affine, is_public_key: bool) -> tuple[Words, Mask]:
        x = point[0].canonical()
        return x, self.is_neutral(x)

    def is_neutral(self, x: Residue) -> Mask:
        """For a canonical quotient. That is 0 for x / 0 and for 0 / 0; and as 0 itself is a point
        of small order, no multiple of the cofactor gives it in any other way.
        """
        if not isinstance(self.row, KummerLine):
            return x.is_zero()
        p = self.row.field.size
        return x.is_one_of(
            f"{self.row.symbol}_is_neutral", 0, self.row.a2 * pow(self.row.b2, -1, p) % p
        )

    def has_small_order(self, point: Residue) -> Mask:
        """Whether the scalar rule's factor takes it to the neutral point, or to 0 / 0."""
        factor = self.row.scalar.factor
        scalar = Words.constant(self.op, f"{self.row.symbol}_factor", factor, 1)
        (x,), z = self.ladder(scalar, point, factor.bit_length())[0]
        if isinstance(self.row, KummerLine):
            return (x * self.row.b2).equals(z * self.row.a2)
        return z.is_zero()

    # ---- Scalar multiplication ----

    def multiply(self, scalar: Words, point: Residue) -> Projective:
        return self.ladder(scalar, point, self.row.scalar.bits)[0]

    def ladder(self, scalar: Words, point: Residue, bits: int) -> list[Projective]:
        """[k]P and [k + 1]P, for a scalar k of at most `bits` bits."""
        own = self.in_member("ladder", "const uint8_t *scalar", "const uint8_t *x", "size_t bits")
        longest = Words(own.op, Pointer("scalar"), word_count(self._longest_scalar))
        limbs = own._ladders(longest, lambda _: own.field.at(Pointer("x")), "bits")
        products = [own._from_ladder(limbs, following) for following in (False, True)]
        return self._call("ladder", own, products, scalar.at, point.at, bits)

    def multiply_base(self, scalar: Words) -> Projective:
        own = self.in_member("comb", "const uint8_t *scalar")
        point = fixed_base.multiply_base(self.row, Words(own.op, Pointer("scalar"), scalar.count))
        return self._call("comb", own, [own._from_edwards(point)], scalar.at)[0]

    def multiply_lanes(self, scalars: Array[Words], points: Array[Residue]) -> Products:
        if self.lanes == 1:
            return super().multiply_lanes(scalars, points)
        limbs = self._ladders(scalars[0], points.__getitem__, self.row.scalar.bits)
        return lambda lane: self._from_ladder(limbs.at(lane, 8))

    def multiply_base_lanes(self, scalars: Array[Words]) -> Products:
        if self.lanes == 1:
            return super().multiply_base_lanes(scalars)
        sums = fixed_base.multiply_base(self.row, scalars[0])
        return lambda lane: self._from_edwards(sums, lane)

    def multiply_both(
        self, scalar: Words, point: Residue, base_scalar: Words
    ) -> tuple[Projective, Projective]:
        row, kernel = self.row, self.kernel.base or self.kernel
        # A ladder on eight lanes, and then the comb, are faster still.
        if kernel.name != "ifma" or not is_small(row.field) or self.kernel.target.lanes == 8:
            return super().multiply_both(scalar, point, base_scalar)
        masks, x0 = self._ladder_inputs(scalar, lambda _: point, row.scalar.bits)
        comb_masks, words = base_scalar.spread(fixed_base.comb_bits(row)), 4 * kernel.layout.limbs
        out = self.op.scratch("products", 2 * words)
        both = stages.ladder_and_comb(row, kernel)
        self.op.call(both, out, masks, x0, comb_masks, fixed_base.table(row))
        return self._from_ladder(out), self._from_edwards(PointInLimbs.in_order(out.at(words, 8)))

    # ---- Between words and the kernel's limbs ----

    def _call(
        self, member: str, own: PrimeCurve, points: list[Projective], *arguments: Argument
    ) -> list[Projective]:
        """Ends that function with these points in `out`, and calls it."""
        out = self.op.scratch(member, 2 * len(points) * self.field.words)
        size = 8 * self.field.words
        for i, coordinate in enumerate(c for (x,), z in points for c in (x, z)):
            own.op.relocate(coordinate.at, Pointer("out").at(i, size))
        self.op.call_member(member, own.op, out, *arguments)
        starts = (out.at(i, 2 * size) for i in range(len(points)))
        return [Projective([self.field.at(at)], self.field.at(at + size)) for at in starts]

    def _ladder_inputs(
        self, scalars: Words, points: ByLane, bits: Count
    ) -> tuple[Pointer, Pointer]:
        """The masks of the scalars' top bit, and the points' limbs."""
        lanes, layout = self.lanes, self.kernel.layout
        limbs = self.op.scratch("x0", layout.limbs * lanes)
        with self.op.loop(lanes) as lane:
            self.field.to_limbs(limbs.at(lane, 8), points(lane), layout, lanes)
        return scalars.spread(bits, lanes).at(bits, lanes) + -lanes, limbs

    def _ladders(self, scalars: Words, points: ByLane, bits: Count) -> Pointer:
        """The limbs of [k]P and [k + 1]P in each lane."""
        masks, x0 = self._ladder_inputs(scalars, points, bits)
        out = self.op.scratch("products", stages.ladder_words(self.row.field, self.kernel))
        self.op.call(stages.ladder(self.row, self.kernel), out, masks, x0, bits)
        return out

    def _from_ladder(self, out: Pointer, following: bool = False) -> Projective:
        """[k]P from a ladder's limbs, or the `following` multiple."""
        firsts = (out.at(2 * following + i, 8 * self.lanes) for i in range(2))
        x, z = (self.field.from_limbs(at, self.kernel.layout, 4 * self.lanes) for at in firsts)
        return Projective([x], z)

    def _from_edwards(self, point: PointInLimbs, lane: Count = 0) -> Projective:
        """The inverses of the maps in edwards.py."""
        row, layout = self.row, self.kernel.layout
        y, z = (
            self.field.from_limbs(c.at(lane, 8), layout, point.stride) for c in (point.y, point.z)
        )
        form = fixed_base.edwards_form(row)
        if not form.maps:
            return Projective([y + z], z - y if form.sign == 1 else y - z)
        for a, b, c, e in form.maps:
            yy, zz = y * y, z * z
            y, z = b * zz + a * yy, c * yy + e * zz if e else c * yy
        return Projective([y], z)
