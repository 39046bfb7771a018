"""How a function here becomes a member of kernels/kernel.h."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..stages.function import name_of
from ..stages.kernel import Kernel
from ..stages.memory import Pointer
from ..stages.operation import KERNEL, Operation

Body = Callable[..., None]


@dataclass(frozen=True)
class Entry:
    """`body` takes a curve, and a Pointer for each of the C `parameters`. It names the member."""

    parameters: Sequence[str]
    body: Body

    @property
    def member(self) -> str:
        return self.body.__name__


def entry(*parameters: str) -> Callable[[Body], Entry]:
    return lambda body: Entry(", ".join(parameters).split(", "), body)


def members(
    symbol: str, scope: str, kernel: Kernel, curve: Callable[[Operation], Any], *entries: Entry
) -> dict[str, object]:
    """Records each entry for one algorithm on one kernel. `scope` is its field's name."""
    found: dict[str, object] = {}
    for each in entries:
        parameters = KERNEL, *each.parameters
        op = Operation(f"{symbol}_{each.member}_{kernel.name}", kernel, scope, parameters)
        each.body(curve(op), *(Pointer(name_of(p)) for p in each.parameters))
        found |= {each.member: op, **op.members}
    return found
