"""Which kernels spread one comb over a wider vector than their ladder's, and the code for that.

Across lanes, eight lanes each sum every eighth window from a table of their own. In halves, the
packed comb runs twice at once, on each half of the usual table. docs/kernels.md compares them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ... import c_text
from ...fields.limbs import LimbField
from ...formulas import combs, lane_combs
from ...ir.program import Program
from ...rows import Prime
from ...targets import tuned
from ...targets.machine import Tuning
from ...targets.x86.halves import ifma_halves
from .edwards import Curve, EdwardsForm, curves_over, window_bits, window_count
from .kernels import Kernel, exchange_kernels

Job = Callable[[Prime, str, Kernel], Program]


def _kernel(prime: Prime, name: str) -> Kernel:
    return next(kernel for kernel in exchange_kernels(prime) if kernel.name == name)


def _goes_across(prime: Prime) -> bool:
    """With more limbs, a point in each lane takes twice the stack that OpenSSL's own X448 does."""
    return c_text.word_count(prime.bits) <= 5


def _goes_in_halves(prime: Prime) -> bool:
    """Halves gain nothing where 512 bits take twice as long as 256."""
    is_wide = any(kernel.backend == "WIDE_IFMA" for kernel in exchange_kernels(prime))
    counts = {window_count(curve) for curve in curves_over(prime)}
    return is_wide and not _goes_across(prime) and len(counts) == 1 and counts.pop() % 2 == 0


def _rows(curve: Curve) -> int:
    return -(-curve.scalar.bits // (lane_combs.LANES * lane_combs.WINDOW_BITS))


# ---- The routines ----


def _field(
    name: str,
    prime: Prime,
    kernel: Kernel,
    arguments: Sequence[str],
    meaning: str,
    uniform: bool = False,
) -> LimbField:
    f = kernel.field(Program(name, kernel.target, arguments, uniform, meaning), prime)
    assert isinstance(f, LimbField)
    return f


def _shares(prime: Prime, name: str, kernel: Kernel) -> Program:
    f = _field(name, prime, kernel, lane_combs.SHARES_ARGUMENTS, lane_combs.SHARES_MEANING, True)
    lane_combs.shares(f, c_text.word_count(prime.bits), f.from_words)
    return f.ir


def _join(prime: Prime, name: str, kernel: Kernel) -> Program:
    f = _field(name, prime, kernel, lane_combs.JOIN_ARGUMENTS, lane_combs.JOIN_MEANING)
    lane_combs.join(f, c_text.word_count(prime.bits), f.from_words)
    return f.ir


def _two_combs(prime: Prime, name: str, kernel: Kernel) -> Program:
    windows, bits = window_count(curves_over(prime)[0]) // 2, window_bits(prime)
    entry_size = 24 * c_text.word_count(prime.bits)
    apart = {
        "out": 32 * kernel.layout.limbs,
        "masks": windows * bits,
        "table": windows * entry_size << bits - 1,
        "starts": entry_size,
    }
    twice = replace(kernel, target=ifma_halves(apart))
    f = _field(name, prime, twice, combs.HALF_ARGUMENTS, combs.HALF_MEANING)
    combs.half(f)
    return f.ir


def _sum(prime: Prime, name: str, kernel: Kernel) -> Program:
    f = _field(name, prime, kernel, combs.SUM_ARGUMENTS, combs.SUM_MEANING)
    combs.sum_of_halves(f)
    return f.ir


def tracers(prime: Prime) -> dict[str, tuple[Callable[[tuned.Settings], Program], Kernel]]:
    """For each routine's name, what traces it under settings, and the kernel that those vary."""
    packed, jobs = _kernel(prime, "ifma"), dict[str, tuple[Job, Kernel]]()
    if _goes_across(prime):
        eight = _kernel(prime, "ifmax8")
        # The join waits on latency, as a packed routine does.
        joining = replace(eight, layout=packed.layout)
        jobs = {"shares_ifmax8": (_shares, eight), "join_ifmax8": (_join, joining)}
    elif _goes_in_halves(prime):
        jobs = {"two_combs_ifma": (_two_combs, packed), "sum_ifma": (_sum, packed)}

    def trace(job: Job, name: str, kernel: Kernel, settings: tuned.Settings) -> Program:
        return job(prime, name, replace(kernel, layout=tuned.adjust(kernel.layout, settings)))

    named = {f"kummer_{prime.name}_{ending}": job for ending, job in jobs.items()}
    return {name: (partial(trace, job, name, k), k) for name, (job, k) in named.items()}


def routines(prime: Prime, architecture: str) -> Iterator[tuple[Program, Tuning]]:
    for name, (trace, kernel) in tracers(prime).items() if architecture == "x86" else ():
        yield trace(tuned.settings_of(name)), kernel.tuning


# ---- The C that calls them, through kernels/prime/wide_comb.h ----


def function_name(curve: Curve, kernel: Kernel) -> str:
    """For the kernel's prime_routines."""
    across = _goes_across(curve.field) and (kernel.lender or kernel).name == "ifma"
    in_halves = _goes_in_halves(curve.field) and kernel.backend == "WIDE_IFMA"
    return f"{curve.symbol}_wide_comb" if across or in_halves else "NULL"


def source(curve: Curve) -> str:
    """Comes after the curve's own table."""
    prime, form, stem = curve.field, EdwardsForm(curve), f"kummer_{curve.field.name}"
    twice_d = c_text.array(c_text.split(2 * form.d % form.p, 64, c_text.word_count(prime.bits)))
    limbs = _kernel(prime, "ifma").layout.limbs
    if _goes_across(prime):
        table = lane_combs.table(form, form.half, _rows(curve))
        data = f"static _Alignas(64) const uint64_t {curve.symbol}_table_across[] =\n"
        data += f"    {c_text.array(table)};\n"
        first, second = f"{stem}_shares_ifmax8", f"{stem}_join_ifmax8"
        kind, members = "comb_across", f"{curve.symbol}_table_across, {_rows(curve)}"
    elif _goes_in_halves(prime):
        data, first, second = "", f"{stem}_two_combs_ifma", f"{stem}_sum_ifma"
        kind, members = "comb_in_halves", f"&{curve.symbol}"
    else:
        return ""
    return f"""#ifdef KUMMER_X86
#include "wide_comb.h"
{data}static const uint64_t {curve.symbol}_twice_d[] = {twice_d};
{kind}_routine {first};
comb_joiner {second};
static void {curve.symbol}_wide_comb(uint64_t *out, const residue *scalar)
{{
    {kind}(out, scalar->word, {first}, {second}, {curve.symbol}_twice_d, {limbs}, {members});
}}
#endif
"""
