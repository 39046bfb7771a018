"""What the object files and the module declare, import and export."""

import re

import pytest

from checking import as_shipped, on_x86
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = as_shipped

ARCHIVE = BUILD.directory / "kernels" / "libkummer_kernels.a"
# No allocator, and nothing that keeps state but getenv.
ALLOWED_IMPORTS = re.compile(
    r"(__)?(mem(cpy|move|set|cmp)|bcmp|strcmp|strlen|strcasecmp|getenv|getauxval)(_chk)?"
    r"|__stack_chk_(fail|guard)|_GLOBAL_OFFSET_TABLE_"
)


def symbols(file, *options):
    return set(run("nm", "--format=just-symbols", *options, file).text.split())


def forbidden_imports(file):
    imports = symbols(file, "--undefined-only") - symbols(file, "--defined-only")
    return {name for name in imports if not ALLOWED_IMPORTS.fullmatch(name)}


def faults_of_assembly(unlinked, file):
    faults = set()
    if "IBT, SHSTK" not in run("readelf", "--notes", unlinked).text:
        faults.add("no CET marks")
    sections = run("readelf", "--wide", "--sections", unlinked).text
    if not re.search(r"\.note\.GNU-stack[^X\n]*$", sections, re.MULTILINE):
        faults.add("an executable stack")

    # Each routine has a section of its own, and gets an address only once it is linked.
    run("ld", "--entry=0", "-o", file, unlinked)
    code = run("objdump", "--disassemble", "--no-show-raw-insn", file).text
    frames = run("readelf", "--debug-dump=frames", file).text
    unwindable = set(re.findall(r"pc=(\w+)\.\.", frames))
    marked = set(re.findall(r"(?m)^ *(\w+):\s+endbr64", code))
    for address in re.findall(r"^(\w+) T ", run("nm", file).text, re.MULTILINE):
        if address not in unwindable:
            faults.add("no unwind data")
        if f"{int(address, 16):x}" not in marked:
            faults.add("no endbr64")

    # The steady value is loaded from a constant, and the caller's from the stack.
    lines = ["", *code.splitlines(), ""]
    for before, line, after in zip(lines, lines[1:], lines[2:]):
        if "ldmxcsr" in line and "lfence" not in (after if "%rip" in line else before):
            faults.add("MXCSR changes without a fence")
    return faults


def test_the_module_exports_its_entry_point_alone():
    if not BUILD.has_provider:
        pytest.skip("this build has only the kernels")
    assert symbols(BUILD.module, "--dynamic", "--defined-only") == {"OSSL_provider_init"}
    headers = run("readelf", "--wide", "--program-headers", "--dynamic", BUILD.module).text
    assert re.search(r"GNU_STACK.* RW +0x", headers)
    assert "GNU_RELRO" in headers and "BIND_NOW" in headers and "TEXTREL" not in headers


@pytest.mark.any_openssl
def test_the_kernels_call_no_allocator():
    assert forbidden_imports(ARCHIVE) == set()


@pytest.mark.any_openssl
def test_a_planted_allocation_is_caught(tmp_path):
    source = b"#include <stdlib.h>\nvoid *planted(void) { return malloc(1); }"
    run("cc", "-c", "-xc", "-", "-o", tmp_path / "planted.o", stdin=source)
    assert forbidden_imports(tmp_path / "planted.o") == {"malloc"}


@on_x86
@pytest.mark.any_openssl
def test_assembly_carries_its_marks(tmp_path):
    members = set(run("ar", "t", ARCHIVE).text.split())
    objects = [path for path in ARCHIVE.parent.rglob("*.asm.o") if path.name in members]
    assert {path.name for path in objects} == {name for name in members if ".asm" in name} != set()
    faults = {path.name: faults_of_assembly(path, tmp_path / "linked") for path in objects}
    assert not any(faults.values()), faults


@on_x86
@pytest.mark.any_openssl
@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("", {"no CET marks", "an executable stack"}),
        ('%include "abi.inc"', set()),
    ],
)
def test_bare_assembly_is_caught(tmp_path, opening, expected):
    source, output = tmp_path / "planted.asm", tmp_path / "planted.o"
    source.write_text(f"{opening}\nsection .text\nglobal bare\nbare: nop\nldmxcsr [rdi]\nret\n")
    run("nasm", "-f", "elf64", f"-I{ROOT}/kernels/x86/", source, "-o", output)
    always = {"no unwind data", "no endbr64", "MXCSR changes without a fence"}
    assert faults_of_assembly(output, tmp_path / "linked") == expected | always


def test_the_module_leaves_out_the_batches():
    if not BUILD.has_provider:
        pytest.skip("this build has only the kernels")

    def of_batches(file):
        return {name for name in symbols(file) if re.search(r"_batch(?!es)|ladder_\w+x[48]$", name)}

    assert of_batches(BUILD.library) and not of_batches(BUILD.module) - {
        "eddsa_verify_batch_vartime"  # which a single verification calls
    }
