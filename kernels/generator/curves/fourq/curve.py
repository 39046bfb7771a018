"""FourQ, -x^2 + y^2 = 1 + d x^2 y^2 over GF(p^2). A shared secret is the y of [392 k]P."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager

from ...fields.mersenne_rings import Powers, QuadraticRing
from ...fields.residues import Projective, Residue
from ...fields.scalars import Scalars
from ...stages.memory import Count, Pointer
from ...stages.operation import Operation
from ...stages.values import Array, Mask, Words
from ..comb_across import comb_across
from ..curve import Affine, Curve, FullPoints, Products
from . import encoding, recoding, stages, tables
from .affine import COFACTOR, ROW, TWO, D, N
from .encoding import Equation
from .entries import ELEMENT_WORDS, IMAGES
from .kernels import IFMA_X8, LIMBS
from .points import PackedPoints, PointsInLanes, PointsInWords
from .recoding import TOP_DIGIT

XY = tuple[Residue, Residue]
TWICE_D = (TWO * D).in_words
SMALL_EXPONENT = 56  # of the points of small order
MASK_BITS = 256  # of a scalar, or of its four parts


class FourQ(Curve[XY], FullPoints):
    def __init__(self, op: Operation) -> None:
        self.field = QuadraticRing(op)
        super().__init__(op, ROW, self.field)
        self.points = PackedPoints(op) if op.kernel.packed else PointsInWords(op)

    # ---- Bytes ----

    def scalar(self, private_key: Pointer) -> Words:
        return Words.read(self.op, private_key, ROW.private_size)

    def check_encoding(self, key: Pointer) -> Words:
        words = Words.read(self.op, key, ROW.public_size)
        encoding.is_canonical(words).require("NOT_CANONICAL")
        return words

    def decode(self, key: Pointer) -> XY:
        """The sign of x is left to chance: it changes no order, and no multiple's y."""
        return self._lifted(self.check_encoding(key))

    def _lifted(self, words: Words) -> XY:
        y = self.field.truncated(words)
        x, is_on_curve = encoding.lift(self.field, y)
        is_on_curve.require("NOT_ON_CURVE")
        return x, y

    def decode_signed(self, key: Pointer) -> XY:
        x, y = self._lifted(words := self.check_encoding(key))
        with self.op.shared("with_sign"):
            return encoding.with_sign(x, y, words), y

    def cleared(self, point: XY) -> Words:
        return self.points.clear_cofactor(self.points.from_affine(*point))

    def has_small_order(self, point: XY) -> Mask:
        """Whether [32]P and [4]P have the same y^2, so that [56]P or [72]P is the neutral point."""
        points = self.points
        with self.op.shared("has_small_order"):
            points.double(four := points.from_affine(*point), 2)
            points.double(thirty_two := points.copy(four), 3)
            (_, _, h, f), (_, _, other_h, other_f) = map(points.coordinates, (four, thirty_two))
            return (h * other_f).squared().equals((other_h * f).squared())

    def encode(self, point: Affine, is_public_key: bool) -> tuple[Words, Mask]:
        """A public key needs x and y, and a secret only y."""
        y = point[-1].canonical()
        return encoding.encode(point[0], y) if is_public_key else y, self.is_neutral(y)

    def is_neutral(self, y: Words) -> Mask:
        """For a canonical y. Only the neutral point has y = 1, as d is not -1."""
        return y.is_one_of("fourq_is_neutral", 1)

    # ---- Scalar multiplication ----

    def projective(self, point: Words) -> Projective:
        y, x, z, _ = self.points.coordinates(self.points.apply("extend", point))
        return Projective([x, y], z)

    def cofactor_multiple(self, scalar: Words, point: XY) -> Words:
        """[392 scalar]point: 14 to clear the cofactor, 7 in the digits, and 4 by the isogenies."""
        points = self.points
        with self.op.shared("multiply"):
            masks = recoding.decompose(scalar).spread(MASK_BITS) + TOP_DIGIT
            table, top = points.table(self.cleared(point)), points.new()
            points.find(IMAGES, top.at, masks, table.at)
            total = points.from_niels(top)
            points.double_and_add(total, masks + -1, table, TOP_DIGIT)
            return points.tau_dual(total)

    def multiply(self, scalar: Words, point: XY) -> Projective:
        _, _, h, f = self.points.coordinates(self.cofactor_multiple(scalar, point))
        return Projective([h], f)

    def multiply_base(self, scalar: Words) -> Projective:
        with self.op.shared("multiply_base"):
            if self.kernel.packed:
                twice_d = Words.constant(self.op, "fourq_twice_d", TWICE_D, ELEMENT_WORDS)
                routines, rows = stages.shares_and_join(), tables.ROWS_ACROSS
                at = comb_across(scalar, rows, 8, 2 * LIMBS.limbs, routines, tables.ACROSS, twice_d)
                z, x, y = (self.field.from_limbs(c, at.stride) for c in (at.z, at.x, at.y))
                return Projective([x, y], z)
            return self.projective(self.points.comb(recoding.for_comb(scalar).spread(MASK_BITS)))

    # ---- Full points ----

    def _read_point(self, point: Pointer) -> XY:
        size = ROW.public_size
        with self.op.shared("read_point"):
            words = [Words.read(self.op, point.at(i, size), size) for i in range(2)]
            x_is_reduced, y_is_reduced = map(self.field.is_reduced, words)
            (x_is_reduced & y_is_reduced).require("NOT_CANONICAL")
            x, y = (self.field.at(each.at, is_canonical=True) for each in words)
            xx, yy = x * x, y * y
            (yy - xx).equals(xx * yy * D.in_words + 1).require("NOT_ON_CURVE")
            self.has_small_order((x, y)).refuse("SMALL_ORDER")
        return x, y

    def multiply_point(self, scalar: Pointer, point: Pointer) -> list[Words]:
        """The endomorphisms go wrong on a component of small order, which the product must keep.

        So [r]P takes plain additions, for r = k mod 56. Then [k - r]P has no such component, and
        is [392 q]P for q = (k - r)/392 mod N.
        """
        op, points, scalars = self.op, self.points, recoding.scalars_of(self.op)
        xy, size, bits = self._read_point(point), ROW.private_size, SMALL_EXPONENT.bit_length()
        r = Scalars(op, "fourq_small", SMALL_EXPONENT, size).from_bytes(scalar, size)
        inverse, zero = pow(COFACTOR, -1, N), scalars.constant("zero", 0)
        q = scalars.multiply_add(r.widened(4), scalars.constant("minus_over_392", -inverse), zero)
        q = scalars.multiply_add(self.scalar(scalar), scalars.constant("over_392", inverse), q)
        total = self.cofactor_multiple(q, xy)
        with op.shared("finish"):
            rest, niels = points.neutral(), points.niels(points.from_affine(*xy))
            masks = r.spread(bits)
            with op.loop(bits, backwards=True) as bit:
                points.double(rest)
                more = points.apply("add", points.apply("extend", rest), niels)
                rest.assign(Mask(op, masks.at(bit, 1), 1).select(more, rest))
            points.add(total, points.niels(rest))
            x, y = (coordinate.canonical() for coordinate in self.projective(total).affine())
            self.is_neutral(y).refuse("NEUTRAL_RESULT")
        return [x, y]

    def point_to_key(self, point: Pointer) -> Words:
        return encoding.encode(*self._read_point(point))

    def point_from_key(self, key: Pointer, is_odd: Mask) -> list[Words]:
        """The key has a sign of its own."""
        x, y = self.decode_signed(key)
        self.has_small_order((x, y)).refuse("SMALL_ORDER")
        return [x.canonical(), y]


