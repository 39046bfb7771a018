"""The first promise of docs/promises.md, against what record.py kept of the last release."""

import re

import pytest

from record import HERE, PREFIX, RELEASE, install, run_program
from support.build import BUILD, ROOT
from support.commands import OpenSSL, run
from support.tls import s_server

pytestmark = pytest.mark.skipif(
    not BUILD.has_provider or BUILD.sanitized, reason="the promises are tested on a plain product"
)

# What has been broken since, on purpose. Recording a new release empties both.
RENAMED = {
    "kummer_find_any": "kummer_find",
    "kummer_any_algorithm_at": "kummer_algorithm_at",
    "KUMMER_LONGEST_SIGNATURE_SIZE": "KUMMER_MAX_SIGNATURE_SIZE",
    "KUMMER_LONGEST_HASH_SIZE": "KUMMER_MAX_HASH_SIZE",
    "kummer_legendre_multiply": "kummer_point_multiply",
    "kummer_legendre_to_line": "kummer_point_to_key",
    "kummer_legendre_from_line": "kummer_point_from_key",
}
REMOVED = [
    "lib/libkummer.so.0",
    "lib/libkummer.so.0.2.0",
    "share/kummer/recipes/add-dropin-to-openssl.cnf",
    "share/kummer/recipes/add-to-openssl.cnf",
]

INCLUDE = ROOT / "kernels" / "include"
PROGRAM = (HERE / "old_program.c").read_text()
OLD_HEADER = (RELEASE / "kummer.h").read_text()


def missing(lines, file):
    return [line for line in (RELEASE / file).read_text().splitlines() if line not in lines]


@pytest.mark.any_openssl
def test_an_upgraded_program_gets_the_same_answers(tmp_path):
    upgraded = re.sub(r"\w+", lambda word: RENAMED.get(word[0], word[0]), PROGRAM)
    output = run_program(upgraded, INCLUDE, tmp_path).text.splitlines()
    assert missing(output, "output.txt") == []
    assert missing(output[1:], "output.txt") == output[:1]


@pytest.mark.any_openssl
def test_the_old_program_calls_all_of_its_header():
    functions = re.findall(r"^KUMMER_API [^(]*?(\w+\()", OLD_HEADER, re.M)
    assert len(functions) == 31 and [name for name in functions if name not in PROGRAM] == []


@pytest.mark.any_openssl
def test_each_name_that_left_the_header_has_its_upgrade_step():
    def names(header):
        return set(re.findall(r"\bkummer_\w+", header, re.I))

    assert names(OLD_HEADER) - names((INCLUDE / "kummer.h").read_text()) == set(RENAMED)
    steps = (ROOT / "CHANGELOG.md").read_text().splitlines()
    for old, new in RENAMED.items():
        assert any(f"`{old}`" in step and f"`{new}`" in step for step in steps), old


@pytest.mark.any_openssl
def test_statuses_keep_their_values():
    def statuses(header):
        return set(re.findall(r"KUMMER_\w+ = \d+", header))

    assert statuses((INCLUDE / "kummer.h").read_text()) >= statuses(OLD_HEADER) != set()


@pytest.mark.any_openssl
def test_a_program_that_was_not_rebuilt_cannot_load_the_library():
    assert "[libkummer.so.1]" in run("readelf", "--dynamic", BUILD.library).text


@pytest.mark.any_openssl
def test_the_key_tool_keeps_its_flags():
    def flags(text):
        return set(re.findall(r"-\w, --[\w-]+", text))

    today = run(BUILD.directory / "kummer-key", "--help").text
    assert flags(today) >= flags((RELEASE / "help.txt").read_text()) != set()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    if BUILD.cache["CMAKE_INSTALL_LIBDIR"] != "lib" or BUILD.cache["CMAKE_BUILD_TYPE"] != "Release":
        pytest.skip("the paths were recorded from a release build with lib/")
    return install(tmp_path_factory.mktemp("installed"))


def test_installed_paths_stay(installed):
    assert missing(installed[1], "installed.txt") == REMOVED


@pytest.fixture
def under_a_copy_of(installed, tmp_path):
    """The openssl command, under a user's copy of one of the release's files."""

    def openssl(file):
        (tmp_path / file).write_text(
            (RELEASE / file).read_text().replace(PREFIX, str(installed[0]))
        )
        return OpenSSL(tmp_path / file, env={"KUMMER_TRACE": "1"})

    return openssl


@pytest.mark.parametrize(
    ("file", "algorithm"),
    [("kummer.cnf", "KL2519"), ("kummer-dropin.cnf", "Ed25519"), ("kummer-tls.cnf", "X25519")],
)
def test_old_configurations_still_reach_us(under_a_copy_of, file, algorithm):
    made = under_a_copy_of(file)("genpkey", "-algorithm", algorithm)
    assert f"kummer: {algorithm} keygen" in made.stderr


@pytest.mark.parametrize("file", ["groups.cnf", "tls-groups.cnf"])
def test_old_recipes_still_choose_our_group(under_a_copy_of, file, certificate):
    """They include today's files, and add to their sections."""
    openssl = under_a_copy_of(file)
    with s_server(openssl, "-cert", certificate[0], "-key", certificate[1]) as server:
        trace = server.connect(openssl).stderr
    assert re.search(r"kummer: KL2519\w* (derive|decapsulate)", trace), trace
