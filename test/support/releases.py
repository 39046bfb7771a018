"""Other releases of OpenSSL than the build's, which tools/test puts under build/."""

from __future__ import annotations

from pathlib import Path

import pytest

from .build import BUILD, ROOT


def prefix_of(release: str) -> Path:
    """Such as "3.5" or "3.0.8". It must be able to load the build's module."""
    prefix = ROOT / "build" / f"openssl-{release}"
    if not release.startswith(f"{BUILD.openssl_version[0]}.") or BUILD.sanitized:
        pytest.skip("another release needs a plain module of its major version")
    if not (prefix / "bin" / "openssl").exists():
        pytest.skip(f"OpenSSL {release} is not in build/: run tools/test --full")
    return prefix
