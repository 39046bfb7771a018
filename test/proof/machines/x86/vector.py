"""The meaning of instructions on vector and mask registers, which are lists of 64-bit words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ... import terms
from ...refusal import Refusal
from ...terms import (
    WORD,
    Value,
    add,
    and_,
    field,
    join,
    low,
    mul,
    or_,
    pick,
    shl,
    shr,
    sub,
    wrap,
    xor,
)
from .cpu import X86, Memory, Operand, Register, Vector, Words, means
from .integer import sign_extended

# Under any other MXCSR, some Intel CPUs may finish a vector multiplication late for some operands.
STEADY_MXCSR = 0x1FBF


# ---- Control ----


@means("stmxcsr")
def stmxcsr(cpu: X86, to: Memory) -> None:
    cpu.set(to, low(cpu.cells["mxcsr"], 32))


@means("ldmxcsr")
def ldmxcsr(cpu: X86, source: Memory) -> None:
    value, callers = cpu.get(source), terms.leaf("junk", "mxcsr")
    if value not in (STEADY_MXCSR, low(callers, 32)):
        raise Refusal("MXCSR must be the caller's, or 0x1FBF")
    if cpu.cells["mxcsr"] == STEADY_MXCSR and cpu.cells["multiplying"] != 0:
        raise Refusal("constant time: a fence must end the multiplications before MXCSR changes")
    cpu.cells["mxcsr"] = value if value == STEADY_MXCSR else callers
    cpu.cells["steady"] = 0


@means("lfence")
def lfence(cpu: X86) -> None:
    cpu.cells["steady"] = int(cpu.cells["mxcsr"] == STEADY_MXCSR)
    cpu.cells["multiplying"] = 0


@means("vzeroupper")
def vzeroupper(cpu: X86) -> None:
    cpu.cells.update({f"zmm{n}[{i}]": 0 for n in range(16) for i in range(2, 8)})


# ---- Word by word ----


def wordwise(operation: Callable[..., Value], cpu: X86, to: Vector, *sources: Operand) -> None:
    cpu.write(to, list(map(operation, *map(cpu.read, sources))))


def multiply(operation: Callable[..., Value], cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    if cpu.cells["steady"] != 1:
        raise Refusal("constant time: a multiplication needs MXCSR at 0x1FBF, and then a fence")
    cpu.cells["multiplying"] = 1
    wordwise(operation, cpu, to, to, a, b)


def _product_52(a: Value, b: Value) -> Value:
    return mul(low(a, 52), low(b, 52))


for mnemonics, operation in {
    "vpaddq": lambda a, b: wrap(add(a, b)),
    "vpsubq": lambda a, b: wrap(sub(a, b)),
    "vpand vpandq": and_,
    "vpandn vpandnq": lambda a, b: and_(xor(a, WORD), b),
    "vpor vporq": or_,
    "vpxor vpxorq": xor,
}.items():
    means(*mnemonics.split(), maskable=True)(partial(wordwise, operation))

for mnemonic, product in {
    "vpmuludq": lambda _, a, b: mul(low(a, 32), low(b, 32)),
    "vpmuldq": lambda _, a, b: wrap(mul(*(sign_extended(low(x, 32), 32, 64) for x in (a, b)))),
    "vpmullq": lambda _, a, b: wrap(mul(a, b)),
    "vpmadd52luq": lambda total, a, b: wrap(add(total, low(_product_52(a, b), 52))),
    "vpmadd52huq": lambda total, a, b: wrap(add(total, shr(_product_52(a, b), 52))),
}.items():
    means(mnemonic, maskable=True)(partial(multiply, product))


def shift(is_left: bool, cpu: X86, to: Vector, source: Operand, count: Operand) -> None:
    if not isinstance(count, int):
        raise Refusal("a shift must be by a constant")
    wordwise(lambda a: low(shl(a, count), 64) if is_left else shr(a, count), cpu, to, source)


means("vpsllq", maskable=True)(partial(shift, True))
means("vpsrlq", maskable=True)(partial(shift, False))


def _boolean(table: Sequence[int], words: Words) -> Value:
    """The bitwise function with this truth table, whose index has the first word's bit on top."""
    if not words:
        return WORD * table[0]
    half = len(table) // 2
    if_clear = _boolean(table[:half], words[1:])
    change = _boolean([x ^ y for x, y in zip(table[:half], table[half:])], words[1:])
    return xor(if_clear, and_(words[0], change))


