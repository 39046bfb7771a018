"""A sample of Ed25519's proofs for the quick suite, and that its contracts refuse a fault."""

import pytest
from iced_x86 import Decoder

from model import EDDSA, number, octets
from proof import command
from proof.contracts.prime import CombTable
from proof.library import Library

from .concrete import patched

pytestmark = pytest.mark.any_openssl


def test_the_longest_round_of_each_single_kernel(library):
    jobs = "double_add_add", "add_portable", "two_ladders"
    names = [
        name
        for name in command.claims(library, ["Ed25519"])
        if any(job in name for job in jobs) and not name.endswith(("x4", "x8"))
    ]
    assert names
    assert [why for name in names if (why := command.verdict(library, name))] == []


def test_a_niels_point_with_another_d_is_refused(library):
    name, scheme = "kummer_ed25519_niels_mulx", EDDSA["Ed25519"]
    if name not in library.assembly:
        pytest.skip("only x86-64 has it")
    word = octets(2 * scheme.d % scheme.p, 32)[:8]
    wrong = Library(library.image.replace(word, bytes([word[0] ^ 1]) + word[1:]))
    assert command.verdict(library, name) is None
    assert "not the specification's" in command.verdict(wrong, name)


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
    address, size = library.symbols["kummer_ed25519_table"]
    image = bytearray(library.image)
    assert command.verdict(library, "kummer_ed25519_table") is None
    image[library.file_offset(address, size) + offset % size] ^= 1
    assert command.verdict(Library(bytes(image)), "kummer_ed25519_table")


def negated(data, p, parts):
    """Entries that are [word][parts]: the first two parts change places, and the last its sign."""
    words, out = -(-p.bit_length() // 64), bytearray()
    size = 8 * words * parts
    for entry in (data[at : at + size] for at in range(0, len(data), size)):
        columns = [range(8 * part, size, 8 * parts) for part in range(parts)]
        plus, minus, *rest = (number(b"".join(entry[i : i + 8] for i in c)) for c in columns)
        values = minus, plus, *rest[:-1], -rest[-1] % p
        out += b"".join(octets(x >> 64 * i & 2**64 - 1, 8) for i in range(words) for x in values)
    return bytes(out)


@pytest.mark.parametrize("name", EDDSA)
def test_a_negated_verifying_table_is_refused(name, library):
    scheme = EDDSA[name]
    symbol = f"kummer_{scheme.row.symbol}_table"
    wrong = negated(library.contents(symbol), scheme.p, 4)
    assert command.verdict(library, symbol) is None
    assert "entry 0" in command.verdict(patched(library, library.symbols[symbol][0], wrong), symbol)


@pytest.mark.parametrize("name", EDDSA)
def test_a_negated_signing_table_is_refused(name, library):
    """It is as good a table for X25519 or X448. Its first point is (y, x, xy)."""
    scheme, p = EDDSA[name], EDDSA[name].p
    symbol, table = f"kummer_{scheme.row.group.symbol}_table", CombTable(p.bit_length())
    data, size = library.contents(symbol), 24 * table.words
    y, x, xy = table.triples(data)[0]
    start = [part >> 64 * i & 2**64 - 1 for i in range(table.words) for part in (y, p - x, p - xy)]
    wrong = b"".join(octets(word, 8) for word in start) + negated(data[size:-8], p, 3)
    assert command.verdict(library, symbol) is None
    verdict = command.verdict(patched(library, library.symbols[symbol][0], wrong), symbol)
    assert "not half of RFC 8032's base" in verdict
