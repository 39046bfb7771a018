"""The proofs of whole operations, and that a library with a fault does not get one."""

import re
import struct
import subprocess
from collections import defaultdict
from functools import cache
from itertools import product

import iced_x86 as iced
import pytest

from model import GROUPS
from proof import command
from proof.contracts.wide_combs import stored_windows
from proof.library import BASE, Library
from proof.operations import cpus
from proof.operations.specification import ALGORITHMS, group_of
from proof.operations.theorem import COUNTS, operations_of
from proof.refusal import Refusal
from safety.checking import other_build, require
from support.build import BUILD, ROOT
from support.commands import run
from support.kernels import each_kernel

from .concrete import patched

pytestmark = pytest.mark.any_openssl

QUICK, QUICK_COUNTS = ("X25519", "KL2519", "Ed25519"), (7,)
FAULT = "9"


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.fixture(scope="session")
def outcomes():
    """Of the stages of the library under test, which many tests share."""
    return {}


@pytest.fixture(scope="session")
def prover(library, outcomes):
    return command.prover(library, outcomes)


def check_proved(prover, name, counts):
    for operation in operations_of(name):
        verdicts = list(prover.prove(name, operation, counts))
        assert verdicts and [(operation, *each) for each in verdicts if each.refusal] == []


@pytest.mark.parametrize("name", QUICK)
def test_proof(name, prover):
    check_proved(prover, name, QUICK_COUNTS)


@pytest.mark.full
@pytest.mark.parametrize("name", ALGORITHMS)
def test_proof_for_every_count(name, prover):
    check_proved(prover, name, COUNTS)


@each_kernel(GROUPS, "shared_secret_batch")
def test_no_assembly_kernel_gets_a_count_that_is_not_proved(kernel):
    is_portable_or_a_papers = kernel.label.startswith("bbk")
    most = kernel.c.probe_kernel_batch_maximum(kernel.isolated)
    assert most + 1 in COUNTS or is_portable_or_a_papers


@cache
def prover_for(compiler):
    return command.prover(Library.open(other_build(compiler, "-O2").library), {})


@pytest.mark.full
@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("compiler", ["clang", "aarch64-linux-gnu-gcc"])
def test_proof_of_another_build(compiler, name, library):
    check_proved(prover_for(compiler), name, (1, 3, 9))


def test_proof_in_the_module(library):
    if not BUILD.has_provider:
        pytest.skip("this build has only the kernels")
    prover = command.prover(Library.open(BUILD.module), {})
    assert next(prover.prove("X25519", "respond"))[1] is None
    for name in "public_key", "shared_secret", "signing_key_init", "sign_in_domain":
        assert f"kummer_{name}" in prover.library.symbols


# ---- Planted faults ----


@pytest.fixture
def refusal(library, outcomes):
    """The first, of a library that differs from this one."""
    if library.machine != "EM_X86_64":
        pytest.skip("the faults are planted in x86-64's code")

    def first(mutant, name="X25519", operation="shared_secret"):
        def is_kept(stage):
            return stage in mutant.symbols and mutant.contents(stage) == library.contents(stage)

        kept = {stage: outcome for stage, outcome in outcomes.items() if is_kept(stage)}
        verdicts = command.verdicts(command.prover(mutant, kept), name, operation, (5,))
        found = next((why for _, why in verdicts if why), None)
        outcomes.update({stage: outcome for stage, outcome in kept.items() if is_kept(stage)})
        return found

    return first


def edited(library, old, new):
    assert old in library.image
    return Library(library.image.replace(old, new))


def relative(library, symbol):
    """The end of a relocation that points at it."""
    return struct.pack("<QQ", 8, library.symbols[symbol][0])


def instructions(library, name):
    return list(iced.Decoder(64, library.contents(name), ip=library.symbols[name][0]))


def test_a_routine_under_a_name_that_has_no_contract(library, refusal):
    assert "in kummer_x25519_scrawl_" in refusal(
        edited(library, b"x25519_ladder_", b"x25519_scrawl_")
    )


