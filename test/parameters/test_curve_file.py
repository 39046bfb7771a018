"""A file of curves is read as people write it, and a bad curve is refused with its cause."""

from dataclasses import replace

import pytest

from generator import curve_file, soundness
from generator.curves.prime.edwards import EdwardsForm
from generator.primes import is_prime, is_square
from generator.rows import KummerLine, MontgomeryCurve, Prime
from generator.table import GROUP, GROUPS
from model.ladders import Kummer, Montgomery
from support.build import ROOT

pytestmark = pytest.mark.any_openssl

M383 = (ROOT / "docs/m383.ini").read_text()
PUBLIC_KEY = "1855a083e9f8bd74a89208984befa9e8ca3d1edc9302e63a6bc8835cba9f76e661c6252231f4b5478994b0b2072db920"  # noqa: E501
(ROW,) = curve_file.read(ROOT / "docs/m383.ini")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "mine.ini").write_bytes(text if isinstance(text, bytes) else text.encode())
        return curve_file.read(tmp_path / "mine.ini")

    return read


def section(row, **changes):
    """A built-in curve under a free name."""
    keys = (
        {"kummer": f"{row.a2}, {row.b2}"} if isinstance(row, KummerLine) else {"montgomery": row.a}
    )
    keys |= {"prime": row.field.size, "base": row.base, "cofactor": row.cofactor}
    keys |= {"order": row.order, "code_point": "0xFE02", "oid": "2.25.1"} | changes
    return "[Mine]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


def test_the_example_has_its_known_answer():
    assert Montgomery(ROW).public(bytes(range(48))).hex() == PUBLIC_KEY
    page = (ROOT / "docs/curves.md").read_text()
    assert all(line in page for line in M383.splitlines() if not line.startswith("#"))


@pytest.mark.parametrize(
    "text",
    [
        M383.replace("\n", "\r\n"),
        M383.encode("utf-8-sig"),
        M383.encode("latin-1"),
        M383.upper(),
        M383.replace(" ", ""),
        M383.replace("^", " ^ ").replace(" = ", "\t: "),
        M383.replace("2^383 - 187", "2**383 \N{MINUS SIGN} 0xbb"),
        M383.replace("2^383 - 187", str(2**383 - 187)),
        M383.replace("\n", "  ; 100% mine\n").replace("[M383]", "[ M383 ]"),
        M383.replace("2^383 - 187", '"2^383 - 187"'),
        M383.replace("\nbase", "\n    base").rstrip(),
    ],
    ids=range(11),
)
def test_a_spelling_gives_the_same_curve(read, text):
    assert read(text) == [ROW]


@pytest.mark.parametrize("row", [g for g in GROUPS if isinstance(g.field, Prime) and not g.rule])
def test_a_built_in_curve_is_sound(read, row):
    (found,) = read(section(row))
    assert (found.field, found.trace, found.twist_cofactor) == (
        row.field, row.trace, row.twist_cofactor,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("base = 12\n", "", "`base` is missing"),
        ("montgomery = 2065150\n", "", "`montgomery` or `kummer` is missing"),
        ("base =", "basis =", "unknown key 'basis'"),
        ("base =", "kummer = 3, 2\nbase =", "it has both"),
        ("montgomery = 2065150", "kummer = 2065150", "takes two numbers"),
        ("= 12", "= __import__('os').getpid()", "not a number"),
        ("= 12", "= -12", "not a number"),
        ("= 12", f"= {'9' * 5000}", "not a number"),
        ("= 12", f"= {2**383}", "must be below the prime"),
        ("2^383 - 187", "2^383 - 189", "the prime is not prime"),
        ("2^383 - 187", "2^209 - 33", "m from 210 to 521"),
        ("2^383 - 187", "2^99999999999999 - 1", "m from 210 to 521"),
        ("2^383 - 187", "2^383 - 1025", "c from 1 to 1023"),
        ("2065150", "2", "singular"),
        ("2065150", "2065154", "base's order"),
        ("= 12", "= 0", "base's order"),
        ("= 12", "= 1", "base's order"),
        ("= 12", "= 2", "base's order"),
        ("9071d7", "9071d9", "the order is not prime"),
        (hex(ROW.order), hex(ROW.field.size), "anomalous"),
        ("cofactor = 8", "cofactor = 4", "Hasse"),
        ("cofactor = 8", "cofactor = 12", "must be 4, 8 or 16"),
        ("0xFE01", "0xFDFF", "outside FE00 to FEFF"),
        ("0xFE01", "0xFED3", "FED3 is taken by KL2519MLKEM768"),
        ("1.3.6.1.4.1.32473.1", "1.3.101.112", "taken by Ed25519"),
        ("1.3.6.1.4.1.32473.1", "1.3.101.0112", "not an OID"),
        ("1.3.6.1.4.1.32473.1", "1.40.1", "not an OID"),
        ("1.3.6.1.4.1.32473.1", '1.3"6', "not an OID"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_value_is_named(read, old, new, cause):
    assert old in M383
    with pytest.raises(SystemExit, match=f"mine.ini: M383: .*{cause}"):
        read(M383.replace(old, new))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (M383.replace("M383]", f"{name}]"), "a name is")
            for name in ('M", "', "M;x", "3M", "Mé")
        ),
        (M383.replace("M383]", "kl25519_838]"), "taken by KL25519-838"),
        (M383 + M383.replace("M383]", "m383]"), "m383: the name is taken by M383"),
        (M383 + M383.replace("M383]", "B]"), "B: the code point FE01 is taken by M383"),
        (M383 + M383, "'M383' already exists"),
        (M383 + "base = 3", "'base' in section 'M383' already exists"),
        ("base = 3", "no section headers"),
        (M383.encode("utf-16"), "not text in UTF-8"),
        ("".join(f"[M{i}]\n" for i in range(33)), "33 curves, and the most is 32"),
        ("#" * 2**21, "longer than"),
    ],
    ids=lambda text: str(text)[-20:],
)
def test_a_bad_file_is_named(read, text, cause):
    with pytest.raises(SystemExit, match=cause):
        read(text)


