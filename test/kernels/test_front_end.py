"""The table as C sees it, the choice of backend, and what the shared objects export."""

import re
import sys
from ctypes import c_size_t

import pytest

from model import GROUPS, Status
from model.fourq import FourQ
from model.ladders import BinaryKummer, Kummer
from support.backends import BACKENDS, available_backends
from support.build import BUILD, ROOT
from support.commands import run
from support.kernels import ROWS, Algorithm, Span, kernels_of, outcome, probe

EXCHANGE = {"public_key", "shared_secret", "check_encoding_vartime", "check_peer_vartime"}
EXCHANGE |= {"public_key_batch", "shared_secret_batch"}
POINTS = {"point_multiply", "point_to_key", "point_from_key"}
SIGNATURE = {"signing_key_init", "sign", "verifying_key_init_vartime", "verify_vartime"}
HEADER = (ROOT / "kernels" / "include" / "kummer.h").read_text()
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def test_the_library_lists_the_table():
    listed = [probe().kummer_algorithm_at(c_size_t(i)) for i in range(len(ROWS) + 1)]
    assert listed == [*(probe().kummer_find(name.swapcase().encode()) for name in ROWS), None]
    assert len(set(listed)) == len(listed)
    assert probe().kummer_find(b"KL251") is None


def test_the_maximum_sizes_are_those_of_the_largest_algorithms():
    c, algorithms = probe(), [Algorithm(name) for name in ROWS]
    for kind, size in {
        "KEY": max(max(each.private_size, each.public_size) for each in algorithms),
        "SIGNATURE": max(each.signature_size for each in algorithms),
        "HASH": max(c.kummer_hash_size(each.handle) for each in algorithms),
    }.items():
        assert f"#define KUMMER_MAX_{kind}_SIZE {size}\n" in HEADER
    sizes = [
        c_size_t.in_dll(c, f"probe_{kind}_key_size").value for kind in ("signing", "verifying")
    ]
    assert sizes == [256, 2256]


def test_each_status_has_its_own_text():
    texts = {probe().kummer_status_text(status) for status in range(len(Status) + 1)}
    assert len(texts) == len(Status) + 1


@pytest.mark.parametrize("name", ROWS)
def test_the_first_kernel_is_portable_and_complete(name):
    expected = EXCHANGE if name in GROUPS else SIGNATURE
    if isinstance(GROUPS.get(name), Kummer | BinaryKummer | FourQ):
        expected = expected | POINTS
    _, first = kernels_of(name)[0]
    assert first.backend == "portable"
    assert set(filter(first.has, EXCHANGE | POINTS | SIGNATURE)) == expected


def test_an_operation_of_another_kind_is_refused():
    scheme, group, key = Algorithm("qDSA-KL2519"), Algorithm("M4698"), bytes(range(32))
    assert outcome(scheme.shared, key, key) == Status.WRONG_ALGORITHM
    assert scheme.batch([key]) == scheme.batch([key], [key]) == [Status.WRONG_ALGORITHM]
    assert outcome(group.signing_key, key) == Status.WRONG_ALGORITHM
    assert outcome(group.verifying_key, key) == Status.WRONG_ALGORITHM
    assert outcome(group.from_key, key, 0) == Status.WRONG_ALGORITHM


def test_every_function_refuses_a_null_algorithm_and_a_zeroed_key():
    """Any other pointer is NULL too, so that a function which touches one crashes."""
    c, zeroed = probe(), bytes(4096)
    assert c.kummer_find(b"KL2159") is c.kummer_find(None) is None
    declarations = re.findall(r"^KUMMER_API ([^(]*?)(\w+)\(([^;]*)\);", HEADER, re.MULTILINE)
    tried = set()
    for returns, name, parameters in declarations:
        if re.search(r"const kummer_(algorithm|\w+ing_key) \*", parameters):
            arguments = [
                zeroed if re.search(r"const kummer_\w+ing_key \*\w", parameter) else
                Span(bytes(64)) if re.search(r"kummer_span \w", parameter) else None
                for parameter in parameters.split(",")
            ]  # fmt: skip
            expected = {"kummer_status ": Status.WRONG_ALGORITHM, "size_t ": 0}.get(returns)
            assert getattr(c, name)(*arguments) == expected, name
            tried.add(name)
    assert {"kummer_name", "kummer_public_key", "kummer_sign", "kummer_verify_vartime"} <= tried


def test_an_empty_batch_needs_no_arrays():
    c, none = probe(), c_size_t(0)
    group, scheme = Algorithm("KL2519").handle, Algorithm("Ed25519").handle
    assert c.kummer_public_key_batch(group, None, None, None, none) == Status.OK
    assert c.kummer_shared_secret_batch(group, None, None, None, None, none) == Status.OK
    assert c.kummer_verify_batch_vartime(scheme, None, None, none, None) == Status.OK


def test_each_item_of_a_batch_without_an_algorithm_is_refused():
    missing, keys = Algorithm("KL2519"), [bytes(32)] * 70
    missing.handle = None
    assert missing.batch(keys) == missing.batch(keys, keys) == [Status.WRONG_ALGORITHM] * 70


@pytest.mark.parametrize("ceiling", [*BACKENDS, "", "AVX2", "sse"])
def test_kummer_backend_sets_a_ceiling(ceiling):
    script = """import ctypes, sys
name = ctypes.CDLL(sys.argv[1]).kummer_backend_name
name.restype = ctypes.c_char_p
print(name().decode())"""
    variables = {"KUMMER_BACKEND": ceiling, **NO_LEAK_CHECK}
    chosen = run(sys.executable, "-c", script, BUILD.library, env=variables).text.strip()
    allowed = available_backends()
    if ceiling in BACKENDS:
        assert chosen == allowed[: BACKENDS.index(ceiling) + 1][-1]
    else:
        assert chosen == ("portable" if ceiling else allowed[-1])


def symbols(path, *options):
    listing = run("nm", "--dynamic", "--format=just-symbols", *options, path, env=NO_LEAK_CHECK)
    return {line.partition("@")[0] for line in listing.text.split()}


def test_the_library_exports_its_header_and_no_more():
    declared = set(re.findall(r"^KUMMER_API [^(]*?(\w+)\(", HEADER, re.MULTILINE))
    assert len(declared) > 20
    assert symbols(BUILD.library, "--defined-only") == declared


def test_the_library_cannot_allocate():
    imported = symbols(BUILD.library, "--undefined-only")
    assert "getenv" in imported
    assert not [name for name in imported if re.search("^[a-z_]*(alloc|memalign|mmap)$", name)]


def test_the_module_exports_its_entry_point_alone():
    if not BUILD.has_provider:
        pytest.skip("this build has only the kernels")
    assert symbols(BUILD.module, "--defined-only") == {"OSSL_provider_init"}
