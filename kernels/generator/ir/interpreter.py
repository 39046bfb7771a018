"""What each operation means: as a machine computes it, with sums that wrap and factors cut short.

The tests hold the bounds, and every target's code, against this.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import and_, or_, xor

from .program import IFMA_BITS, WORD, BoundError, Program, Value

Contents = Sequence[int]  # a number for each lane


def carryless_product(x: int, y: int) -> int:
    product = 0
    for bit in range(y.bit_length()):
        product ^= (y >> bit & 1) * x << bit
    return product


def _mapped_bytes(word: int, matrix: int) -> int:
    """Bit i of a byte's image is the parity of what it shares with the matrix's byte 7 - i."""
    rows = matrix.to_bytes(8, "big")
    shared = (octet & row for octet in word.to_bytes(8, "little") for row in rows)
    return sum(bits.bit_count() % 2 << i for i, bits in enumerate(shared))


def _signed(x: int, bits: int = 64) -> int:
    return (x + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _in_one_lane(value: Value, factor_bits: int) -> Callable[..., int] | None:
    """The exact result, before it is cut to the lane's width."""
    bits, half = value.detail, 2**IFMA_BITS

    def product(x: int, y: int) -> int:
        return (x % 2**factor_bits) * (y % 2**factor_bits)

    def shifted_signed(x: int) -> int:
        """The last bit to leave is the carry."""
        return (_signed(x) >> bits & WORD) + ((x >> bits - 1 & 1) << 64)

    def mul_add_signed(low: int, high: int, x: int, y: int) -> int:
        return ((high << 64 | low) + _signed(x) * _signed(y)) % 2**128

    meanings: dict[str, Callable[..., int]] = {
        "copy": lambda x: x,
        "broadcast": lambda x: x,
        "add": lambda x, y: x + y,
        "sub": lambda x, y: x - y,
        "and": and_,
        "or": or_,
        "xor": xor,
        "xor3": lambda x, y, z: x ^ y ^ z,
        "map_bytes": _mapped_bytes,
        "select": lambda if_clear, mask, if_set: if_set if mask else if_clear,
        "shift_left": lambda x: x << bits,
        "shift_left_word": lambda x: x << bits & WORD,
        "shift_right": lambda x: x >> bits,
        "shift_right_signed": shifted_signed,
        "mul": product,
        "mul_low_half": product,
        "mul_words": lambda x, y: x * y,
        "madd_low": lambda total, x, y: total + product(x, y) % half,
        "madd_high": lambda total, x, y: total + product(x, y) // half,
        "add_words": lambda x, y, carry=0: x + y + carry,
        "sub_words": lambda x, y, borrow=0: x - y - borrow,
        "mul_wide": lambda x, y: x * y,
        "mul_add_signed": mul_add_signed,
        "mul_signed_halves": lambda x, y: _signed(x, 32) * _signed(y, 32),
        "take_top_bit": lambda x: x % 2**63 + (bits << 63) + (x >> 63 << 64),
        "move_if": lambda old, new, carry: new if carry == value.detail else old,
        "funnel": lambda low, high: (high << 64 | low) >> bits,
    }
    return meanings.get(value.op)


