"""The formulas that the contracts use are the group law, as identities of rational functions.

The model's own code writes each formula out for PARI/GP, which compares it with its elladd() on
generic points of a generic curve.
"""

import operator
from types import SimpleNamespace

import pytest

from model import GROUPS, binary, edwards, endomorphisms
from model.fields import P127, Complex
from model.ladders import BinaryEdwards, BinaryKummer, Kummer, Montgomery
from support.commands import run

pytestmark = pytest.mark.any_openssl


class Gp(str):
    """An expression."""

    def _infix(sign, reverse=False):
        def method(self, other):
            other = f"({other.re} + {other.im} * i)" if isinstance(other, Complex) else other
            return Gp(f"({other} {sign} {self})" if reverse else f"({self} {sign} {other})")

        return method

    __add__ = __xor__ = _infix("+")
    __radd__ = __rxor__ = _infix("+", reverse=True)
    __mul__ = __rmul__ = _infix("*")
    __sub__, __rsub__ = _infix("-"), _infix("-", reverse=True)
    __truediv__, __pow__ = _infix("/"), _infix("^")

    def __neg__(self):
        return 0 - self

    def __mod__(self, p):
        return self


def vector(name, length):
    return [Gp(f"{name}[{i + 1}]") for i in range(length)]


def listed(elements):
    return f"[{', '.join(map(str, elements))}]"


def symbolic(kind, **constants):
    """A group of the model, with symbols for its constants."""
    group = object.__new__(kind)
    field = SimpleNamespace(times=operator.mul, square=lambda a: a**2)
    vars(group).update(p=None, field=field, **{name: Gp(c) for name, c in constants.items()})
    return group


def verdicts(setup, *claims):
    """w and v come first among the variables, so they can be roots of polynomials in the rest."""
    lines = ["[w, v]", "ratio(pair) = pair[1] / pair[2]", *setup.strip().splitlines()]
    script = "".join(f"{line};\n" for line in lines) + "".join(f"print({c})\n" for c in claims)
    result = run("gp", "-qf", "-D", "parisize=200M", stdin=script.encode(), timeout=15)
    assert result.stderr == ""
    return [line == "1" for line in result.text.split()]


# E is the twist of y^2 = x^3 + a x^2 + b x that holds P; X() gives back the untwisted x.
ODD = """
f(x) = x^3 + a * x^2 + b * x
c = f(x1); E = ellinit([0, c * a, 0, c^2 * b, 0])
P = [c * x1, c^2]; Q = [c * x2, c^2 * Mod(w, w^2 - f(x2) / c)]; X(R) = R[1] / c
"""
EVEN = """
one = Mod(1, 2); P = [one * x1, 0 * one]; a = one * (x1^3 + b^4) / x1^2; X(R) = R[1]
E = ellinit([one, a, 0, 0, one * b^4])
Q = [one * x2, Mod(w, one * (w^2 + x2 * w + x2^3 + a * x2^2 + b^4))]
"""
WEIERSTRASS = SimpleNamespace(double=lambda p: binary.double(p, Gp("b")), add=binary.add)
# Each line, its curve, and its key for the curve's x.
LINES = {
    "Montgomery": (symbolic(Montgomery, a="a"), "b = 1" + ODD, "x"),
    "Kummer": (
        symbolic(Kummer, a2="a2", b2="1"),  # the formulas are homogeneous in a2 and b2
        "b = a2^2 / (a2^2 - 1); a = -b - 1" + ODD,
        "b * (x - 1) / (a2 * (b - 1) * x)",
    ),
    "BKL251": (symbolic(BinaryKummer, b="b"), EVEN, "x / b"),
    "BEd251": (symbolic(BinaryEdwards, d="b"), EVEN, "b / (x + b)"),
    "Lopez and Dahab": (WEIERSTRASS, EVEN, "x"),
}


def ladder_verdicts(line, setup):
    """`setup` gives the keys of P, Q, 2P, P + Q and P - Q. The pairs get arbitrary factors."""
    p, q = (Gp("kP * z1"), Gp("z1")), (Gp("kQ * z2"), Gp("z2"))
    double, total = line.double(p), line.add(p, q, Gp("kD"))
    return verdicts(setup, f"ratio({listed(double)}) == k2", f"ratio({listed(total)}) == kS")


def on_the_curve(curve, key):
    points = "[P, Q, elladd(E, P, P), elladd(E, P, Q), ellsub(E, P, Q)]"
    return f"{curve}\nkey(x) = {key}\n[kP, kQ, k2, kS, kD] = [key(X(R)) | R <- {points}]"


@pytest.mark.parametrize("name", LINES)
def test_a_ladder_doubles_and_adds(name):
    line, curve, key = LINES[name]
    assert ladder_verdicts(line, on_the_curve(curve, key)) == [True, True]


def test_a_wrong_formula_is_noticed():
    _, curve, key = LINES["Montgomery"]
    assert ladder_verdicts(symbolic(Montgomery, a="(-a)"), on_the_curve(curve, key)) == [
        False,
        True,
    ]