def test_a_table_of_kernels_that_is_another_curves(library, refusal):
    ours, other = (relative(library, f"kummer_{x}_kernels") for x in ("x25519", "kl25519_838"))
    assert "does not start from the neutral point" in refusal(edited(library, ours, other))


def test_a_kernel_that_points_at_another_routine(library, refusal):
    ours, other = (relative(library, f"{x}_shared_secret_mulx") for x in ("x25519", "m4698"))
    assert refusal(edited(library, ours, other))


def test_a_kernel_that_needs_more_than_its_row_says(library, refusal):
    """Its needs, which are the first word with this value, become AVX-512 alone."""
    data, (address, _) = library.segments[-1], library.symbols["kummer_x25519_kernels"]
    ifma, avx512 = (struct.pack("<Q", cpus.BITS[name]) for name in ("IFMA", "AVX512"))
    at = library.image.index(ifma, address - data.p_vaddr + data.p_offset)
    assert "may lack IFMA" in refusal(
        Library(library.image[:at] + avx512 + library.image[at + 8 :])
    )


def test_a_relocation_in_the_code(library):
    at = library.image.index(relative(library, "kummer_x25519_kernels")) - 8
    ladder = struct.pack("<Q", library.symbols["kummer_x25519_clamp_mulx"][0])
    with pytest.raises(Refusal, match="rewrites its code"):
        Library(library.image[:at] + ladder + library.image[at + 8 :])


def test_a_negated_table_serves_x25519_but_not_ed25519(library, outcomes, refusal):
    p, symbol = GROUPS["X25519"].p, "kummer_x25519_table_across4"
    windows = stored_windows(library.contents(symbol), words=4, rows=16, lanes=4)
    windows[:4] = [[(y, -x, -xy) for y, x, xy in window] for window in windows[:4]]
    windows[4:] = [[(minus, plus, -t) for plus, minus, t in window] for window in windows[4:]]
    words = [
        (triple[part] % p >> 64 * word) % 2**64
        for row in range(0, len(windows), 4)
        for across in zip(*windows[row : row + 4])
        for word, part, triple in product(range(4), range(3), across)
    ]
    mutant = patched(library, library.symbols[symbol][0], struct.pack(f"<{len(words)}Q", *words))
    assert refusal(mutant, "X25519", "public_key") is None
    assert "not that of the scheme's base" in refusal(mutant, "Ed25519", "sign")


def test_a_label_that_is_not_rfc_8032s(library, refusal):
    mutant = edited(library, b"no Ed25519 collisions", b"no Ed25519 collusions")
    assert "does not hash what" in refusal(mutant, "Ed25519", "sign_in_domain")


@pytest.mark.parametrize(
    ("mnemonic", "claim"), [("sub rax,rdi", "bytes down the stack"), ("xor r10d,r10d", "in r10")]
)
def test_a_wipe_that_falls_short(mnemonic, claim, library, refusal):
    (raw,) = (raw for raw in instructions(library, "kummer_wipe_x86") if str(raw) == mnemonic)
    assert claim in refusal(patched(library, raw.ip, b"\x90" * raw.len))


@pytest.mark.parametrize(
    ("stage", "other", "claim"),
    [
        (
            "p25519_mul",
            "p25519_add",
            "may succeed|not the specification's",
        ),  # the check of a quotient
        ("p25519_is_zero4", "p25519_reduce", "neither all ones nor zero"),
        ("p25519_low255_of4", "p25519_reduce", "does not multiply the peer's key"),
        ("x25519_clamp", "kl25519_838_clamp", "does not multiply the peer's key"),
    ],
)
def test_a_call_to_another_stage(stage, other, claim, library, refusal):
    """The stage's code becomes a jump to the other, and its name one that has no contract."""
    old, new = (library.symbols[f"kummer_{name}_mulx"][0] for name in (stage, other))
    jumping = patched(library, old, b"\xe9" + struct.pack("<i", new - old - 5))
    mutant = edited(jumping, f"kummer_{stage}_mulx".encode(), f"kummer_{stage}_jump".encode())
    assert re.search(claim, refusal(mutant))


