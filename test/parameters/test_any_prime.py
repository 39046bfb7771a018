"""Every backend's arithmetic, for primes from the whole range that a file may name.

The curves here are made up, and have no known order: the formulas do not need one. Limbs run in the
IR's interpreter, which serves every target and checks each bound. Whole words are compiled.
"""

import ctypes
from functools import cache

import pytest

from generator import curve_file
from generator.curves.prime import stages
from generator.curves.prime.kernels import field, kernels, named
from generator.families.prime import add_group
from generator.fields.prime import PrimeRing
from generator.formulas.combs import window_bits
from generator.formulas.ladders import SMALL_BITS
from generator.ir.interpreter import Interpreter
from generator.ir.program import Program
from generator.primes import is_prime, is_square
from generator.rows import KummerLine, MontgomeryCurve
from generator.stages.memory import Pointer
from generator.stages.operation import Operation
from generator.stages.unit import Unit
from generator.stages.values import Words
from model import edwards, number, octets
from model.ladders import Kummer, Montgomery
from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = pytest.mark.any_openssl

# Limbs of 29, 51, 58 or 64 bits are just full at these lengths, and just spill at the next.
FULL = 232, 255, 256, 261, 290, 306, 320, 384, 406, 448, 459, 464, 493, 510, 512
QUICK = 210, 233, 256, 257, 290, 307, 494, "any"


@cache
def offsets(m):
    return [c for c in curve_file.PRIME_OFFSETS if is_prime(2**m - c)]


def draw_prime(m, rng):
    """The greatest c is the hardest on the bounds, and p = 1 mod 8 has a root of its own."""
    while m == "any" or not offsets(m):
        m = rng.choice([rng.choice(curve_file.PRIME_BITS), rng.choice(FULL) + rng.randrange(2)])
    ones = [c for c in offsets(m) if c % 8 == 7]
    return curve_file.prime(
        f"2^{m} - {rng.choice([offsets(m)[-1], rng.choice(ones or offsets(m))])}"
    )


