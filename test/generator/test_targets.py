"""Random programs keep their meaning when rebalanced, scheduled, allocated and spelt."""

import ctypes

import pytest

from generator.ir.interpreter import Interpreter
from generator.ir.program import Program
from generator.targets import allocate, assemble, c
from generator.targets.machine import Tuning
from generator.targets.x86 import machines, mixed, nasm, scalar, vector
from random_programs import MOST_ROUNDS, ROW, ROWS, random_program
from support.backends import require_backend
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = pytest.mark.any_openssl

# Each target, and a backend whose CPUs have all its operations.
TARGETS = {
    "portable": (c.PORTABLE, "portable"),
    "portable_pairs": (c.PORTABLE_PAIRS, "portable"),
    "portable_words": (c.PORTABLE_WORDS, "portable"),
    "mulx": (machines.MULX, "avx2"),
    "mulx_with_avx2": (machines.MULX_WITH_AVX2, "avx2"),
    "avx2_xmm": (machines.AVX2_XMM, "avx2"),
    "avx2": (machines.AVX2, "avx2"),
    "avx512_xmm": (machines.AVX512_XMM, "avx512"),
    "avx512_ymm": (machines.AVX512_YMM, "avx512"),
    "avx512_zmm": (machines.AVX512_ZMM, "avx512"),
    "ifma_ymm": (machines.IFMA_YMM, "ifma"),
    "ifma_zmm": (machines.IFMA_ZMM, "ifma"),
}


def build(programs, tunings, directory):
    """A library with a table of the routines, whose own symbols are hidden."""
    kernels, names = ROOT / "kernels", [program.name for program in programs]
    includes = [
        kernels,
        kernels / "binary",
        kernels / "include",
        BUILD.cache["KUMMER_GENERATED_DIR"],
    ]
    if not programs[0].target.architecture:
        text, objects = "".join(['#include "carryless.h"\n', *map(c.function, programs)]), []
    else:
        source, objects = directory / "routines.asm", [directory / "routines.o"]
        source.write_text(nasm.source(map(assemble.routine, programs, tunings)))
        run("nasm", "-f", "elf64", f"-I{kernels}/x86/", source, "-o", *objects)
        text = "".join(f"void {name}(void);\n" for name in names)
    (directory / "table.c").write_text(f"{text}void *table[] = {{{', '.join(names)}}};\n")
    options = "-shared", "-fPIC", *(f"-I{path}" for path in includes)
    run("cc", *options, directory / "table.c", *objects, "-o", directory / "routines.so")
    library = ctypes.CDLL(str(directory / "routines.so"))
    pointer = ctypes.c_char_p
    routine = ctypes.CFUNCTYPE(None, pointer, pointer, pointer, ctypes.c_size_t)
    return (routine * len(names)).in_dll(library, "table")


def expected(program, masks, data, count):
    arrays = {"out": bytearray(ROW * ROWS), "masks": bytearray(masks), "in": bytearray(data)}
    Interpreter(program, {"count": count} | {k: (v, 0) for k, v in arrays.items()}).run()
    return bytes(arrays["out"])


