"""The aarch64 build, under qemu as several CPUs: its results, its choices, and what it leaves."""

import re
import shutil

import pytest

from checking import as_shipped, check, expect_stack_limits, other_build
from model import EDDSA, GROUPS
from proof import command
from proof.contracts import contract_of
from proof.exceptions import reason_for
from proof.library import Library
from remote import check_vectors, started
from support import awkward
from support.aarch64 import COMPILER, EMULATOR, require_tools
from support.build import Build
from support.commands import run
from support.kernels import outcome

pytestmark = [as_shipped, pytest.mark.any_openssl]

# A core that kernels/cpu.c does not know, one with a slow multiplier, and one with DIT and SVE.
UNKNOWN, SLOW, LATEST = "cortex-a53", "neoverse-n1", "max,pauth-impdef=on"
ASIMD, PMULL, CPUID, DIT = (str(1 << bit) for bit in (1, 4, 11, 24))  # in AT_HWCAP
NOP = bytes.fromhex("1f2003d5")


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.fixture(scope="module")
def build():
    require_tools()
    return other_build(COMPILER, "-O2")


@pytest.fixture(scope="module")
def library(build):
    return Library.open(build.library)


def remote(build, cpu, backend=""):
    program = build.program("safety", "remote")
    return started(EMULATOR, "-cpu", cpu, program, env={"KUMMER_BACKEND": backend})


@pytest.mark.parametrize(
    ("cpu", "backend"), [(UNKNOWN, ""), (SLOW, ""), full(LATEST, ""), full(SLOW, "portable")]
)
def test_the_vectors(build, cpu, backend):
    with remote(build, cpu, backend) as call:
        check_vectors(call)


