"""Under qemu-user: x86-64 CPUs that lack some feature, and a big-endian CPU."""

import pytest

from checking import as_shipped, on_x86, other_build, require
from model import GROUPS
from remote import check_vectors, started
from support.build import BUILD, ROOT
from support.commands import run
from support.vectors import cases

pytestmark = [as_shipped, pytest.mark.any_openssl]

# Without AVX2; the papers' own machine, without ADX; and AVX2 alone or BMI alone, as a hypervisor
# may leave them. qemu stops at an instruction that the CPU lacks.
X86_CPUS = "Nehalem", "Haswell", "Haswell,-bmi1,-bmi2,-pclmulqdq", "Haswell,-avx,-avx2,-fma,-f16c"


@on_x86
@pytest.mark.parametrize("cpu", X86_CPUS)
def test_the_vectors(cpu):
    require("qemu-x86_64")
    with started("qemu-x86_64", "-cpu", cpu, BUILD.program("safety", "remote")) as remote:
        check_vectors(remote)


@on_x86
@pytest.mark.parametrize(
    ("cpu", "backend"),
    [
        ("qemu64", "portable"),
        ("SandyBridge", "portable"),
        ("Haswell,-avx,-avx2,-fma,-f16c", "portable"),
        ("Haswell", "avx2"),
        ("Broadwell", "avx2"),
    ],
)
def test_the_module_picks_a_backend_that_runs(cpu, backend, openssl):
    require("qemu-x86_64")

    def emulated(*arguments):
        command = "qemu-x86_64", "-cpu", cpu, BUILD.openssl, *arguments
        return run(*command, conf=BUILD.conf, cwd=openssl.cwd, env={"KUMMER_BACKEND": "ifma"})

    assert f"backend={backend}" in emulated("list", "-providers", "-verbose").text
    for name in "KL2519", "BKL251", "FourQ":
        openssl("genpkey", "-algorithm", name, "-out", "native.pem")
        openssl("pkey", "-in", "native.pem", "-pubout", "-out", "peer.pem")
        derive = "pkeyutl", "-derive", "-inkey", "native.pem", "-peerkey", "peer.pem"
        assert emulated(*derive).stdout == openssl(*derive).stdout


@pytest.fixture
def big_endian():
    require("qemu-s390x")
    program = other_build("s390x-linux-gnu-gcc", "-O2").program("safety", "remote")
    with started("qemu-s390x", program) as remote:
        yield remote


@pytest.mark.full
def test_the_vectors_on_a_big_endian_cpu(big_endian):
    check_vectors(big_endian)


@pytest.mark.full
def test_full_points_on_a_big_endian_cpu(big_endian, rng):
    """They have no vectors. Other tests compare this CPU's answers with the model's."""
    products = set()
    with started(BUILD.program("safety", "remote")) as native:
        for name in GROUPS:
            for case in cases(name, "dh")[:3]:
                request = name, "multiply", rng.randbytes(len(case.public)), case.public
                assert big_endian(*request) == (product := native(*request)), request
                products |= {name} if isinstance(product, bytes) else set()
    assert products >= {"KL2519", "KL5211", "BKL251", "FourQ"}


@on_x86
def test_a_32_bit_compiler_is_refused_in_plain_words(tmp_path):
    """The trials that CMake makes need no 32-bit C library if they are not linked."""
    options = "-DCMAKE_C_FLAGS=-m32", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
    result = run("cmake", "-S", ROOT, "-B", tmp_path, *options, check=False)
    assert result.status != 0 and "needs a 64-bit compiler" in result.stderr
