"""Proofs of stages on whole words: the solver, planted faults, and contracts against the CPU."""

import random
from dataclasses import replace

import iced_x86 as iced
import pytest

from proof import command, solver, terms, theorem
from proof.contract import Exact, Input, MaskOutput, Output
from proof.contracts import contract_of
from proof.machines.x86 import X86
from proof.machines.x86.cpu import CODES, MNEMONICS
from proof.refusal import Refusal
from proof.symbolic import Integer
from proof.terms import COUNT, WORD, Term
from support.backends import available_backends

from .concrete import awkward_word, exact_results, patched, value_of

pytestmark = pytest.mark.any_openssl

# ---- The solver ----

LINEAR = [
    lambda a, b, k: a + b,
    lambda a, b, k: a - b,
    lambda a, b, k: a * (k - 35),
    lambda a, b, k: (a < b) * a,
    lambda a, b, k: (a == b) + (a != k) - (a >= b) + (k >= a),
    lambda a, b, k: a >> k,
    lambda a, b, k: a % 2**k,
    lambda a, b, k: a % 2**12 % (k + 2),
    lambda a, b, k: a & 0xFF << k,
    lambda a, b, k: a % 2**k | b << k,
]
BITWISE = [lambda a, b, k: a & b, lambda a, b, k: a | b, lambda a, b, k: a ^ b]


@pytest.mark.parametrize("steps", [LINEAR, LINEAR + BITWISE], ids=["linear", "bits"])
def test_the_solver_gives_a_formula_the_value_that_python_does(steps, rng):
    for _ in range(15):
        Term.made.clear()
        numbers = [awkward_word(rng) for _ in range(3)]
        unknowns = [Integer(terms.leaf("input", i, 64, WORD)) for i in range(3)]
        given = Integer(1)
        for unknown, number in zip(unknowns, numbers):
            given *= unknown == number
        for _ in range(6):
            step, k = rng.choice(steps), rng.randrange(1, 70)
            i, j = (rng.randrange(len(numbers)) for _ in range(2))
            for values in numbers, unknowns:
                values.append(step(values[i], values[j], k))
        found, right = sum(unknowns[3:]), sum(numbers[3:])
        assert value_of(found.value, dict(enumerate(numbers))) == right
        assert solver.always((found == right).value, given.value)
        assert not solver.always((found != right).value, given.value)


def test_a_formula_cannot_branch_on_an_unknown():
    with pytest.raises(TypeError, match="cannot branch"):
        min(Integer(terms.leaf("input", 0, 64, WORD)), 5)


# ---- A small routine ----

# Every other word of r gets a word of a, plus 1; and `wraps` is whether the last overflowed.
ROUTINE = """
.round:
    mov rax, [rdx]
    add rax, 1
    sbb r8, r8
    mov [rdi], rax
    ; body
    add rdi, 16
    add rdx, 8
    dec rcx
    jnz .round
    mov [rsi], r8
    ret
"""


def incremented(a, count):
    words = [(a >> 64 * i) % 2**64 for i in range(count)]
    return [(word + 1) % 2**64 for word in words], words[-1] == WORD


CONTRACT = Exact(
    serves=[],
    arguments=[
        Output("r", COUNT * 16 - 8, stride=2),
        MaskOutput("wraps", 8, copies=8),
        Input("a", COUNT * 8),
        COUNT,
    ],
    result=incremented,
    counts=(1, 3),
)
RARELY = "mov r9, 0x123456789abcdef\nxor r9, rax\ncmp r9, 1\nadc qword [rdi], 0"


def prove(code, contract=CONTRACT):
    theorem.prove(contract, X86, X86.decode(code, 0), None)


def test_the_routine_is_proved(nasm):
    prove(nasm(ROUTINE))


