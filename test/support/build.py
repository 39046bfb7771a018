"""The build under test: the directory in $KUMMER_BUILD, or ./build."""

from __future__ import annotations

import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# A sanitizer's report must not pass for a refusal, whose status is 1.
SANITIZER_STATUS = 86


class Build:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.module = self.directory / "kummer.so"
        self.library = self.directory / "libkummer.so"
        self.conf = self.directory / "conf" / "kummer.cnf"
        self.dropin_conf = self.directory / "conf" / "kummer-dropin.cnf"
        self.tls_conf = self.directory / "conf" / "kummer-tls.cnf"

    @cached_property
    def cache(self) -> dict[str, str]:
        path = self.directory / "CMakeCache.txt"
        if not path.exists():
            raise pytest.UsageError(f"no build in {self.directory}: set KUMMER_BUILD")
        return dict(re.findall(r"^([\w-]+):\w+=(.*)$", path.read_text(), re.MULTILINE))

    def option(self, name: str) -> bool:
        return self.cache.get(name, "").upper() in ("ON", "1", "TRUE", "YES")

    def program(self, folder: str, name: str) -> Path:
        """What test/FOLDER/CMakeLists.txt builds."""
        path = self.directory / "test" / folder / name
        assert path.exists(), f"{path} is missing: build with -DKUMMER_TESTS=ON"
        return path

    @property
    def sanitized(self) -> bool:
        return "-fsanitize=address" in self.cache.get("CMAKE_C_FLAGS", "")

    @property
    def emulated(self) -> bool:
        return self.option("KUMMER_EMULATE")

    @property
    def has_provider(self) -> bool:
        return not self.option("KUMMER_KERNELS_ONLY")

    @property
    def openssl_prefix(self) -> Path:
        if not self.has_provider:
            pytest.skip("this build has only the kernels")
        return Path(self.cache["OPENSSL_INCLUDE_DIR"]).parent

    @property
    def openssl(self) -> Path:
        return self.openssl_prefix / "bin" / "openssl"

    @property
    def libcrypto(self) -> Path:
        return Path(self.cache["OPENSSL_CRYPTO_LIBRARY"])

    @property
    def uses_system_openssl(self) -> bool:
        """Whether the distribution's programs can load this module."""
        return self.openssl_prefix == Path("/usr")

    @cached_property
    def openssl_version(self) -> tuple[int, ...]:
        """Such as (3, 0, 17)."""
        header = (self.openssl_prefix / "include/openssl/opensslv.h").read_text()
        parts = re.findall(r"define OPENSSL_VERSION_(?:MAJOR|MINOR|PATCH)\s+(\d+)", header)
        return tuple(map(int, parts))

    def require_openssl(self, major: int, minor: int, feature: str) -> None:
        if self.openssl_version < (major, minor):
            pytest.skip(f"{feature} needs OpenSSL {major}.{minor}")

    @cached_property
    def sanitizer_environment(self) -> dict[str, str]:
        """Lets a stock program load a module that gcc built with ASan."""
        if not self.sanitized:
            return {}
        command = [self.cache["CMAKE_C_COMPILER"], "-print-file-name=libasan.so"]
        return {
            "LD_PRELOAD": subprocess.check_output(command, text=True).strip(),
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1",
        }


BUILD = Build(Path(os.environ.get("KUMMER_BUILD", ROOT / "build")))
