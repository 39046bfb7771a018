"""A routine with one instruction changed is refused, or else gives the same points on the CPU."""

import random
from copy import deepcopy

import iced_x86 as iced
import pytest

from proof import command
from proof.contracts import contract_of
from proof.machines import portable
from proof.machines.x86 import X86
from proof.machines.x86.cpu import KINDS, MNEMONICS
from support.backends import available_backends
from support.build import ROOT
from support.commands import run

from .concrete import patched, results_on_the_cpu

pytestmark = pytest.mark.any_openssl

# Each routine, and the backend that runs it.
SUBJECTS = {
    "kummer_kl2519_ladder_avx2": "avx2",
    "kummer_x25519_ladder_ifma": "ifma",
    "kummer_x25519_ladder_zen5": "ifma",
    "kummer_x448_ladder_zen5": "ifma",
    "kummer_p2519_shares_avx512x4": "avx512",
    "kummer_p25519_from_limbs_9x29_by4_mulx": "avx2",
    "kummer_p25519_to_limbs_5x51_by8_mulx": "avx2",
    "kummer_p25519_reduce_mulx": "avx2",
    "kummer_p25519_spread_mulx": "avx2",
    "kummer_kl2519_is_neutral_mulx": "avx2",
    "kummer_x25519_scalar_reduce_mulx": "avx2",
    "kummer_fourq_add_mulx": "avx2",
    "kummer_fourq_two_steps_ifma": "ifma",
    "kummer_binary_ladder_avx2": "avx2",
    "kummer_binary_ladder_zen5": "ifma",
    "kummer_binary_sum_gfni": "ifma",
}
SLOW = "kummer_x448_ladder_zen5", "kummer_binary_ladder_zen5", "kummer_p2519_shares_avx512x4"
ADDING = ["kummer_kl2519_ladder_ifma", "kummer_x25519_ladder_ifma", "kummer_kl2519_ladder_zen5"]


@pytest.fixture(autouse=True)
def only_x86(library):
    if library.architecture is not X86:
        pytest.skip("the mutants are of x86-64 code")


def instructions(library, name):
    return list(iced.Decoder(64, library.contents(name), ip=library.symbols[name][0]))


def replaced(library, old, new):
    """None if the new instruction is the old one, or does not fit in its place."""
    encoder = iced.Encoder(64)
    try:
        size = encoder.encode(new, old.ip)
    except ValueError:
        return None
    data = encoder.take_buffer() + b"\x90" * (old.len - size)
    return patched(library, old.ip, data) if size <= old.len and str(old) != str(new) else None


def delete(library, raw, rng):
    return patched(library, raw.ip, b"\x90" * raw.len) if MNEMONICS[raw.mnemonic] != "nop" else None


def change_register(library, raw, rng):
    if operands := [i for i in range(raw.op_count) if KINDS[raw.op_kind(i)] == "register"]:
        new, i = raw.copy(), rng.choice(operands)
        info = iced.RegisterInfo(raw.op_register(i))
        new.set_op_register(i, info.base + (info.number ^ 1))
        return replaced(library, raw, new)


def change_immediate(library, raw, rng):
    if raw.op_count and KINDS[raw.op_kind(raw.op_count - 1)].startswith("immediate8"):
        last = library.read(raw.next_ip - 1, 1)[0]
        return patched(library, raw.next_ip - 1, bytes([last ^ 1 << rng.randrange(3)]))


def change_address(library, raw, rng):
    if raw.memory_displ_size:
        new = raw.copy()
        new.memory_displacement = (raw.memory_displacement + rng.choice([8, 32, -32])) % 2**64
        return replaced(library, raw, new)


def change_constant(library, raw, rng):
    if raw.is_ip_rel_memory_operand:
        address = raw.memory_displacement + rng.randrange(iced.MemorySizeInfo(raw.memory_size).size)
        return patched(
            library, address, bytes([library.read(address, 1)[0] ^ 1 << rng.randrange(8)])
        )


def add_to_sub(library, raw, rng):
    if MNEMONICS[raw.mnemonic] == "vpaddq":
        name = next(name for name, code in vars(iced.Code).items() if code == raw.code)
        new = raw.copy()
        new.code = getattr(iced.Code, name.replace("VPADDQ", "VPSUBQ"))
        return replaced(library, raw, new)


def mutants(library, name, edit, rng, most):
    code = instructions(library, name)
    made = ((raw, edit(library, raw, rng)) for raw in rng.sample(code, len(code)))
    return (pair for _, pair in zip(range(most), (pair for pair in made if pair[1])))


def agrees_on_the_cpu(library, mutant, name):
    contract = contract_of(name)
    return all(
        results_on_the_cpu(library, name, contract, random.Random(seed))
        == results_on_the_cpu(mutant, name, contract, random.Random(seed))
        for seed in range(30)
    )


