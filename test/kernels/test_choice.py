"""Which kernel each CPU picks, and that the product holds no other."""

import re
from ctypes import c_char_p, c_size_t
from itertools import count, product, takewhile
from pathlib import Path

import pytest

from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import run
from support.kernels import ROWS, Algorithm, hidden, kernels_of, probe

SHIFTS = re.findall(r"CPU_(\w+) = 1 << (\d+)", (ROOT / "kernels" / "cpu.h").read_text())
FEATURES = {name: 1 << int(shift) for name, shift in SHIFTS}
CPUS = {
    "Nehalem": "",
    "Haswell with AVX switched off": "BMI",
    "Haswell": "AVX2 BMI PCLMUL",
    "Zen 3": "AVX2 BMI PCLMUL VPCLMUL FAST_VPCLMUL",
    "Skylake-SP": "AVX2 BMI PCLMUL AVX512",
    "Cannon Lake": "AVX2 BMI PCLMUL AVX512 IFMA THREE_PORTS",
    "Ice Lake": "AVX2 BMI PCLMUL VPCLMUL SLOW_VPCLMUL AVX512 IFMA GFNI THREE_PORTS",
    "Zen 4": "AVX2 BMI PCLMUL VPCLMUL FAST_VPCLMUL AVX512 IFMA GFNI SPLITS_ZMM",
    "Sapphire Rapids": "AVX2 BMI PCLMUL VPCLMUL FAST_VPCLMUL AVX512 IFMA GFNI THREE_PORTS",
    "Zen 5": "AVX2 BMI PCLMUL VPCLMUL FAST_VPCLMUL AVX512 IFMA GFNI WIDE_IFMA",
    "Neoverse N1": "NEON PMULL SLOW_MULTIPLIER",
    "Neoverse V2": "NEON PMULL FAST_MULTIPLIER DIT",
}
BINARY = "BKL251", "BEd251"
OPERATIONS = list(takewhile(bool, (probe().probe_operation_name(c_size_t(i)) for i in count())))

with_x86_kernels = pytest.mark.skipif(
    "avx2" not in available_backends(), reason="no avx2 backend here"
)


def choice(name, operation, features, items=1):
    """An index into kernels_of(name), or -1."""
    mask = sum(FEATURES[feature] for feature in features.split())
    return probe().probe_choice(Algorithm(name).listed, operation, c_size_t(items), mask)


def backend_chosen(name, features):
    operation = b"verify_vartime" if Algorithm(name).signature_size else b"shared_secret"
    return kernels_of(name)[choice(name, operation, features)][1].backend


@with_x86_kernels
@pytest.mark.parametrize("name", ROWS)
def test_haswell_runs_a_tuned_kernel(name):
    assert backend_chosen(name, CPUS["Haswell"]) == "avx2"


@with_x86_kernels
@pytest.mark.parametrize(
    ("features", "backends"),
    [
        ("AVX2", ["avx2", "portable", "portable"]),
        ("AVX2 BMI", ["avx2", "portable", "avx2"]),
        ("AVX2 PCLMUL", ["avx2", "avx2", "portable"]),
        (CPUS["Cannon Lake"], ["ifma", "avx512", "ifma"]),
    ],
)
def test_a_missing_feature_costs_only_the_kernels_that_need_it(features, backends):
    assert [backend_chosen(name, features) for name in ("KL2519", "BKL251", "FourQ")] == backends


@with_x86_kernels
@pytest.mark.parametrize(
    ("features", "single", "batch"),
    [
        (CPUS["Zen 3"], "vpclmul", "vpclmul"),
        (CPUS["Zen 4"], "zen4", "zen4"),
        (CPUS["Zen 5"], "zen5", "zen5"),
        (CPUS["Sapphire Rapids"], "gfni", "gfni"),
        (CPUS["Zen 5"].replace("GFNI", ""), "vpclmul", "vpclmul"),
        (CPUS["Ice Lake"], "icelake", "gfni"),
        ("AVX2 BMI PCLMUL VPCLMUL AVX512", "avx512", "avx512"),  # the same, under a ceiling
    ],
)
def test_a_binary_ladder_is_only_as_wide_as_pays(features, single, batch):
    calls = [(b"shared_secret", features), (b"shared_secret_batch", features, 128)]
    assert [kernels_of("BKL251")[choice("BKL251", *call)][0] for call in calls] == [single, batch]


