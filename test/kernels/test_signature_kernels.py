"""Every qDSA and SchnorrQ kernel against the vectors and the model."""

from dataclasses import replace
from functools import cache
from itertools import product
from random import Random

import pytest

from model import SCHEMES, Refused, Status, number, octets
from model.legendre import Legendre
from model.signatures import QDSA
from support import awkward
from support.kernels import each_kernel, outcome
from support.vectors import cases

QDSAS = [name for name, scheme in SCHEMES.items() if isinstance(scheme, QDSA)]
SIGNING = "signing_key_init", "sign"
VERIFYING = "verifying_key_init_vartime", "verify_vartime"
PRIVATE, MESSAGE = bytes(range(32)), b"a message"


@each_kernel(SCHEMES, *SIGNING)
def test_signing_vectors(kernel):
    for case in cases(kernel.name, "sign"):
        assert kernel.public(case.private) == case.public
        assert kernel.sign(case.private, case.message) == case.signature


@each_kernel(SCHEMES, *VERIFYING)
def test_verifying_vectors(kernel):
    for case in cases(kernel.name, "sign") + cases(kernel.name, "valid"):
        assert kernel.verify(case.public, case.message, case.signature)
    for case in cases(kernel.name, "invalid"):
        assert not kernel.verify(case.public, case.message, case.signature), case.why


@each_kernel(SCHEMES, *SIGNING, *VERIFYING)
def test_own_signatures_verify_until_any_bit_changes(kernel, rng):
    for size in range(0, 300, 7):
        private, message = rng.randbytes(32), rng.randbytes(size)
        public, signature = kernel.public(private), kernel.sign(private, message)
        assert kernel.verify(public, message, signature)
    both, size = public + signature, len(public)
    for bit in range(8 * len(both)):
        changed = octets(number(both) ^ 1 << bit, len(both))
        assert not kernel.verify(changed[:size], message, changed[size:]), bit


def rigged(key, nonce, challenge):
    """A hash that gives chosen digests, telling its three uses apart by their inputs' sizes."""

    def digest(data):
        chosen = key if data == PRIVATE else nonce if len(data) < 64 else challenge
        return b"" if chosen is None else octets(chosen, 64)

    return digest


@each_kernel(QDSAS, "sign")
def test_a_nonce_that_would_reveal_the_key_signs_nothing(kernel):
    for nonce in 0, SCHEMES[kernel.name].group.order:
        assert outcome(kernel.sign, PRIVATE, MESSAGE, rigged(8, nonce, 8)) == Status.NEUTRAL_RESULT


@cache
def edge_signatures(name):
    """Signatures whose three scalars lie at the edges of the arithmetic modulo the order."""
    scheme, rng = SCHEMES[name], Random(name)
    order, width = scheme.group.order, 512 if name in QDSAS else 256
    top = 2**width // order * order
    nonces = [1, 2, order - 1, order + 1, 2 * order - 2, top - 1, top + 1, 2**width - 1]
    nonces += [2 ** (width - 1), *(awkward.runs(rng, width) | 2 for _ in range(15))]
    scalars = [number(key) for key in awkward.edge_private_keys(scheme.group)]
    found = []
    for nonce in nonces:
        digests = rng.choice(scalars), nonce, rng.choice(scalars)
        model = replace(scheme, hash=rigged(*digests))
        signature, public = outcome(model.sign, PRIVATE, MESSAGE), outcome(model.public, PRIVATE)
        if isinstance(signature, bytes):
            found.append((model.hash, public, signature, model.verify(public, MESSAGE, signature)))
    return found


@each_kernel(SCHEMES, *SIGNING, *VERIFYING)
def test_scalars_at_their_edges(kernel):
    assert len(edge_signatures(kernel.name)) > 16
    for digest, public, signature, verdict in edge_signatures(kernel.name):
        assert kernel.public(PRIVATE, digest) == public
        assert kernel.sign(PRIVATE, MESSAGE, digest) == signature
        assert kernel.verify(public, MESSAGE, signature, digest) == verdict


@each_kernel(SCHEMES, *SIGNING, *VERIFYING)
def test_a_failing_hash_is_reported_and_nothing_is_written(kernel):
    for digests in (None, 5, 7), (3, None, 7), (3, 5, None):
        assert outcome(kernel.sign, PRIVATE, MESSAGE, rigged(*digests)) == Status.HASH_FAILED
    case = cases(kernel.name, "sign")[0]
    arguments = case.public, case.message, case.signature, lambda data: b""
    assert outcome(kernel.verify, *arguments) == Status.HASH_FAILED