@pytest.mark.parametrize(
    ("name", "most"),
    [(name, 1) for name in SUBJECTS if name not in SLOW]
    + [pytest.param(name, 10, marks=pytest.mark.full) for name in SUBJECTS],
)
def test_mutants_are_refused_or_equivalent(name, most, library, rng):
    for edit in delete, change_register, change_immediate, change_address, change_constant:
        for raw, mutant in mutants(library, name, edit, rng, most):
            if command.verdict(mutant, name) is None:
                if SUBJECTS[name] not in available_backends():
                    pytest.skip(f"a mutant was proved, and this CPU cannot run {name}")
                assert agrees_on_the_cpu(library, mutant, name), f"{edit.__name__} of {raw}"


def test_the_comparison_on_the_cpu_sees_a_difference(library, rng):
    name = "kummer_kl2519_ladder_avx2"
    if SUBJECTS[name] not in available_backends():
        pytest.skip(f"this CPU cannot run {name}")
    ((_, mutant),) = mutants(library, name, add_to_sub, rng, 1)
    assert not agrees_on_the_cpu(library, mutant, name)


def test_another_multiple_of_the_neutral_point_is_the_same_start(library):
    """(1 : 0) becomes (3 : 0), which changes every limb of the result and none of its points."""
    name = "kummer_x25519_ladder_avx2"
    if "avx2" not in available_backends():
        pytest.skip(f"this CPU cannot run {name}")
    start = b"".join(word.to_bytes(8, "little") for word in (1, 0, 0, 1))
    reads = [raw for raw in instructions(library, name) if raw.is_ip_rel_memory_operand]
    places = (raw.memory_displacement for raw in reads)
    mutant = patched(library, next(at for at in places if library.read(at, 32) == start), b"\x03")
    assert command.verdict(mutant, name) is None
    assert agrees_on_the_cpu(library, mutant, name)


@pytest.mark.parametrize(
    ("right", "wrong", "claim"),
    [
        ((81, 20, 0, 1, 81, 20, 0, 1), (81, 20, 0, 1, 162, 40, 0, 1), "the entry"),
        ((20, 81, 1, 1, 20, 81, 1, 1), (20, 81, 1, 1, 10, 81, 1, 1), "each round"),
        ((20, 81, 1, 1, 20, 81, 1, 1), (20, 81, 1, 1, 20, 81, 0, 1), "each round"),
    ],
)
def test_a_twin_that_is_assumed_is_also_proved(right, wrong, claim, library):
    """Only the upper four lanes go wrong, which the others do not show until a round later."""
    name = "kummer_kl2519_ladder_zen5"
    right, wrong = (b"".join(x.to_bytes(8, "little") for x in words) for words in (right, wrong))
    reads = [raw for raw in instructions(library, name) if raw.is_ip_rel_memory_operand]
    places = (raw.memory_displacement for raw in reads)
    mutant = patched(library, next(at for at in places if library.read(at, 64) == right), wrong)
    assert claim in command.verdict(mutant, name)


@pytest.mark.parametrize("most", [3, pytest.param(1000, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", ADDING)
def test_no_addition_may_become_a_subtraction(name, most, library, rng):
    made = mutants(library, name, add_to_sub, rng, most)
    assert [f"{raw.ip:#x} {raw}" for raw, m in made if command.verdict(m, name) is None] == []


@pytest.mark.full
def test_the_tool_names_the_routine_the_instruction_and_the_claim(library, rng, tmp_path):
    name = "kummer_m4058_ladder_ifma"
    last = [raw for raw in instructions(library, name) if MNEMONICS[raw.mnemonic] == "vpaddq"][-1]
    (tmp_path / "mutant.so").write_bytes(add_to_sub(library, last, rng).image)
    result = run(ROOT / "tools/prove", "--library", "mutant.so", "M4058", cwd=tmp_path, check=False)
    assert result.status == 1
    assert f"REFUSED {name}: at 0x" in result.stderr and "each round: " in result.stderr


@pytest.mark.parametrize(
    ("name", "op", "change"),
    [
        ("kummer_x25519_ladder_portable", "add", {"op": "sub"}),
        ("kummer_x25519_ladder_portable", "mul", {"bits": 64}),
        ("kummer_p25519_mul_portable", "carry", {"op": "high_word", "bits": 128}),
        ("kummer_p25519_mul_portable", "add_words", {"op": "sub_words"}),
        ("kummer_p25519_spread_portable", "mul_words", {"op": "add"}),
        ("kummer_fourq_sum_portable", "shift_right", {"detail": 62}),
        ("kummer_fourq_sum_portable", "add", {"op": "divide"}),
        ("kummer_binary_ladder_portable", "xor", {"op": "or"}),
    ],
)
def test_a_changed_portable_program_is_refused(name, op, change, library, rng, monkeypatch):
    program = deepcopy(portable.programs([name])[name])
    code = max((block["code"] for block in program["blocks"]), key=len)
    rng.choice([entry for entry in code if entry["op"] == op]).update(change)
    monkeypatch.setitem(portable.programs([]), name, program)
    assert command.verdict(library, name)
