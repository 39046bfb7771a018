"""tools/search finds the papers' lines again, in shards and across a kill."""

import json
import re
import subprocess

import pytest

from generator import curve_file
from generator.table import GROUP
from support.build import ROOT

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
    row = checkout("search", "P2519", "101", "--b2", "61").text
    assert "a2=101, b2=61, base=4," in row and "cofactor=8, twist_cofactor=8" in row
    name = add_to_table(checkout, row)
    assert json.loads(checkout("audit", name, "--json").text)[name]["base_order_over_l"] == 2


def test_a_cofactor_of_12_needs_asking_for_and_gets_a_scalar_rule(checkout):
    arguments = "search", "p25519", "82", "--b2", "77"
    assert lines(checkout(*arguments)) == []
    row = checkout(*arguments, "--cofactor", "12").text
    assert "rule=ScalarRule(12," in row
    checkout("audit", add_to_table(checkout, row))


def test_finds_bkl251_again(checkout):
    row = checkout("search", "GF251", "0x2380-0X2390").text
    assert re.findall(r" b=(\w+), base=(\d+)", row) == [("0x2387", "12")]
    assert f"trace=0x{GROUP['BKL251'].trace:X})" in row and "rule" not in row
    assert "primitive" in checkout("audit", add_to_table(checkout, row)).text.splitlines()[1]


@pytest.mark.parametrize("p", [2**64 - 59, 2**65 - 49])
def test_the_sieve_finds_the_torsion_that_counting_does(p):
    check = (
        "my([E, q] = c, n = ellcard(E)); "
        "prod(i = 1, 3, my(r = prime(i)); "
        "torsion(E, r, [q, q]) == [r^valuation(m, r) | m <- [n, 2 * q + 2 - n]])"
    )
    script = (
        f"agrees(c) = {check};\n"
        f"print(sum(b = 1, 40, agrees(prime_candidate({p}, 41, b))))\n"
        "t = binary_field([17, 3, 0]); print(sum(b = 2, 41, agrees(binary_candidate(t, b))))\n"
    )
    command = "gp", "-qf", "curves.gp", "search.gp"
    result = subprocess.run(
        command, input=script, cwd=ROOT / "tools/pari", capture_output=True, text=True, check=True
    )
    assert result.stdout.split() == ["40", "40"], result.stderr


def test_no_shortcut_loses_a_line(checkout):
    """Against counting every candidate, with room for odd primes in the cofactors."""
    script = (
        "p = 2^64 - 59;\n"
        "small(n) = #[h | h <- [4..64], n % h == 0 && isprime(n / h)];\n"
        "{for (a = 2, 36, for (b = 1, a - 1, if (gcd(a, b) > 1, next);"
        " mu = Mod(a^2, p) / (a^2 - b^2); n = ellcard(ellinit([0, -mu - 1, 0, mu, 0]));"
        " if (small(n) && small(2 * p + 2 - n), print([a, b]))))}\n"
    )
    counted = subprocess.run(
        ["gp", "-qf", "-s", "64M"], input=script, capture_output=True, text=True, check=True
    )
    expected = [tuple(json.loads(line)) for line in counted.stdout.splitlines()]
    assert len(expected) > 2
    assert lines(checkout("search", "2^64-59", "2-36", "--cofactor", "64")) == expected


def test_cores_change_nothing_and_first_stops(checkout):
    alone = checkout("search", *TOY, "--jobs", "1")
    assert checkout("search", *TOY, "--jobs", "3").text == alone.text
    first = checkout("search", *TOY, "--first")
    assert lines(first) == lines(alone)[:1]
    total, tried = re.search(r"(\d+) to try.*\n(\d+) tried, 1 found", first.stderr, re.S).groups()
    assert int(tried) < int(total)


@pytest.mark.full
def test_the_hit_rate_is_near_its_forecast(checkout):
    result = checkout("search", "2^64-59", "2-300", "--cofactor", "32")
    expected = float(re.search(r"so (\S+) in all", result.stderr)[1])
    assert expected > 30 and 0.6 < len(lines(result)) / expected < 1.6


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
        assert b"expect one line in" in process.stderr.readline()
        assert re.match(rb"1/\d+ tried", process.stderr.readline())
        assert process.stdout.readline()
        process.kill()
    resumed = checkout(*arguments)
    assert "in earlier runs" in resumed.stderr
    assert resumed.text == checkout("search", *TOY).text == checkout(*arguments).text

    other = checkout(*arguments, "--shard", "1/2", check=False)
    assert other.status == 1 and "belongs to another search" in other.stderr


@pytest.mark.parametrize(
    "damage",
    [
        {"done": "3"}, {"done": -1}, {"done": 10**30}, {"done": 0.5}, {"done": None},
        {"found": 7}, {"found": [7]}, {"found": [[1, 2]]}, {"found": [[3, 2, "1", 4, 4, 2]]},
        {"found": [[3, 2, 1, 0, 0, 2]]}, {"search": None},
        b"", b"[]", b'{"search": "pr', b"\xff\xfe\x00", b"[" * 100_000,
    ],
    ids=lambda damage: str(damage)[:30],
)  # fmt: skip
def test_a_damaged_state_is_named_and_left_alone(checkout, damage):
    state = checkout.directory / "state"
    arguments = "search", "2^64-59", "3", "--jobs", "1", "--state", state
    if isinstance(damage, dict):
        checkout(*arguments)
        damage = json.dumps(json.loads(state.read_text()) | damage).encode()
    state.write_bytes(damage)
    result = checkout(*arguments, check=False)
    assert result.status == 1 and "is damaged" in result.stderr and "Traceback" not in result.stderr
    assert state.read_bytes() == damage


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("2^251-7 81", "is not prime"),
        ("2^99999-1 81", "give 2^M-C"),
        ("p2519 90-80", "FIRST-LAST"),
        ("p2519 2-1000000000", "from 1 to 10000"),
        ("gf251 0-5", "from 1 to 16777215"),
        ("gf251 5 --curves mine.ini", "takes no binary line"),
        ("2^64-59 5 --curves mine.ini", "m from 210 to 521"),
        ("2^448-2^224-1 90-80", "FIRST-LAST"),
        ("gf251 5 --b2 3", "takes no --b2"),
        ("p2519 81 --jobs 0", "from 1 to 1024"),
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
def test_bkl251_has_the_least_constant(checkout):
    command = checkout.command("search", "gf251", "1-0xFFFF", "--first")
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.findall(r" b=(\w+)", found) == ["0x2387"]


def test_sections_join_a_file_of_curves(checkout):
    """A line that the file has already, or cannot hold, is left out."""
    file = checkout.directory / "mine.ini"
    for a2, b2 in ("81", "20"), ("101", "61"), ("81", "20"):
        result = checkout("search", "2^251 - 9", a2, "--b2", b2, "--curves", file)
        with file.open("a") as appended:
            appended.write(result.text)
    assert result.text == "" and "left out: the name is taken" in result.stderr
    rows = curve_file.read(file)
    assert [(row.name, row.tls_id) for row in rows] == [
        ("KL2519-81-20", 0xFE00),
        ("KL2519-101-61", 0xFE01),
    ]
    assert rows[0].trace == GROUP["KL2519"].trace
    assert "KL2519-101-61" in checkout("audit", "--curves", file, "kl2519-101-61").text
    result = checkout("search", "p25519", "82", "--b2", "77", "--curves", file)
    assert result.text == "" and "left out: the cofactor is 12" in result.stderr


def test_a_prime_that_is_1_mod_8_has_lines(checkout):
    assert lines(checkout("search", "2^64-95", "2-45", "--cofactor", "16"))
