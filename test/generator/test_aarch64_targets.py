"""Random programs, and fields on the mixed target, keep their meaning in aarch64."""

import pytest

from generator.fields.tagged import Tagged
from generator.ir.program import Program
from generator.stages.kernel import LimbLayout
from generator.table import P448, P25519
from generator.targets.aarch64 import gas, machines, mixed, scalar
from generator.targets.machine import Tuning
from random_programs import ARGUMENTS, MOST_ROUNDS, ROW, ROWS, random_program
from support.aarch64 import call_all
from test_targets import expected

pytestmark = pytest.mark.any_openssl


def random_formula(name, rng):
    """Products that pair up in ways that no curve has: shared, repeated, and one into another."""
    prime, layout = rng.choice(
        [(P25519, LimbLayout(9, 29, 2))] * 3 + [(P448, LimbLayout(16, 28, 2))]
    )
    ir = Program(name, machines.A64_WITH_NEON, ARGUMENTS, uniform=True)
    f = Tagged(ir, prime, layout)
    steps = [(rng.choice("MMMSSK+-?"), rng.random(), rng.random()) for _ in range(10)]

    def step(state):
        pool, mask = [f.carry(element) for element in state], ir.load_mask("masks", 0, True)
        for kind, i, j in steps:
            a, b = (pool[int(at * len(pool))] for at in (i, j))
            operations = {
                "M": f.mul,
                "S": lambda a, _: f.square(a),
                "K": lambda a, _: f.scale(a, 121665),
                "+": lambda a, b: f.carry(f.add(a, b)),
                "-": lambda a, b: f.carry(f.sub(a, b)),
                "?": lambda a, b: f.select(mask, a, b),
            }
            pool.append(operations[kind](a, b))
        return [f.carry(f.add(a, b)) for a, b in zip(pool[-3:], pool[-6:])]

    words = [ir.low_bits(ir.load("in", 8 * i), f.radix) for i in range(3 * f.n)]
    f.store("out", *f.loop("count", f.elements(words), step, {"masks": 1}))
    return ir


MAKERS = {
    "a64": lambda name, rng: random_program(name, machines.A64, rng, False),
    "neon": lambda name, rng: random_program(name, machines.NEON, rng, True),
    "mixed": random_formula,
}


def disagreements(target, count, rng, directory):
    programs = [MAKERS[target](f"p{i}", rng) for i in range(count)]
    masks = bytes(rng.choices([0, 0xFF], k=2 * ROW))
    words = range(ROW * (ROWS + MOST_ROUNDS) // 8)
    data = b"".join(rng.choice([rng.randbytes(8)] * 4 + [bytes(8), b"\xff" * 8]) for _ in words)
    rounds, names = MOST_ROUNDS // 2 - 1, [program.name for program in programs]
    wanted = [expected(program, masks, data, rounds) for program in programs]
    windows = [0] if target == "a64" else [0, 4, 45]
    source = gas.source(machines.routine(p, Tuning(rng.choice(windows))) for p in programs)
    calls = [(i, rounds, [bytes(ROW * ROWS), masks, data]) for i in range(count)]
    results = call_all(source, names, calls, directory)
    return [name for name, result, right in zip(names, results, wanted) if result != right]


@pytest.mark.parametrize("scale", [1, pytest.param(10, marks=pytest.mark.full)])
@pytest.mark.parametrize(("target", "count"), [("a64", 12), ("neon", 12), ("mixed", 3)])
def test_random_programs(target, count, scale, rng, tmp_path):
    assert disagreements(target, count * scale, rng, tmp_path) == []


@pytest.mark.parametrize(
    ("target", "table", "key", "fault"),
    [
        ("a64", scalar.ARITHMETIC, "add_words", ("add", "sbc")),
        ("mixed", mixed.SPELLINGS, "v_mul_add", "umlsl {0}.2d, {2}.2s, {3}.2s"),
    ],
    ids=["a64", "mixed"],
)
def test_a_planted_fault_is_caught(target, table, key, fault, monkeypatch, rng, tmp_path):
    monkeypatch.setitem(table, key, fault)
    assert disagreements(target, 4, rng, tmp_path)
