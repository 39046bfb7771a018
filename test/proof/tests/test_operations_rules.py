"""The rules by which operations are proved, against the CPU and against plain arithmetic."""

import ctypes
import operator
import platform
from itertools import product
from types import SimpleNamespace

import flint
import pytest

from model import EDDSA
from proof.contract import where
from proof.fields import prime_field
from proof.operations import cpus, elements, integers, isogeny, logic
from proof.operations.x86 import X86
from proof.refusal import Refusal

from .concrete import Executable, awkward_word

pytestmark = pytest.mark.any_openssl

REGISTERS = "rax", "rcx", "rdx"
CONDITIONS = "e", "ne", "s", "ns", "b", "ae", "be", "a", "l", "ge", "le", "g"
PAIRS = "rax, rcx", "eax, ecx", "al, cl", "rax, rax", "rax, -3", "eax, 200"
SNIPPETS = [
    *(
        f"cmp rdx, rcx\n{name} {pair}\nset{condition} dl"
        for name, pair in product(
            ["add", "adc", "sub", "sbb", "cmp", "and", "test", "or", "xor"], PAIRS
        )
        for condition in CONDITIONS
    ),
    *(
        f"{x} {r}, {n}\nsete dl"
        for x in ("shl", "shr", "sar")
        for r in ("rax", "eax")
        for n in (1, 9)
    ),
    *(
        f"cmp rdx, rcx\n{x} rax\nset{c} dl"
        for x in ("neg", "not", "inc", "dec")
        for c in CONDITIONS
    ),
    *(f"cmp rdx, rcx\ncmov{c} {pair}" for c in CONDITIONS for pair in PAIRS[:2]),
    *("mul rcx", "imul rax, rcx", "imul eax, ecx, -5", "cdqe", "movsxd rax, ecx", "movzx eax, cx"),
    *("mov ax, cx", "lea eax, [rcx + 4 * rdx - 9]", "push rcx\npop rax", "shl rax, cl"),
    *(
        f"movq xmm0, rax\nmovq xmm1, rcx\npunpcklqdq xmm0, xmm1\n{x}\nmovups [rsp - 16], xmm0\n"
        "mov rax, [rsp - 16]\nmov rdx, [rsp - 8]"
        for x in (
            "paddq xmm0, xmm0",
            "pshufd xmm0, xmm0, 0x39",
            "movd xmm0, edx",
            "pxor xmm0, xmm0",
        )
    ),
]


def test_conditions_that_grow_exponentially_are_refused(monkeypatch):
    monkeypatch.setattr(logic, "MOST_NODES", 10_000)
    logic.forget()
    with pytest.raises(Refusal, match="too many"):
        logic.any_of(map(logic.differ, logic.unknowns(64), logic.unknowns(64)))
    logic.forget()


def machine_for(code):
    library = SimpleNamespace(
        code=lambda at, most: code[at : at + most], holds=lambda _: False, imports={}, name_at=hex
    )
    return X86(library, frozenset(), lambda _: None, {})


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64's instructions")
def test_instructions_do_what_the_cpu_does(nasm, rng):
    loads = "\n".join(f"mov {name}, [rdi + {8 * i}]" for i, name in enumerate(REGISTERS))
    stores = "\n".join(f"mov [rdi + {8 * i}], {name}" for i, name in enumerate(REGISTERS))
    code = nasm("\n".join(f"align 128\n{loads}\n{each}\n{stores}\nret" for each in SNIPPETS))
    real, machine = Executable(code), machine_for(code)
    machine.buffers.append((range(24), True))
    for (i, snippet), _ in product(enumerate(SNIPPETS), range(4)):
        words = (ctypes.c_uint64 * 3)(*(awkward_word(rng) for _ in REGISTERS))
        machine.store(0, bytes(words))
        real.call(128 * i, ctypes.addressof(words))
        machine.enter(128 * i, [0])
        machine.finish()
        assert bytes(machine.load(0, 24)) == bytes(words), snippet


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("cmp byte [rdi], 0", "computes with a secret"),
        ("mov rax, [rdi]\nmov al, [rdi + rax]", "computes with a secret"),
        ("mov rax, [rdi + 1]", "reads out of bounds"),
        ("mov [rdi], al", "writes out of bounds"),
        ("mov [rsp + 8], al", "writes out of bounds"),
        ("mov [rsp - 129], al", "writes out of bounds"),
        ("test rbx, rbx", "what the caller left"),
        ("mov ebx, 0", "does not restore"),
        ("movaps xmm0, [rsp]", "not aligned"),
        ("vzeroall", "may lack AVX2"),
        ("rdtsc", "unknown to the prover"),
        ("o16 leave", "less than a word"),
    ],
)
def test_the_machine_refuses(text, claim, nasm):
    machine = machine_for(nasm(f"{text}\nret"))
    machine.buffers.append((range(8), False))
    machine.cells.update((i, logic.unknowns(8)) for i in range(8))
    with pytest.raises(Refusal, match=claim):
        machine.enter(0, [0])
        machine.finish()


