"""The contracts, in a file for each family. Every file here is loaded."""

from __future__ import annotations

import importlib
import pkgutil
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from ..contract import Contract, Exact

Maker = TypeVar("Maker", bound=Callable[..., Contract | Exact | None])


@dataclass(frozen=True)
class Table:
    """Constants that a routine is given. `check` raises Refusal unless they are the model's."""

    serves: Collection[str]
    check: Callable[[bytes], None]
    needs: str = ""  # a routine, if only the libraries that have that one have the table


TABLES: dict[str, Table] = {}  # by symbol
_MAKERS: list[tuple[str, Callable[..., Contract | Exact | None]]] = []


def routines(pattern: str) -> Callable[[Maker], Maker]:
    """Marks a function that gets the groups of a matching name, and gives its contract or None."""

    def register(maker: Maker) -> Maker:
        _MAKERS.append((pattern, maker))
        return maker

    return register


def contract_of(name: str) -> Contract | Exact | None:
    for pattern, maker in _MAKERS:
        if (match := re.fullmatch(pattern, name)) and (contract := maker(*match.groups())):
            return contract
    return None


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
