"""Generated division agrees with big integers, at every size, and refuses a wrong quotient."""

import ctypes
from functools import cache, partial

import pytest

from generator.fields import divsteps, safegcd
from generator.fields.prime import PrimeRing
from generator.fields.safegcd import LIMB_BITS, ROUND_RUNS, D, E, G, Plan, offset
from generator.ir.interpreter import Interpreter
from generator.ir.program import Program
from generator.rows import Prime
from generator.stages.kernel import Kernel, LimbLayout
from generator.stages.memory import Pointer
from generator.stages.operation import Operation
from generator.stages.unit import Unit
from generator.table import P448, P2663, P5211, P25519
from generator.targets.c import PORTABLE_WORDS
from generator.targets.x86.machines import AVX2, MULX, MULX_WITH_AVX2
from support.backends import require_backend
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = pytest.mark.any_openssl

KUMMER_FAULT = 9
SIZES = range(127, 529)
DELTAS, BEAM = (-3, -1, 1, 3), 30  # the search keeps so many states for each doubled delta


def steps_taken(f, g):
    """The definition, with delta doubled."""
    delta, steps = 1, 0
    while g:
        if g % 2 and delta > 0:
            delta, f, g = -delta, g, -f
        delta, g, steps = delta + 2, (g + g % 2 * f) // 2, steps + 1
    return steps


@cache
def slowest_pairs():
    """For each length, 0 < g < f that take many steps: a beam search, backwards from (1, 0)."""
    beam, found = {(delta, 1, 0) for delta in DELTAS}, {}
    for _ in range(divsteps.steps_needed(SIZES[-1])):
        earlier = {(delta - 2, f, 2 * g) for delta, f, g in beam}
        earlier |= {(delta - 2, f, 2 * g - f) for delta, f, g in beam if delta < 2}
        earlier |= {(2 - delta, f - 2 * g, f) for delta, f, g in beam if delta < 2}
        ranked = sorted((f * f + g * g, delta, f, g) for delta, f, g in earlier if g)
        beam = [s[1:] for delta in DELTAS for s in [s for s in ranked if s[1] == delta][:BEAM]]
        for delta, f, g in reversed(beam):
            if delta == 1 and 0 < g * f < f * f:
                found[abs(f).bit_length()] = abs(f), abs(g)
    return found


# ---- The stages in the interpreter. They take any odd modulus. ----


def trace(target, body, *arguments):
    ir = Program("test", target, arguments, uniform=False)
    body(ir)
    ir.prune()
    return ir


