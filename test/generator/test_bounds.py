"""The bound checker is sound: what it accepts is exact on a machine that overflows."""

from itertools import product

import pytest

from generator.ir.bounds import fold_range
from generator.ir.interpreter import Interpreter
from generator.ir.program import WORD, BoundError, Program
from generator.targets.c import PORTABLE
from generator.targets.x86.machines import AVX2, AVX512_YMM, IFMA_YMM

pytestmark = pytest.mark.any_openssl

WIDTHS = 0, 1, 12, 20, 21, 26, 31, 32, 33, 51, 52, 53, 62, 63, 64
ORDER, OTHER_ORDER = (2, 0, 3, 3), (1, 0, 3, 2)
BIAS = 2**52


def lanewise(function):
    return lambda a, b: list(map(function, a, b))


def merged(a, b, lanes):
    return [b[i] if i in lanes else a[i] for i in range(4)]


def interpret(ir, inputs):
    """Raises BoundError if any value leaves its bounds."""
    data = bytearray(b"".join(x.to_bytes(8, "little") for lanes in inputs for x in lanes))
    interpreter = Interpreter(ir, {"in": (data, 0)})
    interpreter.run()
    return interpreter


def product_by_squares(ir, a, b):
    """2ab = (a + b)^2 - a^2 - b^2, where the first square may wrap."""
    total = ir.add(a, b)
    rest = ir.wrapping("sub", ir.mul(total, total), ir.mul(a, a))
    return ir.exact(ir.wrapping("sub", rest, ir.mul(b, b)), {a, b})


def choice(p, a, b, mask):
    return p.select(p.constant(mask), a, b)


def moved_if(p, a, mask):
    return p.permute_if(a, p.constant(mask), ORDER, OTHER_ORDER)


