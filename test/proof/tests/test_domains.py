"""On random programs, every rewriting, bound and form agrees with plain arithmetic."""

from functools import cache

import pytest

from proof import terms
from proof.domains import intervals
from proof.domains.base import ONE, Chosen, Defined, Product
from proof.domains.carryless import Carryless
from proof.domains.integers import Integers
from proof.domains.intervals import Floor
from proof.refusal import Refusal
from proof.terms import MEANINGS, WORD, Term

from .concrete import awkward_word, value_of

pytestmark = pytest.mark.any_openssl

SHIFTS = [0, 1, 2, 12, 28, 32, 51, 52, 62, 63, 64]
LIMITS = [1, 2**28, 2**32 - 1, 2**51 + 5, 2**63 - 1, WORD]
SHARED_STEPS = ["shl", "shr", "low", "or", "and", "choice"]
INTEGER_STEPS = ["add", "sub", "mul", "chain", "chain", "fold", "top", "karatsuba", "not"]
INTEGER_STEPS += SHARED_STEPS
CARRYLESS_STEPS = ["xor", "xor", "clmul", *SHARED_STEPS]


class Program:
    """Each value is a term, with what it must be for each of several inputs."""

    def __init__(self, rng, steps):
        Term.made.clear()
        self.rng = rng
        limits = dict(enumerate(rng.choices(LIMITS, k=4)))
        self.inputs = [
            {i: awkward_word(rng, x) for i, x in limits.items()}
            | {b: rng.random() < 0.5 for b in "ab"}
            for _ in range(6)
        ]
        self.values = [
            (terms.leaf("input", i, x.bit_length(), x), [given[i] for given in self.inputs])
            for i, x in limits.items()
        ]
        self.flag = self.constant(0)
        for step in rng.choices(steps, k=14):
            self.values.append(self.step(step, *rng.choices(self.values[-6:], k=2)))

    @staticmethod
    def constant(number):
        return number, [number] * 6

    def apply(self, op, a, b):
        b = self.constant(b) if isinstance(b, int) else b
        return terms.apply(op, a[0], b[0]), list(map(MEANINGS[op], a[1], b[1]))

    def step(self, step, a, b):
        apply, rng = self.apply, self.rng
        b = self.constant(awkward_word(rng)) if rng.random() < 0.15 else b
        if step in ("add", "sub"):
            return apply("wrap", apply(step, a, b), 64)
        if step in ("mul", "clmul"):
            halves = ("wrap", "carry") if step == "mul" else ("low", "shr")
            self.values.append(apply(halves[1], apply(step, a, b), 64))
            return apply(halves[0], apply(step, a, b), 64)
        if step == "chain":
            op = rng.choice(["add", "sub"])
            total = apply(op, apply(op, a, b), self.flag)
            self.flag = apply(
                "low", apply("mul", apply("carry", total, 64), 1 if op == "add" else -1), 1
            )
            self.values.append(self.flag)
            return apply("wrap", total, 64)
        if step == "fold":  # the carry comes back in, which may or may not carry again
            op = rng.choice(["add", "sub"])
            total = apply(op, a, apply("shr", b, rng.choice([0, 1])))
            again = apply("add", apply("wrap", total, 64), apply("carry", total, 64))
            return apply("wrap", again, 64)
        if step == "top":  # the same on 63 bits, where the carry may or may not settle the top bit
            x, y, op = apply("low", a, 63), apply("low", b, rng.choice([63, 63, 64])), "sub"
            if rng.random() < 0.5:
                x, op = apply("or", x, 2**63), "add"
            total = apply(op, apply(op, x, y), self.flag)
            again = apply("add", apply("wrap", total, 64), apply("carry", total, 64))
            return apply(rng.choice(["low", "shr"]), apply("wrap", again, 64), 63)
        if step == "karatsuba":
            x, y = apply("low", a, 30), apply("low", b, 30)
            total = apply("add", x, y)
            difference = apply("wrap", apply("sub", apply("mul", x, x), apply("mul", y, y)), 64)
            return apply("wrap", apply("sub", apply("mul", total, total), difference), 64)
        if step == "choice":
            bit = rng.choice("ab")
            numbers = [x if given[bit] else y for given, x, y in zip(self.inputs, a[1], b[1])]
            return terms.choice(bit, a[0], b[0]), numbers
        bits = rng.choice(SHIFTS)
        if step == "or":
            return apply("or", apply("shr", a, 64 - bits), apply("low", apply("shl", b, bits), 64))
        if step == "and":
            return apply("and", a, rng.choice([38, WORD << bits & WORD, 0xFF00]))
        operand = {"not": WORD, "xor": b}.get(step, bits)
        return apply("low", apply("xor" if step == "not" else step, a, operand), 64)


