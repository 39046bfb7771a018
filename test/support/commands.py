"""Running programs, and the build's openssl command, under a configuration file."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from .build import BUILD, SANITIZER_STATUS

# As a configuration: OpenSSL alone, whatever the system's own file says.
STOCK = Path(os.devnull)


def environment(conf: Path = STOCK, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENSSL_")}
    return {**inherited, **BUILD.sanitizer_environment, "OPENSSL_CONF": str(conf), **(extra or {})}


@dataclass(frozen=True)
class Result:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")


def run(
    *command: object,
    conf: Path = STOCK,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    cwd: Path | None = None,
    check: bool = True,
    timeout: float = 300,
) -> Result:
    """A crash or a sanitizer's report fails the test, even without `check`."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        env=environment(conf, env),
        input=stdin,
        cwd=cwd,
        capture_output=True,
        timeout=timeout,
    )
    result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
    crashed = result.status < 0 or result.status == SANITIZER_STATUS
    assert not crashed and not (check and result.status), (
        f"status {result.status} from {shlex.join(words)}\n{result.text[-4000:]}\n{result.stderr}"
    )
    return result


@dataclass(frozen=True)
class OpenSSL:
    """`openssl("pkey", "-pubout", stdin=key).stdout`, in the directory `cwd`."""

    conf: Path = BUILD.conf
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    program: Path | None = None  # in place of the build's

    def __call__(self, *arguments: object, stdin: bytes = b"", check: bool = True) -> Result:
        command = self.program or BUILD.openssl, *arguments
        return run(*command, conf=self.conf, env=self.env, cwd=self.cwd, stdin=stdin, check=check)

    def refuses(self, *arguments: object, stdin: bytes = b"") -> Result:
        result = self(*arguments, stdin=stdin, check=False)
        assert result.status != 0, f"openssl accepted {arguments}:\n{result.text}"
        return result

    def under(self, conf: Path) -> OpenSSL:
        return replace(self, conf=conf)

    def on(self, backend: str) -> OpenSSL:
        return replace(self, env={**self.env, "KUMMER_BACKEND": backend})