def disagreements(programs, rng, directory):
    masks = bytes(rng.choices([0, 0xFF], k=2 * ROW))
    words = range(ROW * (ROWS + MOST_ROUNDS) // 8)
    data = b"".join(rng.choice([rng.randbytes(8)] * 4 + [bytes(8), b"\xff" * 8]) for _ in words)
    count = MOST_ROUNDS // 2 - 1
    wanted = [expected(program, masks, data, count) for program in programs]
    target = programs[0].target
    window = [0] if target.lanes == 1 else [0, 4, 32, 200]
    tunings = [
        Tuning(rng.choice(window), *(rng.random() < 0.5 for _ in range(3))) for _ in programs
    ]
    tunings = [Tuning()] * len(programs) if target.is_mixed else tunings
    wrong = []
    for program, routine, result in zip(programs, build(programs, tunings, directory), wanted):
        out = ctypes.create_string_buffer(ROW * ROWS)
        routine(out, masks, data, count)
        wrong += [program.name] * (out.raw != result)
    return wrong


def check(name, count, rng, directory):
    target, backend = TARGETS[name]
    require_backend(backend)
    with open("/proc/cpuinfo") as info:
        needed = {"vpclmulqdq", "gfni"} if target.lanes == 8 else {"vpclmulqdq"}
        wide_products = target.lanes == 2 or needed <= set(info.read().split())
    programs = [random_program(f"p{i}", target, rng, wide_products) for i in range(count)]
    return disagreements(programs, rng, directory)


@pytest.mark.parametrize("name", TARGETS)
def test_random_programs(name, rng, tmp_path):
    assert check(name, 12, rng, tmp_path) == []


@pytest.mark.full
@pytest.mark.parametrize("name", TARGETS)
def test_many_random_programs(name, rng, tmp_path):
    assert check(name, 120, rng, tmp_path) == []


@pytest.mark.parametrize("name", ["portable", "mulx", "avx2"])
@pytest.mark.parametrize("size", [2, 40])
def test_a_loop_may_rotate_its_state(name, size, rng, tmp_path):
    """With 40 values, the state outgrows the registers."""
    target, backend = TARGETS[name]
    require_backend(backend)
    ir = Program("rotate", target, ("out", "masks", "in", "count"), uniform=True)
    start = [ir.load("in", ROW * i) for i in range(size)]
    for i, value in enumerate(ir.loop("count", start, lambda state: state[1:] + state[:1], {})):
        ir.store("out", ROW * i, value)
    assert disagreements([ir], rng, tmp_path) == []


@pytest.mark.parametrize(
    ("name", "table", "key", "fault"),
    [
        ("avx2", vector.PLAIN, "sub", "vpaddq"),
        ("avx2", allocate.EXCHANGEABLE, "sub", (0, 1)),
        ("mulx", scalar.MOVES_IF, 0, "cmovc"),
        ("mulx_with_avx2", mixed.SPELLINGS, "mul_signed_halves", ["vpmuludq {0}, {1}, {2}"]),
    ],
    ids=["spelling", "allocation", "flag", "sign"],
)
def test_a_planted_fault_is_caught(name, table, key, fault, monkeypatch, rng, tmp_path):
    monkeypatch.setitem(table, key, fault)
    assert check(name, 16, rng, tmp_path)


def test_a_carry_that_another_overwrites_stops_the_build():
    ir = Program("test", machines.MULX, ["a"], uniform=True)
    a, b = ir.load("a", 0), ir.load("a", 8)
    _, carry = ir.add_words(a, b)
    ir.store("a", 0, ir.add_words(ir.xor(a, b), b, carry)[0])
    with pytest.raises(ValueError, match="carry is lost"):
        assemble.routine(ir, Tuning())


def test_a_scalar_among_vectors_stops_the_build():
    ir = Program("test", machines.MULX_WITH_AVX2, ["a"], uniform=False)
    ir.store("a", 0, ir.xor(ir.load("a", 0), ir.load_all("a", 32)))
    with pytest.raises(ValueError, match="mixes scalars and vectors"):
        assemble.routine(ir, Tuning())


def test_a_routine_explains_itself():
    ir = Program("twice", machines.AVX2, ["r", "count"], uniform=True, meaning="r = 2r, cut short.")

    def step(state):
        ir.phase("double")
        return [ir.low_bits(ir.add(*state, *state), 20)]

    ir.store("r", 0, *ir.loop("count", [ir.load("r", 0, 2**20 - 1)], step, {}))
    lines = assemble.routine(ir, Tuning()).splitlines()
    assert lines[:3] == ["; void twice(r, count)", ";", "; r = 2r, cut short."]
    assert ";   writes bytes [0, 32) of r: numbers below 2^20" in lines
    assert lines[lines.index("; double") + 1].startswith("vpaddq")