@means("vpternlogq", maskable=True)
def vpternlogq(cpu: X86, to: Vector, a: Vector, b: Operand, bits: int) -> None:
    selections = {0xCA: (0, 1, 2), 0xAC: (0, 2, 1), 0xE2: (1, 0, 2), 0xB8: (1, 2, 0)}
    selections |= {0xE4: (2, 0, 1), 0xD8: (2, 1, 0)}

    def on_words(*words: Value) -> Value:
        if bits in selections:  # only quicker
            return terms.bitwise_select(*(words[i] for i in selections[bits]))
        return _boolean([bits >> i & 1 for i in range(8)], words)

    wordwise(on_words, cpu, to, to, a, b)


@means("vpclmulqdq")
def vpclmulqdq(cpu: X86, to: Vector, a: Vector, b: Operand, halves: int) -> None:
    products = map(terms.clmul, cpu.read(a)[halves & 1 :: 2], cpu.read(b)[halves >> 4 & 1 :: 2])
    cpu.write(to, [half for product in products for half in (low(product, 64), shr(product, 64))])


def map_octet(matrix: Value, octet: Value) -> Value:
    """Bit i is the parity of what the octet shares with the matrix's octet 7 - i.

    A secret octet has a meaning only if that is bits 14 to 21 of its square times some factor.
    """
    if not isinstance(matrix, int):
        raise Refusal("a matrix must be a constant")

    def image(x: int) -> int:
        return sum(
            (x & row).bit_count() % 2 << i for i, row in enumerate(matrix.to_bytes(8, "big"))
        )

    if isinstance(octet, int):
        return image(octet)
    factor: Value = 0
    for bit in range(8):
        factor = or_(factor, image(1 << bit) << 14 - 2 * bit)
    if any(field(shl(factor, 2 * bit), 14, 8) != image(1 << bit) for bit in range(8)):
        raise Refusal("a matrix must give part of a multiple of the square")
    return field(terms.clmul(terms.clmul(octet, octet), factor), 14, 8)


@means("vgf2p8affineqb")
def vgf2p8affineqb(cpu: X86, to: Vector, a: Vector, matrices: Operand, constant: int) -> None:
    def on_words(word: Value, matrix: Value) -> Value:
        return join((xor(map_octet(matrix, octet), constant) for octet in _octets([word])), 8)

    wordwise(on_words, cpu, to, a, matrices)


# ---- Moves ----


@means("vmovdqu", "vmovdqu64", maskable=True)
def vmovdqu(cpu: X86, to: Vector | Memory, source: Operand) -> None:
    cpu.write(to, cpu.read(source))


@means("vmovdqa", "vmovdqa64", maskable=True)
def vmovdqa(cpu: X86, to: Vector | Memory, source: Operand) -> None:
    cpu.check_aligned(to)
    cpu.check_aligned(source)
    vmovdqu(cpu, to, source)


def legacy(cpu: X86, to: Vector | Memory, words: Words) -> None:
    """SSE's instructions leave a register alone above its low 128 bits."""
    if isinstance(to, Vector):
        cpu.cells.update(zip(to.cells, words))
    else:
        cpu.write(to, words)


@means("movaps")
def movaps(cpu: X86, to: Vector | Memory, source: Operand) -> None:
    cpu.check_aligned(to)
    cpu.check_aligned(source)
    legacy(cpu, to, cpu.read(source))


@means("xorps")
def xorps(cpu: X86, to: Vector, source: Operand) -> None:
    cpu.check_aligned(source)
    legacy(cpu, to, list(map(xor, cpu.read(to), cpu.read(source))))


@means("vmovq")
def vmovq(cpu: X86, to: Register | Vector | Memory, source: Operand) -> None:
    if isinstance(to, Register):
        cpu.set(to, cpu.get(source))
    else:
        cpu.write(to, [cpu.get(source)])


@means("vpextrq")
def vpextrq(cpu: X86, to: Register | Memory, source: Vector, index: int) -> None:
    cpu.set(to, cpu.read(source)[index % 2])


def kmov(bits: int, cpu: X86, to: Register | Memory, source: Operand) -> None:
    cpu.set(to, low(cpu.get(source), bits))


means("kmovb")(partial(kmov, 8))
means("kmovw")(partial(kmov, 16))


@means("vptestmq")
def vptestmq(cpu: X86, to: Register, a: Vector, b: Operand) -> None:
    both = map(and_, cpu.read(a), cpu.read(b))
    cpu.set(to, join((xor(terms.equal(word, 0), 1) for word in both), 1))


@means("vpbroadcastb")
def vpbroadcastb(cpu: X86, to: Vector, source: Operand) -> None:
    cpu.write(to, [join([low(cpu.get(source), 8)] * 8, 8)] * to.words)


@means("vpbroadcastq", maskable=True)
def vpbroadcastq(cpu: X86, to: Vector, source: Operand) -> None:
    cpu.write(to, [cpu.get(source)] * to.words)