@pytest.mark.parametrize("amount", [2, full(60)])
@pytest.mark.parametrize("cpu", [SLOW, LATEST])
def test_agrees_with_the_model(build, cpu, amount, rng):
    with remote(build, cpu) as call:
        for name, group in GROUPS.items():
            peers = [awkward.peer(rng, group) for _ in range(amount)]
            for peer in peers + rng.choices(awkward.edge_peers(group), k=amount // 2):
                private = awkward.private_key(rng, group)
                assert call(name, "public", private) == outcome(group.public, private), name
                answer = call(name, "shared", private, peer)
                assert answer == outcome(group.shared, private, peer), (name, private, peer)


def state(build, cpu, **variables):
    env = {"KUMMER_BACKEND": "", "KUMMER_MULTIPLIER": ""} | variables
    program = build.program("safety", "arm_state")
    return run(EMULATOR, "-cpu", cpu, program, env=env).text.splitlines()


@pytest.mark.parametrize(
    ("cpu", "variables", "chosen"),
    [
        (UNKNOWN, {}, "neon a64 pmull a64"),
        (LATEST, {}, "neon a64 pmull a64"),
        (SLOW, {}, "neon neon pmull portable"),
        ("cortex-a72", {}, "neon neon pmull portable"),
        ("cortex-a76", {}, "neon neon pmull portable"),
        (SLOW, {"HWCAP_CLEAR": PMULL}, "neon neon portable portable"),
        (SLOW, {"HWCAP_CLEAR": CPUID}, "neon a64 pmull a64"),
        (SLOW, {"HWCAP_CLEAR": ASIMD}, "portable portable portable portable"),
        (SLOW, {"KUMMER_BACKEND": "neon"}, "neon neon pmull portable"),
        (SLOW, {"KUMMER_MULTIPLIER": "fast"}, "neon a64 pmull a64"),
        (SLOW, {"KUMMER_MULTIPLIER": "neither"}, "neon neon pmull portable"),
        (LATEST, {"KUMMER_MULTIPLIER": "slow"}, "neon neon pmull portable"),
        (LATEST, {"KUMMER_BACKEND": "portable"}, "portable portable portable portable"),
        (SLOW, {"KUMMER_BACKEND": "ifma"}, "portable portable portable portable"),
    ],
)
def test_the_choice_of_backend_and_kernels(build, cpu, variables, chosen):
    assert state(build, cpu, **variables)[0] == chosen


@pytest.mark.parametrize("backend", ["", "portable", "nonsense"])
def test_dit_is_set_during_a_call_and_then_restored(build, backend):
    lines = state(build, LATEST, KUMMER_BACKEND=backend, HWCAP_SET=DIT)
    assert lines[1:] == ["DIT 0 1 0", "DIT 1 1 1"]


@pytest.mark.parametrize(
    ("cpu", "pattern", "kernels"),
    [
        (UNKNOWN, "*/neon/*", {"a64", "pmull"}),
        (SLOW, "*2519/neon/neon/*", {"neon"}),
        full(SLOW, "*", {"portable", "a64", "neon", "pmull"}),
        full(LATEST, "*/neon/*", {"a64", "pmull"}),
    ],
)
def test_nothing_is_left_on_the_stack_or_in_a_register(build, cpu, pattern, kernels):
    report = check("residue", pattern, build=build, items=3, repeats=2, cpu=cpu).expect_clean()
    expect_stack_limits(report)
    assert {name.split("/")[2] for name in report.lines} >= kernels


SKIPPED = {"vector": "1fe4006f", "general": "".join(f"{i:02x}0080d2" for i in range(1, 16))}


@pytest.mark.parametrize("fault", SKIPPED)
def test_a_register_that_the_wipe_misses_is_caught(build, fault, tmp_path):
    """The instructions are `movi v31.2d, #0` and `mov x1, #0` to `mov x15, #0`."""
    program = Library.open(build.program("safety", "residue"))
    code, word = program.contents("kummer_wipe_aarch64"), bytes.fromhex(SKIPPED[fault])
    assert code.count(word) == 1
    copy = tmp_path / "test" / "safety" / "residue"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(program.image.replace(code, code.replace(word, NOP * (len(word) // 4))))
    copy.chmod(0o755)
    shutil.copy(build.directory / "CMakeCache.txt", tmp_path)
    report = check("residue", "X25519/neon/neon/shared_secret", build=Build(tmp_path), cpu=SLOW)
    report.expect_fault(f"residue in a {fault} register")


def faults_of_assembly(file):
    def read(*options):
        return run("readelf", "--wide", *options, file).text

    faults = set()
    # Before 2.44, readelf has no name for the guarded control stack's bit.
    if not re.search(r"BTI, PAC, (GCS|<unknown: 4>)", read("--notes")):
        faults.add("no mark of branch protection")
    if not re.search(r"\.note\.GNU-stack[^X\n]*$", read("--sections"), re.MULTILINE):
        faults.add("an executable stack")
    code = run("aarch64-linux-gnu-objdump", "--disassemble", "--no-show-raw-insn", file).text
    unwindable = set(re.findall(r"pc=(\w+)\.\.", read("--debug-dump=frames")))
    for address, first in re.findall(r"^(\w+) <\w+>:\n.*?\t(.*)", code, re.MULTILINE):
        faults |= {"no unwind data"} if address not in unwindable else set()
        faults |= {"no landing pad"} if first.split() != ["bti", "c"] else set()
    # The marks hold for leaves that return once, to the address that they were called with.
    if re.search(r"\t(bl|br|blr|ret\t)\b|\b[xw]30\b", code):
        faults.add("a call, or a changed return address")
    return faults


def test_assembly_carries_its_marks(build):
    objects = list((build.directory / "kernels").rglob("*.S.o"))
    assert objects and not {o.name: faults for o in objects if (faults := faults_of_assembly(o))}


def test_bare_assembly_is_caught(tmp_path):
    require_tools()
    source = b"bare: mov x30, x0\nret\n"
    run(COMPILER, "-c", "-xassembler", "-", "-o", tmp_path / "bare.o", stdin=source)
    assert len(faults_of_assembly(tmp_path / "bare.o")) == 5


def test_unwind_data_follows_the_stack_pointer(build):
    """Every move of sp is followed by the rule that finds the caller's frame again."""
    moves = {}
    code = run("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", build.library).text
    for name, body in re.findall(r"(?s)<(kummer_\w+_(?:a64|neon|pmull))>:(.*?)\tret", code):
        depth, found = 0, re.findall(r"(\w+):\t(add|sub)\tsp, sp, #(\w+)(, lsl #12)?", body)
        for at, op, size, pages in found:
            depth += (int(size, 16) << 12 * bool(pages)) * (1 if op == "sub" else -1)
            moves[int(at, 16) + 4] = depth
        assert depth == 0, name
    frames = run("readelf", "--debug-dump=frames-interp", build.library).text
    rules = {int(at, 16): int(size) for at, size in re.findall(r"(?m)^(\w{16}) sp\+(\d+)", frames)}
    assert moves and moves.items() <= rules.items()


# ---- Proofs ----

QUICK = "X25519", "KL2519", "BKL251", "FourQ"


@pytest.mark.parametrize("name", [n if n in QUICK else full(n) for n in [*GROUPS, *EDDSA]])
def test_proof(name, library):
    """What two algorithms share is left to the first, and the tables are the same everywhere."""
    order = list(dict.fromkeys([*QUICK, *GROUPS, *EDDSA]))
    names = set(command.claims(library, [name])) & set(library.assembly)
    names -= set(command.claims(library, order[: order.index(name)]))
    assert {symbol: why for symbol in names if (why := command.verdict(library, symbol))} == {}


def test_every_routine_has_a_contract_or_a_reason(build, library):
    objects = (build.directory / "kernels").rglob("*.S.o")
    assert {name for o in objects for name in Library.open(o).functions} == set(library.assembly)
    assert [n for n in library.assembly if not contract_of(n) and not reason_for(n)] == []


@pytest.mark.parametrize("name", ["kummer_x25519_ladder_a64", "kummer_kl2519_ladder_neon"])
def test_a_routine_that_lacks_an_instruction_is_refused(name, library, rng):
    """One of the loop's products or sums."""
    address, _ = library.symbols[name]
    code = library.architecture.decode(library.contents(name), address)
    (branch,) = [instruction for instruction in code if instruction.target]
    loop = [i for i in code if branch.target <= i.address < branch.address]
    for victim in rng.sample([i for i in loop if re.match("um[lau]|adcs", str(i.text))], 2):
        at = library.file_offset(victim.address, 4)
        assert command.verdict(Library(library.image[:at] + NOP + library.image[at + 4 :]), name)
