"""A sample of Ed25519's proofs for the quick suite, and that its contracts refuse a fault."""

import pytest
from iced_x86 import Decoder

from proof import command
from proof.library import Library

from .concrete import patched

pytestmark = pytest.mark.any_openssl


def test_the_longest_round_and_the_root_of_each_single_kernel(library):
    jobs = "double_add_add", "power", "product", "sum", "difference", "two_ladders"
    names = [
        name
        for name in command.claims(library, ["Ed25519"])
        if any(job in name for job in jobs) and not name.endswith(("x4", "x8"))
    ]
    assert len(names) > 2
    assert [why for name in names if (why := command.verdict(library, name))] == []


def test_a_routine_under_another_s_name_is_refused(library):
    name = next(name for name in library.assembly if "ed25519_double_add_add_" in name)
    wrong = name.replace("double_add_add", "add_double_add")
    renamed = Library(library.image.replace(name.encode(), wrong.encode()))
    assert "not the specification's" in command.verdict(renamed, wrong)


def test_a_jump_over_more_than_padding_is_refused(library):
    name = "kummer_ed25519_two_ladders_ifma"
    if name not in library.assembly:
        pytest.skip("only x86-64 has it")
    address, _ = library.symbols[name]
    (jump,) = (i for i in Decoder(64, library.contents(name), ip=address) if i.is_jmp_short)
    further = bytes([jump.near_branch_target - jump.next_ip + 6])
    assert "unknown to the prover" in command.verdict(patched(library, jump.ip + 1, further), name)


def test_a_half_that_reads_the_other_s_masks_is_refused(library):
    name = "kummer_ed25519_two_ladders_ifma"
    if name not in library.assembly:
        pytest.skip("only x86-64 has it")
    code = Decoder(64, library.contents(name), ip=library.symbols[name][0])
    load = next(i for i in code if str(i).startswith("vpbroadcastb") and "+100h]" in str(i))
    wrong = patched(library, load.next_ip - 4, bytes(4))
    assert "lane 1 is not the specification's" in command.verdict(wrong, name)


@pytest.mark.parametrize("offset", [0, 128 * 77 + 24, 128 * 200, -1])
def test_a_wrong_table_is_refused(offset, library):
    address, size = library.symbols["ed25519_table"]
    image = bytearray(library.image)
    assert command.verdict(library, "ed25519_table") is None
    image[library.file_offset(address, size) + offset % size] ^= 1
    assert command.verdict(Library(bytes(image)), "ed25519_table")