# The target, what is recorded, and the integers that it stands for.
OPERATIONS = {
    "add": (AVX2, Program.add, lanewise(lambda x, y: x + y)),
    "sub": (AVX2, Program.sub, lanewise(lambda x, y: x - y)),
    "mul": (AVX2, Program.mul, lanewise(lambda x, y: x * y)),
    "mul_low_half": (AVX2, Program.mul_low_half, lanewise(lambda x, y: x % 2**32 * y)),
    "mul_words": (AVX512_YMM, Program.mul_words, lanewise(lambda x, y: x * y)),
    "madd_low": (
        IFMA_YMM,
        lambda p, a, b: p.madd_low(a, a, b),
        lanewise(lambda x, y: x + x * y % 2**52),
    ),
    "madd_high": (
        IFMA_YMM,
        lambda p, a, b: p.madd_high(a, a, b),
        lanewise(lambda x, y: x + (x * y >> 52)),
    ),
    "shift_left": (AVX2, lambda p, a, _: p.shift_left(a, 12), lanewise(lambda x, _: x << 12)),
    "shift_right": (AVX2, lambda p, a, _: p.shift_right(a, 51), lanewise(lambda x, _: x >> 51)),
    "low_bits": (AVX2, lambda p, a, _: p.low_bits(a, 51), lanewise(lambda x, _: x % 2**51)),
    "fold": (AVX2, lambda p, a, _: p.fold(a, 51), lanewise(lambda x, _: x % 2**51 + (x >> 51))),
    "and": (AVX2, lambda p, a, b: p.logic("and", a, b), lanewise(lambda x, y: x & y)),
    "xor": (AVX2, Program.xor, lanewise(lambda x, y: x ^ y)),
    "exact": (AVX2, product_by_squares, lanewise(lambda x, y: 2 * x * y)),
    "exact_difference": (
        AVX2,
        lambda p, a, b: p.exact(p.wrapping("sub", a, b), {a, b}),
        lanewise(lambda x, y: x - y),
    ),
    "exact_sum": (
        AVX2,
        lambda p, a, b: p.exact(p.wrapping("add", a, b), {a, b}),
        lanewise(lambda x, y: x + y),
    ),
    "pair_up": (AVX2, lambda p, a, b: p.pair_up(a, 1, b, 0), lambda a, b: [a[1], b[0], a[3], b[2]]),
    "pick_pairs": (AVX2, lambda p, a, b: p.pick_pairs(a, b, (1, 0)), lambda a, b: a[2:] + b[:2]),
    "select_set": (AVX2, lambda p, a, b: choice(p, a, b, WORD), lambda a, _: a),
    "select_clear": (AVX2, lambda p, a, b: choice(p, a, b, 0), lambda _, b: b),
    "permute": (AVX2, lambda p, a, _: p.permute(a, ORDER), lambda a, _: [a[i] for i in ORDER]),
    "permute_set": (AVX2, lambda p, a, _: moved_if(p, a, WORD), lambda a, _: [a[i] for i in ORDER]),
    "permute_clear": (
        AVX2,
        lambda p, a, _: moved_if(p, a, 0),
        lambda a, _: [a[i] for i in OTHER_ORDER],
    ),
    "blend": (AVX2, lambda p, a, b: p.blend(a, b, (1, 2)), lambda a, b: merged(a, b, (1, 2))),
    "add_in": (
        AVX512_YMM,
        lambda p, a, b: p.add_in(a, b, (3,)),
        lambda a, b: [*a[:3], a[3] + b[3]],
    ),
    "from_neighbours": (
        AVX2,
        lambda p, a, _: p.from_neighbours(a, (1, 2)),
        lambda a, _: [0, a[0], a[3], 0],
    ),
    "from_neighbours_set": (
        AVX2,
        lambda p, a, _: p.from_neighbours_if(a, p.constant(WORD), (1, 2), (0,)),
        lambda a, _: [0, a[0], a[3], 0],
    ),
    "from_neighbours_clear": (
        AVX2,
        lambda p, a, _: p.from_neighbours_if(a, p.constant(0), (1, 2), (0,)),
        lambda a, _: [a[1], 0, 0, 0],
    ),
    "subtract_from_ones": (
        AVX2,
        lambda p, a, _: p.subtract_from(2**63 - 1, a, (1, 3)),
        lambda a, _: merged(a, [2**63 - 1 - x for x in a], (1, 3)),
    ),
    "insert": (AVX512_YMM, lambda p, a, b: p.insert(a, 3, b, 0), lambda a, b: [*a[:3], b[0]]),
    **{
        f"subtract_from_{target.registers}": (
            target,
            lambda p, a, _: p.subtract_from(BIAS, a, (1, 3)),
            lambda a, _: merged(a, [BIAS - x for x in a], (1, 3)),
        )
        for target in (AVX2, AVX512_YMM)
    },
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_is_refused_or_exact_and_within_its_bounds(name, rng):
    target, record, exact = OPERATIONS[name]
    accepted = 0
    for widths, floor_bits in product(product(WIDTHS, repeat=2), (0, 1)):
        p = Program("test", target, ["in"], uniform=False)
        highs = [
            tuple((2**width - 1) >> rng.choice([0, 0, 7]) for _ in range(4)) for width in widths
        ]
        loads = [p.load("in", 32 * i, high) for i, high in enumerate(highs)]
        try:
            operands = [p.add(x, p.constant(h * floor_bits // 2 for h in x.high)) for x in loads]
            result = record(p, *operands)
        except BoundError:
            continue
        accepted += 1
        for _ in range(6):
            inputs = [[rng.choice([0, h, h, rng.randint(0, h)]) for h in x.high] for x in loads]
            values = interpret(p, inputs)
            assert values[result] == exact(*(values[x] for x in operands)), widths
    assert accepted > 10


def test_a_store_keeps_its_promise():
    p = Program("test", AVX2, ["out"], uniform=True)
    p.store("out", 0, p.load("out", 8, 100), 100)
    with pytest.raises(BoundError):
        p.store("out", 0, p.load("out", 16, 101), 100)


def test_a_loop_is_bounded_for_any_number_of_rounds():
    p = Program("test", AVX2, ["count"], uniform=True)
    one = p.constant(1)
    (state,) = p.loop("count", [one], lambda s: [p.add(p.low_bits(s[0], 3), one)], {})
    assert state.top >= 8
    (state,) = p.loop("count", [p.constant(99)], lambda _: [one], {})
    assert state.top >= 99
    with pytest.raises(BoundError):
        p.loop("count", [one], lambda s: [p.add(s[0], one)], {})


def test_an_operation_is_checked_even_if_it_was_recorded_before():
    p = Program("test", AVX2, ["in"], uniform=True)
    a, b = p.load("in", 0), p.load("in", 32)
    p.wrapping("add", a, b)
    with pytest.raises(BoundError):
        p.add(a, b)


def test_only_a_mask_selects():
    p = Program("test", AVX2, ["in"], uniform=True)
    a, mask = p.load("in", 0), p.load_mask("in", 32, per_lane=True)
    assert p.select(p.xor(mask, p.constant(WORD)), a, p.zero).top == WORD
    for impostor in a, p.constant(1), p.xor(mask, a), p.shift_right(mask, 1):
        with pytest.raises(BoundError, match="mask"):
            p.select(impostor, a, p.zero)


def test_the_range_of_a_fold_is_exact():
    for low, high, factor in product(range(-20, 30), range(-20, 30), (1, 3, 7)):
        if folded := [x % 8 + factor * (x // 8) for x in range(low, high + 1)]:
            assert fold_range(low, high, 3, factor) == (min(folded), max(folded))


def test_a_fold_of_a_sum_is_no_larger_than_its_terms():
    p = Program("test", PORTABLE, ["in"], uniform=True)
    a = p.load_double("in", 0, 2**127 - 1)
    assert p.fold(p.add(a, a), 127).top == a.top


def test_the_interpreter_notices_a_wrong_bound():
    p = Program("test", AVX2, ["in"], uniform=True)
    p.add(p.load("in", 0, 9), p.constant(1)).high = (9,)
    with pytest.raises(BoundError, match="add gave 0xa"):
        interpret(p, [[9] * 4])
