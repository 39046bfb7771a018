"""The proofs of routines and tables, also those that no operation reaches, and the command."""

from fnmatch import fnmatchcase

import pytest

from model import EDDSA, GROUPS
from proof import command
from proof.contracts import contract_of
from proof.exceptions import reason_for
from proof.library import Library
from proof.machines import portable
from proof.refusal import Refusal
from support.build import BUILD, ROOT
from support.commands import run

from .concrete import patched

pytestmark = pytest.mark.any_openssl


def tool(*arguments):
    return run(ROOT / "tools/prove", "--jobs=1", *arguments, check=False, timeout=900)


@pytest.mark.full
@pytest.mark.parametrize("name", [*GROUPS, *EDDSA])
def test_every_routine(name, library):
    """What two groups share, such as a comb, is left to the first."""
    order = [*GROUPS, *EDDSA]
    done = set(command.claims(library, order[: order.index(name)]))
    symbols = [symbol for symbol in command.claims(library, [name]) if symbol not in done]
    portable.programs(set(symbols) & set(portable.names()))
    verdicts = {symbol: command.verdict(library, symbol) for symbol in symbols}
    assert {symbol: why for symbol, why in verdicts.items() if why} == {}


def test_every_routine_has_a_contract_or_a_reason(library):
    in_c = [name for name in library.functions if fnmatchcase(name, "kummer_*_portable")]
    assert set(in_c) <= set(portable.names())
    unproved = [name for name in (*library.assembly, *portable.names()) if not contract_of(name)]
    assert [name for name in unproved if not reason_for(name)] == []


def test_assembly_is_known_by_its_name(library):
    objects = [p for end in ("asm", "S", "s") for p in BUILD.directory.rglob(f"*.{end}.o")]
    objects = [p for p in objects if p.relative_to(BUILD.directory).parts[0] == "kernels"]
    assembled = {name for path in objects for name in Library.open(path).functions}
    assert assembled & set(library.functions) == set(library.assembly)


def test_the_module_has_no_routine_that_the_library_lacks(library):
    if not BUILD.has_provider:
        pytest.skip("this build has only the kernels")
    assert set(Library.open(BUILD.module).assembly) <= set(library.assembly)


def test_a_routine_without_a_contract_is_refused(library):
    renamed = Library(library.image.replace(b"kl5211_ladder_", b"kl5211_scrawl_"))
    unknown = [name for name in command.claims(renamed, ["X448"]) if "scrawl" in name]
    assert "no contract" in command.verdict(renamed, unknown[0])


@pytest.mark.parametrize("offset", [0, 96, 96 * 77 + 16, -80])
@pytest.mark.parametrize("table", ["kl2519_table", "fourq_comb", "bed251_table"])
def test_a_wrong_table_is_refused(table, offset, library):
    address, size = library.symbols[table := f"kummer_{table}"]
    flipped = bytes([library.read(address + offset % size, 1)[0] ^ 1])
    with pytest.raises(Refusal):
        command.prove(patched(library, address + offset % size, flipped), table)


@pytest.mark.full
def test_the_tool_proves_the_module(library):
    result = tool("--library", BUILD.module if BUILD.has_provider else BUILD.library, "m4058")
    assert result.status == 0, result.stderr
    assert "proved M4058 shared_secret on " in result.text


def test_the_tool_explains_bad_arguments(library, tmp_path, capsys):
    run("strip", "-o", tmp_path / "stripped.so", BUILD.library)
    for arguments, message in [
        (["Curve1174"], "is not one of KL2519"),
        (["--library", tmp_path / "none"], "No such file"),
        (["--library", ROOT / "LICENSE"], "cannot use"),
        (["--library", tmp_path / "stripped.so"], "before it is stripped"),
        (["--library", next(BUILD.directory.rglob("dispatch.c.o"))], "no assembly"),
    ]:
        with pytest.raises(SystemExit, match="2"):
            command.main(list(map(str, arguments)))
        assert message in capsys.readouterr().err