def _across_lanes(value: Value, args: Sequence[Contents]) -> Contents:
    a, b, detail = args[0], args[-1], value.detail
    pairs = range(0, len(a), 2)

    def merged(new: Contents) -> Contents:
        return [(new if i in detail[0] else a)[i] for i in range(len(a))]

    def carryless(k: int) -> Contents:
        return divmod(carryless_product(a[k + detail[0]], b[k + detail[1]]), 2**64)[::-1]

    def picked(k: int) -> Contents:
        return (a if k < len(a) // 2 else b)[2 * detail[k // 2] :][:2]

    def octets(words: Contents) -> bytes:
        return b"".join(word.to_bytes(8, "little") for word in words)

    def pair_of(sixteen: Sequence[int]) -> Contents:
        return divmod(int.from_bytes(bytes(sixteen), "little"), 2**64)[::-1]

    def looked_up(k: int) -> Contents:
        table = octets(a[k : k + 2])
        return pair_of([0 if index >> 7 else table[index % 16] for index in octets(b[k : k + 2])])

    def interleaved(k: int) -> Contents:
        sides = octets([a[k + detail]]), octets([b[k + detail]])
        return pair_of([octet for both in zip(*sides) for octet in both])

    def slid(k: int, down: int) -> Contents:
        return pair_of((bytes(16) + octets(a[k : k + 2]) + bytes(16))[16 + down :][:16])

    meanings: dict[str, Callable[[], Contents]] = {
        "bytes_up": lambda: [x for k in pairs for x in slid(k, -detail)],
        "bytes_down": lambda: [x for k in pairs for x in slid(k, detail)],
        "lane": lambda: [a[detail]] * len(a),
        "permute": lambda: [a[i] for i in detail],
        "permute_by": lambda: [b[halves % 2**32 // 2] for halves in a],
        "permute_into": lambda: merged([b[i] for i in detail[1]]),
        "blend": lambda: merged(b),
        "add_into": lambda: merged([x + y for x, y in zip(args[1], b)]),
        "sub_into": lambda: merged([x - y for x, y in zip(args[1], b)]),
        "pair_up": lambda: [x for k in pairs for x in (a[k + detail[0]], b[k + detail[1]])],
        "pick_pairs": lambda: [x for k in pairs for x in picked(k)],
        "carryless": lambda: [x for k in pairs for x in carryless(k)],
        "look_up_bytes": lambda: [x for k in pairs for x in looked_up(k)],
        "interleave_bytes": lambda: [x for k in pairs for x in interleaved(k)],
    }
    return meanings[value.op]()


class Interpreter:
    """Runs a program. It raises BoundError if a value leaves the bounds that it was given.

    An argument is a count, or an array of bytes with the offset that the pointer starts at.
    """

    def __init__(
        self, program: Program, arguments: Mapping[str, int | tuple[bytearray, int]]
    ) -> None:
        self.program, self.lanes = program, program.target.lanes
        self.counts = {name: x for name, x in arguments.items() if isinstance(x, int)}
        self.pointers = {name: x for name, x in arguments.items() if isinstance(x, tuple)}
        self.contents: dict[Value, Contents] = {}
        self.exact: dict[Value, Contents] = {}

    def _every_lane(self, lanes: Contents) -> Contents:
        return list(lanes) * (self.lanes // len(lanes))

    def __getitem__(self, value: Value) -> Contents:
        return self._every_lane(value.detail) if value.op == "constant" else self.contents[value]

    def _set(self, value: Value, lanes: Contents) -> None:
        self.exact[value] = lanes
        self.contents[value] = lanes = [x & self.program.capacity for x in lanes]
        for low, x, high in zip(self._every_lane(value.low), lanes, self._every_lane(value.high)):
            if not low <= x <= high:
                raise BoundError(f"{value.op} gave {x:#x}, outside {low:#x}..{high:#x}")

    def _access(self, value: Value) -> Contents:
        """A load or a store, of little-endian numbers."""
        op, (array, start) = value.op, self.pointers[value.detail[0]]
        size = 1 if "mask" in op else 16 if "double" in op else 8
        stride = 0 if op in ("load_all", "load_mask") else size
        places = [start + value.detail[1] + stride * i for i in range(self.lanes)]
        if places[0] < 0 or places[-1] + size > len(array):
            raise IndexError(f"{op} outside {value.detail[0]}")
        if value.args:
            for at, x in zip(places, self[value.args[0]]):
                array[at : at + size] = x.to_bytes(size, "little")
            return [0] * self.lanes
        numbers = [int.from_bytes(array[at : at + size], "little") for at in places]
        return [x * (WORD // 0xFF) for x in numbers] if "mask" in op else numbers

    def _evaluate(self, value: Value) -> Contents:
        if value.op.startswith(("load", "store")):
            return self._access(value)
        if value.op in ("carry", "high_word"):
            return [abs(x >> 64) for x in self.exact[value.args[0]]]
        args = [self[arg] for arg in value.args]
        meaning = _in_one_lane(value, self.program.target.factor_bits)
        return list(map(meaning, *args)) if meaning else _across_lanes(value, args)

    def _assign(self, state: Sequence[Value], values: Sequence[Value]) -> None:
        for variable, lanes in list(zip(state, map(self.__getitem__, values))):
            self._set(variable, lanes)

    def run(self) -> None:
        for block in self.program.blocks:
            rounds = self.counts[block.count] if isinstance(block.count, str) else block.count
            self._assign(block.state, block.initial)
            for _ in range(rounds or 1):
                for value in block.code:
                    self._set(value, self._evaluate(value))
                self._assign(block.state, block.following)
                for name, stride in block.strides.items():
                    self.pointers[name] = self.pointers[name][0], self.pointers[name][1] + stride
