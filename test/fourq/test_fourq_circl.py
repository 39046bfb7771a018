"""Interoperation with Cloudflare's CIRCL, whose secret has the sign of x in its top bit."""

import shutil
from pathlib import Path

import pytest

from fourq_support import CURVE, every_kernel, scalar_bytes, small_order_points
from model import Status
from support.commands import run
from support.kernels import outcome


def without_sign(secret):
    return secret[:31] + bytes([secret[31] & 0x7F])


@pytest.fixture(scope="module")
def circl(tmp_path_factory):
    """Maps (private, peer) pairs to (public, secret) pairs. A refused secret is None."""
    if shutil.which("go") is None:
        pytest.skip("NOT TESTED against CIRCL: Go is not installed")
    # Go 1.19 cannot read the version that later releases want in go.mod, so they edit a copy.
    folder = shutil.copytree(Path(__file__).with_name("circl"), tmp_path_factory.mktemp("go") / "m")
    program = folder / "peer"
    plain = {"LD_PRELOAD": "", "CGO_ENABLED": "0"}
    run("go", "build", "-mod=mod", "-buildvcs=false", "-o", program, ".", cwd=folder, env=plain)

    def exchange(pairs):
        lines = "".join(f"{private.hex()} {peer.hex()}\n" for private, peer in pairs)
        words = run(program, stdin=lines.encode(), env=plain).text.split()
        values = [None if word == "refused" else bytes.fromhex(word) for word in words]
        return list(zip(values[::2], values[1::2], strict=True))

    return exchange


@every_kernel
def test_both_sides_agree_but_for_one_bit(kernel, circl, rng):
    ours, theirs = ([rng.randbytes(32) for _ in range(200)] for _ in range(2))
    answers = circl(zip(theirs, map(kernel.public, ours), strict=True))
    for our_private, their_private, (public, secret) in zip(ours, theirs, answers, strict=True):
        assert kernel.public(their_private) == public
        assert kernel.shared(our_private, public) == without_sign(secret)
    assert {secret[31] >> 7 for _, secret in answers} == {0, 1}


@every_kernel
def test_both_sides_refuse_the_same_canonical_peers(kernel, circl, rng):
    peers = [scalar_bytes(rng.getrandbits(256) & ~(1 << 127)) for _ in range(200)]
    peers += map(CURVE.encode, small_order_points())
    private = rng.randbytes(32)
    for peer, (_, secret) in zip(peers, circl((private, peer) for peer in peers), strict=True):
        ours = outcome(kernel.shared, private, peer)
        assert isinstance(ours, Status) if secret is None else ours == without_sign(secret)


def test_the_openssl_command_agrees(openssl, circl, rng, tmp_path):
    ours, theirs = rng.randbytes(32), rng.randbytes(32)
    openssl("genpkey", "-algorithm", "FourQ", "-pkeyopt", f"hexpriv:{ours.hex()}", "-out", "key")
    spki = openssl("pkey", "-in", "key", "-pubout", "-outform", "DER").stdout
    [(public, secret)] = circl([(theirs, spki[-32:])])
    (tmp_path / "peer").write_bytes(spki[:-32] + public)
    derived = openssl("pkeyutl", "-derive", "-inkey", "key", "-peerkey", "peer", "-peerform", "DER")
    assert derived.stdout == without_sign(secret)
