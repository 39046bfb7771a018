"""The settings that tools/tune has found for single routines. Any settings give correct code."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

FILE = Path(__file__).with_name("tuned.json")
Settings = dict[str, Any]  # some fields of Tuning and, for a prime field, of LimbLayout
T = TypeVar("T")


def _read() -> dict[str, Settings]:
    return json.loads(FILE.read_text())


def settings_of(routine: str) -> Settings:
    return _read().get(routine, {})


def adjust(default: T, settings: Settings) -> T:
    """A dataclass, with those of the settings that are its fields."""
    own = {name: x for name, x in settings.items() if hasattr(default, name)}
    return replace(default, **own)  # type: ignore[type-var]


def keep(routine: str, settings: Settings) -> None:
    found = sorted((_read() | {routine: settings}).items())
    lines = [f'  "{name}": {json.dumps(own, sort_keys=True)}' for name, own in found if own]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
