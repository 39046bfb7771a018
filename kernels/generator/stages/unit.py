"""A file of C and one of assembly: some algorithms' lists of kernels, and all that those need."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .. import c_text
from ..targets import architectures, c, tuned
from .function import Function
from .kernel import Kernel
from .memory import CACHE_LINE, Constant
from .operation import Operation
from .stage import Stage

Members = Mapping[str, object]  # of a C struct
# What a frame holds beside its scratch memory or its slots: its alignment, a return address, saved
# registers, and the counters and pointers that a compiler may keep there.
FRAME_OVERHEAD = 3 * CACHE_LINE
# What kummer.h promises to wipe of a hash, and the frame that eddsa/domain.c puts above it.
HASH_STACK_BYTES = 3840 + 128
LOCAL_STEM = re.compile(r"\b[a-z]+\d*_(?=\d+\b)")  # functions that differ only in these are alike


@dataclass(frozen=True)
class StackDepth:
    """The deepest that any of these goes, and `more`. It is known once they are compiled."""

    callees: Sequence[object]
    more: int = 0


@dataclass(frozen=True)
class _Compiled:
    prototype: str
    architecture: str
    text: str
    frame_bytes: int


@cache
def _compile(stage: Stage) -> _Compiled:
    program = stage.trace(tuned.settings_of(stage.name))
    assert program.name == stage.name
    prototype, architecture = c.prototype(program), program.target.architecture
    if not architecture:
        return _Compiled(prototype, "", c.function(program), c.frame_estimate(program))
    return _Compiled(prototype, architecture, *architectures.routine(program, stage.tuning))


def _depth(callee: object) -> int:
    if isinstance(callee, Operation):
        return _depth(callee.function)
    if isinstance(callee, Function):
        below = max([HASH_STACK_BYTES * callee.calls_hash, *map(_depth, callee.needs)])
        return FRAME_OVERHEAD + callee.scratch_bytes + below
    return FRAME_OVERHEAD + _compile(callee).frame_bytes if isinstance(callee, Stage) else 0


class Unit:
    """`architecture` is x86, aarch64, or nothing for C alone.

    The stages and constants that units `beside` it define are only declared here.
    """

    def __init__(self, name: str, architecture: str, beside: Iterable[Unit] = ()) -> None:
        self.name, self.architecture = name, architecture
        self.headers = ["operation.h"]
        self._foreign = {name for unit in beside for name in unit._shared}
        self._shared: dict[str, Stage | Constant] = {}
        self._names: dict[str, str] = {}  # of each operation: that of the first one like it
        self._sources: dict[str, tuple[str, str]] = {}  # a text with NAME in it, and the name
        self._definitions: list[tuple[str, object]] = []

    @property
    def stages(self) -> list[Stage]:
        """Those that it defines."""
        own = (x for name, x in self._shared.items() if name not in self._foreign)
        return [x for x in own if isinstance(x, Stage)]

    def runs(self, kernel: Kernel) -> bool:
        return kernel.target.architecture in ("", self.architecture)

    def include(self, value: object) -> None:
        """Notes every stage, operation and constant in a value, and those that they need."""
        if isinstance(value, Stage | Constant):
            if self._shared.setdefault(value.name, value) != value:
                raise ValueError(f"two different things are called {value.name}")
        elif isinstance(value, Operation):
            self.include(value.function)
        elif isinstance(value, Function):
            self.include(value.needs)
            names = self._names | {value.name: "NAME"}
            source = re.sub(r"\w+(?=\()", lambda m: names.get(m[0], m[0]), value.source())
            _, first = self._sources.setdefault(LOCAL_STEM.sub("_", source), (source, value.name))
            if self._names.setdefault(value.name, first) != first:
                raise ValueError(f"two different operations are called {value.name}")
        elif isinstance(value, Mapping | list | tuple):
            for part in value.values() if isinstance(value, Mapping) else value:
                self.include(part)

    def define(self, declaration: str, value: object) -> None:
        """A C object. Stages, operations and constants in its value stand for their addresses."""
        self.include(value)
        self._definitions.append((declaration, value))

    def list_kernels(self, symbol: str, kernels: Iterable[tuple[Kernel, Members]]) -> None:
        """Defines kummer_SYMBOL[], from each kernel's members of kernel.h. The rest is derived.

        Beside it is the same list for the module, as algorithm.h explains.
        """
        lists: dict[str, list[Members]] = {symbol: [], f"{symbol}_without_batches": []}
        for kernel, members in kernels:
            operations = [x for x in members.values() if isinstance(x, Operation)]
            derived = {
                "name": f'"{kernel.name}"',
                "needs": " | ".join(f"CPU_{feature}" for feature in kernel.needs.split()),
                "stack_bytes": StackDepth([x for x in operations if not x.is_batch]),
                "batch_stack_bytes": StackDepth([x for x in operations if x.is_batch]),
            }
            single = {key: x for key, x in members.items() if "batch" not in key}
            for rows, own in zip(lists.values(), (members, single if kernel.lanes == 1 else {})):
                rows.append({**derived, **own})
        for name, rows in lists.items():
            self.define(f"const kummer_kernel kummer_{name}[]", [*rows, {"name": "NULL"}])

    # ---- Writing ----

    def _spell(self, value: object) -> str:
        if isinstance(value, StackDepth):
            return str(max(map(_depth, value.callees), default=0) + value.more)
        assert isinstance(value, Stage | Operation | Constant), value
        return self._names.get(value.name, value.name)

    def _declaration(self, value: Stage | Constant) -> str:
        is_foreign = value.name in self._foreign
        if isinstance(value, Stage):
            if is_foreign:
                return c.prototype(value.trace({})) + ";"
            code = _compile(value)
            return f"{code.prototype};" + ("" if code.architecture else f"\n{code.text}")
        if is_foreign:
            return f"extern const uint64_t {value.name}[];"
        words = value.words()
        aligned = f"_Alignas({CACHE_LINE}) " * (8 * len(words) >= CACHE_LINE)
        return f"{aligned}const uint64_t {value.name}[] = {c_text.initializer(words)};"

    def write(self, directory: Path) -> None:
        parts = [f'#include "{header}"' for header in self.headers]
        parts += map(self._declaration, self._shared.values())
        parts += [text.replace("NAME(", f"{name}(", 1) for text, name in self._sources.values()]
        parts += [f"{d} = {c_text.initializer(x, self._spell)};" for d, x in self._definitions]
        stem = f"{self.name}_{self.architecture or 'portable'}"
        (directory / f"{stem}.c").write_text("\n\n".join(parts) + "\n")
        if self.architecture:
            routines = [x.text for x in map(_compile, self.stages) if x.architecture]
            architectures.write_file(directory / stem, self.architecture, routines)
