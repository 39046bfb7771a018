"""The prime fields' stages on whole words. An element need not be below p: see element_limits()."""

from __future__ import annotations

import operator
from typing import Any

from model.ladders import Kummer

from ..contract import Case, Contract, Elements, Exact, Input, Loop, Output, Place, limbs
from ..fields import prime_field
from ..terms import COUNT, WORD
from . import routines
from .prime import CURVES
from .words import ON_WORDS, VERDICT, function, users, word_count

PRIMES = {curve.row.field.name: curve.p for curve in CURVES.values()}
PRIME = rf"kummer_({'|'.join(PRIMES)})"
HEADROOM_BITS = 8


def _words(p: int) -> int:
    return word_count(p.bit_length())


def element_limits(p: int) -> list[int]:
    """An element has at most HEADROOM_BITS more bits than p, and no more words."""
    return [
        *[WORD] * (_words(p) - 1),
        min(WORD >> -p.bit_length() % 64 << HEADROOM_BITS | 255, WORD),
    ]


def element(name: str, p: int) -> Input:
    return Input(name, 8 * _words(p), limits=element_limits(p))


def place(name: str, p: int) -> Place:
    return limbs(prime_field(p), name, 0, _words(p), 64)


def _giving_an_element(name: str, inputs: list[Any], start: Any, *loops: Loop) -> Contract:
    p = PRIMES[name]
    r = Output("r", 8 * _words(p), limits=element_limits(p))
    return Contract(
        users(name), prime_field(p), [r, *inputs], lambda _: [place("r", p)], start, loops
    )


@routines(rf"{PRIME}_(add|sub|mul)_{ON_WORDS}")
def arithmetic(name: str, job: str) -> Contract:
    p = PRIMES[name]

    def start(case: Case) -> Elements:
        return [getattr(operator, job)(*(case.element(place(each, p)) for each in "ab"))]

    return _giving_an_element(name, [element("a", p), element("b", p)], start)


@routines(rf"{PRIME}_square_{ON_WORDS}")
def square(name: str) -> Contract:
    """r = a^(2^count)"""
    p, loop = PRIMES[name], Loop(COUNT, lambda _, r: [r[0] * r[0]])
    inputs = [element("a", p), COUNT]
    return _giving_an_element(name, inputs, lambda case: [case.element(place("a", p))], loop)


@routines(rf"{PRIME}_from_limbs_(\d+)x(\d+)_by(\d+)_{ON_WORDS}")
def from_limbs(name: str, *layout: str) -> Contract:
    """Limbs of any size, `stride` words apart."""
    count, radix, stride = map(int, layout)
    source = limbs(prime_field(PRIMES[name]), "limbs", 0, count, radix, 8 * stride)
    inputs = [Input("limbs", 8 * stride * (count - 1) + 8, stride=stride)]
    return _giving_an_element(name, inputs, lambda case: [case.element(source)])


@routines(rf"{PRIME}_to_limbs_(\d+)x(\d+)_by(\d+)_{ON_WORDS}")
def to_limbs(name: str, *layout: str) -> Exact:
    """Of as many of a's low bits as p has."""
    p, (count, radix, stride) = PRIMES[name], map(int, layout)

    def digits(a: Any) -> list[Any]:
        return [(a % 2 ** p.bit_length() >> radix * i) % 2**radix for i in range(count)]

    output = Output("limbs", 8 * stride * (count - 1) + 8, stride=stride)
    return function(name, digits, output, _words(p))


@routines(rf"{PRIME}_reduce_{ON_WORDS}")
def reduce(name: str) -> Exact:
    p = PRIMES[name]
    return function(name, lambda a: a % p, _words(p), element("a", p))


@routines(rf"{PRIME}_is_reduced_{ON_WORDS}")
def is_reduced(name: str) -> Exact:
    p = PRIMES[name]
    return function(name, lambda a: a < p, VERDICT, _words(p))


@routines(rf"kummer_(\w+)_is_neutral_{ON_WORDS}")
def is_neutral(symbol: str) -> Exact | None:
    """Whether a is the neutral point's coordinate, or 0."""
    if not isinstance(line := CURVES.get(symbol), Kummer):
        return None
    neutral = line.affine(line.neutral)
    return function(symbol, lambda a: (a == 0) | (a == neutral), VERDICT, _words(line.p))