def evaluator(domain, given):
    """The value of a form. It also checks the interval of each atom that it meets."""
    is_binary = isinstance(domain, Carryless)
    plus, times = (MEANINGS[op] for op in (("xor", "clmul") if is_binary else ("add", "mul")))
    inputs = {
        next(iter(domain.form(number))): given[term.name]
        for term, number in domain.known.items()
        if term.op == "input"
    }

    def of_form(form):
        total = 0
        for atom, c in form.items():
            total = plus(total, times(of_atom(atom), c))
        return total

    @cache
    def of_atom(atom):
        if isinstance(atom, Defined):
            value = of_form(atom.form)
        elif isinstance(atom, Chosen):
            value = of_form(atom.if_set if given[atom.bit] else atom.if_clear)
        elif isinstance(atom, Product):
            value = times(of_atom(atom.left), of_atom(atom.right))
        elif isinstance(atom, Floor):
            value = of_form(atom.dividend.form) >> atom.bits
        elif atom is ONE or atom in inputs:
            value = inputs.get(atom, 1)
        else:
            whole, cut = next(key for key, known in domain.quotients.items() if known is atom)
            value = of_atom(whole) >> cut
        assert atom.low <= value <= atom.high
        return value

    return of_form


def check_programs(kind, steps, rng, count):
    checked = 0
    for _ in range(count):
        program, domain = Program(rng, steps), kind()
        for term, numbers in program.values:
            assert [value_of(term, given) for given in program.inputs] == numbers
        domain.evaluate(term for term, _ in program.values[:4])
        evaluators = [evaluator(domain, given) for given in program.inputs]
        for term, numbers in program.values:
            try:
                (found,) = domain.evaluate([term])
            except Refusal:
                continue
            checked += 1
            assert [of_form(domain.form(found)) for of_form in evaluators] == numbers
            assert getattr(found, "low", 0) <= min(numbers) and max(numbers) <= found.high
    assert checked > 12 * count


@pytest.mark.parametrize("count", [150, pytest.param(1500, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    ("kind", "steps"),
    [(Integers, INTEGER_STEPS), (Carryless, CARRYLESS_STEPS)],
    ids=["integers", "carryless"],
)
def test_forms_and_bounds_hold(kind, steps, count, rng):
    check_programs(kind, steps, rng, count)


def test_a_bound_that_is_one_too_tight_is_noticed(rng, monkeypatch):
    along_carries = intervals._along_carries
    monkeypatch.setattr(
        intervals, "_along_carries", lambda *args: [(x, y - 1) for x, y in along_carries(*args)]
    )
    with pytest.raises(AssertionError):
        check_programs(Integers, INTEGER_STEPS, rng, 1000)


def test_a_wrong_top_bit_is_noticed(rng, monkeypatch):
    right, one = intervals.top_bit_by_cases, Integers().constant(1)
    monkeypatch.setattr(
        intervals, "top_bit_by_cases", lambda word: (bit := right(word)) and one.plus(bit, -1)
    )
    with pytest.raises(AssertionError):
        check_programs(Integers, INTEGER_STEPS, rng, 1000)
