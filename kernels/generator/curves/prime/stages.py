"""The loops of formulas/, each as a stage for one prime and one kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from ...c_text import word_count
from ...fields.halves import Halves
from ...fields.limbs import LimbField
from ...fields.multipliers import field_on
from ...fields.saturated import PrimeField
from ...formulas import combs, halved_ladders, ladders, lane_combs, together, twin_ladders
from ...ir.program import IFMA_BITS, Program
from ...rows import Prime
from ...stages.kernel import Kernel
from ...stages.stage import Stage
from ...targets import tuned
from ...targets.x86.halves import ifma_halves
from .edwards import Curve
from .kernels import field, is_small, named
from .layouts import halved_layout

ARGUMENTS = "out", "masks", "in", "count"
Choices = dict[str, Sequence[int]]
NO_YES = False, True


def _choices(kernel: Kernel) -> Choices:
    choices: Choices = {"chains": range(1, 6), "wide_top": NO_YES, "full_squares": NO_YES}
    if kernel.target.factor_bits == IFMA_BITS:
        choices = {"depth": range(2, 2 * kernel.layout.limbs + 1), "folds_first": NO_YES}
    return {name: (getattr(kernel.layout, name), *values) for name, values in choices.items()}


def stage(
    stem: str,
    prime: Prime,
    kernel: Kernel,
    arguments: Sequence[str],
    meaning: str,
    body: Callable[[PrimeField, tuned.Settings], None],
    uniform: bool | None = None,
) -> Stage:
    """kummer_STEM_KERNEL. Its lanes share their bounds if it is `uniform`: unless it is packed."""
    name, limbs = f"kummer_{stem}_{kernel.name}", kernel.layout
    meaning += f"""
An element of GF({prime.name}) is {limbs.limbs} limbs, of weights R^i for R = 2^{limbs.radix}."""

    def trace(settings: tuned.Settings) -> Program:
        is_uniform = not kernel.packed if uniform is None else uniform
        program = Program(name, kernel.target, arguments, is_uniform, meaning)
        body(field(program, prime, tuned.adjust(limbs, settings)), settings)
        return program

    return Stage(name, trace, kernel.tuning, choices=_choices(kernel))


def on_limbs(body: Callable[[LimbField], None]) -> Callable[[PrimeField, tuned.Settings], None]:
    def checked(f: PrimeField, _: tuned.Settings) -> None:
        assert isinstance(f, LimbField)
        body(f)

    return checked


# ---- Ladders ----


def _is_on_eight_lanes(kernel: Kernel) -> bool:
    return kernel.packed and kernel.target.lanes == 8


def ladder_words(prime: Prime, kernel: Kernel) -> int:
    """How much a ladder may write: its result, and after it the twins, or the rest of a vector."""
    result = 4 * kernel.layout.limbs * kernel.lanes
    return result + _is_on_eight_lanes(kernel) * (result if is_small(prime) else 4)


def ladder(curve: Curve, kernel: Kernel) -> Stage:
    prime, stem = curve.field, f"{curve.symbol}_ladder"
    has_twins = _is_on_eight_lanes(kernel) and is_small(prime)
    halves = halved_layout(prime) if _is_on_eight_lanes(kernel) and not has_twins else None

    def body(f: PrimeField, settings: tuned.Settings) -> None:
        if not kernel.packed or not isinstance(f, LimbField):
            ladders.lanewise(f, curve)
        elif has_twins:
            twin_ladders.ladder(f, curve, tuned.adjust(twin_ladders.Plan(), settings))
        elif halves:
            halved_ladders.ladder(f, Halves(field_on(f.ir, prime, halves)), curve)
        else:
            ladders.packed(f, curve)

    formulas = twin_ladders if has_twins else halved_ladders if halves else ladders
    found = stage(stem, prime, kernel, ARGUMENTS, formulas.MEANING, body)
    plans = {
        name: (default, *(twin_ladders.SCALINGS if "scale" in name else NO_YES))
        for name, default in asdict(twin_ladders.Plan()).items()
    }
    return replace(found, choices={**found.choices, **plans}) if has_twins else found


def ladder_and_comb(curve: Curve, kernel: Kernel) -> Stage:
    body = on_limbs(lambda f: together.ladder_and_comb(f, curve))
    stem, arguments = f"{curve.symbol}_both", together.ARGUMENTS
    return stage(stem, curve.field, kernel, arguments, together.MEANING, body)


# ---- Combs ----


def comb(prime: Prime, kernel: Kernel) -> Stage:
    body = on_limbs(combs.packed) if kernel.packed else lambda f, _: combs.lanewise(f)
    return stage(f"{prime.name}_comb", prime, kernel, ARGUMENTS, combs.MEANING, body)


def shares_and_join(prime: Prime, packed: Kernel) -> tuple[Stage, Stage]:
    """Of the comb across the lanes. The join waits on latency, as a packed routine does."""
    words, lc = word_count(prime.bits), lane_combs
    wide = named(prime, "ifmax8" if packed.name == "ifma" else "avx2x4")
    if packed.name == "avx512":  # 512 bits would slow the clock of the CPUs that choose it
        wide = replace(wide, name="avx512x4", target=packed.target)
    joining = replace(wide, layout=packed.layout)
    shares = on_limbs(lambda f: lc.shares(f, words, f.from_words))
    join = on_limbs(lambda f: lc.join(f, words, f.from_words))
    stem = prime.name
    first = stage(f"{stem}_shares", prime, wide, lc.SHARES_ARGUMENTS, lc.SHARES_MEANING, shares)
    last = stage(f"{stem}_join", prime, joining, lc.JOIN_ARGUMENTS, lc.JOIN_MEANING, join, False)
    # The join must take as wide a top limb as the shares may give it.
    return first, replace(last, choices={k: x for k, x in last.choices.items() if k != "wide_top"})


def two_combs_and_sum(prime: Prime, windows: int) -> tuple[Stage, Stage]:
    """The packed comb twice at once, on `windows` windows each; and the sum of the two."""
    ifma, bits, entry = named(prime, "ifma"), combs.window_bits(prime), 24 * word_count(prime.bits)
    apart = {
        "out": 32 * ifma.layout.limbs,
        "masks": windows * bits,
        "table": windows * entry << bits - 1,
        "starts": entry,
    }
    twice, stem = replace(ifma, target=ifma_halves(apart)), prime.name
    half, total = on_limbs(combs.half), on_limbs(combs.sum_of_halves)
    return (
        stage(f"{stem}_two_combs", prime, twice, combs.HALF_ARGUMENTS, combs.HALF_MEANING, half),
        stage(f"{stem}_sum", prime, ifma, combs.SUM_ARGUMENTS, combs.SUM_MEANING, total),
    )