@with_x86_kernels
@pytest.mark.parametrize(
    ("name", "on_intel"), [("KL2663", "intel"), ("X25519", "intel"), ("X448", "ifma")]
)
def test_each_vendors_cores_get_their_own_prime_ladder(name, on_intel):
    def chosen(cpu, operation=b"shared_secret", items=1):
        return kernels_of(name)[choice(name, operation, CPUS[cpu], items)][0]

    assert [*map(chosen, ["Zen 5", "Zen 4", "Sapphire Rapids"])] == ["zen5", "ifma", on_intel]
    assert chosen("Zen 5", b"shared_secret_batch", 8) == "ifmax8"


@with_x86_kernels
def test_mulx_serves_the_small_primes_where_avx2_is_missing():
    def chosen(name):
        return kernels_of(name)[choice(name, b"shared_secret", "BMI")][0]

    assert [*map(chosen, ["KL2519", "X25519", "X448", "FourQ"])] == ["mulx"] * 2 + ["portable"] * 2


@pytest.mark.parametrize("name", ROWS)
def test_some_cpu_picks_each_kernel_in_the_product(name):
    calls = product(OPERATIONS, CPUS.values(), [1, 1000])
    picked = {choice(name, *call) for call in calls} - {-1}
    assert picked == set(range(probe().probe_kernels_in_the_product(Algorithm(name).listed)))


def test_rivals_reach_the_tests_and_not_the_product():
    def bitsliced(path):
        return set(re.findall(r"bbk251_(\d+)_product", run("nm", path).text))

    listed = {label[-3:] for label, _ in kernels_of("BKL251") if label.startswith("bbk251")}
    assert listed >= ({"256", "512"} if "avx2" in available_backends() else {"128"})
    assert bitsliced(BUILD.program("kernels", "probe.so")) == listed
    assert bitsliced(BUILD.library) == {"128"}
    in_module = {"128"} if BUILD.sanitized else set()  # ASan keeps every list of kernels
    assert not BUILD.has_provider or bitsliced(BUILD.module) == in_module


@pytest.mark.parametrize("name", ROWS)
def test_a_call_goes_to_the_last_kernel_that_suits_this_cpu(name):
    algorithm, serving = Algorithm(name), hidden("kummer_kernel_name", c_char_p)
    listed = kernels_of(name)[: probe().probe_kernels_in_the_product(algorithm.listed)]
    suited = [(label, k) for label, k in listed if probe().probe_kernel_suits_here(k.isolated)]
    for index, operation in enumerate(OPERATIONS):
        able = [label.encode() for label, k in suited if k.has(operation.decode())]
        assert serving(algorithm.handle, index) == [None, *able][-1]


@pytest.mark.parametrize("name", ROWS)
def test_a_trait_keeps_no_kernel_from_the_tests(name):
    """Only a missing instruction does, and no backend promises carry-less products."""
    has_all = BUILD.emulated or {"vpclmulqdq", "gfni"} <= {
        *Path("/proc/cpuinfo").read_text().split()
    }
    for label, kernel in kernels_of(name):
        if kernel.backend in available_backends() and (has_all or name not in BINARY):
            assert kernel.runs_here, label


@pytest.mark.parametrize("name", ROWS)
def test_an_isolated_kernel_gets_all_that_it_has(name):
    serving = hidden("kummer_kernel_name", c_char_p)
    for (label, kernel), (index, operation) in product(kernels_of(name), enumerate(OPERATIONS)):
        expected = [label.encode()] if kernel.has(operation.decode()) else [b"portable", None]
        assert serving(kernel.handle, index) in expected