# ---- Faults in what a real call runs ----


@pytest.fixture(scope="session")
def real_call(tmp_path_factory):
    """Gives the lines that call.c prints, or none if it crashes or hangs."""
    require("cc")
    directory = tmp_path_factory.mktemp("call")
    source, program = ROOT / "test/proof/tests/call.c", directory / "call"
    run("cc", "-O1", "-I", ROOT / "kernels/include", "-o", program, source, "-ldl")

    def call(library, name, *arguments, timeout=5):
        (directory / "library.so").write_bytes(library.image)
        group = group_of(name)
        peer = group.public(bytes(range(group.private_size)))
        try:
            words = [program, directory / "library.so", name, *arguments]
            done = subprocess.run(
                words, input=peer, capture_output=True, timeout=timeout, check=True
            )
        except subprocess.SubprocessError:
            return []
        return done.stdout.decode(errors="replace").splitlines()

    return call


def test_a_division_that_starts_wrongly_can_only_give_an_error(library, refusal, real_call):
    """Nothing is claimed of its steps, so the library is still proved."""
    if BUILD.sanitized:
        pytest.skip("a sanitized library cannot be loaded alone")
    address, size = library.symbols["kummer_p25519_safegcd"]
    right, faulty = real_call(library, "X25519", "shared_secret"), None
    for at in range(address, address + min(size, 128), 8):
        mutant = patched(library, at, bytes([library.read(at, 1)[0] ^ 2]))
        lines = real_call(mutant, "X25519", "shared_secret")
        assert all(x == y or x.startswith(FAULT) for x, y in zip(lines, right, strict=True))
        if any(line.startswith(FAULT) for line in lines):
            faulty = mutant
    assert faulty and next(command.prover(faulty, {}).prove("X25519", "shared_secret"))[1] is None


def altered(library, address, rng):
    """The instruction is deleted, or one of its bits is flipped."""
    size = iced.Decoder(64, library.read(address, 15)).decode().len
    code = int.from_bytes(library.read(address, size), "little") ^ 1 << rng.randrange(8 * size)
    return patched(library, address, rng.choice([b"\x90" * size, code.to_bytes(size, "little")]))


@pytest.mark.parametrize(
    ("name", "operation", "wanted"),
    [
        ("X25519", "shared_secret", 3),
        ("KL2519", "public_key", 2),
        ("Ed25519", "sign", 2),
        *(full(name, "sign", 30) for name in ("Ed25519", "Ed448", "qDSA-KL2519", "SchnorrQ")),
        *(
            full(name, operation, 30)
            for name in ("X25519", "KL2519", "X448", "BKL251", "BEd251", "FourQ")
            for operation in ("public_key", "shared_secret", "shared_secret_batch")
        ),
    ],
)
def test_a_library_that_returns_wrong_bytes_is_refused(
    name, operation, wanted, library, refusal, real_call, rng
):
    """Each function that the call ran is as likely as any other to get the fault."""
    right, by_function = real_call(library, name, operation), defaultdict(list)
    for address in map(int, real_call(library, name, operation, "trace", timeout=600)):
        if address < sum(
            library.symbols[library.starts[max(library.starts)]]
        ):  # other libraries follow
            by_function[library.name_at(BASE + address)].append(address)
    if not any(function in library.assembly and "wipe" not in function for function in by_function):
        pytest.skip("this CPU runs the portable kernel")
    assert (
        all(line.startswith("0 ") for line in right) and refusal(library, name, operation) is None
    )
    for _ in range(100 * wanted):
        function = rng.choice(sorted(by_function))
        mutant = altered(library, address := rng.choice(by_function[function]), rng)
        lines = real_call(mutant, name, operation)
        if any(line.startswith("0 ") and line != other for line, other in zip(lines, right)):
            assert refusal(mutant, name, operation), f"{function} at {address:#x} is still proved"
            if not (wanted := wanted - 1):
                return
    pytest.fail("too few faults gave wrong bytes")
