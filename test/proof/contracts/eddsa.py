"""The stages that verify Ed25519 and Ed448, and their tables. The name of a routine of rounds lists
the steps of one.

    void routine(uint64_t *out, const uint64_t *point, const uint8_t *masks,
                 const uint64_t *niels, size_t count)

`point` and `out` are [limb][Y, X, Z, T][lane], within the same limits, so calls can be chained.
Each addition takes a mask, [lane], and a Niels point, [word][Y + X, Y - X, 2Z, 2dT][lane].
A routine that only doubles has neither argument.
"""

from __future__ import annotations

from functools import partial

from model import EDDSA, edwards, number, octets
from model.eddsa import EdDSA

from ..contract import Case, Contract, Elements, Exact, Input, Loop, Masks, Output, limbs
from ..fields import prime_field
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD
from . import TABLES, Table, routines
from .halves import twice
from .prime import CURVES, KERNEL, MULTIPLIERS, WHOLE_WORDS, CombTable, Layout
from .prime_words import element, place
from .words import ON_WORDS, function, word_count

SCHEMES = {scheme.row.symbol: scheme for scheme in EDDSA.values()}
# How far a carried limb may pass 2^radix, by the bits of the multiplier. A hint, like the radix.
HEADROOM = {64: 2, 32: 1.4, 52: 2}
XYZT, NIELS = (1, 0, 2, 3), (0, 1, 3, 2)  # the model's orders
TEETH = 8
HALF_STREAM = 8  # the Niels points from one half's first to the other's


def carried(layout: Layout, kernel: str) -> list[int]:
    """The most that each limb of a carried element can be."""
    if kernel in WHOLE_WORDS:
        return [WORD] * layout.limbs
    multiplier = MULTIPLIERS[kernel]
    return [min(int(HEADROOM[multiplier] * 2**layout.radix), 2**multiplier - 1)] * layout.limbs


def _niels_limits(bits: int, lanes: int) -> list[int]:
    """Each coordinate is below 2^bits."""
    words = [*[WORD] * (word_count(bits) - 1), WORD >> -bits % 64]
    return [limit for limit in words for _ in range(4 * lanes)]


@routines(rf"kummer_(ed\d+)_((?:double_|add_)+){KERNEL}")
def rounds(symbol: str, job: str, kernel: str, lanes: str | None) -> Contract | None:
    if symbol not in SCHEMES:
        return None
    curve, steps = CURVES[SCHEMES[symbol].row.group.symbol], job.split("_")[:-1]
    layout, additions = Layout.of(curve, kernel, lanes), steps.count("add")
    width, words = layout.lanes, word_count(curve.bits)
    row = 32 * width
    limits = [limit for limit in carried(layout, kernel) for _ in range(4 * width)]

    def start(case: Case) -> Elements:
        return [case.element(layout.place("point", case.lane, i, 4)) for i in XYZT]

    def one_round(case: Case, point: Elements) -> Elements:
        for i, step in enumerate(steps):
            point = case.abbreviated(point) if i else point
            if step == "double":
                point = edwards.extend(edwards.double(point))
                continue
            index = ROUND * additions + steps[:i].count("add")
            offsets = (index * row * words + 8 * (width * part + case.lane) for part in NIELS)
            places = (limbs(layout.field, "niels", offset, words, 64, row) for offset in offsets)
            niels = tuple(map(case.element, places))
            if not case.bit("masks", index * width + case.lane):
                niels = edwards.negate_entry(niels)
            point = edwards.add_entry(point, niels)
        return point

    streams = (
        Masks("masks", COUNT * additions * width),
        Input("niels", COUNT * additions * row * words, limits=_niels_limits(curve.bits, width)),
    )
    return Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            Output("out", row * layout.limbs, limits=limits, may_be=["point"]),
            Input("point", row * layout.limbs, limits=limits),
            *(streams if additions else ()),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", lane, i, 4) for i in XYZT],
        start=start,
        loops=[Loop(COUNT, one_round)],
        lanes=width,
        point_size=4,
    )


