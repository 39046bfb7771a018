"""What a formula may ask of any field. An element is a list of the IR's values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from ..ir.program import Program, Value

Element = list[Value]


class Field(ABC):
    """Arithmetic that records itself in the program `ir`, with an element in each of its lanes."""

    n: int  # the values in an element
    value_bytes: int  # what one of them takes in memory
    scales_uncarried = False  # whether scale() is cheaper on a product than on one of its factors

    def __init__(self, program: Program) -> None:
        self.ir = program

    @abstractmethod
    def constant(self, value: int) -> Element: ...

    @abstractmethod
    def add(self, a: Element, b: Element) -> Element: ...

    @abstractmethod
    def sub(self, a: Element, b: Element) -> Element: ...

    @abstractmethod
    def mul(self, a: Element, b: Element) -> Element: ...

    def square(self, a: Element) -> Element:
        return self.mul(a, a)

    def cross_products(self, a: Element, b: Element, c: Element, d: Element) -> list[Element]:
        """ac, bd, da and bc. Each factor serves twice, which may save a field some work."""
        return [self.mul(a, c), self.mul(b, d), self.mul(d, a), self.mul(b, c)]

    def negate(self, a: Element) -> Element:
        return self.sub(self.constant(0), a)

    def scale(self, a: Element, factor: int) -> Element:
        """a times a small constant."""
        return self.mul(a, self.constant(factor))

    def carry(self, a: Element) -> Element:
        """The same element, within ceilings(). Products do this themselves where they must."""
        return a

    @abstractmethod
    def ceilings(self) -> list[int]:
        """The most that each value of a carried element can be."""

    def bias(self, floor: Sequence[int]) -> list[int]:
        """A form of zero whose values are at least `floor`. Only limbs have one."""
        raise NotImplementedError

    def select(self, mask: Value, if_set: Element, if_clear: Element) -> Element:
        return [self.ir.select(mask, x, y) for x, y in zip(if_set, if_clear)]

    def swap_if(self, mask: Value, a: Element, b: Element) -> tuple[Element, Element]:
        pairs = [(self.ir.select(mask, y, x), self.ir.select(mask, x, y)) for x, y in zip(a, b)]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    # ---- Arrays of carried elements ----

    @property
    def size(self) -> int:
        """The bytes of an element."""
        return self.n * self.value_bytes

    def load(self, pointer: str, index: int = 0) -> Element:
        load = self.ir.load_double if self.ceilings()[0] >> 64 else self.ir.load
        offsets = range(index * self.size, (index + 1) * self.size, self.value_bytes)
        return [load(pointer, offset, high) for offset, high in zip(offsets, self.ceilings())]

    def store(self, pointer: str, *elements: Element) -> None:
        """All is worked out before anything is written, so the array may be an input too."""
        values = [value for a in elements for value in zip(self.carry(a), self.ceilings())]
        for i, (value, high) in enumerate(values):
            self.ir.store(pointer, i * self.value_bytes, value, high)

    # ---- Loops over elements ----

    def elements(self, values: Sequence[Value]) -> list[Element]:
        return [list(values[i : i + self.n]) for i in range(0, len(values), self.n)]

    def loop(
        self,
        count: int | str,
        initial: Sequence[Element],
        body: Callable[[list[Element]], Iterable[Element]],
        strides: dict[str, int],
    ) -> list[Element]:
        """Program.loop(), where the state is a list of elements."""

        def flat(state: Iterable[Element]) -> list[Value]:
            return [value for element in state for value in element]

        def step(values: list[Value]) -> list[Value]:
            return flat(map(self._between_rounds, body(self.elements(values))))

        start = flat(map(self._between_rounds, initial))
        guess = self._first_guess() * len(initial)
        return self.elements(self.ir.loop(count, start, step, strides, guess))

    def _between_rounds(self, a: Element) -> Element:
        return self.carry(a)

    def _first_guess(self) -> list[int]:
        return self.ceilings()
