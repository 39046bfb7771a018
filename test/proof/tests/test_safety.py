"""A small routine is proved, and each fault planted in it is refused for the right reason."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from proof import theorem
from proof.contract import Contract, Input, Loop, Masks, Output, Unclaimed, limbs
from proof.fields import prime_field
from proof.machines.base import Footprint
from proof.machines.x86 import X86
from proof.refusal import Refusal
from proof.terms import COUNT, ROUND

pytestmark = pytest.mark.any_openssl

# Modulo 2^61 - 1: out = the sum of the words whose masks are set.
FIELD = prime_field(2**61 - 1)
ROUTINE = """
    push rbp
    mov rbp, rsp
    push rbx
    and rsp, -64
    sub rsp, 64
    mov qword [rsp], 0
    mov r8, (1 << 61) - 1
    ; entry
.round:
    movsx rax, byte [rsi]
    and rax, [rdx]
    add rax, [rsp]
    mov rbx, rax
    shr rbx, 61
    and rax, r8
    add rax, rbx
    mov [rsp], rax
    ; body
    inc rsi
    add rdx, 8
    dec rcx
    jnz .round
    mov rax, [rsp]
    mov [rdi], rax
    ; exit
    mov rbx, [rbp - 8]
    leave
    ret
steady: dd 0x1FBF
"""


def word(buffer, offset=0):
    return limbs(FIELD, buffer, offset, 1, 64)


def step(case, state):
    return [state[0] + case.element(word("in", ROUND * 8)) * int(case.bit("masks", ROUND))]


CONTRACT = Contract(
    serves=[],
    field=FIELD,
    arguments=[
        Output("out", 8, limits=[2**62], may_be=["in"]),
        Masks("masks", COUNT),
        Input("in", COUNT * 8, limits=[2**63]),
        COUNT,
    ],
    result=lambda lane: [word("out")],
    start=lambda case: [0],
    loops=[Loop(COUNT, step)],
)
STEADY = "stmxcsr [rsp + 8]\nldmxcsr [rel steady]\n"
TWICE_RELEASED = "mov r9, [rsp + 8]\nadd rsp, 64\nsub rsp, 64\n" * 2


def prove(code, contract=CONTRACT):
    return theorem.prove(
        contract, X86, X86.decode(code[:-4], 0), lambda at, size: code[at : at + size]
    )


@pytest.mark.parametrize(
    "extra", ["", STEADY + "lfence\nvpmuludq ymm0, ymm0, ymm0\nlfence\nldmxcsr [rsp + 8]"]
)
def test_the_routine_is_proved(extra, nasm):
    prove(nasm(ROUTINE.replace("; entry", extra)))


@pytest.mark.parametrize(
    ("extra", "features", "frame"),
    [
        ("", set(), 64),
        ("mulx r9, r9, rax\nsub rsp, 632\npush rax\nadd rsp, 640", {"BMI"}, 704),
        ("vpaddq ymm0, ymm0, ymm0", {"AVX2"}, 64),
        ("{evex} vpaddq ymm0, ymm0, ymm0", {"AVX512"}, 64),
        ("vpclmulqdq ymm0, ymm0, ymm0, 0", {"VPCLMUL"}, 64),
        ("adcx r9, rax", {"ADX"}, 64),
    ],
)
def test_the_footprint_has_what_a_round_uses(extra, features, frame, nasm):
    """Above the frame lie two registers, and up to 56 bytes that align it."""
    assert prove(nasm(ROUTINE.replace("; body", extra))) == Footprint(features, 16 + 56 + frame)


@pytest.mark.parametrize(
    ("old", "new", "claim"),
    [
        ("; body", "and eax, 8\nmov rax, [rsp + rax]", "address may depend on a secret"),
        ("; body", "movzx eax, byte [rsi]\nmov rax, [rdx + rax]", "address may depend on a secret"),
        ("; body", "vpgatherqq ymm0, [rdx + ymm1], ymm2", "unknown"),
        ("; body", "kmovw k1, eax\nvmovdqu64 ymm0{k1}, [rsp]", "secret mask"),
        ("; body", "test rax, rax\njnz .on\nnop\n.on:", "does not close a loop"),
        ("; body", "test rax, rax\njz .round", "unknown"),
        ("dec rcx", "sub rcx, rax", "branch may depend on a secret"),
        ("; body", "div rbx", "unknown"),
        ("; entry", "vpmuludq ymm0, ymm0, ymm0", "needs MXCSR"),
        ("; entry", STEADY + "vpmuludq ymm0, ymm0, ymm0", "then a fence"),
        ("; entry", STEADY, "mxcsr is not restored"),
        ("; entry", "inc rcx", "does not run"),
        ("dec rcx", "sub rcx, 2", "does not run"),
        ("dec rcx", "dec ecx", "branch may depend"),
        ("; body", "mov rax, [rdx + 8]", "out of bounds"),
        ("; body", "mov rax, [rdx - 8]", "out of bounds"),
        ("add rdx, 8", "add rdx, 16", "out of bounds"),
        ("jnz .round", "jnz .round\nmov rax, [rdx]", "out of bounds"),
        ("; exit", "mov [rdi + 8], rax", "out of bounds"),
        ("; exit", "vmovdqu [rdi], xmm0", "out of bounds"),
        ("; body", "mov [rsp + 64], rax", "out of bounds"),
        ("; body", "mov [rsp - 8], rax", "out of bounds"),
        ("; body", "mov [rbp + 8], rax", "out of bounds"),
        ("; body", "push rax", "must not move"),
        ("; body", "mov [rdx], rax", "may not be written"),
        ("; body", "mov [rel steady], eax", "may not be written"),
        ("; body", "mov rax, [r9]", "address may depend"),
        ("; body", "vmovdqa ymm0, [rsp + 16]", "not be aligned"),
        ("; body", "mov [rdi], rax", "is read after"),
        ("sub rsp, 64", "lea rsp, [rdi - 64]", "leaves the routine's own stack"),
        ("; body", "mov r9, rsp\nmov rsp, rdi\nmov rsp, r9", "leaves the routine's own stack"),
        ("; body", "add rsp, 128\nsub rsp, 128", "leaves the routine's own stack"),
        ("; body", "add rsp, 64\nsub rsp, 64", "was not set"),
        ("; body", "mov r9, rsp\nlea rsp, [rbp - 8]\nmov rsp, r9", "was not set"),
        ("mov rbx, [rbp - 8]\n    leave", "leave\nmov rbx, [rsp - 16]", "out of bounds"),
        ("sub rsp, 64", "sub rsp, 1 << 30", "too deep"),
        ("sub rsp, 64", "times 2 sub rsp, 4096", "steps over a page"),
        ("sub rsp, 64", "%rep 17\nsub rsp, 4096\nmov [rsp], rbp\n%endrep", "too deep"),
        ("; entry", "sub rsp, 4096\npush rax\nadd rsp, 4104", "steps over a page"),
        ("and rsp, -64", "sub rsp, 4090\nand rsp, -64", "steps over a page"),
        ("; entry", TWICE_RELEASED + "xor r9, [rsp + 8]\nmov r9, [rsp + r9]", "may depend"),
        ("leave", "o16 leave", "unknown"),
        ("ret", "db 0x66\nret", "unknown"),
        ("ret", "ret 8", "unknown"),
        ("jnz .round", "db 0x66\njnz .round", "unknown"),
        ("dec rcx", "dec rcx\nbt rax, 1", "branch may depend"),
        ("dec rcx", "dec rcx\nimul r9, rax", "branch may depend"),
        ("jnz .round", "jpo .round", "unknown"),
        ("; exit", "cmovs rdi, rsi", "unknown"),
        ("; body", "imul r9, rax\nmov r9d, 0\nadox r9, r9\nmov r9, [rsp + r9]", "may depend"),
        ("; entry", STEADY + "lfence\nvpmuludq ymm0, ymm0, ymm0\nldmxcsr [rsp + 8]", "must end"),
        ("mov rbx, [rbp - 8]", "", "rbx is not restored"),
        ("leave", "mov rbp, [rbp]", "stack pointer is not restored"),
        ("; exit", "ret", "only return"),
        ("mov [rdi], rax", "", "was not set"),
        ("mov qword [rsp], 0\n", "mov qword [rsp], 1\n", "the entry: element 0"),
        ("mov [rdi], rax", "lea rax, [rax + 2 * r8]\nmov [rdi], rax", "but its limit is"),
        ("add rax, rbx", "", "do not cancel"),
        ("and rax, r8\n    add rax, rbx", "", "add rax,.rsp.`: each round: this may overflow"),
        ("add rax, rbx", "sub rax, rbx", "sub rax,rbx`: each round: this may overflow"),
        ("and rax, [rdx]", "mov rax, [rdx]", "each round: element 0"),
        ("add rdx, 8", "", "each round: element 0"),
        ("inc rsi", "", "each round: element 0"),
    ],
)
def test_a_planted_fault_is_refused(old, new, claim, nasm):
    assert old in ROUTINE
    with pytest.raises(Refusal, match=claim):
        prove(nasm(ROUTINE.replace(old, new)))


@pytest.mark.parametrize(
    ("body", "claim"),
    [
        ("add [r9], rax", None),
        ("add [r9 + 8], rax", "out of bounds"),
        ("mov rax, [r9]\nadd [rsp], rax", "was not set"),
        ("mov r10, [r9]\nmov [r9], rax\nxor r10, [r9]\nmov r10, [rsp + r10]", "may depend"),
    ],
)
def test_unclaimed_words_may_be_walked_over_and_are_never_known(body, claim, nasm):
    contract = replace(CONTRACT, arguments=[*CONTRACT.arguments, Unclaimed("table", COUNT * 8)])
    code = ROUTINE.replace("push rbx", "push rbx\nmov r9, r8")
    with pytest.raises(Refusal, match=claim) if claim else nullcontext():
        prove(nasm(code.replace("; body", f"{body}\nadd r9, 8")), contract)


@pytest.mark.parametrize(("spare", "claim"), [(8, None), (2, "do not cancel")])
def test_a_bias_may_be_as_small_as_the_state_allows(spare, claim, nasm):
    """Each round takes the sum so far, which is at most p + 6, from p + spare."""
    negated = f"""
        lea r9, [r8 + {spare}]
        sub r9, [rsp]
        mov r10, r9
        shr r10, 61
        and r9, r8
        add r9, r10
        add rax, r9
        lea rax, [rax + r8 - {spare}]"""
    alternating = Loop(COUNT, lambda case, state: step(case, [-state[0]]))
    code = nasm(ROUTINE.replace("add rax, [rsp]", negated))
    with pytest.raises(Refusal, match=claim) if claim else nullcontext():
        prove(code, replace(CONTRACT, loops=[alternating]))
