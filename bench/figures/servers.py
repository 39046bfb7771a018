"""Finds the servers that tools/test unpacks, or else the system's."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

UNPACKED = Path(__file__).resolve().parents[2] / "build" / "servers"
SYSTEM = Path("/usr")
_FOLDERS = "usr/sbin", "usr/bin", "usr/lib/postgresql/15/bin"


def find(name: str) -> str | None:
    unpacked = [str(UNPACKED / folder) for folder in _FOLDERS]
    return shutil.which(name, path=":".join([*unpacked, os.environ["PATH"], "/usr/sbin"]))


def find_under(prefix: Path, name: str) -> str | None:
    """Not on the PATH, where a program may belong to another OpenSSL than the prefix's."""
    folders = [UNPACKED / folder for folder in _FOLDERS] if prefix == SYSTEM else []
    return shutil.which(name, path=":".join(map(str, [*folders, prefix / "sbin", prefix / "bin"])))


def libraries() -> dict[str, str]:
    """The environment in which an unpacked server finds the libraries that came with it."""
    folders = [*UNPACKED.glob("lib/*-linux-*"), *UNPACKED.glob("usr/lib/*-linux-*")]
    return {"LD_LIBRARY_PATH": ":".join(map(str, folders))} if folders else {}