@pytest.mark.parametrize(
    ("old", "new", "claim"),
    [
        ("; body", RARELY, "at r is not"),
        ("add rax, 1", "add eax, 1", "at r is not"),
        ("add rdx, 8", "", "at r .16 is not"),
        ("sbb r8, r8", "sbb r8d, r8d", "at wraps is not"),
        ("mov [rsi], r8", "", "wraps, which was not set"),
        ("sbb r8, r8", "sbb r8, r9", "which was not set"),
        ("mov [rsi], r8", "mov [rsi], rdi", "depends on an address"),
        ("; body", "mov [rdi + 8], rax", "out of bounds"),
        ("add rdi, 16", "add rdi, 8", "between the buffer's words"),
        ("; body", "mov [rdx], rax", "may not be written"),
        ("; body", "and eax, 8\nmov rax, [rdx + rax]", "address may depend"),
        ("dec rcx", "add rcx, r8", "branch may depend"),
        ("; body", ".again:\ntest rcx, rcx\njnz .again", "short loop"),
        ("; body", "test rcx, rcx\njnz .on\nnop\n.on:", "short loop"),
        ("; body", "xor ebx, ebx", "rbx is not restored"),
    ],
)
def test_a_planted_fault_is_refused(old, new, claim, nasm):
    assert old in ROUTINE
    with pytest.raises(Refusal, match=claim):
        prove(nasm(ROUTINE.replace(old, new)))


def test_an_undefined_flag_is_not_the_same_in_each_round(nasm):
    """If it were, the two rounds' flags would cancel."""
    body = "imul rax, rax\nmov r9d, 0\nadox r9, r9\nxor r10, r9"
    code = "xor r10d, r10d" + ROUTINE.replace("; body", body).replace("[rsi]", "[rsi + r10]")
    with pytest.raises(Refusal, match="address may depend"):
        prove(nasm(code), replace(CONTRACT, counts=[2]))


def test_a_limit_is_proved_from_what_is_assumed(nasm):
    r, *others = CONTRACT.arguments
    limited = replace(CONTRACT, arguments=[replace(r, limits=[100]), *others], counts=[1])
    prove(nasm(ROUTINE), replace(limited, assumes=lambda a, count: a < 100))
    with pytest.raises(Refusal, match="may pass its limit"):
        prove(nasm(ROUTINE), replace(limited, assumes=lambda a, count: a <= 100))


# ---- The library's stages ----


@pytest.fixture
def on_mulx(library):
    if library.architecture is not X86 or "avx2" not in available_backends():
        pytest.skip("this needs a CPU that runs the stages on MULX")


def test_each_contract_on_integers_is_what_the_cpu_gives(library, on_mulx, rng):
    contracts = {name: contract_of(name) for name in library.assembly if name.endswith("_mulx")}
    exact = {name: c for name, c in contracts.items() if isinstance(c, Exact)}
    assert len(exact) > 100
    for name, contract in exact.items():
        for found, wanted in exact_results(library, name, contract, rng, 3):
            assert found == wanted, name


def without_their_carries(library, name):
    """The routine with each ADC as an ADD in turn, and each SBB as a SUB."""
    for raw in iced.Decoder(64, library.contents(name), ip=library.symbols[name][0]):
        if plain := {"adc": "ADD", "sbb": "SUB"}.get(MNEMONICS[raw.mnemonic]):
            new, encoder = raw.copy(), iced.Encoder(64)
            new.code = getattr(iced.Code, plain + CODES[raw.code][3:].upper())
            assert encoder.encode(new, raw.ip) == raw.len
            yield raw, patched(library, raw.ip, encoder.take_buffer())


@pytest.mark.parametrize("most", [3, pytest.param(1000, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    "stem",
    [
        "p25519_from_limbs_5x51_by4",
        "p25519_reduce",
        "p25519_is_reduced",
        "x25519_scalar_reduce",
        "x25519_scalar_multiply_add",
    ],
)
def test_no_carry_may_be_lost(stem, most, library, on_mulx, rng):
    """Many of these faults would show once in 2^64 calls."""
    name = f"kummer_{stem}_mulx"
    mutants = list(without_their_carries(library, name))
    chosen = rng.sample(mutants, min(most, len(mutants)))
    assert chosen
    assert [f"{r.ip:#x} {r}" for r, mutant in chosen if not command.verdict(mutant, name)] == []


def test_the_comparison_with_the_cpu_sees_a_difference(library, on_mulx):
    name = "kummer_x25519_scalar_reduce_mulx"
    _, mutant = next(without_their_carries(library, name))
    pairs = exact_results(mutant, name, contract_of(name), random.Random(1), 30)
    assert any(found != wanted for found, wanted in pairs)
