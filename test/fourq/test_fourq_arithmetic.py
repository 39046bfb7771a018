"""Each kernel's stages, as built, on the field's edge values. They need no point of the curve."""

from itertools import product

from fourq_support import (
    CURVE,
    EDGES,
    PHI,
    PSI,
    awkward_element,
    every_kernel,
    numbers,
    on_words,
    pack,
    scalar_bytes,
    stage,
    unpack,
)
from model import endomorphisms
from model.fields import P127, Complex
from model.fourq import ONE


@every_kernel
def test_the_field(kernel, rng):
    pairs = [(Complex(a, b), Complex(b, a)) for a, b in product(EDGES, repeat=2)]
    pairs += [(Complex(a, a), Complex(b, P127 - b)) for a, b in product(EDGES, repeat=2)]
    pairs += [(awkward_element(rng), awkward_element(rng)) for _ in range(1000)]
    for a, b in pairs:
        wanted = {"mul": a * b, "add": a + b, "sub": a - b, "scale": a * Complex(b.re)}
        for job, result in wanted.items():
            got = stage(f"complex_{job}_{on_words(kernel)}", 32, pack([a]), pack([b]))
            assert unpack(got) == [result]


@every_kernel
def test_roots(kernel):
    for value in EDGES:
        root = stage(f"power_step_{on_words(kernel)}", 16, *map(scalar_bytes, (value, 1)), 125)
        assert numbers(root, 16)[0] in (pow(value, 2**125, P127), P127 * (value == P127))


def plus(point, total, difference, t, z=ONE):
    e, g, h, f = point  # which is (e/g, h/f)
    a, b = (h * g - e * f) * difference, (h * g + e * f) * total
    c, d = e * h * t, g * f * z
    return [b - a, d + c, b + a, d - c]


def doubled(point):
    e, g, h, f = point
    x, y, z = e * f, h * g, g * f
    return [(x + x) * y, y * y - x * x, y * y + x * x, (z + z) * z - y * y + x * x]


def negated(total, difference, t, *z):
    return difference, total, -t, *z


@every_kernel
def test_a_digit_finds_its_signed_entry(kernel, rng):
    for job, bits, size, spacing in ("select", 3, 4, 64), ("select_affine", 4, 3, 2):
        table = [[awkward_element(rng) for _ in range(size)] for _ in range(2**bits)]
        for *low, top in product((0, 0xFF), repeat=bits + 1):
            masks = b"".join(bytes([mask]).ljust(spacing, b"\0") for mask in (*low, top))
            entry = table[sum((mask == top) << i for i, mask in enumerate(low))]
            got = stage(f"{job}_{on_words(kernel)}", 32 * size, masks, pack(sum(table, [])))
            assert pack(unpack(got)) == pack(c * ONE for c in (entry if top else negated(*entry)))


@every_kernel
def test_streams(kernel, rng):
    words = on_words(kernel)
    for _ in range(300):
        point, a, b, c = ([awkward_element(rng) for _ in range(n)] for n in (4, 3, 4, 4))
        got = stage(
            f"steps_{words}", stage(f"sum_{words}", pack(point), pack(a), 1), pack(b + c), 2
        )
        wanted = plus(doubled(plus(doubled(plus(point, *a)), *b)), *c)
        assert unpack(stage(f"double_{words}", got, 2)) == doubled(doubled(wanted))


@every_kernel
def test_the_endomorphisms_multiply_by_their_eigenvalues(kernel):
    def isogenous(scalar):
        return endomorphisms.tau([*CURVE.multiply(scalar, CURVE.base), ONE])

    def affine(e, g, h, f):
        return e / g, h / f

    for job, eigenvalue in ("phi", PHI), ("psi", PSI):
        image = unpack(stage(f"{job}_{on_words(kernel)}", 128, pack(isogenous(1))))
        assert affine(*image) == affine(*isogenous(eigenvalue))
