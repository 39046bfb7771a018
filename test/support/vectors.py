"""The project's vectors, and Wycheproof's where they are at hand."""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from .build import ROOT, SHARED


@cache
def vectors(name: str) -> Any:
    return json.loads((ROOT / "test" / "vectors" / f"{name}.json").read_text())


def cases(name: str, kind: str) -> list[SimpleNamespace]:
    """One list of a vector file. Every attribute but `why` is bytes."""
    return [
        SimpleNamespace(**{k: v if k == "why" else bytes.fromhex(v) for k, v in case.items()})
        for case in vectors(name).get(kind, [])
    ]


def wycheproof(file: str) -> list[dict[str, Any]]:
    """The cases in a file such as "x25519_test.json". Skips the test if it is absent."""
    path = Path(os.environ.get("KUMMER_WYCHEPROOF", SHARED / "wycheproof"), file)
    if not path.exists():
        pytest.skip(f"Wycheproof's {file} is absent: set KUMMER_WYCHEPROOF to its folder")
    return [case for group in json.loads(path.read_text())["testGroups"] for case in group["tests"]]
