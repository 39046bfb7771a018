"""The field of a scheme. In C, a root's long runs of squarings are three times as fast on limbs."""

from __future__ import annotations

from ...fields.prime import PrimeRing
from ...fields.residues import Residue
from ...fields.saturated import PrimeField
from ...rows import Prime
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ..prime.stages import stage


def _squarings(f: PrimeField, _: object) -> None:
    f.store("r", *f.loop("count", [f.load("a")], lambda a: [f.square(a[0])], {}))


class _PortableResidue(Residue):
    ring: _PortableRing

    def squared(self, times: int = 1) -> Residue:
        if times == 1:
            return self * self
        op, ring, kernel = self.op, self.ring, self.op.kernel
        stem, meaning = f"{ring.name}_square_limbs", "r = a^(2^count). Each is carried limbs."
        squarings = stage(stem, ring.prime, kernel, ("r", "a", "count"), meaning, _squarings)
        limbs = op.scratch("limbs", kernel.layout.limbs)
        ring.to_limbs(limbs, self.canonical(), kernel.layout)
        op.call(squarings, limbs, limbs, times)
        return ring.from_limbs(limbs, kernel.layout)


class _PortableRing(PrimeRing):
    def at(self, pointer: Pointer, is_canonical: bool = False) -> Residue:
        return _PortableResidue(self.op, pointer, self.words, self, is_canonical)


def field_of(op: Operation, prime: Prime) -> PrimeRing:
    return (PrimeRing if op.kernel.target.architecture else _PortableRing)(op, prime)
