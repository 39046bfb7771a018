"""Proves an algorithm's exported functions on each kernel that some CPU chooses."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from model import GROUPS
from model.ladders import PrimeLadder

from ..contracts import contract_of
from ..library import BASE, Library
from ..machines.base import Footprint
from ..refusal import Refusal
from . import cpus, logic
from .aarch64 import Aarch64
from .calls import Caller
from .cpus import Features
from .machine import STACK_TOP, Instruction, Machine
from .outside import LIBC, text_at
from .specification import ALGORITHMS, group_of
from .stages import Stage
from .x86 import X86

MACHINES: dict[str, type[Machine]] = {"EM_X86_64": X86, "EM_AARCH64": Aarch64}
COUNTS = range(18)  # of a batch: all that one call to a kernel can get, and the first that is cut
ALIGNMENTS = range(4)  # of the stack, which is a multiple of 16 and may be rounded down to 64

sys.setrecursionlimit(20_000)  # a batch's verdicts nest


class Verdict(NamedTuple):
    kernel: str
    refusal: str | None


def operations_of(name: str) -> list[str]:
    if name not in GROUPS:
        return ["sign", "sign_in_domain"]
    joint = ["respond"] * isinstance(GROUPS[name], PrimeLadder)  # elsewhere it calls those two
    return ["public_key", "shared_secret", *joint, "public_key_batch", "shared_secret_batch"]


class _Chosen(Exception):
    """A call has reached the function of a kernel's row."""


class Prover:
    """prove_stage(name) must prove that routine against its contract."""

    def __init__(self, library: Library, prove_stage: Callable[[str], Footprint]) -> None:
        self.library, self.prove_stage = library, prove_stage
        self.stages: dict[int, Stage | None] = {}
        self.decoded: dict[int, Instruction] = {}

    def _stage_at(self, address: int) -> Stage | None:
        """The name only says which contract to try. Without one, the code is run as it is."""
        if address not in self.stages:
            name = self.library.starts.get(address - BASE, "")
            contract = contract_of(name) if name else None
            self.stages[address] = (
                Stage(name, contract, self.prove_stage(name)) if contract else None
            )
        return self.stages[address]

    def _caller(self, name: str, features: Features, algorithm: int) -> Caller:
        def outside(address: int) -> Callable[[Machine], None] | None:
            if imported := self.library.imports.get(address):
                return LIBC.get(imported) or partial(_refuse_import, imported)
            stage = self._stage_at(address)
            return partial(stage.run, group_of(name)) if stage else None

        logic.forget()
        machine = MACHINES[self.library.machine](self.library, features, outside, self.decoded)
        return Caller(machine, ALGORITHMS[name], algorithm)

    def find(self, name: str) -> int:
        """What kummer_find() returns."""
        caller = self._caller(name, frozenset(), 0)
        machine, text = caller.machine, caller.buffer([*name.encode(), 0], False)
        machine.enter(self.library.function("kummer_find"), [text])
        machine.finish()
        return machine.known(machine.cells[machine.result_register])

    def _choice(
        self, name: str, algorithm: int, operation: str, features: Features, count: int
    ) -> tuple[str, int, int]:
        """The kernel's name and row, and its function, at the first call through a pointer."""

        def stop(machine: Machine) -> None:
            row = machine.argument(0)
            kernel = text_at(machine, machine.known(tuple(machine.load(row, 8))))
            raise _Chosen(kernel, row, machine.pc)

        caller = self._caller(name, features, algorithm)
        caller.machine.on_indirect_call = stop
        try:
            getattr(caller, operation)(count)
        except _Chosen as chosen:
            return chosen.args
        return "no kernel", 0, 0

    def cases(
        self, name: str, algorithm: int, operation: str, counts: Sequence[int]
    ) -> dict[str, list[tuple[Features, int]]]:
        """By kernel: each variant of the call, on the features of all CPUs that choose it."""
        every, is_batch = cpus.every_cpu(self.library.machine), operation.endswith("batch")
        found: dict[str, list[tuple[Features, int]]] = {}
        choice = cache(partial(self._choice, name, algorithm, operation))
        for count in counts if is_batch else [1]:
            alike: dict[Any, Features] = {}
            for cpu in every:
                key = choice(cpu, max(count, 1)), cpu & cpus.SEEN_BY_EVERY_CALL
                alike[key] = alike.get(key, cpu) & cpu
            if (portable := choice(every[0], max(count, 1))) == choice(every[-1], max(count, 1)):
                raise Refusal("even the best CPU gets the portable kernel")
            for (kernel, _), features in alike.items():
                if kernel != portable:
                    variants = [count] if is_batch else ALIGNMENTS
                    found.setdefault(kernel[0], []).extend((features, x) for x in variants)
        return found

    def prove(self, name: str, operation: str, counts: Sequence[int] = COUNTS) -> Iterator[Verdict]:
        try:
            algorithm = self.find(name)
            kernels = self.cases(name, algorithm, operation, counts)
        except Refusal as refusal:
            yield Verdict("any kernel", str(refusal))
            return
        for kernel, cases in kernels.items():
            refusals = (self._run(name, algorithm, operation, *case) for case in cases)
            yield Verdict(kernel, next(filter(None, refusals), None))

    def _run(
        self, name: str, algorithm: int, operation: str, features: Features, variant: int
    ) -> str | None:
        caller = self._caller(name, features, algorithm)
        caller.machine.stack_top = STACK_TOP - 16 * (variant % len(ALIGNMENTS))
        gc.disable()  # it would find no garbage, and take as long as the proof
        try:
            getattr(caller, operation)(variant)
        except Refusal as refusal:
            return str(refusal)
        finally:
            gc.enable()
        return None


def _refuse_import(name: str, machine: Machine) -> None:
    raise Refusal(f"it calls {name}, which has no contract")
