"""That the contracts and the tables of the wide combs refuse a fault."""

import pytest

from proof import command
from proof.library import Library

from .concrete import patched

pytestmark = pytest.mark.any_openssl


@pytest.fixture(autouse=True)
def on_x86(library):
    if "kummer_p25519_join_ifmax8" not in library.assembly:
        pytest.skip("only x86-64 has them")


@pytest.mark.parametrize("offset", [0, 768 * 8 + 8, 768 * 40 + 72, -1])
@pytest.mark.parametrize(
    "table", ["x25519_table_across4", "x25519_table_across8", "fourq_table_across8"]
)
def test_a_wrong_table_is_refused(table, offset, library):
    address, size = library.symbols[table := f"kummer_{table}"]
    flipped = bytes([library.read(address + offset % size, 1)[0] ^ 1])
    assert command.verdict(patched(library, address + offset % size, flipped), table)


@pytest.mark.parametrize("name", ["kummer_x25519_twice_d", "kummer_fourq_twice_d"])
def test_a_wrong_constant_is_refused(name, library):
    assert "not twice" in command.verdict(patched(library, library.symbols[name][0], b"\1\2"), name)


@pytest.mark.parametrize("job", ["shares_ifmax8", "join_ifmax8", "join_avx2x4"])
def test_a_routine_for_another_prime_is_refused(job, library):
    ours, other = (f"kummer_{prime}_{job}" for prime in ("p25519", "p2519"))
    swapped = Library(library.image)
    swapped.symbols[ours] = library.symbols[other]
    assert command.verdict(swapped, ours)


@pytest.mark.parametrize("offset", [0, 8, 24 * 7, 24 * 7 + 8])
def test_a_wrong_start_of_a_half_is_refused(offset, library):
    name = "kummer_x448_starts"
    if name not in library.symbols:
        pytest.skip("only x86-64 has it")
    assert command.verdict(library, name) is None
    address = library.symbols[name][0] + offset
    flipped = bytes([library.read(address, 1)[0] ^ 1])
    assert "starting points" in command.verdict(patched(library, address, flipped), name)