def test_a_name_cannot_be_one_of_the_librarys(read):
    symbols = [
        read(M383.replace("M383]", f"{name}]"))[0].symbol for name in ("M3-8", "sign", "DEFAULT")
    ]
    assert symbols == ["m3_8", "sign_curve", "default_curve"]


def test_a_twist_must_be_cleared(read):
    """X25519 seen from its twist: the scalar rule's 4 leaves a point of order 8."""
    row = GROUP["X25519"]
    twist = replace(row, trace=-row.trace, cofactor=4)
    base = Montgomery(row).affine(Montgomery(row).ladder(4, 2))
    with pytest.raises(SystemExit, match="Mine: the twist, whose cofactor is 8, has a point"):
        read(section(twist, base=base))


def test_a_twist_must_have_a_small_cofactor(read):
    row = GROUP["KL25519"]
    twist = replace(row, trace=-row.trace, cofactor=8)  # which is sound, but for 3 in its twist's
    line = Kummer(row)
    points = (line.ladder(8, x) for x in range(2, 99))
    base = next(x for x in map(line.affine, points) if line.is_neutral(line.ladder(twist.order, x)))
    with pytest.raises(SystemExit, match="whose cofactor is 12"):
        read(section(twist, base=base))
    with pytest.raises(soundness.Unsound, match="not a prime times at most 16"):
        soundness.check(replace(ROW, twist_cofactor=soundness.twist_cofactor(32 * ROW.order)))


def test_a_supersingular_curve_is_refused():
    """y^2 = x^3 + x has p + 1 points."""
    prime = next(
        Prime("p", 64, c)
        for c in range(5, 10**5, 8)
        if is_prime(2**64 - c) and is_prime((2**64 - c + 1) // 4)
    )
    row = replace(ROW, field=prime, a=0, trace=0, cofactor=4, twist_cofactor=4)
    with pytest.raises(soundness.Unsound, match="embedding degree is only 2"):
        soundness.check(replace(row, base=Montgomery(row).affine(Montgomery(row).ladder(4, 2))))


@pytest.mark.parametrize(("c", "depth"), [(3, 2), (5, 1), (47, 4), (33, 1)])  # p = 5, 3, 1, 7 mod 8
def test_every_curve_has_an_edwards_form(c, depth):
    """Over a prime so small that points can be counted."""
    prime, p, isogenies = Prime("p", 10, c), 1024 - c, set()
    signs = [0] + [1 if is_square(x, p) else -1 for x in range(1, p)]
    for k in range(3, p // 2):
        common = {"name": "", "tls_id": 0, "field": prime, "twist_cofactor": 0}
        mu = k * k * pow(k * k - 1, -1, p)
        for a, b in (k, 1), (-mu - 1, mu):
            trace = sum(signs[x * (x * x + a * x + b) % p] for x in range(p))
            for points in p + 1 - trace, p + 1 + trace:
                order = points // (points & -points)
                if not is_prime(order) or order < 50:
                    continue
                common |= {"trace": p + 1 - points, "cofactor": points // order, "base": 0}
                line = (
                    Montgomery(MontgomeryCurve(a=k, **common))
                    if b == 1
                    else Kummer(KummerLine(a2=k, b2=1, **common))
                )
                base = next(
                    x
                    for x in range(2, p)
                    if not line.is_neutral(line.ladder(16, x))
                    and line.is_neutral(line.ladder(order, x))
                )
                form = EdwardsForm(replace(line.row, base=base))
                y = form.multiply(2 * 6, form.half)[1], 1
                x = form.sign * (1 + y[0]), 1 - y[0]
                for e, f, g, h in form.maps:
                    x = y = e * y[0] ** 2 + f * y[1] ** 2, g * y[0] ** 2 + h * y[1] ** 2
                assert line.affine(x) == line.affine(line.ladder(6, base))
                isogenies.add(len(form.maps))
    assert isogenies == set(range(depth + 1))
