"""Full points, against chord-and-tangent arithmetic."""

from functools import cache
from random import Random

from model import GROUPS, Status, number, octets
from model.binary_points import BinaryCurve
from model.fourq import FourQ
from model.fourq_points import FourQCurve
from model.ladders import BinaryKummer, Kummer
from model.legendre import Legendre
from support import awkward
from support.kernels import each_kernel, outcome
from support.vectors import cases

KINDS = {Kummer: Legendre, BinaryKummer: BinaryCurve, FourQ: FourQCurve}
CURVES = {name: KINDS[type(group)](group) for name, group in GROUPS.items() if type(group) in KINDS}


@cache
def points(name):
    """Points of the whole curve, some with awkward keys."""
    curve, rng, found = CURVES[name], Random(name), []
    while len(found) < 12:
        key = octets(awkward.either(rng, curve.group.row.field.bits), curve.size)
        if isinstance(point := outcome(curve.from_key, key, rng.getrandbits(1)), bytes):
            found.append(curve.split(point))
    return found


@cache
def small_points(name):
    """Points whose order divides the cofactor."""
    curve = CURVES[name]
    found = {curve.times(curve.group.order, point) for point in points(name)[:3]}
    if isinstance(curve, Legendre):
        found |= {curve.add(p, (x, 0)) for p in found | {None} for x in (0, 1, curve.mu)}
    else:
        found |= {curve.times(k, p) for p in found for k in (2, 4, 7, 8, 28)}
    return found - {None}


@cache
def products(name):
    """Scalars around the multiples of the order, on points of prime order and of larger ones."""
    curve, rng = CURVES[name], Random(name)
    order, cofactor = curve.group.order, curve.group.row.cofactor
    prime = curve.times(cofactor, points(name)[0])
    found = [(k, prime, curve.times(k, prime)) for k in (0, 1, 2, order - 1, order, order + 1)]
    for torsion in small_points(name):
        point = curve.add(prime, torsion)
        for k in (n * order + step for n in range(5) for step in (-1, 0, 1, 2) if n + step >= 0):
            part = curve.times(k % order, prime) if k % order < 3 else curve.negate(prime)
            found.append((k, point, curve.add(part, curve.times(k % cofactor, torsion))))
    bits = 8 * curve.size
    scalars = 2**bits - 1, rng.getrandbits(bits), awkward.runs(rng, bits)
    found += [(k, p, curve.times(k, p)) for k, p in zip(scalars, points(name), strict=False)]
    return [case for case in found if 0 <= case[0] < 2**bits]


@each_kernel(CURVES, "point_multiply")
def test_multiply(kernel):
    curve = CURVES[kernel.name]
    for scalar, point, expected in products(kernel.name):
        result = outcome(kernel.multiply, octets(scalar, kernel.public_size), curve.encode(point))
        assert result == outcome(curve.encode, expected), (scalar, point)


@cache
def mapped(name):
    """(point, key, the point for an even `odd`, and for an odd one)"""
    curve = CURVES[name]
    keys = [(point, curve.to_key(point)) for point in map(curve.encode, points(name))]
    return [(point, key, curve.from_key(key, 0), curve.from_key(key, 1)) for point, key in keys]


@each_kernel(CURVES, "point_to_key", "point_from_key")
def test_maps_between_points_and_keys(kernel):
    for point, key, even, odd in mapped(kernel.name):
        assert kernel.to_key(point) == key
        assert [kernel.from_key(key, bit) for bit in (0, 1, 2, -1)] == [even, odd, even, odd]
        assert point in (even, odd)


@each_kernel(CURVES, "point_multiply", "point_to_key", "point_from_key")
def test_maps_agree_with_key_generation(kernel):
    group, size = GROUPS[kernel.name], kernel.public_size
    is_line = not isinstance(group, FourQ)
    base = kernel.from_key(octets(group.base, size) if is_line else group.encode(group.base), 0)
    for case in cases(kernel.name, "kem"):
        scalar = octets(group.scalar(case.private), size) if is_line else case.private
        assert kernel.to_key(kernel.multiply(scalar, base)) == case.public


@cache
def bad_points(name):
    curve = CURVES[name]
    x, y = points(name)[0]
    size, bits = curve.group.row.field.size, 8 * curve.size
    if isinstance(curve, FourQCurve):
        size = 2**127 - 1
    near = [(x, y ^ 2), (x ^ 1, y), (x, 0), (0, 0), (0, 1), (size, 0), (0, size), (size + 1, y)]
    near += [(x + size, y), (x, y + size), (x | 2 ** (bits - 1), y), (x, y | 2 ** (bits - 1))]
    near += [(size << 128, 1), (0, 1 + (size << 128)), (2**128 - 1, y), (x, 2**bits - 1)]
    encoded = [curve.encode(p) for p in [*near, *small_points(name)] if max(p) < 2**bits]
    verdicts = {point: outcome(curve.decode, point) for point in encoded}
    return {point: verdict for point, verdict in verdicts.items() if isinstance(verdict, Status)}


@each_kernel(CURVES, "point_multiply", "point_to_key")
def test_bad_points_are_refused(kernel):
    bad = bad_points(kernel.name)
    assert set(bad.values()) == {Status.NOT_CANONICAL, Status.NOT_ON_CURVE, Status.SMALL_ORDER}
    for point, status in bad.items():
        assert outcome(kernel.multiply, octets(5, kernel.public_size), point) == status, point
        assert outcome(kernel.to_key, point) == status, point


@cache
def edge_keys(name):
    curve = CURVES[name]
    keys = [case.peer for case in cases(name, "dh_refused") if len(case.peer) == curve.size]
    keys += awkward.edge_peers(curve.group) + [octets(x, curve.size) for x in range(20)]
    return {key: outcome(curve.from_key, key, 1) for key in keys}


@each_kernel(CURVES, "point_from_key")
def test_bad_keys_are_refused(kernel):
    keys = edge_keys(kernel.name)
    assert set(keys.values()) >= {Status.NOT_CANONICAL, Status.NOT_ON_CURVE, Status.SMALL_ORDER}
    for key, expected in keys.items():
        result = outcome(kernel.from_key, key, 1)
        # A point of small order on the twist has two reasons to be refused.
        either = expected == Status.SMALL_ORDER and result == Status.NOT_ON_CURVE
        assert result == expected or either, number(key)
