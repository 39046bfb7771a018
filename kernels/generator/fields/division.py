"""Division modulo a prime."""

from __future__ import annotations

from dataclasses import replace

from .. import c_text
from ..rows import Prime
from .residues import Residue


def divide(prime: Prime, a: Residue, b: Residue) -> Residue:
    """a / b, canonical; or 0 if b is 0."""
    target, quotient = a.op.kernel.target, a.ring.new("quotient")
    function = "mod_divide" + "_avx2" * (target.architecture == "x86" and target.lanes > 1)
    modulus = c_text.modulus(prime.size).replace("{", "{{").replace("}", "}}")
    call = f"{function}(&m, (void *)({{}}), (const void *)({{}}), (const void *)({{}}));"
    line = f"{{{{ static const modulus m = {modulus}; {call} }}}}"
    a.op.statement(line, quotient.at, a.canonical().at, b.canonical().at)
    return replace(quotient, is_canonical=True)
