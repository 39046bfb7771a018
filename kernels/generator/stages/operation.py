"""An operation: calls to stages, in counted loops, on scratch memory. It is written out as C.

That C does no arithmetic. It passes pointers, copies words, and branches on nothing secret but the
verdicts that become its status.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count as counter

from ..ir.program import Program
from .function import Function, Step, flattened
from .kernel import Kernel
from .memory import Buffer, Count, Pointer
from .stage import Stage, word_stage

Argument = Pointer | Count
KERNEL = "const kummer_kernel *kernel"


class Operation:
    """A C function with these `parameters`. `scope` is the stem of its stages that suit any curve.

    If it fills a member of kernel.h or can refuse, it returns a status. A batch has one for each
    item instead.
    """

    def __init__(self, name: str, kernel: Kernel, scope: str, parameters: Sequence[str]) -> None:
        self.name, self.kernel, self.scope, self.parameters = name, kernel, scope, parameters
        owner = "batch->" * ("const kummer_batch *batch" in parameters)
        self.is_batch = bool(owner) or "kummer_status *statuses" in parameters
        self.statuses, self.count = f"{owner}statuses", f"{owner}count"
        self.members: dict[str, Operation] = {}
        self.depth = 0  # of blocks
        self._steps: list[Step] = []
        self._item: str | None = None
        self._numbers = counter()
        if self.is_batch:
            with self.loop(self.count) as item:
                self.statement("{}[{}] = KUMMER_OK;", self.statuses, item)

    @cached_property
    def function(self) -> Function:
        returns_status = KERNEL in self.parameters and not self.is_batch
        return Function(self.name, self.parameters, self._steps, returns_status)

    def statement(
        self, template: str, *arguments: Argument, callee: Stage | Function | None = None
    ) -> None:
        """A line of C, with a {} for each argument."""
        self._steps.append(Step(template, arguments, self.depth, callee))

    # ---- Memory ----

    def scratch(self, name: str, words: int, depth: int | None = None) -> Pointer:
        """Unless an outer `depth` is given, it lasts for one round of the present loop."""
        name = f"{name.rpartition('_')[2]}__{next(self._numbers)}"
        return Pointer(Buffer(name, 8 * words, self.depth if depth is None else depth))

    def copy(self, to: Pointer, source: Pointer, words: int) -> None:
        self.statement("memcpy({}, {}, {});", to, source, 8 * words)

    def relocate(self, result: Pointer, to: Pointer) -> None:
        """Has the steps so far keep `result` at `to` instead, which saves a copy."""
        for step in flattened(self._steps):
            step.arguments = [to if argument == result else argument for argument in step.arguments]

    def clear(self, to: Pointer, words: int) -> None:
        self.statement("memset({}, 0, {});", to, 8 * words)

    def read(self, to: Pointer, words: int, source: Pointer, size: int) -> None:
        """From little-endian bytes."""
        self.statement("read_words({}, {}, {}, {});", to, words, source, size)

    def write(self, to: Pointer, size: int, source: Pointer) -> None:
        """The way back. An item that has been refused gets nothing."""
        guard = f"if ({self.statuses}[{self._item}] == KUMMER_OK) " if self._item else ""
        self.statement(guard + "write_words({}, {}, {});", to, size, source)

    # ---- Calls ----

    def call(self, stage: Stage | Function, *arguments: Argument) -> None:
        call = f"{stage.name}({', '.join(['{}'] * len(arguments))})"
        if isinstance(stage, Function) and stage.returns_status:
            self.fail_if(f"(status = {call}) != KUMMER_OK", "status", *arguments)
            self._steps[-1].callee = stage
        else:
            self.statement(call + ";", *arguments, callee=stage)

    def call_member(self, member: str, callee: Operation, *arguments: Argument) -> None:
        """Calls it through this member of kernel.h, which it then fills. Kernels that differ in
        nothing else share the caller.
        """
        name = f"kernel->{member}" if KERNEL in self.parameters else callee.name
        self.members[member] = callee
        template = f"{name}({', '.join(['{}'] * len(arguments))});"
        self.statement(template, *arguments, callee=callee.function)

    def compute(
        self, stem: str, meaning: str, body: Callable[[Program], None], **arguments: Argument
    ) -> None:
        """Calls a stage on whole words, which `body` records."""
        stage = word_stage(self.kernel, stem, list(arguments), meaning, body)
        self.call(stage, *arguments.values())

    # ---- Control ----

    @contextmanager
    def _block(self, opening: str, is_shared: bool = False) -> Iterator[None]:
        step, outer = Step(opening, (), self.depth, is_shared=is_shared), self._steps
        outer.append(step)
        self._steps, self.depth = step.block, self.depth + (not is_shared)
        yield
        self._steps, self.depth = outer, step.depth

    @contextmanager
    def shared(self, name: str) -> Iterator[None]:
        """The steps in here get a function, and a frame, of their own. Every operation that has
        the same steps calls the same function, which keeps the library small.
        """
        with self._block(f"{name}{next(self._numbers)}", is_shared=True):
            yield

    @contextmanager
    def loop(self, count: Count, step: int = 1, backwards: bool = False) -> Iterator[Count]:
        """Gives an index that runs over range(0, count, step), or its reverse."""
        if count == 1:
            yield 0
            return
        i = f"i__{next(self._numbers)}"
        assert step == 1 or not backwards
        rounds = f"{count}; {i}-- > 0;" if backwards else f"0; {i} < {count}; {i} += {step}"
        with self._block(f"for (size_t {i} = {rounds})"):
            yield i

    @contextmanager
    def when(self, condition: str) -> Iterator[None]:
        """For a condition on what is public."""
        with self._block(f"if ({condition})"):
            yield

    @contextmanager
    def item(self, index: str) -> Iterator[None]:
        """Refusals and writes in here are those of one item of a batch."""
        self._item = index
        yield
        self._item = None

    def fail_if(self, condition: str, status: str, *arguments: Argument) -> None:
        """A single call then ends. An item of a batch gets the status, unless it has one already,
        and goes on. Outside any item, every item does.
        """
        action = f"return {status};"
        if self.is_batch:
            items = f"{self._item}, 1" if self._item else f"0, {self.count}"
            action = f"refuse_items({self.statuses}, {items}, {status});"
        self.statement(f"if ({condition}) {action}", *arguments)
