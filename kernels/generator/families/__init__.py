"""Each family of curves has a module here, whose units() gives its kernels their operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module

from ..stages.stage import Stage
from ..stages.unit import Unit

FAMILIES = [f"generator.families.{name}" for name in ("prime", "eddsa", "binary", "fourq")]
Units = Mapping[str, Callable[[], Unit]]  # by name, each made only if it is wanted


def units(architecture: str, families: Iterable[str] = FAMILIES) -> Units:
    found = (import_module(family).units(architecture) for family in families)
    return {name: make for family in found for name, make in family.items()}


def stages(architecture: str, families: Iterable[str] = FAMILIES) -> Iterator[Stage]:
    """Every routine of a build: assembly for the architecture, and the portable ones."""
    for make in units(architecture, families).values():
        yield from make().stages
