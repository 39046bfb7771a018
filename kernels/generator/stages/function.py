"""Writes an operation's steps as a C function, over the helpers of kernels/operation.h."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from .memory import CACHE_LINE, Buffer, Constant, Count, Pointer, place
from .stage import Stage

LOCAL_NAME = re.compile(r"\b([a-z]+\d*)__\d+\b")  # of a buffer or an index, while it is recorded


@dataclass
class Step:
    """A line of C with a {} for each argument, inside `depth` loops. It may open a block."""

    template: str
    arguments: Sequence[Pointer | Count]
    depth: int
    callee: Stage | Function | None = None
    block: list[Step] = field(default_factory=list)
    is_shared: bool = False  # the block is a function of its own, and `template` names it

    @property
    def text(self) -> str:
        return self.template.format(*self.arguments)


def flattened(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from flattened(step.block)


def _bases(steps: Sequence[Step]) -> list[object]:
    return [a.base for step in flattened(steps) for a in step.arguments if isinstance(a, Pointer)]


def _words(steps: Sequence[Step]) -> list[str]:
    return re.findall(r"(?<!\w)(?<!->)\w+", " ".join(step.text for step in flattened(steps)))


def name_of(parameter: str) -> str:
    return re.findall(r"\w+", parameter)[-1]


class Function:
    """The `given` buffers are among its parameters, and the others in its own scratch memory."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[str],
        steps: Sequence[Step],
        returns_status: bool = False,
        given: Collection[Buffer] = (),
    ) -> None:
        self.name, self.parameters, self._given = name, parameters, given
        self._uses = Counter(_bases(steps))
        self.returns_status = returns_status or "return" in _words(steps)
        self.steps = self._outlined(steps)
        self.needs: list[Stage | Function | Constant] = [
            *(step.callee for step in flattened(self.steps) if step.callee),
            *(base for base in _bases(self.steps) if isinstance(base, Constant)),
        ]
        self.calls_hash = "hash" in _words([s for s in flattened(self.steps) if not s.callee])
        self._offsets = place(self._lifetimes())
        self.scratch_bytes = max((at + b.size for b, at in self._offsets.items()), default=0)

    def _outlined(self, steps: Sequence[Step]) -> list[Step]:
        return [
            self._call(step) if step.is_shared else replace(step, block=self._outlined(step.block))
            for step in steps
        ]

    def _call(self, shared: Step) -> Step:
        """To the block as a function, which is passed all that it has in common with this one."""
        inside, words = Counter(_bases(shared.block)), dict.fromkeys(_words(shared.block))
        buffers = [
            b
            for b, uses in inside.items()
            if isinstance(b, Buffer)
            and (uses < self._uses[b] or b.depth < shared.depth or b in self._given)
        ]
        own = re.findall(r"size_t (\w+)", " ".join(s.template for s in flattened(shared.block)))
        indices = [word for word in words if word.startswith("i__") and word not in own]
        plain = [p for p in self.parameters if name_of(p) in words and "__" not in p]
        plain += [f"size_t {index}" for index in indices]
        parameters = [*plain, *(f"uint8_t *{buffer.name}" for buffer in buffers)]
        callee = Function(f"{self.name}_{shared.template}", parameters, shared.block, given=buffers)
        call = f"{callee.name}({', '.join(['{}'] * len(parameters))})"
        if callee.returns_status:
            call = f"if ((status = {call}) != KUMMER_OK) return status"
        arguments: list[Pointer | Count] = [*map(name_of, plain), *map(Pointer, buffers)]
        return Step(call + ";", arguments, shared.depth, callee)

    def _lifetimes(self) -> dict[Buffer, range]:
        """From a buffer's first use to its last, and through the blocks in which it must last."""
        lines: dict[Buffer, list[int]] = {}
        for line, step in enumerate(flattened(self.steps)):
            for b in _bases([step]):
                if not isinstance(b, Buffer) or b in self._given:
                    continue
                if b.depth <= step.depth:
                    lines.setdefault(b, []).extend([line, line + len(list(flattened(step.block)))])
                elif not step.block:
                    raise ValueError(f"{self.name} uses {b.name} after the block that made it")
        return {buffer: range(min(found), max(found) + 1) for buffer, found in lines.items()}

    def _lines(self, steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            yield step.text + " {" * bool(step.block)
            yield from ("    " + line for line in self._lines(step.block))
            yield from ["}"] * bool(step.block)

    def source(self) -> str:
        """Local names are numbered afresh, so that the same steps give the same text."""
        used = set(_words(self.steps))
        scratch = f"_Alignas({CACHE_LINE}) uint8_t scratch[{self.scratch_bytes}];"
        body = [scratch] * bool(self._offsets)
        body += [f"uint8_t *const {b.name} = scratch + {at};" for b, at in self._offsets.items()]
        body += ["kummer_status status;"] * ("status" in used)
        body += [f"(void){name};" for name in map(name_of, self.parameters) if name not in used]
        body += ["", *self._lines(self.steps), *["return KUMMER_OK;"] * self.returns_status]
        kind = "kummer_status" if self.returns_status else "void"
        lines = [f"OPERATION {kind} {self.name}({', '.join(self.parameters)})", "{"]
        lines += [*(f"    {line}".rstrip() for line in body), "}"]
        numbers: dict[str, int] = {}
        return LOCAL_NAME.sub(
            lambda m: f"{m[1]}_{numbers.setdefault(m[0], len(numbers))}", "\n".join(lines)
        )