def assert_nonces_cover_the_group(name, sign):
    """Recovers each nonce with the private key. A clamped one is `factor` times a number from a
    short range, so it is the quotient that would leave some eighths of the group empty.
    """
    scheme = SCHEMES[name]
    line, order = scheme.group, scheme.group.order
    d, public = scheme.expand(PRIVATE)[0], scheme.public(PRIVATE)
    nonces = []
    for index in range(100):
        message = bytes([index])
        commitment, s = split(line, sign(PRIVATE, message))
        assert s % 2 == 0 and 0 < s < order
        hd = scheme.challenge(commitment, public, message) * d
        nonces.append(hd + s if multiple(name, hd + s) == commitment else hd - s)
    for divisor in 1, line.factor:
        eighths = {r * pow(divisor, -1, order) % order * 8 // order for r in nonces}
        assert len(eighths) == 8, "the nonces leave part of the group out"


def split(line, signature):
    return signature[: line.public_size], number(signature[line.public_size :])


@cache
def multiple(name, scalar):
    line = SCHEMES[name].group
    return outcome(line.multiply, scalar % (2 * line.order), line.base)


@each_kernel(QDSAS, "sign")
def test_nonces_cover_the_whole_group_and_s_is_even(kernel):
    assert_nonces_cover_the_group(kernel.name, kernel.sign)


@pytest.mark.parametrize("name", QDSAS)
def test_the_papers_clamped_nonce_is_caught(name):
    clamping = replace(SCHEMES[name])
    clamping.nonce = lambda digest: clamping.group.scalar(digest[: clamping.group.private_size])
    with pytest.raises(AssertionError, match="leave part of the group out"):
        assert_nonces_cover_the_group(name, clamping.sign)


def translates(line, coordinate):
    """The point, and its sums with the three points of order 2."""
    curve = Legendre(line)
    point = curve.decode(curve.from_key(coordinate, 0))
    moves = None, (0, 0), (1, 0), (curve.mu, 0)
    return [curve.to_key(curve.encode(curve.add(point, move))) for move in moves]


@cache
def odd_verifications(name):
    """Inputs on which a shortcut could leave the model's equation, each with the model's verdict:
    [s]base = [h]Q, [h]Q neutral, the other sign, torsion in Q or R, an R of small order, and
    points of the twist.
    """
    scheme, rng = SCHEMES[name], Random(name)
    line, order = scheme.group, scheme.group.order
    d, challenges = rng.randrange(0, order, 2), [rng.randbytes(line.private_size)]
    challenges += [k for k in awkward.edge_private_keys(line) if line.scalar(k) % order == 0][:1]
    strangers = [awkward.peer(rng, line) for _ in range(4)]
    neutral = line.a2 * pow(line.b2, -1, line.p) % line.p
    small = [octets(x, line.public_size) for x in (neutral, pow(neutral, -1, line.p), 0, 1)]
    found = []
    for challenge in challenges:
        model = replace(scheme, hash=rigged(None, None, number(challenge)))
        hd = line.scalar(challenge) * d
        equal = hd % order if hd % order % 2 == 0 else -hd % order
        publics = translates(line, multiple(name, d))
        for s in {2, order - 1, equal}:
            sums = [r for k in (s + hd, s - hd) if isinstance(r := multiple(name, k), bytes)]
            commitments = [r for total in sums for r in translates(line, total)]
            pairs = [*product(publics[:1], commitments + small + strangers)]
            pairs += product(publics[1:] + strangers, sums[:1])
            for public, commitment in pairs:
                signature = commitment + octets(s, line.private_size)
                verdict = model.verify(public, MESSAGE, signature)
                found.append((public, signature, model.hash, verdict))
    return found


@each_kernel(QDSAS, *VERIFYING)
def test_verdicts_on_odd_inputs_are_the_models(kernel):
    inputs = odd_verifications(kernel.name)
    assert {verdict for *_, verdict in inputs} == {False, True}
    for public, signature, digest, verdict in inputs:
        assert kernel.verify(public, MESSAGE, signature, digest) == verdict, signature.hex()


@each_kernel(QDSAS, "verifying_key_init_vartime")
def test_a_public_keys_refusal_names_the_cause(kernel):
    line = SCHEMES[kernel.name].group
    publics = [case.public for case in cases(kernel.name, "invalid")] + awkward.edge_peers(line)
    for public in publics:
        try:
            line.check_peer(public)
        except Refused as refusal:
            assert outcome(kernel.verifying_key, public) == refusal.status