@means("vbroadcasti128", "vbroadcasti64x2", "vbroadcasti64x4", maskable=True)
def vbroadcasti(cpu: X86, to: Vector, source: Memory) -> None:
    cpu.write(to, (cpu.read(source) * 4)[: to.words])


@means("vpmovsxbq", maskable=True)
def vpmovsxbq(cpu: X86, to: Vector, source: Operand) -> None:
    octets = cpu.get(source)
    cpu.write(to, [sign_extended(field(octets, 8 * i, 8), 8, 64) for i in range(to.words)])


def extract(size: int, cpu: X86, to: Vector | Memory, source: Vector, index: int) -> None:
    start = size * index % source.words
    cpu.write(to, cpu.read(source)[start : start + size])


def insert(cpu: X86, to: Vector, source: Vector, part: Operand, index: int) -> None:
    words, new = cpu.read(source), cpu.read(part)
    start = len(new) * index % to.words
    cpu.write(to, words[:start] + new + words[start + len(new) :])


means("vextracti128", "vextracti64x2", maskable=True)(partial(extract, 2))
means("vextracti64x4", maskable=True)(partial(extract, 4))
means("vinserti128", "vinserti64x2", "vinserti64x4", maskable=True)(insert)


# ---- Blends and permutations ----


def _halves(words: Words, lower: int, upper: int) -> Value:
    """A word from two of the 32-bit halves of `words`."""
    if lower % 2 == 0 and upper == lower + 1:
        return words[lower // 2]
    return join((field(words[i // 2], 32 * (i % 2), 32) for i in (lower, upper)), 32)


@means("vpblendd")
def vpblendd(cpu: X86, to: Vector, a: Vector, b: Operand, bits: int) -> None:
    words, size = cpu.read(a) + cpu.read(b), 2 * to.words
    order = [i + size * (bits >> i & 1) for i in range(size)]
    cpu.write(to, [_halves(words, *order[i : i + 2]) for i in range(0, size, 2)])


@means("vpblendmq", maskable=True)
def vpblendmq(cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    if_clear = [0] * to.words if to.zeroing else cpu.read(a)
    words = cpu.merge(to.mask, cpu.read(b), if_clear) if to.mask else cpu.read(b)
    cpu.write(replace(to, mask=""), words)


@means("vpblendvb")
def vpblendvb(cpu: X86, to: Vector, a: Vector, b: Operand, masks: Vector) -> None:
    def on_words(if_clear: Value, if_set: Value, mask: Value) -> Value:
        whole_bytes = pick(mask, lambda m: (m >> 7 & 0x0101010101010101) * 0xFF)
        return terms.bitwise_select(whole_bytes, if_set, if_clear)

    wordwise(on_words, cpu, to, a, b, masks)


@means("vpshufd")
def vpshufd(cpu: X86, to: Vector, source: Operand, bits: int) -> None:
    words = cpu.read(source)
    order = [(i & ~3) + (bits >> 2 * (i & 3) & 3) for i in range(2 * to.words)]
    cpu.write(to, [_halves(words, *order[i : i + 2]) for i in range(0, len(order), 2)])


@means("vpermd")
def vpermd(cpu: X86, to: Vector, indices: Vector, source: Operand) -> None:
    words, size = cpu.read(source), 2 * to.words

    def gather(pair: int) -> Value:
        return _halves(words, pair % size, (pair >> 32) % size)

    cpu.write(to, [pick(pair, gather) for pair in cpu.read(indices)])


def _permute(cpu: X86, to: Vector, words: Words, indices: Words) -> None:
    cpu.write(to, [pick(index, lambda i: words[i % len(words)]) for index in indices])


@means("vpermq", maskable=True)
def vpermq(cpu: X86, to: Vector, a: Operand, b: Operand) -> None:
    if isinstance(b, int):
        _permute(cpu, to, cpu.read(a), [(i & 4) + (b >> 2 * (i & 3) & 3) for i in range(to.words)])
    else:
        _permute(cpu, to, cpu.read(b), cpu.read(a))


@means("vpermt2q", maskable=True)
def vpermt2q(cpu: X86, to: Vector, indices: Vector, b: Operand) -> None:
    _permute(cpu, to, cpu.read(to) + cpu.read(b), cpu.read(indices))


@means("vpermi2q", maskable=True)
def vpermi2q(cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    _permute(cpu, to, cpu.read(a) + cpu.read(b), cpu.read(to))


@means("vpermilpd", maskable=True)
def vpermilpd(cpu: X86, to: Vector, source: Operand, bits: Operand) -> None:
    if not isinstance(bits, int):
        raise Refusal("the order must be an immediate")
    _permute(cpu, to, cpu.read(source), [(i & ~1) + (bits >> i & 1) for i in range(to.words)])


@means("vshufi64x2", maskable=True)
def vshufi64x2(cpu: X86, to: Vector, a: Vector, b: Operand, bits: int) -> None:
    pairs = to.words // 2  # the lower half of them come from a, and the upper half from b
    chosen = [(bits >> pairs // 2 * i) % pairs + pairs * (2 * i // pairs) for i in range(pairs)]
    _permute(cpu, to, cpu.read(a) + cpu.read(b), [2 * i + j for i in chosen for j in (0, 1)])


@means("vshufpd", maskable=True)
def vshufpd(cpu: X86, to: Vector, a: Vector, b: Operand, bits: int) -> None:
    order = [(i & ~1) + (bits >> i & 1) + to.words * (i & 1) for i in range(to.words)]
    _permute(cpu, to, cpu.read(a) + cpu.read(b), order)


@means("vperm2i128")
def vperm2i128(cpu: X86, to: Vector, a: Vector, b: Operand, bits: int) -> None:
    words, halves = cpu.read(a) + cpu.read(b), (bits, bits >> 4)
    cpu.write(to, [0 if h & 8 else words[2 * (h & 3) + j] for h in halves for j in (0, 1)])


def unpack(half: int, cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    cpu.write(to, [x for pair in zip(cpu.read(a)[half::2], cpu.read(b)[half::2]) for x in pair])


means("vpunpcklqdq", maskable=True)(partial(unpack, 0))
means("vpunpckhqdq", maskable=True)(partial(unpack, 1))


def _octets(words: Words) -> Words:
    return [field(word, start, 8) for word in words for start in range(0, 64, 8)]


def _write_octets(cpu: X86, to: Vector, octets: Words) -> None:
    cpu.write(to, [join(octets[i : i + 8], 8) for i in range(0, len(octets), 8)])


def unpack_octets(half: int, cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    sides = (_octets(cpu.read(source)[half::2]) for source in (a, b))
    _write_octets(cpu, to, [octet for pair in zip(*sides) for octet in pair])


means("vpunpcklbw")(partial(unpack_octets, 0))
means("vpunpckhbw")(partial(unpack_octets, 1))


def look_up(table: Words, index: Value) -> Value:
    """The entry that the low four bits name, or 0 if bit 7 is set.

    A secret index has a meaning only in the table of carry-less squares.
    """
    if isinstance(index, int):
        return 0 if index >> 7 else table[index % 16]
    if list(table) != [terms.carryless_product(n, n) for n in range(16)]:
        raise Refusal("a secret may index only the table of squares")
    nibble, unless_bit_7 = low(index, 4), xor(terms.clmul(shr(index, 7), 0xFF), 0xFF)
    return and_(terms.clmul(nibble, nibble), unless_bit_7)


@means("vpshufb")
def vpshufb(cpu: X86, to: Vector, a: Vector, b: Operand) -> None:
    words = cpu.read(a)
    tables = _octets(words)

    def gather(lane: int, indices: Value) -> Value:
        if isinstance(indices, terms.Term) and indices.is_table:
            return pick(indices, partial(gather, lane))
        own, pair = _octets([indices]), lane & ~1
        for whole in 0, 1:
            if own == list(range(8 * whole, 8 * whole + 8)):
                return words[pair + whole]
        return join((look_up(tables[8 * pair :][:16], index) for index in own), 8)

    cpu.write(to, [gather(*each) for each in enumerate(cpu.read(b))])


def _slide(lower: Words, upper: Words, octets: int) -> Words:
    """For each 128 bits: those of `upper` above those of `lower`, shifted right by some bytes."""
    start, bits = octets // 8, 8 * (octets % 8)
    result = []
    for i in range(0, len(lower), 2):
        words = [*lower[i : i + 2], *upper[i : i + 2], *[0] * 32][start:]
        result += [
            or_(shr(words[j], bits), shl(low(words[j + 1], bits), 64 - bits)) for j in (0, 1)
        ]
    return result


@means("vpalignr")
def vpalignr(cpu: X86, to: Vector, a: Vector, b: Operand, octets: int) -> None:
    cpu.write(to, _slide(cpu.read(b), cpu.read(a), octets))


@means("vpsrldq")
def vpsrldq(cpu: X86, to: Vector, source: Operand, octets: int) -> None:
    cpu.write(to, _slide(cpu.read(source), [0] * to.words, octets))


@means("vpslldq")
def vpslldq(cpu: X86, to: Vector, source: Operand, octets: int) -> None:
    cpu.write(to, _slide([0] * to.words, cpu.read(source), max(16 - octets, 0)))
