"""GF(p) and GF(p^2) for p = 2^127 - 1, as FourQ's operations see them. Each part is at most p."""

from __future__ import annotations

from collections.abc import Callable

from ..ir.numbers import Numbers
from ..ir.program import Program, Value
from ..stages.kernel import Kernel
from ..stages.memory import Pointer
from ..stages.operation import Operation
from ..stages.stage import Stage
from ..stages.values import Mask, Words, load_words, store_words
from .field import Field
from .mersenne import BITS, P, ThreeLimbs, TwoWords, quadratic_on
from .quadratic import Quadratic
from .residues import Residue, Ring

IN_WORDS = "An element is (real, imaginary), each two words and at most p = 2^127 - 1."
IN_LIMBS = "An element is [real, imaginary][3 limbs of radix 2^43][lane]."
PART_BYTES = 16


def stage(
    kernel: Kernel,
    job: str,
    arguments: str,
    meaning: str,
    body: Callable[[Quadratic], None],
    moves_lanes: bool = False,
) -> Stage:
    """kummer_fourq_JOB_KERNEL, on the kernel's own form of GF(p^2)."""
    name, is_uniform = f"kummer_fourq_{job}_{kernel.name}", not (moves_lanes or kernel.packed)
    meaning += "\n" + (IN_LIMBS if kernel.layout == ThreeLimbs.LAYOUT else IN_WORDS)

    def trace(_: object) -> Program:
        program = Program(name, kernel.target, arguments.split(), is_uniform, meaning)
        body(quadratic_on(program, staggered=kernel.packed))
        return program

    return Stage(name, trace, kernel.tuning)


class Powers:
    """Of elements of GF(p) in a kernel's own form: one, or one in each lane."""

    def __init__(self, op: Operation, kernel: Kernel) -> None:
        self.op, self.kernel = op, kernel

    def step(self, a: Words, squarings: int, b: Words) -> Words:
        def body(quadratic: Quadratic) -> None:
            f = quadratic.base
            (power,) = f.loop("count", [f.load("a")], lambda state: [f.square(*state)], {})
            f.store("r", f.mul(f.carry(power), f.load("b")))

        r = Words.new(self.op, "power", a.count)
        meaning = "r = a^(2^count) b, in GF(p): real parts."
        routine = stage(self.kernel, "power_step", "r a b count", meaning, body)
        self.op.call(routine, r.at, a.at, b.at, squarings)
        return r

    def root(self, a: Words, one: Words) -> Words:
        """a^((p + 1)/4): a square root of a, or else of -a."""
        return self.step(a, BITS - 2, one)

    def inverse_root(self, a: Words) -> Words:
        """a^((p - 3)/4). That exponent is a run of 125 ones, and a step joins two shorter runs."""
        runs, length = {1: a}, 1
        with self.op.shared("inverse_root"):
            for more in 1, 2, 1, 5, 10, 5, 25, 50, 25:
                runs[length + more] = self.step(runs[length], more, runs[more])
                length += more
        return runs[BITS - 2]

    def inverse(self, a: Words) -> Words:
        """a^(p - 2)"""
        return self.step(self.inverse_root(a), 2, a)


