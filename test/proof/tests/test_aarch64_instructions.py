"""Each aarch64 instruction's meaning, against qemu."""

import itertools
import re

import pytest

from proof import terms
from proof.contract import InPlace
from proof.machines.aarch64 import Aarch64
from proof.machines.aarch64.cpu import MEANINGS
from proof.refusal import Refusal
from proof.terms import Public, Term
from support.aarch64 import COMPILER, call_all, require_tools
from support.commands import run

from .concrete import awkward_word, value_of

pytestmark = pytest.mark.any_openssl

# <a|b> is each of a and b. x0 points at the cells, and M is the place of some that are memory.
SAMPLES = """
<add|adds|adc|adcs|sub|subs|sbc|sbcs|and|orr|eor|mul|umulh|smulh> x1, <x1|x2|xzr>, <x2|x3|xzr>
<add|adds|adcs|sub|subs|sbcs|and|orr|eor|mul> w1, w2, w3
<add|adds|sub|subs> x1, x2, <#0|#1|#4095|#3, lsl #12>
<add|sub|and|orr|eor> x1, <x2|xzr>, x3, <lsl|lsr> <#1|#32|#63>
<and|orr|eor> x1, x2, <#1|#0x1fffffff|#0x7fffffffffffffff|#0xffffffff00000000>
add x1, x2, x2, lsl <#1|#4>
cmp x1, <x2|#0|#7>
mov <x1, x2|x1, xzr|w1, w2|x1, #19|x1, #-19|w1, #-19>
<lsl|lsr|asr> <x1, x2|w1, w2>, <#1|#29>
csel x1, x2, <x3|xzr>, <eq|ne|cs|cc>
umull x1, w2, <w2|w3>
umaddl x1, w2, w3, <x1|x3>
<ldr|str|ldur|stur> <x1|w1|d0|q0>, M
str xzr, M
<ldp|stp> <x1, x2|d0, d1|q0, q1>, M
<ldrsb|ldursb> <x1|w1>, M
movi v0.2d, #0
mov <v0.16b, v1.16b|v0.8b, v1.8b|v0.d[1], v1.d[1]|v0.d[0], v1.d[1]|v0.s[3], w1>
mov <x1, v1.d[0]|x1, v1.d[1]|w1, v1.s[1]|v0.d[0], x1|v0.d[1], x1>
dup <v0.2d, x1|v0.2d, v0.d[0]|v0.2d, v1.d[1]|v0.4s, w1>
<zip1|zip2|add|sub> <v0.2d, v1.2d, v2.2d|v0.2s, v1.2s, v2.2s|v0.4s, v0.4s, v2.4s>
ext v0.16b, v1.16b, <v1|v2>.16b, #8
<and|orr|eor|bit> <v0.16b, v1.16b, v2.16b|v0.8b, v1.8b, v2.8b>
<shl|ushr|usra> <v0.2d, v1.2d|v0.2s, v1.2s>, <#1|#29>
<ushr|usra> v0.2d, v1.2d, <#32|#64>
shrn v0.2s, v1.2d, <#1|#29|#32>
xtn v0.2s, <v0|v1>.2d
<umull|umlal> v0.2d, <v0|v1>.2s, <v1|v2>.2s
<pmull v0.1q, v1.1d, v2.1d|pmull2 v0.1q, v1.2d, v2.2d>
"""
CONTROL = {"nop", "bti", "ret", "cbnz"}
MEMORY = [Public("cells", 8 * i) for i in range(4)]
CELLS = [*MEMORY, *(f"v{n}[{i}]" for n in range(3) for i in (0, 1)), "x1", "x2", "x3"]
FLAGS = 8 * len(CELLS)
CARRY, ZERO = 29, 30  # their bits in NZCV


def expanded(text):
    parts = [part.split("|") for part in re.split(r"<(.*?)>", text)]
    return ["".join(choice) for choice in itertools.product(*parts)]


LINES = [
    line.replace("M", "[x0]" if "p " in line else "[x0, #8]" if "q0" not in line else "[x0, #16]")
    for text in SAMPLES.strip().splitlines()
    for line in expanded(text)
]


@pytest.fixture
def encode(tmp_path):
    def encodings(lines):
        require_tools()
        text = "\n".join([".arch armv8-a+crypto", *lines, ""]).encode()
        run(COMPILER, "-c", "-xassembler", "-", "-o", "lines.o", stdin=text, cwd=tmp_path)
        run("aarch64-linux-gnu-objcopy", "-Obinary", "lines.o", "lines.bin", cwd=tmp_path)
        code = (tmp_path / "lines.bin").read_bytes()
        return [code[i : i + 4] for i in range(0, len(code), 4)]

    return encodings


