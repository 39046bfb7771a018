"""What the tests of the installed product and its applications require of the machine."""

from __future__ import annotations

import pytest

from figures import servers
from support.build import BUILD

COMMAND = BUILD.directory / "kummer"
KEY_TOOL = BUILD.directory / "kummer-key"
RECIPES = BUILD.directory / "conf" / "recipes"

provider_built = pytest.mark.skipif(
    not BUILD.has_provider, reason="this build has only the kernels"
)


def program(name: str) -> str:
    path = servers.find(name)
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def plain_build() -> None:
    if BUILD.sanitized:
        pytest.skip("programs from outside the project are not run under the sanitizers")


def system_build() -> None:
    plain_build()
    if not BUILD.uses_system_openssl:
        pytest.skip("the distribution's programs need a module built for its own OpenSSL")
