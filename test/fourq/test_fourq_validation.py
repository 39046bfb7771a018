"""FourQ is not twist-secure and has a cofactor, so every kind of bad point is tried."""

import model
from fourq_support import CURVE, EDGES, N, every_kernel, scalar_bytes, small_order_points
from model import Status
from model.fields import P127
from support.kernels import each_kernel, outcome


def plus_each_small_point(public):
    good = CURVE.decode(public)
    return [CURVE.encode(CURVE.add(good, small)) for small in small_order_points()]


@every_kernel
def test_small_order_points_are_refused(kernel, rng):
    peers = [CURVE.encode(point) for point in small_order_points()]
    privates = [rng.randbytes(32) for _ in peers]
    for private, peer in zip(privates, peers, strict=True):
        assert outcome(kernel.check_peer, peer) == Status.SMALL_ORDER
        assert outcome(kernel.shared, private, peer) == Status.NEUTRAL_RESULT
    assert kernel.batch(privates, peers) == [Status.NEUTRAL_RESULT] * 392


@every_kernel
def test_a_small_order_component_does_not_reach_the_secret(kernel, rng):
    private, good = rng.randbytes(32), CURVE.public(rng.randbytes(32))
    expected, peers = CURVE.shared(private, good), plus_each_small_point(good)
    for peer in peers:
        kernel.check_peer(peer)
        assert kernel.shared(private, peer) == expected
    assert kernel.batch([private] * 392, peers) == [expected] * 392


@each_kernel(["SchnorrQ"], "verifying_key_init_vartime")
def test_a_verifying_key_has_order_n(kernel, rng):
    good, *mixed = plus_each_small_point(model.SCHEMES["SchnorrQ"].public(rng.randbytes(32)))
    kernel.verifying_key(good)
    for public in mixed + [CURVE.encode(point) for point in small_order_points()]:
        assert outcome(kernel.verifying_key, public) == Status.SMALL_ORDER


@every_kernel
def test_edge_coordinates_get_the_models_verdict(kernel, rng):
    """Those with a zero part take the square root's special cases, and p is not canonical."""
    parts = [*EDGES, *range(3, 12)]
    ys = [(a, b) for a in parts for b in (0, 1, P127 - 1, P127)]
    ys += [(b, a) for a, b in ys] + [(2**127, 0), (2**127 + 1, 0), (2**128 - 1, 1)]
    peers = [scalar_bytes(re | im << 128 | sign << 255) for re, im in ys for sign in (0, 1)]
    verdicts = [outcome(CURVE.check_peer, peer) for peer in peers]
    assert [outcome(kernel.check_peer, peer) for peer in peers] == verdicts
    assert set(verdicts) == {None, Status.NOT_CANONICAL, Status.NOT_ON_CURVE, Status.SMALL_ORDER}
    one = scalar_bytes(1 + N * rng.randrange(1000))
    expected = [outcome(CURVE.shared, scalar_bytes(1), peer) for peer in peers]
    assert kernel.batch([one] * len(peers), peers) == expected
