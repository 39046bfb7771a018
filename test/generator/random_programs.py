"""Seeded programs that use every operation a target has, with more values than it has registers."""

from contextlib import suppress
from functools import partial
from random import Random

from generator.ir.numbers import Numbers
from generator.ir.program import IFMA_BITS, WORD, BoundError, Program
from generator.targets.x86.vector import Vectors

ARGUMENTS = "out", "masks", "in", "count"
ROW = 64  # bytes: the widest vector
ROWS = 64  # in `in`, before the strides; and in `out`
MOST_ROUNDS = 8  # of all loops together
STATE_BITS = 30


class Author:
    def __init__(self, ir, rng, carryless):
        self.ir, self.rng, self.lanes, self.carryless = ir, rng, ir.target.lanes, carryless

    def mask(self, per_lane=None):
        per_lane = self.rng.random() < 0.5 if per_lane is None else per_lane
        return self.ir.load_mask("masks", self.rng.randrange(ROW), per_lane)

    def leaf(self):
        ir, rng = self.ir, self.rng
        if rng.random() < 0.25:
            return ir.constant(rng.choice([0, 1, 2**31, WORD, rng.getrandbits(20)]))
        return rng.choice([ir.load, ir.load, ir.load_all])("in", ROW * rng.randrange(ROWS))

    def order(self):
        return self.rng.choice([(1, 0, 3, 2), tuple(self.rng.choices(range(4), k=4))])

    def products(self, a, b, c):
        ir, bits = self.ir, self.ir.target.factor_bits
        x, y = (ir.low_bits(v, 25 if ir.target.lanes == 1 else bits) for v in (a, b))
        if bits == IFMA_BITS:
            return self.rng.choice([ir.madd_low, ir.madd_high])(ir.low_bits(c, 60), x, y)
        return ir.mul_low_half(a, y) if bits == 32 and c.top % 2 else ir.mul(x, y)

    def moves(self, a, b):
        ir, rng, pairs = self.ir, self.rng, self.lanes // 2
        i, j, chosen = rng.randrange(2), rng.randrange(2), rng.choice([(1,), (0, 1)])
        options = [lambda: ir.pair_up(a, i, b, j)]
        options += [lambda: ir.carryless(a, i, b, j)] * self.carryless
        if getattr(ir.target, "speller", None) is Vectors:
            options += [
                lambda: ir.look_up_nibbles(rng.randbytes(16), a),
                lambda: ir.interleave_bytes(a, b, i),
                lambda: rng.choice([ir.bytes_up, ir.bytes_down])(a, rng.randrange(1, 16)),
            ]
        if self.lanes == 8 and self.carryless:
            options += [lambda: ir.map_bytes(a, rng.randbytes(8))]
        if self.lanes > 2:
            orders = [tuple(rng.choices(range(self.lanes), k=self.lanes)) for _ in range(2)]
            options += [
                lambda: ir.pick_pairs(a, b, tuple(rng.choices(range(pairs), k=pairs))),
                lambda: ir.blend(a, b, chosen),
                lambda: ir.permute_if(a, self.mask(per_lane=False), *orders),
            ]
        if self.lanes == 8:
            half = self.order()
            options += [
                lambda: ir.permute(a, orders[0]),
                lambda: ir.permute(a, (*half, *(4 + lane for lane in half))),
                lambda: ir.from_neighbours_if(a, self.mask(per_lane=False), chosen, (0, 6)),
            ]
        if self.lanes == 4:
            options += [
                lambda: ir.permute(a, self.order()),
                lambda: ir.add_in(ir.low_bits(a, 63), ir.low_bits(b, 63), chosen),
                lambda: ir.insert(a, 3, b, rng.randrange(4)),
                lambda: ir.subtract_from(2**62 - i, ir.low_bits(a, 61), chosen),
                lambda: ir.add_neighbours(ir.low_bits(a, 63), ir.low_bits(b, 63), chosen),
            ]
        return rng.choice(options)()

    def chains(self, a, b, c):
        numbers = Numbers(self.ir)
        x, y = numbers.of([a, self.ir.low_bits(b, 63)]), numbers.of([c, self.ir.low_bits(a, 63)])
        result = self.rng.choice(
            [
                lambda: numbers.fold(numbers.add(x, y), 127),
                lambda: numbers.fold(numbers.sub(x, y), 127),
                lambda: numbers.fold(numbers.scale(x, c), 100, 19),
                lambda: numbers.split(numbers.add(numbers.product(a, c), y, 1), 127)[1],
            ]
        )()
        return self.rng.choice(result.words)

    def flags(self, a, b, c):
        """One carry, used several times."""
        ir, rng = self.ir, self.rng
        word, carry = ir.shift_into_carry(a, rng.randrange(1, 64))
        first = ir.move_if(carry, rng.randrange(2), b, word)
        return ir.add_words(first, ir.move_if(carry, rng.randrange(2), c, b), carry)[0]

    def signed(self, a, b, c):
        ir, rng = self.ir, self.rng
        options = [
            lambda: ir.shift_right_signed(a, rng.randrange(1, 64)),
            lambda: ir.select(ir.shift_right_signed(a, 63), b, c),
            lambda: ir.shift_left_word(a, rng.randrange(1, 64)),
            lambda: ir.wrapping(rng.choice(["add", "sub", "mul_words"]), a, b),
            lambda: rng.choice(ir.mul_add_signed(c, rng.choice([a, c, ir.zero]), a, b)),
        ]
        return rng.choice(options + [lambda: self.flags(a, b, c)] * 2 * ir.target.bit_to_flag)()

    def operation(self, a, b, c):
        ir, rng = self.ir, self.rng
        options = [
            lambda: ir.sum(ir.low_bits(x, 60) for x in (a, b, c, a)),
            lambda: ir.sub(ir.add(ir.low_bits(a, 40), ir.constant(2**40)), ir.low_bits(b, 40)),
            lambda: ir.logic(rng.choice(["and", "or"]), a, b),
            lambda: ir.xor(a, b, c, self.leaf()),
            lambda: ir.shift_left(ir.low_bits(a, 40), rng.randrange(24)),
            lambda: ir.shift_right(a, rng.randrange(64)),
            lambda: ir.bit_field([ir.low_bits(a, 64), ir.low_bits(b, 64)], rng.randrange(64), 43),
            lambda: ir.select(self.mask(), a, b),
            lambda: self.products(a, b, c),
        ]
        if self.lanes > 1:
            options += [lambda: self.moves(a, b)] * 4
        elif ir.capacity == WORD:
            options += [lambda: self.chains(a, b, c), lambda: self.signed(a, b, c)] * 4
        else:
            options += [lambda: ir.fold(ir.mul(ir.low_bits(a, 64), ir.low_bits(b, 64)), 100)]
        return rng.choice(options)()

    def grow(self, pool, count):
        pool = [*pool, *(self.leaf() for _ in range(4))]
        for _ in range(count):
            with suppress(BoundError):
                pool.append(self.operation(*self.rng.choices(pool, k=3)))
        return pool


