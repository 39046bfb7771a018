"""Inputs that random ones would never hit."""

from __future__ import annotations

from random import Random

from generator.rows import BinaryField
from model import Group, octets
from model.ladders import Ladder


def runs(rng: Random, bits: int) -> int:
    """Long runs of ones and zeros, which make carries travel."""
    value, bit = 0, rng.getrandbits(1)
    while bits:
        length = min(bits, rng.randint(1, rng.choice([4, 32, 128, 300])))
        value, bits, bit = (value + bit << length) - bit, bits - length, 1 - bit
    return value


def either(rng: Random, bits: int) -> int:
    return runs(rng, bits) if rng.random() < 0.7 else rng.getrandbits(bits)


def private_key(rng: Random, group: Group) -> bytes:
    return octets(either(rng, 8 * group.private_size), group.private_size)


def peer(rng: Random, group: Group) -> bytes:
    """Usually canonical. It may lie on the twist."""
    value = either(rng, group.bits) if isinstance(group, Ladder) else either(rng, 256) & ~(2**127)
    return octets(value, group.public_size)


def edge_peers(group: Group) -> list[bytes]:
    """Around 0, the field's size and each unused bit."""
    top = 8 * group.public_size
    if isinstance(group, Ladder):
        centres = [0, group.field_size, *(2**bit for bit in range(group.bits - 1, top + 1))]
        if isinstance(field := group.row.field, BinaryField):
            # The modulus is 0 in the field, but not as a number.
            centres.append(sum(2**exponent for exponent in field.exponents))
    else:
        centres = [0, 2**127 - 1, 2**128, 2**255 - 2**128, 2**255, 2**255 + 2**127 - 1]
    values = {(centre + step) % 2**top for centre in centres for step in range(-2, 3)}
    return [octets(value, group.public_size) for value in sorted(values)]


def edge_private_keys(group: Group) -> list[bytes]:
    """Regular digits, single bits, and scalars around each multiple of half the order."""
    size, order = group.private_size, group.order
    bits, ones = 8 * size, 256**size - 1
    keys = {0, ones}
    for width in range(2, 9):
        repeat = (2 ** (width * bits) - 1) // (2**width - 1)
        for digit in 1, 2 ** (width - 1) - 1, 2 ** (width - 1), 2 ** (width - 1) + 1:
            keys |= {digit * repeat << shift & ones for shift in (0, 2, 3)}
    for bit in {*range(9), *range(bits - 16, bits), *range(63, bits, 64), *range(64, bits, 64)}:
        keys |= {2**bit, ones - 2**bit}

    if isinstance(group, Ladder):
        lowest, highest = group.scalar(bytes(size)), group.scalar(octets(ones, size))
        halves = range(2 * lowest // order, 2 * highest // order + 2)
        near = {half * order // 2 // group.factor + i for half in halves for i in range(-2, 3)}
        # The key's lowest bit that counts is worth `factor` in the scalar.
        unit = next(2**i for i in range(4) if group.scalar(octets(2**i, size)) != lowest)
        steps = range((highest - lowest) // group.factor + 1)
        keys |= {n * unit for m in near if (n := m - lowest // group.factor) in steps}
    else:
        some = 0, 1, 2, 3, 4, ones // order * 2
        keys |= {(half * order // 2 + i) & ones for half in some for i in range(-2, 3)}
    return [octets(key, size) for key in sorted(keys)]