@routines(r"kummer_(ed\d+)_two_((?:double_|add_)+)ifma")
def two_rounds(symbol: str, job: str) -> Contract | None:
    if (one := rounds(symbol, job, "ifma", None)) is None:
        return None
    curve = CURVES[SCHEMES[symbol].row.group.symbol]
    point, niels = 32 * Layout.of(curve, "ifma", None).limbs, 32 * word_count(curve.bits)
    apart = {"out": point, "point": point, "masks": HALF_STREAM, "niels": HALF_STREAM * niels}
    return twice(one, apart)


@routines(r"kummer_(ed\d+)_two_ladders_ifma")
def two_ladders(symbol: str) -> Contract:
    """Each half is a ladder of contracts/prime.py, but `in` is [x0, z0][limb], for x0 / z0."""
    curve = CURVES[SCHEMES[symbol].row.group.symbol]
    layout = Layout.of(curve, "ifma", None)
    size = 8 * layout.limbs

    def difference(case: Case) -> Elements:
        places = (limbs(layout.field, "in", at, layout.limbs, layout.radix) for at in (0, size))
        return list(map(case.element, places))

    def start(case: Case) -> Elements | None:
        return None if case.bit("masks", 1) else (*curve.neutral, *difference(case))

    def step(case: Case, points: Elements) -> Elements:
        """A sum's z is linear in the difference, so z0 moves to its x."""
        (x0, z0), bit = difference(case), case.bit("masks", ROUND * -1)
        low, high = curve.step((points[0], points[1]), (points[2], points[3]), x0, bit)
        return (low[0] * z0, low[1], *high) if bit else (*low, high[0] * z0, high[1])

    one = Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            layout.output,
            Masks("masks", start=(COUNT - 1) * -1, end=2),
            Input("in", 2 * size, limits=[2**layout.radix - 1]),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", 0, i, 4) for i in range(4)],
        start=start,
        loops=[Loop(COUNT, step)],
        point_size=2,
    )
    return twice(one, {"out": 4 * size, "masks": 64 * word_count(curve.bits), "in": 2 * size})


# ---- Single elements, and scalars ----


@routines(rf"kummer_(ed\d+)_niels_{ON_WORDS}")
def to_niels(symbol: str) -> Contract:
    """void niels(niels, y, x, z, t), which leaves a Niels point as the rounds take it."""
    scheme = SCHEMES[symbol]
    field, bits = prime_field(scheme.p), scheme.p.bit_length()
    d, words = twisted_base(scheme)[0].d, word_count(bits)

    def start(case: Case) -> Elements:
        return edwards.to_addend([case.element(place(name, scheme.p)) for name in "xyzt"], d)

    return Contract(
        serves=[scheme.row.name],
        field=field,
        arguments=[
            Output("niels", 32 * words, limits=_niels_limits(bits, 1)),
            *(element(name, scheme.p) for name in "yxzt"),
        ],
        result=lambda lane: [limbs(field, "niels", 8 * part, words, 64, 32) for part in NIELS],
        start=start,
    )


@routines(r"kummer_(p\d+)_square_limbs_portable")
def squarings(prime: str) -> Contract:
    """r = a^(2^count), for limbs that are carried as loosely as the portable kernel allows."""
    (scheme,) = (s for s in SCHEMES.values() if s.row.group.field.name == prime)
    layout = Layout.of(CURVES[scheme.row.group.symbol], "portable", None)
    size, limits = 8 * layout.limbs, [8 * 2**layout.radix]
    return Contract(
        serves=[scheme.row.name],
        field=layout.field,
        arguments=[Output("r", size, may_be=["a"]), Input("a", size, limits=limits), COUNT],
        result=lambda lane: [layout.place("r", lane)],
        start=lambda case: [case.element(layout.place("a", 0))],
        loops=[Loop(COUNT, lambda _, r: [r[0] * r[0]])],
    )


