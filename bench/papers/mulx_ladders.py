"""Nath and Sarkar's scalar baselines: ladders on MULX, for primes where the product has none."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from generator.curves.prime.curve import PrimeCurve
from generator.curves.prime.edwards import curves_over
from generator.curves.prime.kernels import kernels, mulx
from generator.families import prime as product
from generator.operations.entry import members
from generator.operations.exchange import shared_secret
from generator.stages.unit import Unit


def unit(architecture: str) -> Unit:
    primes = [prime for prime in product.PRIMES.values() if mulx(prime) not in kernels(prime)]
    found = Unit("mulx_ladders", architecture, (product.unit(p, architecture) for p in primes))
    found.headers.append("isolate.h")
    lists = []
    for row in (row for prime in primes for row in curves_over(prime)):
        kernel, curve = mulx(row.field), partial(PrimeCurve, row=row)
        operations = members(row.symbol, row.field.name, kernel, curve, shared_secret)
        found.list_kernels(f"{row.symbol}_paper", [(kernel, operations)])
        lists.append([f"&kummer_{row.symbol}", f"kummer_{row.symbol}_paper"])
    found.define("const kernel_list kummer_mulx_ladders[]", [*lists, ["NULL", "NULL"]])
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {"mulx_ladders": partial(unit, architecture)} if architecture == "x86" else {}