def _grow_mixed(ir, rng, scalars, vectors):
    author, scalars, vectors = Author(ir, rng, False), list(scalars), list(vectors)
    for _ in range(60):
        (a, b, c), (x, y) = rng.choices(scalars, k=3), rng.choices(vectors, k=2)
        scalars.append(
            ir.lane(x, rng.randrange(2)) if rng.random() < 0.3 else author.signed(a, b, c)
        )
        options = [
            partial(ir.broadcast, a),
            partial(ir.mul_signed_halves, x, y),
            partial(ir.wrapping, rng.choice(["add", "sub"]), x, y),
            partial(ir.shift_left_word, x, rng.randrange(1, 64)),
            partial(ir.permute, x, author.order()),
        ]
        vectors.append(rng.choice(options)())
    return scalars, vectors


def _mixed_program(ir, rng):
    """Some of the loop's scalars come after its vectors, and so get no register to live in."""
    scalars = [ir.load_all("in", 8 * i) for i in range(8)] + [ir.zero, ir.constant(2**40)]
    scalars, vectors = _grow_mixed(ir, rng, scalars, [ir.load("in", ROW * i) for i in range(8)])

    def pick(rng, scalars, vectors):
        return rng.sample(scalars, 3) + rng.sample(vectors, 20) + rng.sample(scalars, 3)

    def body(state):
        return pick(rng, *_grow_mixed(ir, rng, state[:3] + state[-3:] + scalars[-2:], state[3:-3]))

    state = ir.loop("count", pick(rng, scalars, vectors), body, {}, [WORD] * 26)
    for row, value in enumerate([*state[3:-3], *map(ir.broadcast, state[:3] + state[-3:])]):
        ir.store("out", ROW * row, value)
    return ir


def random_program(name, target, rng, carryless):
    """Loop states swap, repeat, stand still and take constants, as well as being worked out."""
    ir = Program(name, target, ARGUMENTS, uniform=False)
    if target.is_mixed:
        return _mixed_program(ir, rng)
    author, length = Author(ir, rng, carryless), rng.choice([3, 20, 70])
    pool = author.grow([], length)
    for _ in range(rng.randrange(3)):
        seed, size = rng.random(), rng.choice([1, 2, 5, 40])
        initial = [ir.low_bits(value, STATE_BITS) for value in rng.choices(pool, k=size)]

        def body(state, seed=seed, outside=tuple(pool)):
            local = Random(seed)
            values = Author(ir, local, carryless).grow(
                [*state, *local.choices(outside, k=3)], length
            )
            picks = [local.choice([values, values, values, state, [old]]) for old in state]
            return [ir.low_bits(local.choice(among), STATE_BITS) for among in picks]

        strides = rng.choice([{}, {"masks": 1, "in": ROW}])
        state = ir.loop(rng.choice(["count", 1, 2]), initial, body, strides, [2**STATE_BITS] * size)
        pool = author.grow([*state, *rng.choices(pool, k=4)], length)
    for row, value in enumerate(rng.choices(pool, k=ROWS // 2) + pool[-ROWS // 2 :]):
        ir.store("out", ROW * row, ir.low_bits(value, 64))
    return ir