class _OnWords(Ring):
    """Its products are those of the kernel on words: in C, on numbers of 128 bits."""

    def __init__(self, op: Operation, name: str, words: int) -> None:
        super().__init__(op, name, words)
        self.kernel = op.kernel.base or op.kernel

    def compute(
        self,
        job: str,
        meaning: str,
        body: Callable[[Program], None],
        **arguments: Pointer | int | str,
    ) -> None:
        job, names = f"{self.name}_{job}".removeprefix("fourq_"), " ".join(arguments)
        routine = stage(self.kernel, job, names, meaning, lambda f: body(f.ir))
        self.op.call(routine, *arguments.values())

    def reduce(self, a: Residue) -> Residue:
        def body(ir: Program) -> None:
            numbers = Numbers(ir)
            store_words(ir, "r", numbers.reduce_once(numbers.of(load_words(ir, "a", 2, BITS)), P))

        r = self.new()
        for at in range(0, 8 * self.words, PART_BYTES):
            self.op.compute("fourq_real_reduce", "r = a mod p", body, r=r.at + at, a=a.at + at)
        return r

    # ---- IFMA's limbs, which lie `stride` words apart ----

    def to_limbs(self, limbs: Pointer, a: Residue, stride: int) -> None:
        def body(ir: Program) -> None:
            parts = [TwoWords(ir).load("a", i) for i in range(self.words // 2)]
            radix = ThreeLimbs.LAYOUT.radix
            fields = (ir.bit_field(x, at, radix) for x in parts for at in range(0, BITS, radix))
            for i, limb in enumerate(fields):
                ir.store("limbs", 8 * stride * i, limb)

        stem = f"{self.name}_to_limbs_by{stride}"
        self.op.compute(stem, "The limbs of a.", body, limbs=limbs, a=a.at)

    def from_limbs(self, limbs: Pointer, stride: int, into: Pointer | None = None) -> Residue:
        def body(ir: Program) -> None:
            f, layout, parts = TwoWords(ir), ThreeLimbs.LAYOUT, []
            for first in range(0, self.words // 2 * layout.limbs, layout.limbs):
                total = f.numbers.constant(0)
                for i, high in enumerate(ThreeLimbs.CEILINGS):
                    limb = f.numbers.of([ir.load("limbs", 8 * stride * (first + i), high)])
                    total = f.numbers.add(total, f.numbers.shift_left(limb, layout.radix * i))
                parts.append(f.carry(f.numbers.padded(total, f.n)))
            f.store("r", *parts)

        r, stem = self.at(into) if into else self.new(), f"{self.name}_from_limbs_by{stride}"
        self.op.compute(stem, "r = the sum of carried limbs.", body, r=r.at, limbs=limbs)
        return r


class MersenneRing(_OnWords):
    def __init__(self, op: Operation) -> None:
        super().__init__(op, "fourq_real", 2)
        self.powers = Powers(op, self.kernel)

    def field(self, program: Program) -> Field:
        return quadratic_on(program).base

    def is_reduced(self, words: Words) -> Mask:
        return words.is_below(f"{self.name}_is_reduced", P)

    def is_one(self, a: Residue) -> Mask:
        """Only 0 has a second form."""
        return a.is_one_of(f"{self.name}_is_one", 1)

    def inverse(self, a: Residue) -> Residue:
        """It checks itself. FourQ's formulas are complete, so a divisor of 0 is a fault too."""
        inverse = self.at(self.powers.inverse(a).at)
        self.is_one(inverse * a).require("FAULT")
        return inverse

    def divide(self, a: Residue, b: Residue) -> Residue:
        return a * self.inverse(b)


class QuadraticRing(_OnWords):
    def __init__(self, op: Operation) -> None:
        super().__init__(op, "fourq_complex", 4)
        self.base = MersenneRing(op)

    def field(self, program: Program) -> Quadratic:
        return quadratic_on(program)

    def parts(self, a: Words) -> tuple[Residue, Residue]:
        """Real and imaginary. To assign to one is to change a."""
        return self.base.at(a.at), self.base.at(a.at + PART_BYTES)

    def is_reduced(self, words: Words) -> Mask:
        real, imaginary = map(self.base.is_reduced, self.parts(words))
        return real & imaginary

    def truncated(self, words: Words) -> Residue:
        """Each part's low 127 bits."""

        def formula(ir: Program, a: list[Value]) -> list[Value]:
            return [ir.low_bits(word, 64 - i % 2) for i, word in enumerate(a)]

        return self.at(words.map("fourq_truncate", "r = a's parts mod 2^127", formula, 4).at)

    def conjugate(self, a: Residue) -> Residue:
        return self.apply("conjugate", "a's conjugate", Quadratic.conjugate, a)

    def norm(self, a: Residue) -> Residue:
        """a times its conjugate, which lies in GF(p), and is 0 only if a is."""
        return self.base.apply(
            "norm", "a^2 + b^2", lambda f, *ab: f.add(*map(f.square, ab)), *self.parts(a)
        )

    def scaled(self, a: Residue, factor: Residue) -> Residue:
        """For a factor in GF(p)."""

        def body(ir: Program) -> None:
            f = self.field(ir)
            f.base.store("r", *(f.base.mul(x, f.base.load("b")) for x in f.parts(f.load("a"))))

        r = self.new()
        self.compute("scale", "r = a b, for a real b.", body, r=r.at, a=a.at, b=factor.at)
        return r

    def divide(self, a: Residue, b: Residue) -> Residue:
        with self.op.shared("divide"):
            norm, numerator = self.norm(b), a * self.conjugate(b)
            return self.scaled(numerator, self.base.inverse(norm))
