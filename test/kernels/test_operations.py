"""The generator's operations: their scratch memory, the steps that they share, and their names."""

import ctypes
from itertools import combinations

import pytest

from generator.curves.prime.kernels import kernels
from generator.fields.prime import PrimeRing
from generator.stages.memory import Buffer, Pointer, place
from generator.stages.operation import Operation
from generator.stages.unit import Unit
from generator.stages.values import Array, Words
from generator.table import GROUP
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = pytest.mark.any_openssl
PRIME = GROUP["X25519"].field
SIZE = 32


def operation(name):
    return Operation(name, kernels(PRIME)[0], PRIME.name, ["uint8_t *out", "const uint8_t *in"])


def test_buffers_that_live_together_never_overlap(rng):
    for _ in range(200):
        starts = [rng.randrange(20) for _ in range(rng.randrange(1, 25))]
        sizes = [8 * rng.choice([1, 4, 5, 9, 64]) for _ in starts]
        lives = {Buffer("", n, 0): range(s, s + rng.randrange(1, 8)) for s, n in zip(starts, sizes)}
        at = place(lives)
        for a, b in combinations(lives, 2):
            if set(lives[a]) & set(lives[b]):
                assert at[a] + a.size <= at[b] or at[b] + b.size <= at[a]
        assert all(at[buffer] % 64 == 0 for buffer in lives if buffer.size % 64 == 0)


def random_steps(rng, op, values, depth=0):
    """Extends pairs of an element and its value, through loops and shared steps."""
    p = PRIME.size
    for _ in range(rng.randrange(2, 6)):
        (a, x), (b, y), kind = rng.choice(values), rng.choice(values), rng.randrange(5)
        if kind == 0 and depth < 2:
            with op.shared("part"):
                random_steps(rng, op, values, depth + 1)
        elif kind == 1:
            total, terms = a.variable(), Array(op, 3)
            with op.loop(3) as i:
                with op.shared("round"):
                    total.assign(total * b + a)
                terms[i] = total + total
            totals = [x]
            for _ in range(3):
                totals.append((totals[-1] * y + x) % p)
            values += [(total, totals[3]), (terms[0], 2 * totals[1] % p)]
        else:
            values.append(
                [(a + b, (x + y) % p), (a - b, (x - y) % p), (a * b, x * y % p)][kind % 3]
            )


@pytest.mark.skipif(BUILD.sanitized, reason="it compiles its own code")
def test_random_operations_compute_what_they_say(rng, tmp_path):
    unit, expected, start = Unit("random", ""), [], rng.getrandbits(255)
    operations = [operation(f"random{i}") for i in range(40)]
    for op in operations:
        values = [(PrimeRing(op, PRIME).truncated(Words.read(op, Pointer("in"), SIZE)), start)]
        random_steps(rng, op, values)
        kept = rng.choices(values, k=3)
        for i, (element, _) in enumerate(kept):
            element.canonical().write(Pointer("out", SIZE * i), SIZE)
        expected.append(b"".join((x % PRIME.size).to_bytes(SIZE, "little") for _, x in kept))
    unit.define("void (*const operations[])(uint8_t *, const uint8_t *)", operations)
    unit.write(tmp_path)
    folders = ROOT / "kernels", ROOT / "kernels/include", BUILD.cache["KUMMER_GENERATED_DIR"]
    options = "-shared", "-fPIC", "-Wall", "-Werror", *(f"-I{folder}" for folder in folders)
    run("cc", *options, tmp_path / "random_portable.c", "-o", tmp_path / "random.so")
    functions = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p) * len(operations)
    library = ctypes.CDLL(str(tmp_path / "random.so"))
    for function, right in zip(functions.in_dll(library, "operations"), expected):
        out = ctypes.create_string_buffer(3 * SIZE)
        function(out, start.to_bytes(SIZE, "little"))
        assert out.raw == right


def test_equal_steps_are_written_once(tmp_path):
    unit = Unit("twice", "")
    for name, before in ("first", 1), ("second", 2):
        op = operation(name)
        a = PrimeRing(op, PRIME).constant(3) ** (before + 1)
        with op.shared("finish"):
            a.canonical().write(Pointer("out"), SIZE)
        unit.include(op)
    unit.write(tmp_path)
    assert (tmp_path / "twice_portable.c").read_text().count("OPERATION ") == 3


def test_a_value_may_not_outlive_its_round():
    op = operation("late")
    with op.loop(2):
        words = Words.read(op, Pointer("in"), SIZE)
    words.write(Pointer("out"), SIZE)
    with pytest.raises(ValueError, match="after the block that made it"):
        Unit("late", "").include(op)


def test_two_stages_may_not_share_a_name():
    op = operation("clash")
    for bound in 5, 7:
        Words.read(op, Pointer("in"), SIZE).is_below("p25519_small", bound)
    with pytest.raises(ValueError, match="two different things"):
        Unit("clash", "").include(op)


def test_a_stage_may_not_write_past_its_result(tmp_path):
    op, unit = operation("long"), Unit("long", "")
    Words.read(op, Pointer("in"), SIZE).map("p25519_copy", "r = a", lambda ir, a: a, 3)
    unit.include(op)
    with pytest.raises(AssertionError, match="past its result"):
        unit.write(tmp_path)