def test_pornins_formulas_add():
    """P, Q and the result R each have N = (0, b^2) added, so R - N = P + Q. shifted() adds N."""
    setup = """
one = ffgen(2)^0; E = ellinit([one, 0, 0, 0, one * b^4])
point(x, y) = [one * x, Mod(y, one * (y^2 + x * y + x^3 + b^4))]
P = point(x1, v); Q = point(x2, w); form(R) = [R[1], b, (R[2] + R[1]^2) * b, R[1] * b]
shifted(R) = [b, R[1], (R[2] + R[1]^2 + R[1]) * b, R[1] * b]
same(F, G) = F[1] * G[2] == G[1] * F[2] && F[3] * G[2]^2 == G[3] * F[2]^2 && F[4] == F[1] * F[2]
weigh(F, z) = [F[1] * z, F[2] * z, F[3] * z^2, F[4] * z^2]
p = form(P); q = form(Q); g = [g1, g2, g3, g4]; h = [h1, h2, h3, h4]
gz = weigh(g, z1); hz = weigh(h, z2)"""

    def total(a, b):
        return listed(binary.add_points(vector(a, 4), vector(b, 4), Gp("b")))

    claims = [
        "same(form(elladd(E, P, [0 * one, one * b^2])), shifted(P))",
        f"same({total('p', 'q')}, shifted(elladd(E, P, Q)))",
        f"{total('gz', 'hz')} == weigh({total('g', 'h')}, (z1 * z2)^2)",
        "b = one * (s^2 + r * s + r^3); E = ellinit([one, 0, 0, 0, b^4]); P = one * [r^4, s^4]; "
        f"p = form(P); same({total('p', 'p')}, shifted(elladd(E, P, P)))",
    ]
    assert verdicts(setup, *claims) == [True] * 4


def test_edwards_formulas_add_and_double():
    """The map to Montgomery's form, and on to Weierstrass's, takes them to elladd()."""
    setup = """
d = (y1^2 - x1^2 - 1) / (x1 * y1)^2; P = [x1, y1]
Q = [Mod(w, w^2 - (y2^2 - 1) / (d * y2^2 + 1)), y2]
A = 2 * (1 - d) / (1 + d); B = -4 / (1 + d); E = ellinit([0, A * B, 0, B^2, 0])
W(R) = my(u = (1 + R[2]) / (1 - R[2])); [B * u, B^2 * u / R[1]]
form(R, z) = z * [R[1], R[2], 1, R[1] * R[2]]
affine(C) = [C[1] / C[2], C[3] / C[4]]
p = form(P, z1); q = form(Q, z2); c = [x1 * z1, z1, y1 * z2, z2]"""
    p, q = vector("p", 4), vector("q", 4)
    addend = edwards.to_addend(q, Gp("d"))
    claims = {
        "W(affine({})) == elladd(E, W(P), W(Q))": edwards.add(p, addend),
        "W(affine({})) == ellsub(E, W(P), W(Q))": edwards.add(p, edwards.negate_entry(addend)),
        "W(affine({})) == elladd(E, W(Q), W(P))": edwards.add(
            p, [x / addend[3] for x in addend[:3]]
        ),
        "W(affine({})) == elladd(E, W(P), W(P))": edwards.double(p),
        "{} == form(P, z1 * z2)": edwards.extend(vector("c", 4)),
    }
    assert verdicts(setup, *(claim.format(listed(x)) for claim, x in claims.items())) == [True] * 5


class SymbolicForm(edwards.EdwardsForm):
    divide = staticmethod(operator.truediv)


@pytest.mark.parametrize(("name", "sign"), [("Kummer", 1), ("Montgomery", 1), ("Montgomery", -1)])
def test_the_map_from_an_edwards_form_keeps_sums(name, sign):
    line = LINES[name][0]
    form, p, q = SymbolicForm(line, sign), vector("p", 4), vector("q", 4)
    results = (
        edwards.double(p),
        *(edwards.add(p, edwards.to_addend(r, form.d)) for r in (q, [-q[0], q[1], q[2], -q[3]])),
    )
    ys = ", ".join(c[2] / c[3] for c in results)
    setup = f"""
point(x, y) = my(root = Mod(x, x^2 - (y^2 - 1) / ({form.d} * y^2 + 1))); [root, y, 1, root * y]
p = point(v, y1); q = point(w, y2); key(y) = ratio({listed(form.to_line(Gp("y")))})
[kP, kQ, k2, kS, kD] = [key(y) | y <- [y1, y2, {ys}]]"""
    assert ladder_verdicts(line, setup) == [True, True]


