"""modular.h against Python's integers, for every prime and every signature's order."""

import ctypes
from ctypes import c_size_t, c_uint64, c_void_p
from itertools import product

import pytest

from model import number, octets
from moduli import FIELDS, MODULI
from support import awkward
from support.backends import require_backend
from support.kernels import Output, hidden, probe

RESIDUE_SIZE = 72
MASK = {False: 0, True: 2**64 - 1}


class Modulus:
    def __init__(self, name):
        self.value = MODULI[name]
        self.size = (self.value.bit_length() + 63) // 64 * 8
        self.r = 256**self.size
        self.handle = c_void_p(probe().probe_modulus(c_size_t(list(MODULI).index(name))))

    def residue(self, value):
        """The words past the modulus's have no meaning, so they hold rubbish."""
        return ctypes.create_string_buffer(octets(value, self.size).ljust(RESIDUE_SIZE, b"\xc3"))

    def read(self, residue):
        return number(residue.raw[: self.size])

    def __call__(self, name, *values):
        """The result, which must be the same when it takes the place of an input."""
        results = set()
        for place in range(len(values) + 1):
            residues = [self.residue(value) for value in (0x55, *values)]
            hidden(name)(self.handle, residues[place], *residues[1:])
            results.add(self.read(residues[place]))
        assert len(results) == 1, f"{name} depends on aliasing"
        return results.pop()

    def mask(self, name, *values):
        return hidden(name, c_uint64)(self.handle, *map(self.residue, values))


@pytest.fixture(params=MODULI)
def m(request):
    return Modulus(request.param)


over_the_fields = pytest.mark.parametrize("m", FIELDS, indirect=True)


@pytest.fixture
def reduced(m, rng):
    p = m.value
    edges = {0, 1, 2, p - 2, p - 1, p // 2, p // 2 + 1, m.r % p, -m.r % p, pow(m.r, -1, p)}
    edges |= {2**64 - 1, 2**64, p - 2**64, 2 ** (p.bit_length() - 1)}
    return sorted(edges) + [awkward.either(rng, p.bit_length()) % p for _ in range(10)]


@pytest.fixture
def unreduced(m, rng):
    top = m.r // m.value * m.value
    edges = [m.value, m.value + 1, top - 1, top, m.r - 1, m.r // 2]
    return edges + [awkward.runs(rng, 8 * m.size) for _ in range(10)]


def test_add_subtract_and_negate(m, reduced):
    for a, b in product(reduced, repeat=2):
        assert m("mod_add", a, b) == (a + b) % m.value
        assert m("mod_sub", a, b) == (a - b) % m.value
    for a in reduced:
        assert m("mod_negate", a) == -a % m.value


def test_montgomery_products(m, reduced, unreduced):
    over_r = pow(m.r, -1, m.value)
    for a in reduced + unreduced:
        assert m("mod_enter", a) == a * m.r % m.value
        assert m("mod_leave", a) == a * over_r % m.value
        for b in reduced:
            assert m("mod_mul", a, b) == m("mod_mul", b, a) == a * b * over_r % m.value


def test_masks(m, reduced, unreduced):
    for a in reduced + unreduced:
        assert m.mask("mod_is_reduced", a) == MASK[a < m.value]
    for a in reduced + [2**bit for bit in range(m.value.bit_length())]:
        assert m.mask("mod_is_zero", a) == MASK[a == 0]
        for b in 0, m.value - 1, a:
            assert m.mask("mod_equal", a, b) == MASK[a == b]
    for chosen, mask in MASK.items():
        target = m.residue(1)
        hidden("mod_move_if")(m.handle, target, m.residue(m.value - 1), c_uint64(mask))
        assert m.read(target) == (m.value - 1 if chosen else 1)


def test_wide_reductions(m, reduced, unreduced, rng):
    result = m.residue(0)
    for high, low in product(reduced, reduced[:2] + unreduced):
        wide = ctypes.create_string_buffer(octets(high * m.r + low, 2 * m.size))
        hidden("mod_reduce_wide")(m.handle, result, wide)
        assert m.read(result) == (high * m.r + low) * pow(m.r, -1, m.value) % m.value
    for size in range(2 * m.size + 1):
        last = (256**size - 1) // m.value * m.value
        for value in 256**size - 1, last, max(last - 1, 0), awkward.runs(rng, 8 * size):
            hidden("mod_reduce_bytes")(m.handle, result, octets(value, size), c_size_t(size))
            assert m.read(result) == value % m.value


@over_the_fields
def test_fold(m, reduced, rng):
    result, bits = m.residue(0), m.value.bit_length()
    lows = [*reduced, m.value, 2**bits - 1]
    for above, low in product([0, 1, 2**63, 2**64 - 1, rng.getrandbits(64)], lows):
        value = above << bits | low
        hidden("mod_fold")(m.handle, result, ctypes.create_string_buffer(octets(value, m.size + 8)))
        assert m.read(result) == value % m.value


@pytest.mark.parametrize("amount", [300, pytest.param(30_000, marks=pytest.mark.full)])
@pytest.mark.parametrize("function", ["mod_divide", "mod_divide_avx2"])
@over_the_fields
def test_divide(m, reduced, rng, amount, function):
    if function.endswith("avx2"):
        require_backend("avx2")
    p, bits = m.value, m.value.bit_length()
    powers = [2**bit for bit in range(bits)]
    divisors = reduced + powers + [p - b for b in powers] + [pow(b, -1, p) for b in powers[::7]]
    for b in divisors + [awkward.either(rng, bits) % p for _ in range(amount)]:
        a = rng.choice(reduced)
        assert m(function, a, b) == (a * pow(b, -1, p) % p if b else 0), (a, b)


def test_bytes_round_trip(rng):
    for size in range(RESIDUE_SIZE + 1):
        data, output = rng.randbytes(size), Output(size)
        residue = ctypes.create_string_buffer(b"\xc3" * RESIDUE_SIZE, RESIDUE_SIZE)
        hidden("mod_from_bytes")(residue, data, c_size_t(size))
        assert number(residue.raw) == number(data)
        hidden("mod_to_bytes")(output, c_size_t(size), residue)
        assert output.read() == data