def decoded(encoding):
    return Aarch64.decode(encoding + bytes.fromhex("c0035fd6"), 0)[0]


def harness():
    """A routine for each line, that loads all the cells and stores them again."""
    places = [(f"q{n}", 8 * CELLS.index(f"v{n}[0]")) for n in range(3)]
    places += [(name, 8 * CELLS.index(name)) for name in ("x1", "x2", "x3")] + [("x4", FLAGS)]
    load, store = ("".join(f"{op} {r}, [x0, #{at}]\n" for r, at in places) for op in ("ldr", "str"))
    routines = (f"r{i}: {load}msr nzcv, x4\n{line}\nb done\n" for i, line in enumerate(LINES))
    return f'#include "aarch64/abi.inc"\n.text\n{"".join(routines)}done: mrs x4, nzcv\n{store}ret'


def predict(encoding, cells):
    """The machine after the instruction, from cells that are unknowns."""
    Term.made.clear()
    cpu = Aarch64([InPlace("cells", 8 * len(MEMORY))], None)
    for cell in cells:
        cpu.cells[cell] = terms.leaf("input", cell, 1 if cell == "carry" else 64)
    cpu.run([decoded(encoding)])
    return cpu


def disagreements(encode, rng, trials, directory):
    calls = []
    for i, _ in itertools.product(range(len(LINES)), range(trials)):
        words = [*(awkward_word(rng) for _ in CELLS), rng.getrandbits(2) << CARRY]
        calls.append((i, 0, [b"".join(word.to_bytes(8, "little") for word in words)]))
    results = call_all(harness(), [f"r{i}" for i in range(len(LINES))], calls, directory)

    def cells_of(data):
        *words, flags = (int.from_bytes(data[i : i + 8], "little") for i in range(0, len(data), 8))
        return dict(zip(CELLS, words)) | {
            "carry": flags >> CARRY & 1,
            "nonzero": ~flags >> ZERO & 1,
        }

    encodings = encode(LINES)
    for (i, _, (before,)), after in zip(calls, results):
        cells = cells_of(before)
        cpu = predict(encodings[i], cells)
        for cell, real in cells_of(after).items():
            value = value_of(cpu.cells[cell], cells)
            if real != (value != 0 if cell == "nonzero" else value):
                yield f"{LINES[i]}: {cell}"


@pytest.mark.parametrize("trials", [4, pytest.param(60, marks=pytest.mark.full)])
def test_meanings_are_qemus(trials, encode, rng, tmp_path):
    assert sorted(set(disagreements(encode, rng, trials, tmp_path))) == []


def test_a_wrong_meaning_is_noticed(encode, rng, tmp_path, monkeypatch):
    monkeypatch.setitem(MEANINGS, "sbcs", MEANINGS["subs"])
    assert next(disagreements(encode, rng, 2, tmp_path)).startswith("sbcs")


def test_every_meaning_has_a_sample(encode):
    sampled = {decoded(encoding).meaning for encoding in encode(LINES)}
    assert {name for name, meaning in MEANINGS.items() if meaning not in sampled} == CONTROL


@pytest.mark.parametrize(
    "line",
    [
        "udiv x1, x2, x3",
        "ldr x1, [x0, x2]",
        "ldr x1, [x0], #8",
        "ldr x1, [x0, #8]!",
        "lsl x1, x2, x3",
        "add x1, x2, w3, uxtw",
        "csel x1, x2, x3, lt",
        "umull v0.2d, v1.2s, v2.s[1]",
        "orr v0.4s, #1",
        "b.ne .",
        "ret",
    ],
)
def test_what_is_not_modelled_is_refused(line, encode):
    with pytest.raises(Refusal):
        predict(*encode([line]), [])


@pytest.mark.parametrize("x", [3, 2**61 + 5, 2**64 - 1])
@pytest.mark.parametrize(
    ("line", "factor"), [("lsl x1, x1, #5", 288), ("add x1, x2, x1, lsl #4", 145)]
)
def test_a_shifted_multiple_is_the_product(x, line, factor, encode):
    first, second = encode(["add x1, x2, x2, lsl #3", line])
    cpu = predict(first, ["x2"])
    cpu.run([decoded(second)])
    assert value_of(cpu.cells["x1"], {"x2": x}) == factor * x % 2**64