def test_fourqs_maps_are_homomorphisms():
    """A map between elliptic curves is one if it keeps the neutral point."""
    setup = f"""
i = ffgen(Mod(1, {P127}) * ('t^2 + 1)); one = i^0
d = {Gp("0") + GROUPS["FourQ"].d}; e = -1 / (d + 1)
point(d) = [Mod(w, w^2 * (d * y^2 + 1) - one * (y^2 - 1)), one, one * y, one]
on(d, C) = (C[3] * C[2])^2 - (C[1] * C[4])^2 == (C[2] * C[4])^2 + d * (C[1] * C[3])^2
is_neutral(C) = C[1] == 0 && C[2] != 0 && C[3] == C[4] && C[4] != 0"""
    maps = [
        (lambda c: endomorphisms.tau(edwards.extend(c)), "d", "e"),
        (endomorphisms.tau_dual, "e", "d"),
        (endomorphisms.psi, f"e^{P127}", "e"),
        (endomorphisms.phi, f"e^{P127}", "e"),
    ]
    claims = []
    for formula, source, target in maps:
        image = listed(formula(vector("c", 4)))
        claims += [f"c = point({source}); on({target}, {image})"]
        claims += [f"c = one * [0, 1, 1, 1]; is_neutral({image})"]
    assert verdicts(setup, *claims) == [True] * 8


@pytest.mark.parametrize(
    ("formula", "square"), [(endomorphisms.psi, 32), (endomorphisms.phi, -80)], ids=["psi", "phi"]
)
def test_fourqs_endomorphisms_multiply_by_their_eigenvalues(formula, square):
    """Being homomorphisms, they do to the whole subgroup what they do to its base."""
    curve, one = GROUPS["FourQ"], Complex(1)
    r, v = 15437785290780909242, 49293975489306344711751403123270296814
    above, below = (
        (4 * (P127 + 1), r) if square == 32 else (4 * (P127 - 1) * r**3, (P127 + 1) ** 2 * v)
    )
    eigenvalue = above * pow(below, -1, curve.order) % curve.order
    assert (eigenvalue**2 - square) % curve.order == 0
    there = endomorphisms.tau([*curve.base, one])
    e, g, h, f = endomorphisms.tau_dual(formula([Complex(c.re) - Complex(0, c.im) for c in there]))
    assert (e / g, h / f) == curve.multiply(eigenvalue, curve.base)


# ---- Verifying under a key seen once: docs/eddsa.md's argument rests on these ----

ONCE = "N(a, b, c) = (a * b + 1) * (a + b) + 2 * A * a * b - (a - b)^2 * c\n"


def test_three_u_fix_the_product_of_two_v():
    """On B v^2 = u^3 + A u^2 + u, which is y^2 = x^3 + A B x^2 + B^2 x for (B u, B^2 v)."""
    setup = """
f(u) = u^3 + A * u^2 + u
B = f(u1); E = ellinit([0, A * B, 0, B^2, 0])
P = [B * u1, B^2]; Q = [B * u2, B^2 * Mod(w, w^2 - f(u2) / B)]
U(R) = R[1] / B
V(R) = R[2] / B^2
S = elladd(E, P, Q)"""
    claims = [
        "N(U(P), U(Q), U(S)) == 2 * B * V(P) * V(Q)",
        "N(U(P), U(P), anything) == 2 * B * V(P)^2",
        "N(U(S), U(P), U(Q)) == -2 * B * V(S) * V(P)",
        "N(U(P), U(Q), U(ellsub(E, P, Q))) == 2 * B * V(P) * V(Q)",  # a planted fault
    ]
    assert verdicts(ONCE + setup, *claims) == [True] * 3 + [False]


def test_the_relation_as_the_c_computes_it():
    """generator/curves/eddsa/once.py, relation(): on fractions, and with one product fewer."""
    setup = """
left = ax * bz; right = bx * az; term = left + right
r = (((ax + az) * (bx + bz) - term) * term + 2 * A * left * right) * cz - (left - right)^2 * cx"""
    claim = "r == N(ax / az, bx / bz, cx / cz) * az^2 * bz^2 * cz"
    assert verdicts(ONCE + setup, claim) == [True]


def test_ed448_s_map_to_its_form():
    """A rational map that keeps the neutral point keeps sums. A part of order 4 leaves one of 2."""
    setup = """
d = 1 + c^2 / 4; A = 2 - 4 * d; e = (2 - A) / (2 + A)
form(R) = my([x, y] = R); [c * x * y / (2 - x^2 - y^2), (y^2 - x^2) / (y^2 + x^2)]
P = [Mod(w, w^2 - (y1^2 - 1) / (d * y1^2 - 1)), y1]; F = form(P)"""
    claims = [
        "F[2]^2 - F[1]^2 == 1 + e * F[1]^2 * F[2]^2",
        "(1 + F[2]) / (1 - F[2]) == P[2]^2 / P[1]^2",
        "[form(R) | R <- [[0, 1], [0, -1], [1, 0], [-1, 0]]] == [[0, 1], [0, 1], [0, -1], [0, -1]]",
    ]
    assert verdicts(setup, *claims) == [True] * 3