EachKey = Callable[[], AbstractContextManager[tuple[Count, Pointer]]]  # a lane, and its key


class FourQInLanes(FourQ):
    """IFMA's batches, which have a point in each lane."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.wide = PointsInLanes(op)

    @property
    def lanes(self) -> int:
        return IFMA_X8.lanes

    def decode_lanes(self, each_key: EachKey) -> Array[XY]:
        """encoding.lift(), with its powers side by side."""
        op, field, base, lanes = self.op, self.field, self.field.base, self.lanes
        ys, ws = Array[Residue](op, lanes), Array[Residue](op, lanes)
        equations = Array[Equation](op, lanes)
        points, powers = Array[XY](op, lanes), Powers(op, IFMA_X8)
        limbs = Words.new(op, "limbs", LIMBS.limbs * lanes)
        with op.shared("decode"):
            with each_key() as (lane, key):
                ys[lane] = field.truncated(self.check_encoding(key))
                equations[lane], norm = Equation.of(field, ys[lane])
                base.to_limbs(limbs.at.at(lane, 8), norm, lanes)
            roots = powers.root(limbs, self.wide.one)
            with op.loop(lanes) as lane:
                root = base.from_limbs(roots.at.at(lane, 8), lanes)
                ws[lane] = w = equations[lane].radicand(field, root)
                base.to_limbs(limbs.at.at(lane, 8), w, lanes)
            roots = powers.inverse_root(limbs)
            with each_key() as (lane, _):
                root = base.from_limbs(roots.at.at(lane, 8), lanes)
                x, is_on_curve = equations[lane].solve(field, ws[lane], root)
                is_on_curve.require("NOT_ON_CURVE")
                points[lane] = x, ys[lane]
        return points

    def multiply_lanes(self, scalars: Array[Words], points: Array[XY]) -> Products:
        op, wide, parts = self.op, self.wide, Array[Words](self.op, self.lanes)
        with op.shared("multiply"):
            peers = wide.neutral()
            with op.loop(self.lanes) as lane:
                parts[lane] = recoding.decompose(scalars[lane])
                for index, coordinate in zip((0, 2), points[lane]):
                    wide.put(peers, index, lane, coordinate)
            table, total = wide.table(wide.clear_cofactor(peers)), wide.neutral()
            masks = parts[0].spread(MASK_BITS, self.lanes).at(TOP_DIGIT, self.lanes)
            wide.double_and_add(total, masks, table, TOP_DIGIT + 1)
            products = wide.tau_dual(total)
        return lambda lane: Projective([wide.get(products, 2, lane)], wide.get(products, 3, lane))

    def multiply_base_lanes(self, scalars: Array[Words]) -> Products:
        wide, recoded = self.wide, Array[Words](self.op, self.lanes)
        with self.op.loop(self.lanes) as lane:
            recoded[lane] = recoding.for_comb(scalars[lane])
        total = wide.neutral()
        wide.add_comb(total, recoded[0].spread(MASK_BITS, self.lanes))
        yxzt = wide.apply("extend", total)
        return lambda lane: Projective(
            [wide.get(yxzt, i, lane) for i in (1, 0)], wide.get(yxzt, 2, lane)
        )