def test_every_feature_has_a_place():
    assert {name for each in cpus.EXTENDS.values() for name in each} == set(cpus.BITS)


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: (a & -4) % 8 | 16,
        lambda a, b: a >> 1 ^ b << 2,
        lambda a, b: a + 8 * b,
        lambda a, b: (a - b) % 2,
        lambda a, b: (a * b + 1) % 2,
        lambda a, b: where(a % 2, b, 5),
        lambda a, b: (a == 3) | (b != 0),
        lambda a, b: (a + b < 15) & (a * b < 50),
    ],
)
def test_integers_agree_with_plain_ones(formula):
    bits = logic.unknowns(6)
    result = formula(integers.from_bits(bits[:3]), integers.from_bits(bits[3:]))
    for value in range(64):
        is_other = logic.any_of(logic.differ(bit, value >> i & 1) for i, bit in enumerate(bits))
        found = [logic.decided(logic.negate(is_other), x) for x in integers.bits_of(result, 8)]
        assert found == list(integers.bits_of(int(formula(value % 8, value // 8)), 8))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
def test_bounds_are_those_of_the_corners(operation):
    a, b = (integers.from_bits(logic.unknowns(3)) | 8 for _ in range(2))
    values = [operation(x, y) for x, y in product(range(8, 16), repeat=2)]
    known = integers.origin(operation(a, b))
    assert (known.low, known.high) == (min(values), max(values))


def test_a_quotient_is_known_only_if_it_is_checked_and_its_divisor_is_not_zero():
    a, b, c, q = (elements.unknown(prime_field(101)) for _ in range(4))
    is_checked = elements.is_zero(q * b * c - a * c)
    has_divisor = logic.negate(elements.is_zero(b * c))
    claim = q * q * b * b - a * a
    assert elements.vanishes(claim, logic.both(is_checked, has_divisor))
    assert not elements.vanishes(claim, is_checked) and not elements.vanishes(claim, has_divisor)
    assert not elements.vanishes(claim + a, logic.both(is_checked, has_divisor))


def test_the_map_to_ed448_is_an_isogeny_with_no_pole_of_odd_order():
    """A rational map that keeps the neutral point keeps sums. Only a point of order 4 has y = 0."""
    scheme = EDDSA["Ed448"]
    p, (c, d) = scheme.p, isogeny.constants(scheme)
    x, y = flint.fmpz_mod_mpoly_ctx.get(("x", "y"), modulus=p).gens()
    (a, u), (b, v) = isogeny.to_ed448(x, y, c, d)
    image = (a * v) ** 2 + (b * u) ** 2 - (u * v) ** 2 - scheme.d * (a * b) ** 2
    assert (image % (y * y - x * x - 1 - d * x * x * y * y)).is_zero()
    assert a(0, 1) == 0 and b(0, 1) == v(0, 1) != 0
    # u is a square plus (2y)^2, and -1 is no square. v is a polynomial in y alone.
    assert p % 4 == 3 and [n % 2 for _, n in (u - 4 * y * y).factor()[1]] in ([0, 0], [0, 0, 0])
    _, (_, v) = isogeny.to_ed448(0, flint.fmpz_mod_poly_ctx(p).gen(), c, d)
    assert v.roots() == []
