"""Every Diffie-Hellman kernel against the vectors."""

import pytest

from model import GROUPS, Status, dhkem, octets
from model.ladders import Ladder
from support.kernels import each_kernel, outcome
from support.vectors import cases, vectors, wycheproof

LADDERS = [name for name, group in GROUPS.items() if isinstance(group, Ladder)]


@each_kernel(GROUPS, "public_key")
def test_public_keys(kernel):
    for case in cases(kernel.name, "dh") + cases(kernel.name, "kem"):
        assert kernel.public(case.private) == case.public


@each_kernel(GROUPS, "shared_secret")
def test_shared_secrets(kernel):
    for case in cases(kernel.name, "dh"):
        assert kernel.shared(case.private, case.peer) == case.shared


@each_kernel(GROUPS, "shared_secret")
def test_kem(kernel):
    for case in cases(kernel.name, "kem"):
        assert dhkem.encapsulate(kernel, case.public, case.ikme) == (case.enc, case.secret)
        assert dhkem.decapsulate(kernel, case.private, case.enc) == case.secret


@each_kernel(GROUPS, "public_key", "shared_secret", "check_peer_vartime")
def test_refusals_name_the_cause_and_write_nothing(kernel):
    group = GROUPS[kernel.name]
    for case in cases(kernel.name, "dh_refused"):
        if len(case.peer) != kernel.public_size:
            continue  # kummer.h takes no lengths
        status = outcome(kernel.shared, case.private, case.peer)
        assert isinstance(status, Status), case.why
        assert status == outcome(group.shared, case.private, case.peer), case.why
        assert outcome(kernel.check_peer, case.peer) == outcome(group.check_peer, case.peer)
        if "private" in case.why:
            assert outcome(kernel.public, case.private) == Status.NEUTRAL_RESULT


@each_kernel(LADDERS, "public_key", "shared_secret")
def test_iterated_1000(kernel):
    secret = peer = octets(GROUPS[kernel.name].base, kernel.public_size)
    for _ in range(1000):
        private = secret[: kernel.private_size]
        secret, peer = kernel.shared(private, peer), kernel.public(private)
    assert secret.hex() == vectors(kernel.name)["iterated_1000"]


@pytest.mark.parametrize("batched", [False, True], ids=["single", "batch"])
@each_kernel(["X25519", "X448"], "shared_secret", "shared_secret_batch")
def test_wycheproof(kernel, batched):
    listed = wycheproof(f"{kernel.name.lower()}_test.json")
    listed = [case for case in listed if len(case["public"]) == 2 * kernel.public_size]
    privates, peers, secrets = (
        [bytes.fromhex(case[part]) for case in listed] for part in ("private", "public", "shared")
    )
    if batched:
        results = kernel.batch(privates, peers)
    else:
        results = [outcome(kernel.shared, *pair) for pair in zip(privates, peers, strict=True)]
    assert len(results) > 400
    assert results == [secret if any(secret) else Status.NEUTRAL_RESULT for secret in secrets]
