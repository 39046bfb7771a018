"""Reads a sum of limbs as a polynomial in earlier field elements, exactly.

Put in the definitions of the atoms, with coefficients in the field. If the reduction is right,
every quotient cancels, and what remains is a quadratic form in limbs. Write that as a sum of as
few products of linear forms as possible. Those forms are then combinations of whole field
elements, so their own quotients cancel too, and they are read in the same way. It ends at the
inputs and the loop's state, where each new linear form becomes a variable.

Each step replaces an expression by an equal one. Finding the *fewest* products matters only for
the proof to succeed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from heapq import heapify, heappop, heappush
from typing import Any

from .domains.base import ONE, Atom, Chosen, Defined, Product, Quotient
from .fields import Element, Field, Polynomial
from .refusal import Refusal

Vector = dict[Any, Element]  # no coefficient is zero
Quadratic = dict[tuple[int, int], Element]  # of x_i x_j, with i <= j


class Uncancelled(Refusal):
    """A quotient is left in a result."""


def add_multiple(total: Vector, vector: Vector, factor: Element) -> None:
    for key, c in vector.items():
        c = total[key] + factor * c if key in total else factor * c
        if c.is_zero():
            total.pop(key, None)
        else:
            total[key] = c


def _add_product(total: Quadratic, left: Vector, right: Vector) -> None:
    for i, c in left.items():
        add_multiple(total, {(i, j) if i <= j else (j, i): d for j, d in right.items()}, c)


def _derivative(form: Quadratic, i: int) -> Vector:
    result = {
        b if a == i else a: c + c if a == b else c for (a, b), c in form.items() if i in (a, b)
    }
    return {j: c for j, c in result.items() if not c.is_zero()}


def fewest_products(form: Quadratic, field: Field) -> list[tuple[Vector, Vector]]:
    """Lagrange's reduction: takes away a product that removes a variable, until nothing is left."""
    form, products = dict(form), []
    while form:
        # Squares come first, except in characteristic 2, where they are left to the end.
        i, j = next(
            (key for key in form if (key[0] == key[1]) != field.is_binary), next(iter(form))
        )
        if i == j and field.is_binary:
            left = right = {i: c.sqrt() for (i, _), c in form.items()}
        else:
            scale = 1 / (4 * form[i, j] if i == j else form[i, j])
            left = {k: scale * c for k, c in _derivative(form, i).items()}
            right = _derivative(form, j)
        products.append((left, right))
        _add_product(form, {k: -c for k, c in left.items()}, right)
    return products


class Basis:
    """Independent vectors, found by Gaussian elimination. A pivot is a row's highest key."""

    def __init__(self, height: Callable[[Any], int] = lambda atom: atom.serial) -> None:
        self.height = height
        self.rows: list[tuple[Any, Element, Vector]] = []  # pivot, 1 / its coefficient, vector

    def reduce(self, vector: Vector) -> tuple[Vector, Vector]:
        """The vector, as multiples of rows and a rest."""
        coordinates, rest = {}, dict(vector)
        for index, (pivot, inverse, row) in enumerate(self.rows):
            if pivot in rest:
                coordinates[index] = rest[pivot] * inverse
                add_multiple(rest, row, -coordinates[index])
        return coordinates, rest

    def append(self, row: Vector) -> int:
        pivot = max(row, key=self.height)
        self.rows.append((pivot, 1 / row[pivot], row))
        return len(self.rows) - 1

    def coordinates(self, vector: Vector, one: Element) -> Vector:
        """The vector as multiples of rows, with a new row if it takes one."""
        coordinates, rest = self.reduce(vector)
        return coordinates | {self.append(rest): one} if rest else coordinates


