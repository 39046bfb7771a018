"""A row that the hand-written C cannot serve stops the build, with the cause."""

import ctypes
import math
import re
import shutil
from dataclasses import replace

import pytest

from generator import c_text, limits
from generator.rows import Prime, ScalarRule
from generator.table import GROUP, GROUPS, SIGNATURES
from model import number, octets
from support.backends import require_backend
from support.build import BUILD, ROOT
from support.commands import run

LINE, QDSA = GROUP["KL2519"], SIGNATURES[0]

# Aranha, Barreto, Pereira and Ricardini's curve: a safe one, with a prime of seven limbs.
M383 = """    MontgomeryCurve(
        name="M383", tls_id=0xFE01, arc=99, field=Prime("p383", 383, 187), a=2065150, base=12,
        cofactor=8, twist_cofactor=4,
        trace=-0x363CB39D61B5D373D192BB7BD8D924F235DE112DF4838F72),
"""


def test_the_table_is_within_the_limits():
    assert limits.faults(GROUPS, SIGNATURES) == []
    header = (ROOT / "kernels/include/kummer.h").read_text()
    assert f"#define KUMMER_MAX_KEY_SIZE {limits.MAX_KEY_SIZE}\n" in header


def test_a_prime_that_cannot_be_divided_by_stops_the_build(checkout):
    source = checkout.directory
    checkout.edit(")\nGROUP = ", f"{M383})\nGROUP = ")
    with (source / "kernels/generator/curves/prime/layouts.py").open("a") as shapes:
        shapes.write('LAYOUTS["p383"] = (7, 55), (14, 28), (8, 48)\n')
    for folder in "kernels", "cmake", "bench/papers":
        others = shutil.ignore_patterns("generator")
        shutil.copytree(ROOT / folder, source / folder, ignore=others, dirs_exist_ok=True)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    run("cmake", "-S", source, "-B", source / "build", "-DKUMMER_KERNELS_ONLY=ON")
    built = run("cmake", "--build", source / "build", check=False)
    (error,) = re.findall(r"table.py: error: (.*)", built.text + built.stderr)
    assert error.startswith("M383, over p383: kernels/divide.c cannot divide modulo 383 bits")
    assert built.status != 0 and not list((source / "build").rglob("libkummer*"))


def over(bits, offset, name="new"):
    return replace(LINE, field=Prime(name, bits, offset))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        *((over(bits, 1), f"modulo {bits} bits") for bits in (221, 239, 294, 419, 474, 479, 534)),
        (over(256, 2**224 - 2**192 - 2**96 + 1), "mod_fold() needs"),
        (over(251, 11), "2^251 - 11 is not prime"),
        (over(255, 31), "not 1 mod 8"),
        (over(256, 189), "has no limbs for this prime"),
        (over(256, 189, "p25519"), "the last of 5 limbs of 51 bits"),
        (over(440, 33, "p5211"), "the last of 9 limbs of 58 bits"),
        (over(529, 1), "a key has 67 bytes"),
        (replace(LINE, trace=LINE.trace + 8), "no prime order"),
        (replace(LINE, trace=LINE.trace - 1), "no prime order"),
        (replace(LINE, rule=ScalarRule(16, top=246, free=246)), "factor below 16"),
        (replace(LINE, rule=ScalarRule(12, top=252, free=252)), "a scalar has 257 bits"),
        (replace(LINE, rule=ScalarRule(8, top=240, free=241)), "reach its top bit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_group_is_refused(row, cause):
    assert any(cause in fault and fault.startswith(row.name) for fault in limits.faults([row], []))


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        (GROUP["M4698"], "needs a Kummer line"),
        (GROUP["BKL251"], "needs a Kummer line"),
        (GROUP["KL448"], "only 64 secret bits"),
        (GROUP["KL5211"], "only 0 secret bits"),
        (replace(LINE, rule=ScalarRule(8, top=240, free=240)), "the comb takes 244"),
        (over(258, 87), "the order's words hold 256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_signature_is_refused(group, cause):
    (fault,) = limits.faults([], [replace(QDSA, group=group)])
    assert fault.startswith(QDSA.name) and cause in fault


@pytest.mark.full
def test_division_serves_every_length_that_is_let_through(tmp_path, rng):
    """With its invariants asserted. The modulus need only be prime to the divisor."""
    require_backend("avx2")
    moduli = [2**bits - 187 for lengths in limits.DIVISIBLE for bits in lengths]
    definitions = (f"const modulus m{i} = {c_text.modulus(m)};" for i, m in enumerate(moduli))
    (tmp_path / "moduli.c").write_text("\n".join(['#include "modular.h"', *definitions]))
    here = ROOT / "kernels"
    run("nasm", "-felf64", f"-I{here}/x86/", here / "x86/divsteps.asm", "-o", tmp_path / "steps.o")
    options = "-shared", "-fPIC", "-O1", "-DKUMMER_X86", "-DKUMMER_CHECKING"
    headers = (f"-I{i}" for i in (here, here / "include", BUILD.cache["KUMMER_GENERATED_DIR"]))
    sources = "moduli.c", "steps.o", here / "divide.c", here / "modular.c"
    run("cc", *options, *headers, *sources, cwd=tmp_path)
    library, result = ctypes.CDLL(str(tmp_path / "a.out")), ctypes.create_string_buffer(72)
    for i, m in enumerate(moduli):
        divisors = 1, 2, m - 1, *(rng.randrange(1, m) for _ in range(100))
        for b in (b for b in divisors if math.gcd(b, m) == 1):
            a, size = rng.randrange(m), 8 * c_text.word_count(m.bit_length())
            for divide in library.mod_divide, library.mod_divide_avx2:
                divide(library[f"m{i}"], result, octets(a, 72), octets(b, 72))
                assert number(result.raw[:size]) == a * pow(b, -1, m) % m, m
