"""GF(2^127 - 1) in x86-64's integer registers, with MULX.

Every number carries its largest possible value through the instructions as they are written, so a
carry that could be lost stops the build.
"""

from __future__ import annotations

from dataclasses import dataclass

from .curve import P

# rdx is MULX's operand, rdi and rsi are left for pointers, and rbp holds the frame.
POOL = ("rax", "rcx", "r8", "r9", "r10", "r11", "rbx", "r12", "r13", "r14", "r15")
CALLEE_SAVED = ("rbx", "r12", "r13", "r14", "r15")
WORD = 2**64


@dataclass(frozen=True)
class Number:
    """Words in registers or memory, lowest first. An operation uses up its operands' registers."""

    words: tuple[str, ...]
    maximum: int = P
    negated: bool = False  # stands for p minus the words; only a product's first factor may be

    def __post_init__(self) -> None:
        if self.maximum >= WORD ** len(self.words):
            raise OverflowError(f"{self.maximum:#x} does not fit {len(self.words)} words")

    def __neg__(self) -> Number:
        return Number(reduced(self).words, P, not self.negated)

    def word_maximum(self, i: int) -> int:
        return min(self.maximum // WORD**i, WORD - 1)


def reduced(a: Number) -> Number:
    if a.maximum > P:
        raise OverflowError(f"{a.maximum:#x} is above p")
    return a


def memory(address: str) -> Number:
    """Holds at most p, as Code.store() sees to."""
    return Number((f"[{address}]", f"[{address} + 8]"))


class Code:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.free = list(POOL)
        self.used: set[str] = set()

    def emit(self, *lines: str) -> None:
        self.lines += [line if line.endswith(":") else f"    {line}" for line in lines]

    def take(self) -> str:
        self.used.add(self.free[0])
        return self.free.pop(0)

    def release(self, *words: str) -> None:
        self.free = [name for name in POOL if name in self.free or name in words]

    def copy(self, a: Number) -> Number:
        assert not a.negated
        words = tuple(self.take() for _ in a.words)
        self.emit(*(f"mov {to}, {word}" for to, word in zip(words, a.words, strict=True)))
        return Number(words, a.maximum)

    def own(self, a: Number) -> Number:
        return a if a.words[0] in POOL else self.copy(a)

    def store(self, to: Number, a: Number) -> None:
        a = self.own(reduced(a))
        self.emit(*(f"mov {slot}, {word}" for slot, word in zip(to.words, a.words, strict=True)))
        self.release(*a.words)

    def plus(self, a: Number, b: Number, shift: int = 0, keep: bool = False) -> Number:
        """The integer a + 2^(64 shift) b. With `keep`, b stays in its registers."""
        a = self.own(a)
        for i, word in enumerate(a.words[shift:]):
            self.emit(f"{'adc' if i else 'add'} {word}, {b.words[i] if i < len(b.words) else 0}")
        if not keep:
            self.release(*set(b.words) - set(a.words))
        return Number(a.words, a.maximum + b.maximum * WORD**shift)

    def fold(self, a: Number) -> Number:
        """Moves bit 127 to bit 0."""
        low, high = a.words
        self.emit(f"btr {high}, 63", f"adc {low}, 0", f"adc {high}, 0")
        return Number(a.words, max(P, a.maximum - P))

    def add(self, a: Number, b: Number, keep: bool = False) -> Number:
        return self.fold(self.plus(a, b, keep=keep))

    def sub(self, a: Number, b: Number, keep: bool = False) -> Number:
        """A negative difference gains 2^128 by wrapping, then loses 2^127 and 1."""
        low, high = self.own(reduced(a)).words
        self.emit(f"sub {low}, {reduced(b).words[0]}", f"sbb {high}, {b.words[1]}")
        self.emit(f"sbb {low}, 0", f"sbb {high}, 0", f"and {high}, [top_word_of_p]")
        if not keep:
            self.release(*b.words)
        return Number((low, high))

    def twice(self, a: Number) -> Number:
        a = self.own(a)
        return self.plus(a, a)

    def _row(self, a: Number, i: int, b: Number) -> list[Number]:
        """Word i of a, times each word of b."""
        self.emit(f"mov rdx, {a.words[i]}")
        if a.negated:
            self.emit("xor rdx, [top_word_of_p]" if i else "not rdx")
        self.release(a.words[i])
        return [self._mulx(word, a.word_maximum(i) * b.word_maximum(j))
                for j, word in enumerate(b.words)]  # fmt: skip

    def _mulx(self, word: str, maximum: int) -> Number:
        low, high = self.take(), self.take()
        self.emit(f"mulx {high}, {low}, {word}")
        return Number((low, high), maximum)

    def product(self, a: Number, b: Number, onto: Number | None = None) -> Number:
        """The integer a b + onto, in four words."""
        low, cross = self._row(a, 0, b)
        if onto is not None:  # the carry waits for the high product: MULX leaves the flags alone
            assert not a.negated
            self.emit(
                f"add {onto.words[0]}, {low.words[0]}", f"adc {onto.words[1]}, {low.words[1]}"
            )
            self.release(*low.words)
        other_cross, high = self._row(a, 1, b)
        self.release(*b.words)
        outer = low.maximum + high.maximum * WORD**2
        if onto is None:
            total = Number(low.words + high.words, outer)
        else:
            self.emit(*(f"adc {x}, {y}" for x, y in zip(onto.words[2:], high.words, strict=True)))
            self.release(*high.words)
            total = Number(onto.words, onto.maximum + outer)
        if cross.maximum + other_cross.maximum < WORD**2:
            return self.plus(total, self.plus(cross, other_cross), 1)
        return self.plus(self.plus(total, cross, 1), other_cross, 1)

    def reduce(self, a: Number) -> Number:
        """From four words to [0, p]: adds bits 0 to 126, bits 127 to 253, and bit 254."""
        w0, w1, w2, w3 = a.words
        above = Number((w2, w3), a.maximum >> 127)
        self.emit(f"btr {w1}, 63", f"adc {w2}, {w2}", f"adc {w3}, {w3}")
        if above.maximum <= P:
            return self.add(Number((w0, w1)), above)
        self.emit(f"btr {w3}, 63", f"adc {w0}, {w2}", f"adc {w1}, {w3}")
        self.release(w2, w3)
        return self.fold(Number((w0, w1), P + max(P, above.maximum - P)))

    def mul(self, a: Number, b: Number) -> Number:
        return self.reduce(self.product(a, b))

    def square(self, a: Number) -> Number:
        """In place, for a in registers. This is all that an exponentiation waits for."""
        low, high = a.words
        cross, top = (self.take(), self.take()), (self.take(), self.take())
        doubled = Number((top[0],), 2 * a.word_maximum(1))
        self.emit(f"lea {top[0]}, [{high} + {high}]", f"mov rdx, {low}")
        self.emit(f"mulx {cross[1]}, {cross[0]}, {top[0]}")
        self.emit(f"mov {top[0]}, {high}", f"mulx {high}, {low}, rdx")
        self.emit(f"mov rdx, {top[0]}", f"mulx {top[1]}, {top[0]}, rdx")
        outer = Number(a.words + top, (WORD - 1) ** 2 + (a.word_maximum(1) * WORD) ** 2)
        return self.reduce(self.plus(outer, Number(cross, (WORD - 1) * doubled.maximum), 1))