def draw_curve(prime, rng):
    """Its constants are short, or the longest that count as short, or whole elements."""
    p, most = prime.size, rng.choice([2**10, 2**SMALL_BITS, prime.size])
    common = {"name": "M0", "tls_id": 0, "field": prime, "base": rng.randrange(p), "trace": p - 11}
    common |= {"cofactor": 4, "twist_cofactor": 4}  # so that the order is odd
    if rng.randrange(2):
        return Montgomery(
            MontgomeryCurve(a=(4 * (most - rng.randrange(1, most // 8)) + 2) % p, **common)
        )
    b2 = rng.randrange(1, most // 8)
    return Kummer(KummerLine(a2=most - 1 - b2, b2=b2, **common))


class Limbs:
    """Arrays of [limb][element][lane], for one kernel."""

    def __init__(self, kernel, p):
        self.n, self.radix, self.p = kernel.layout.limbs, kernel.layout.radix, p

    def pack(self, values):
        limbs = (x >> self.radix * i & 2**self.radix - 1 for i in range(self.n) for x in values)
        return bytearray(b"".join(octets(limb, 8) for limb in limbs))

    def unpack(self, data, count):
        words = [number(data[i : i + 8]) for i in range(0, 8 * self.n * count, 8)]
        limbs = (enumerate(words[j::count]) for j in range(count))
        return [sum(x << self.radix * i for i, x in each) % self.p for each in limbs]


def elements(p, count, rng):
    return [rng.choice([p - 1, p - 2, *(rng.randrange(p) for _ in range(4))]) for _ in range(count)]


def check_field(prime, kernel, rng):
    p, lanes, factor = prime.size, kernel.target.lanes, 2**SMALL_BITS - 1
    ir, limbs = Program("field", kernel.target, ["out", "a", "b"], True), Limbs(kernel, p)
    f = field(ir, prime, kernel.layout)
    highs = [number(limbs.pack([2**prime.bits - 1])[8 * i :][:8]) for i in range(f.n)]
    a, b = ([ir.load(x, 8 * lanes * i, high) for i, high in enumerate(highs)] for x in "ab")
    results = f.add(a, b), f.sub(a, b), f.negate(a), f.mul(a, b), f.square(a), f.scale(a, factor)
    f.store("out", *results)
    xs, ys, out = elements(p, lanes, rng), elements(p, lanes, rng), bytearray(6 * f.size)
    Interpreter(ir, {"out": (out, 0), "a": (limbs.pack(xs), 0), "b": (limbs.pack(ys), 0)}).run()
    found = zip(*(limbs.unpack(out[i * f.size :], lanes) for i in range(6)))
    for x, y, got in zip(xs, ys, found):
        assert got == tuple(v % p for v in (x + y, x - y, -x, x * y, x * x, x * factor)), (
            kernel.name
        )


def masks_of(scalars, bits):
    return bytearray(0xFF * (k >> bit & 1) for bit in range(bits) for k in scalars)


def check_ladder(curve, kernel, program, rng, bits=3):
    p, lanes, limbs = curve.p, kernel.lanes, Limbs(kernel, curve.p)
    xs, scalars = elements(p, lanes, rng), [rng.randrange(4, 2**bits) for _ in range(lanes)]
    out = bytearray(8 * stages.ladder_words(curve.row.field, kernel))
    masks = masks_of(scalars, bits + 1), (bits - 1) * lanes
    arguments = {"out": (out, 0), "masks": masks, "in": (limbs.pack(xs), 0), "count": bits}
    Interpreter(program, arguments).run()
    found = limbs.unpack(out, 4 * lanes)
    for lane, (k, x) in enumerate(zip(scalars, xs)):
        got = found[lane::lanes]
        for (u, w), (v, z) in zip((got[:2], got[2:]), (curve.ladder(j, x) for j in (k, k + 1))):
            assert (u * z - v * w) % p == 0 and (u or w), program.name


def check_comb(prime, kernel, program, rng):
    """One window, on a table of any elements."""
    p, lanes, bits = prime.size, kernel.lanes, window_bits(prime)
    triples = [elements(p, 3, rng) for _ in range(1 + 2 ** (bits - 1))]
    words = Limbs(named(prime, "a64"), p)
    table = bytearray().join(map(words.pack, triples)) + bytes(8)
    windows, out = [rng.getrandbits(bits) for _ in range(lanes)], bytearray(32 * 18 * lanes)
    arguments = {"out": (out, 0), "masks": (masks_of(windows, bits), 0), "in": (table, 0)}
    Interpreter(program, arguments | {"count": 1}).run()
    found, (y, x, t) = Limbs(kernel, p).unpack(out, 4 * lanes), triples[0]
    for lane, digit in enumerate(2 * window - 2**bits + 1 for window in windows):
        entry = triples[1 + abs(digit) // 2]
        total = edwards.add_entry((x, y, 1, t), entry if digit > 0 else edwards.negate_entry(entry))
        assert found[lane::lanes] == [total[i] % p for i in (1, 0, 2, 3)], program.name


def check_limbs(curve, rng):
    """Tracing a stage checks its bounds, so every stage of both architectures is traced."""
    prime, needed = curve.row.field, {}
    for architecture in "x86", "aarch64":
        add_group(unit := Unit("made_up", architecture), curve.row)
        needed |= {stage.name: stage for stage in unit.stages}
    programs = {name: stage.trace({}) for name, stage in needed.items()}
    for kernel in kernels(prime):
        if kernel.name != "zen5" or "kummer_m0_ladder_zen5" in programs:
            check_ladder(curve, kernel, programs[f"kummer_m0_ladder_{kernel.name}"], rng)
        if not kernel.base:
            check_field(prime, kernel, rng)
        if comb := programs.get(stages.comb(prime, kernel).name):
            check_comb(prime, kernel, comb, rng)


def check_words(prime, rng, directory):
    """The field as operations see it. Its inputs need not be reduced."""
    p, size, architecture = (
        prime.size,
        -(-prime.bits // 8),
        "x86" * ("avx2" in available_backends()),
    )
    unit, operations = Unit("words", architecture), []
    for kernel in named(prime, "portable"), *[named(prime, "avx2")] * bool(architecture):
        op = Operation(kernel.name, kernel, prime.name, ["uint8_t *out", "const uint8_t *in"])
        ring = PrimeRing(op, prime)
        a, b = (ring.truncated(Words.read(op, Pointer("in", i * size), size)) for i in (0, 1))
        results = a + b, a - b, a * b, a.squared(3), a / b, ring.square_root(a).squared()
        for i, result in enumerate(results):
            result.canonical().write(Pointer("out", i * size), size)
        operations.append(op)
    unit.define("void *const operations[]", operations)
    unit.write(directory)
    kernels_dir = ROOT / "kernels"
    for source in directory.glob("*.asm"):
        run("nasm", "-felf64", f"-I{kernels_dir}/x86/", source)
    includes = kernels_dir, kernels_dir / "include", BUILD.cache["KUMMER_GENERATED_DIR"]
    sources = *directory.glob("*.[co]"), kernels_dir / "declassify.c"
    run("cc", "-shared", "-fPIC", *(f"-I{i}" for i in includes), *sources, cwd=directory)
    function = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
    edges = [0, 1, 2, p - 1, p, 2**prime.bits - 1]
    pairs = [(a, b) for a in edges for b in edges] + list(
        zip(*(elements(p, 50, rng) for _ in "ab"))
    )
    for call in (function * len(operations)).in_dll(ctypes.CDLL(directory / "a.out"), "operations"):
        for a, b in pairs:
            call(out := ctypes.create_string_buffer(6 * size), octets(a, size) + octets(b, size))
            *got, square = (number(out.raw[i * size :][:size]) for i in range(6))
            quotient = a * pow(b, -1, p) if b % p else 0
            assert got == [x % p for x in (a + b, a - b, a * b, a**8, quotient)], (a, b)
            assert (square == a % p) == is_square(a, p), a


@pytest.mark.parametrize("m", QUICK)
def test_a_prime_of_an_awkward_length(m, rng, tmp_path):
    prime = draw_prime(m, rng)
    check_limbs(draw_curve(prime, rng), rng)
    check_words(prime, rng, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("m", curve_file.PRIME_BITS)
def test_a_prime_of_every_length(m, rng, tmp_path):
    if offsets(m):
        test_a_prime_of_an_awkward_length(m, rng, tmp_path)
    else:
        pytest.skip("no prime 2^m - c of some lengths has c under 1,024")


def test_a_wrong_ladder_is_caught(rng):
    prime = curve_file.prime("2^221 - 3")
    curve, other, kernel = draw_curve(prime, rng), draw_curve(prime, rng), named(prime, "avx2")
    with pytest.raises(AssertionError, match="m0_ladder_avx2"):
        check_ladder(curve, kernel, stages.ladder(other.row, kernel).trace({}), rng)
