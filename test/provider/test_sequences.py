"""Seeded random sequences of EVP calls, from sequences/, on stock OpenSSL and under each file.

Results, outputs and the first error's library and reason must be equal, but for KNOWN.
"""

import re
from collections import Counter

import pytest

from support.build import BUILD
from support.commands import STOCK, run

from .configurations import TRACE, traced, with_planted_module

# docs/openssl.md lists these. Each is stock's line, and ours.
ZEROS_PRINTED = r"(print way1|encode .*'TEXT').* -> 0 error=57:220", r".* -> 1 \S+ error=0:0"
KNOWN = [
    # An empty key verifies nothing. OpenSSL gets as far as its hash, which `properties` can spoil.
    (r"(finish .* kind[46]|sign_and_verify) .* -> 0 error=6:524556", r".* -> 0 error=(0:0|6:234)"),
    # A key is read although the caller names another structure than the file's.
    (r"load .* PEM way0 .*'\S+'.* -> 0 key\d -> 0 error=60:\d+", r".* -> 1 key\d -> 1 error=0:0"),
]
if BUILD.has_provider and BUILD.openssl_version < (3, 2):
    KNOWN += [(r"copy_parameters .* ED\d+ empty1 -> 1 -> 1 .*", r".* empty1 -> 1 -> 0 .*")]
    KNOWN += [(r"copy_parameters .* -> 1 error=0:0", r"copy_parameters .* -> 0 error=0:0")]
    # OpenSSL's own copy of a context points into the original for its algorithm-id.
    KNOWN += [
        (r"adjust .* way0 .*algorithm-id.* -> 1 .*", r".* algorithm-id \[\d+\]300506032b657.*")
    ]
# Under kummer.cnf, the decoder that names our own keys' faults hides the store's "unsupported".
NO_STORE_ERROR = r"load .* way1 key\d -> 0 error=44:\d+", r".* -> 0 error=0:0"


def sequences(conf, first, count, **env):
    # A sequence ends with _exit(), and OpenSSL's own crashes are no sanitizer's business.
    env |= {"ASAN_OPTIONS": "detect_leaks=0:handle_segv=0"}
    result = run(BUILD.program("provider", "run-sequences"), first, count, conf=conf, env=env)
    return [text.splitlines() for text in result.text.split("\nseed ")[1:]], result.stderr


def matches(patterns, lines):
    return all(map(re.fullmatch, patterns, lines))


def compare(stock, ours, harmless=(ZEROS_PRINTED,)):
    """Each sequence's first difference, and how many steps of each kind agreed."""
    differences, agreed = [], Counter()
    for theirs, mine in zip(stock, ours, strict=True):
        for lines in zip(theirs[1:], [*mine[1:], "the end"]):
            if "CRASHED" in lines[0] or any(matches(known, lines) for known in KNOWN):
                break  # the two now hold different keys
            if lines[0] == lines[1]:
                agreed[lines[0].split()[0], "-> 1 [" in lines[0]] += 1
            elif not any(matches(known, lines) for known in harmless):
                differences.append(f"seed {theirs[0]}\n  stock: {lines[0]}\n  ours:  {lines[1]}")
                break
    return differences, agreed


def check(conf, first, count, *harmless):
    ours, log = sequences(conf, first, count, **TRACE)
    differences, agreed = compare(
        sequences(STOCK, first, count)[0], ours, (ZEROS_PRINTED, *harmless)
    )
    assert not differences, "\n".join(differences[:10])
    assert agreed.total() > 60 * count and agreed["finish", True] > count
    return traced(log)


@pytest.mark.parametrize("count", [200, pytest.param(4000, marks=pytest.mark.full)])
def test_the_drop_in(count, rng):
    ran = check(BUILD.dropin_conf, rng.randrange(2**32), count)
    assert ran >= {"X25519 derive", "X448 derive", "Ed25519 sign", "Ed448 verify"}


@pytest.mark.parametrize("count", [20, pytest.param(200, marks=pytest.mark.full)])
def test_the_other_configurations(count, rng):
    assert "X25519 derive" in check(BUILD.tls_conf, rng.randrange(2**32), count)
    assert "X25519 derive" not in check(BUILD.conf, rng.randrange(2**32), count, NO_STORE_ERROR)


@pytest.mark.parametrize("fault", ["any-peer", "no-standard-decoders"])
def test_a_fault_is_found(fault, tmp_path):
    """The second is a key that is used, changed and used again, and gives the old secret."""
    conf = with_planted_module(tmp_path, BUILD.dropin_conf)
    differences, _ = compare(sequences(STOCK, 0, 100)[0], sequences(conf, 0, 100, PLANT=fault)[0])
    assert any("stock: finish" in difference for difference in differences)
