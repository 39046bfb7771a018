"""Another compiler may turn a mask into a branch, or spill deeper than the gauge has seen."""

import pytest

from checking import ALGORITHMS, as_shipped, check, expect_stack_limits, on_x86, other_build
from support.backends import available_backends, require_backend

pytestmark = [as_shipped, pytest.mark.any_openssl, pytest.mark.full]

# The build under test is gcc -O2, as a rule, and the other files check it.
BUILDS = [("gcc", "-O3"), ("gcc", "-Os"), ("clang", "-O2"), ("clang", "-O3"), ("clang", "-Os")]
each_build = pytest.mark.parametrize(("compiler", "level"), BUILDS)


@each_build
def test_no_use_of_a_secret_and_no_residue(compiler, level):
    build = other_build(compiler, level)
    backend = available_backends()[:2][-1]
    report = check("taint", "*", build=build, backend=backend, items=3).expect_clean()
    assert report.algorithms == set(ALGORITHMS)
    expect_stack_limits(check("residue", "*", build=build, repeats=5).expect_clean())


@on_x86
@each_build
def test_the_c_that_valgrind_cannot_run(compiler, level):
    """Beside the assembly, which no compiler touches, only these families have any."""
    require_backend("avx512")
    patterns = "BKL251/avx512/*", "BKL251/ifma/*", "FourQ/ifma/*", "SchnorrQ/ifma/*"
    check("trace", *patterns, build=other_build(compiler, level), repeats=2).expect_clean()


def test_no_residue_without_optimisation():
    """Frames are then many times their estimates, and only the gauge can know."""
    build = other_build("gcc", "-O0")
    patterns = "X25519/*", "FourQ/*", "Ed448/*"
    report = check("residue", *patterns, build=build, items=3, repeats=4).expect_clean()
    assert report.figures("secrets to")["FourQ/portable/portable/point_multiply"] > 16 * 1024