@routines(rf"kummer_(ed25519)_recode_{ON_WORDS}")
def recode(symbol: str) -> Exact:
    """(k + 2^256 - 1) / 2, for k = a or a + 1, whichever is odd."""
    return function(symbol, lambda a: ((a | 1) + 2**256 - 1) >> 1, 4, 4)


# ---- Tables. A Montgomery curve has its base only up to sign, but a signature shows the sign. ----


def isogeny_constant(scheme: EdDSA) -> int:
    """Ed448's c: that root of -(A + 2) which is itself a square."""
    return pow(-scheme.row.group.a - 2, (scheme.p + 1) // 4, scheme.p)


def twisted_base(scheme: EdDSA) -> tuple[edwards.EdwardsForm, edwards.Point]:
    """The twisted curve, and RFC 8032's base point on it. Ed448's gets there by the isogeny."""
    curve, (x, y) = edwards.EdwardsForm(CURVES[scheme.row.group.symbol]), scheme.row.base
    if not scheme.strict:
        return curve, (x, y)
    image_x = curve.divide(isogeny_constant(scheme) * x * y, 2 - x * x - y * y)
    return curve, (image_x, curve.divide(y * y - x * x, y * y + x * x))


def check_base_table(scheme: EdDSA, data: bytes) -> None:
    """Entry j is the top tooth, plus tooth t if bit t of j is set, and minus it if not.

    The teeth are the base's multiples by 2^(spacing t). Ed25519 has a second table, of those
    entries' multiples by 2^(spacing / 2).
    """
    (curve, base), words = twisted_base(scheme), word_count(scheme.p.bit_length())
    teeth = [base]
    while len(teeth) < TEETH:
        teeth.append(curve.multiply(2 ** (8 * words), teeth[-1]))
    sums = [teeth.pop()]
    for x, y in teeth:
        sums = [curve.add(total, (sign * x, y)) for sign in (-1, 1) for total in sums]
    if not scheme.strict:
        sums += [curve.multiply(2 ** (4 * words), point) for point in sums]
    size = 32 * words
    if len(data) != size * len(sums):
        raise Refusal(f"the tables do not have {TEETH} teeth")
    for j, (x, y) in enumerate(sums):
        parts = [part % curve.p for part in (y + x, y - x, 2, 2 * curve.d * x * y)]
        entry = b"".join(octets(part >> 64 * i & WORD, 8) for i in range(words) for part in parts)
        if data[size * j : size * (j + 1)] != entry:
            raise Refusal(f"entry {j} is not the model's")


def check_signing_table(scheme: EdDSA, up_to_sign: Table, data: bytes) -> None:
    """The group's own check derives every entry from the first, which is half of the base."""
    curve, base = twisted_base(scheme)
    half = curve.multiply((scheme.group.order + 1) // 2, base)
    if CombTable(scheme.p.bit_length()).triples(data)[1] != curve.entry(half):
        raise Refusal("the first entry is not half of RFC 8032's base")
    up_to_sign.check(data)


def check_isogeny_constant(scheme: EdDSA, data: bytes) -> None:
    if number(data) != isogeny_constant(scheme):
        raise Refusal("it is not the isogenies' constant")


for symbol, scheme in SCHEMES.items():
    names, signing = [scheme.row.name], f"kummer_{scheme.row.group.symbol}_table"
    TABLES[f"kummer_{symbol}_table"] = Table(names, partial(check_base_table, scheme))
    TABLES[signing] = Table(
        [*TABLES[signing].serves, *names], partial(check_signing_table, scheme, TABLES[signing])
    )
    if scheme.strict:
        constant = f"kummer_{scheme.row.group.field.name}_{isogeny_constant(scheme):#x}"
        TABLES[constant] = Table(names, partial(check_isogeny_constant, scheme))
