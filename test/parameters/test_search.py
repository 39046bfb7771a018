"""tools/search finds the papers' lines again, in shards and across a kill."""

import json
import re
import shutil
import subprocess

import pytest

from generator.table import GROUP
from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import OpenSSL, run

# Point counting is quick over this prime.
TOY = "2^64-59", "2-45", "--cofactor", "16"


def lines(result):
    return [(int(a2), int(b2)) for a2, b2 in re.findall(r"a2=(\d+), b2=(\d+)", result.text)]


def add_to_table(checkout, row):
    checkout.edit("    MontgomeryCurve(\n", row + "    MontgomeryCurve(\n")
    return re.search(r'name="(.*?)"', row)[1]


def test_finds_kl2519_among_its_neighbours(checkout):
    result = checkout("search", "2^251-9", "81", "--b2", "19-22")
    assert lines(result) == [(81, 20)]
    assert f"trace=0x{GROUP['KL2519'].trace:X})" in result.text
    assert "field=P2519" in result.text and "base=15," in result.text  # the paper's other base


def test_the_alternative_line_is_ready_for_the_table(checkout):
    row = checkout("search", "p2519", "101", "--b2", "61").text
    assert "a2=101, b2=61, base=4," in row and "cofactor=8, twist_cofactor=8" in row
    name = add_to_table(checkout, row)
    assert json.loads(checkout("audit", name, "--json").text)[name]["base_order_over_l"] == 2


def test_a_cofactor_of_12_needs_asking_for_and_gets_a_scalar_rule(checkout):
    arguments = "search", "p25519", "82", "--b2", "77"
    assert lines(checkout(*arguments)) == []
    row = checkout(*arguments, "--cofactor", "12").text
    assert "rule=ScalarRule(12," in row
    checkout("audit", add_to_table(checkout, row))


def test_a_planted_fault_in_the_prime_loses_the_line(checkout):
    checkout.edit('"p2519", 251, 9', '"p2519", 255, 19')
    assert lines(checkout("search", "p2519", "81", "--b2", "20")) == []


def test_a_weak_line_is_found_but_fails_the_audit(checkout):
    row = checkout("search", *TOY).text.split("),\n    KummerLine")[0] + "),\n"
    result = checkout("audit", add_to_table(checkout, row), check=False)
    assert result.status == 1 and "rho takes only" in result.stderr


def test_shards_divide_the_range(checkout):
    whole = lines(checkout("search", *TOY))
    parts = [lines(checkout("search", *TOY, "--shard", f"{i}/3")) for i in (1, 2, 3)]
    assert len(whole) > 1 and sorted(sum(parts, [])) == whole


def test_resumes_after_a_kill(checkout):
    arguments = "search", *TOY, "--state", checkout.directory / "state"
    command = checkout.command(*arguments, "--progress", "0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert re.match(rb"1/\d+ tried", process.stderr.readline())
        assert process.stdout.readline()
        process.kill()
    resumed = checkout(*arguments)
    assert "in earlier runs" in resumed.stderr
    assert resumed.text == checkout("search", *TOY).text == checkout(*arguments).text

    other = checkout(*arguments, "--shard", "1/2", check=False)
    assert other.status == 1 and "belongs to another search" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("2^251-7 81", "is not prime"),
        ("2^99999-1 81", "give 2^M-C"),
        ("p2519 90-80", "FIRST-LAST"),
        ("p2519 2-1000000000", "from 1 to 10000"),
        ("p2519 81 --shard 0/4", "I from 1 to N"),
        ("p2519 81 --state tools/audit", "is not a search's state"),
        ("p2519 81 --state missing/state", "No such file"),
    ],
)
def test_bad_input_is_named(checkout, arguments, complaint):
    result = checkout("search", *arguments.split(), check=False)
    assert result.status != 0 and complaint in result.stderr and "Traceback" not in result.stderr


@pytest.mark.full
@pytest.mark.parametrize(("a2", "expected"), [("2-81", (81, 20)), ("101", (101, 61))])
def test_the_papers_hunt(checkout, a2, expected):
    command = checkout.command("search", "p2519", a2)
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"a2=(\d+), b2=(\d+)", found) == [tuple(map(str, expected))]


@pytest.mark.full
def test_one_new_row_is_a_working_group(tmp_path, checkout):
    name = add_to_table(checkout, checkout("search", "p2519", "101", "--b2", "61").text)
    source, build = tmp_path / "source", tmp_path / "build"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build*", ".*"))
    shutil.copy(checkout.table, source / "kernels/generator")
    run("cmake", "-S", source, "-B", build, f"-DOPENSSL_ROOT_DIR={BUILD.openssl_prefix}")
    run("cmake", "--build", build, "--target", "kummer_provider", "--parallel", 2, timeout=900)

    openssl = OpenSSL(build / "conf/kummer.cnf", tmp_path)
    for side in "ab":
        openssl("genpkey", "-algorithm", name, "-out", side)
        openssl("pkey", "-in", side, "-pubout", "-out", f"{side}.pub")
    secrets = {
        openssl.on(backend)("pkeyutl", "-derive", "-inkey", own, "-peerkey", f"{peer}.pub").stdout
        for own, peer in ("ab", "ba")
        for backend in available_backends()
    }
    assert [len(secret) for secret in secrets] == [32]