class Algebra:
    """For one case of the secret bits."""

    def __init__(self, field: Field, is_set: Callable[[Hashable], bool]) -> None:
        self.field, self.is_set, self.one = field, is_set, field.constant(1)
        self.variables = Basis()
        self.values: dict[int, Polynomial] = {}  # of some variables, in terms of the others
        self.solved = Basis()  # so that no product is read twice
        self.solutions: list[Polynomial] = []
        self.abbreviations = Basis(height=len)  # row i is a polynomial, called variable -1 - i

    def polynomial(self, vector: Vector) -> Polynomial:
        return self._read(self._expand(vector))

    def abbreviate(self, polynomial: Polynomial) -> Polynomial:
        """The same, in new variables that stand for it from now on. This keeps degrees low."""
        coordinates = self.abbreviations.coordinates(polynomial.terms, self.one)
        return Polynomial(self.field, {(-1 - i,): c for i, c in coordinates.items()})

    def substitute(self, variable: Polynomial, value: Polynomial) -> None:
        """From now on, this variable is read as that value."""
        monomials = list(variable.terms)
        if len(monomials) != 1 or len(monomials[0]) != 1 or variable.terms[monomials[0]] != 1:
            raise Refusal("an element that is assumed to have a value is not a free variable")
        self.values[monomials[0][0]] = value

    def _expand(self, vector: Vector) -> Vector:
        """Replaces names and choices, newest first, so that each is met once."""
        constant, total = self.field.constant, dict(vector)
        waiting = [(-atom.serial, atom) for atom in total if isinstance(atom, Defined | Chosen)]
        heapify(waiting)
        while waiting:
            name = heappop(waiting)[1]
            factor = total.pop(name)
            if factor.is_zero():
                continue
            if isinstance(name, Chosen):
                form = name.if_set if self.is_set(name.bit) else name.if_clear
            else:
                form = name.form
            for atom, c in form.items():
                share = factor if c == 1 else factor * constant(c)
                if atom in total:
                    total[atom] += share
                else:
                    total[atom] = share
                    if isinstance(atom, (Defined, Chosen)):
                        heappush(waiting, (-atom.serial, atom))
        return {atom: c for atom, c in total.items() if not c.is_zero()}

    def _read(self, vector: Vector) -> Polynomial:
        coordinates, rest = self.solved.reduce(vector)
        total = self._solve(rest)
        if any(isinstance(atom, Product) for atom in rest):
            self.solved.append(rest)
            self.solutions.append(total)
        for index, c in coordinates.items():
            total += self.solutions[index] * c
        return total if self.abbreviations.reduce(total.terms)[1] else self.abbreviate(total)

    def _solve(self, vector: Vector) -> Polynomial:
        if lost := [atom for atom in vector if isinstance(atom, Quotient)]:
            culprit = min(lost, key=lambda atom: atom.serial).instruction
            raise Uncancelled("the bits that are split off here do not cancel", culprit)
        linear = {atom: c for atom, c in vector.items() if type(atom) is Atom and atom is not ONE}
        variables = self.variables.coordinates(linear, self.one)
        free = (i for i in variables if i not in self.values)
        total = Polynomial(self.field, {(i,): variables[i] for i in free}) + vector.get(ONE, 0)
        for i in variables.keys() & self.values:
            total += self.values[i] * variables[i]
        for left, right in self._factorise(vector):
            total += self._read(left) * self._read(right)
        return total

    def _factorise(self, vector: Vector) -> list[tuple[Vector, Vector]]:
        """The vector's products, regrouped."""
        names: dict[int, Defined] = {}
        by_name: Quadratic = {}
        for atom, c in vector.items():
            if isinstance(atom, Product):
                i, j = atom.left.serial, atom.right.serial
                names[i], names[j] = atom.left, atom.right
                by_name[min(i, j), max(i, j)] = c
        # Names may depend on each other, like Karatsuba's sums. So reduce again, over a true basis.
        basis = Basis()
        by_row: Quadratic = {}
        for pair in fewest_products(by_name, self.field):
            factors = (self._expand({names[i]: c for i, c in side.items()}) for side in pair)
            _add_product(by_row, *[basis.coordinates(factor, self.one) for factor in factors])

        def of_atoms(side: Vector) -> Vector:
            total: Vector = {}
            for index, c in side.items():
                add_multiple(total, basis.rows[index][2], c)
            return total

        return [(of_atoms(a), of_atoms(b)) for a, b in fewest_products(by_row, self.field)]