def interpret(target, p, a, b):
    plan = Plan(p)
    words = plan.first_table()
    for i in range(plan.limbs):
        for column, x in (G, b), (E, a):
            words[offset(i, column) // 8] = (x >> LIMB_BITS * i) % 2**LIMB_BITS
    table = bytearray(b"".join(word.to_bytes(8, "little") for word in words))
    memory = {"table": (table, 0), "matrix": (bytearray(32), 0)}
    if target.is_mixed:
        calls = [(trace(target, partial(safegcd.all_runs, halves=plan.halves)), plan.runs)]
    else:
        steps, transform = trace(target, safegcd.one_round), trace(target, safegcd.transform)
        calls = [(steps, plan.first_runs), (transform, plan.limbs)]
        calls += [(steps, ROUND_RUNS), (transform, plan.limbs)] * (plan.rounds - 1)
    for program, count in *calls, (trace(MULX, partial(safegcd.apply_sign, plan=plan)), 0):
        Interpreter(program, memory | {"count": count}).run()
    limbs = (int.from_bytes(table[offset(i, D) :][:8], "little") for i in range(plan.limbs))
    return sum(limb << LIMB_BITS * i for i, limb in enumerate(limbs)) % p


def edges():
    """The sizes on both sides of each change in the number of half limbs."""
    halves = {m: Plan(2**m - 1).halves for m in SIZES}
    return [m for m in SIZES if {halves.get(m - 1), halves.get(m + 1)} != {halves[m]}]


QUICK = 127, 266


@pytest.mark.parametrize(
    "bits", [pytest.param(m, marks=[pytest.mark.full] * (m not in QUICK)) for m in edges()]
)
@pytest.mark.parametrize("target", [PORTABLE_WORDS, MULX_WITH_AVX2], ids=["words", "lanes"])
def test_the_slowest_divisors(target, bits):
    p, b = slowest_pairs()[bits]
    assert 0 <= divsteps.steps_needed(bits) - steps_taken(p, b) < 10
    assert interpret(target, p, p - 1, b) == -pow(b, -1, p) % p


def test_the_slowest_divisor_needs_the_last_run(monkeypatch):
    (p, b), needed = slowest_pairs()[130], divsteps.steps_needed
    monkeypatch.setattr(divsteps, "steps_needed", lambda bits: needed(bits) - divsteps.RUN_STEPS)
    assert interpret(PORTABLE_WORDS, p, 1, b) != pow(b, -1, p)


# ---- The whole operation, compiled ----

KERNELS = {"portable": PORTABLE_WORDS, "mulx": MULX, "avx2": AVX2}


def prime_below(bits):
    """With the largest c that a file of curves may give, if there is one."""
    found = (c for c in range(1023, 0, -2) if pow(3, 2**bits - c - 1, 2**bits - c) == 1)
    return next((Prime(f"p{bits}{c}", bits, c) for c in found), None)


def compiled(prime, directory):
    """For each kernel, a function that gives the status and the quotient."""
    require_backend("avx2")
    unit, operations, size = Unit("division", "x86"), [], 8 * -(-prime.bits // 64)
    for name, target in KERNELS.items():
        kernel = Kernel(name, "ANY", target, LimbLayout(0, 0))
        op = Operation(name, kernel, prime.name, ["uint8_t *q", "uint8_t *a", "uint8_t *b"])
        ring = PrimeRing(op, prime)
        (ring.at(Pointer("a")) / ring.at(Pointer("b"))).write(Pointer("q"), size)
        operations.append(op)
    unit.define("void *table[]", operations)
    unit.write(directory)
    kernels = ROOT / "kernels"
    run("nasm", "-felf64", f"-I{kernels}/x86/", "division_x86.asm", "-o", "stages.o", cwd=directory)
    includes = (
        f"-I{x}" for x in (kernels, kernels / "include", BUILD.cache["KUMMER_GENERATED_DIR"])
    )
    sources = "division_x86.c", "stages.o", kernels / "declassify.c"
    run("cc", "-shared", "-fPIC", *includes, *sources, "-o", "division.so", cwd=directory)
    routine = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_char_p] * 3)
    table = (routine * len(KERNELS)).in_dll(ctypes.CDLL(str(directory / "division.so")), "table")

    def divide(function, a, b):
        q = ctypes.create_string_buffer(size)
        status = function(q, a.to_bytes(size, "little"), b.to_bytes(size, "little"))
        return status, int.from_bytes(q.raw, "little")

    return {name: partial(divide, function) for name, function in zip(KERNELS, table)}


def awkward(prime, rng):
    """Elements need not be below p."""
    p, m = prime.size, prime.bits
    values = [0, 1, 2, 3, p - 2, p - 1, p, p + 1, p // 2, p // 3, 2**m - 1]
    values += [2 ** min(m + 8, m + -m % 64) - 1]
    values += [x for i in range(20, m, 20) for x in (2**i, 2**i - 1, p - 2**i)]
    return values + [rng.randrange(p) for _ in range(50)]


def check(prime, rng, directory):
    p, values = prime.size, awkward(prime, rng)
    for name, divide in compiled(prime, directory).items():
        for b in values:
            for a in 0, 1, p - 1, values[11], rng.choice(values):
                assert divide(a, b) == (0, b % p and a * pow(b, -1, p) % p), (name, a, b)


@pytest.mark.parametrize(
    "prime", [P25519, P2663, P448, Prime("p1271", 127, 1)], ids=lambda p: p.name
)
def test_awkward_operands(prime, rng, tmp_path):
    check(prime, rng, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("bits", sorted({*edges(), 240, 256, 257, 320, 512, 513, P5211.bits}))
def test_awkward_sizes(bits, rng, tmp_path):
    check(next(filter(None, map(prime_below, range(bits, 0, -1)))), rng, tmp_path)


def test_too_few_divsteps_give_a_fault_and_no_quotient(monkeypatch, rng, tmp_path):
    monkeypatch.setattr(divsteps, "steps_needed", lambda bits: 100)
    prime = Prime("short", 127, 1)
    for divide in compiled(prime, tmp_path).values():
        assert divide(1, rng.randrange(prime.size)) == (KUMMER_FAULT, 0)


def test_a_zero_divisor_must_give_zero(monkeypatch, tmp_path):
    """Even for 0 / 0, where any quotient gives the dividend back."""
    table = Plan(2**127 - 1).first_table()
    table[offset(0, D) // 8] = 1
    monkeypatch.setattr(Plan, "first_table", lambda _: table)
    for divide in compiled(Prime("askew", 127, 1), tmp_path).values():
        assert divide(0, 0) == divide(1, 0) == (KUMMER_FAULT, 0)
