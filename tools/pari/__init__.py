"""What tools/audit and tools/search share: the algorithm table, and a PARI/GP process."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "kernels"))

# isort: split
from generator import curve_file, rows, soundness, table  # noqa: E402

__all__ = ["Gp", "GpError", "curve_file", "rows", "soundness", "table"]


class GpError(Exception):
    pass


class Gp:
    """Runs curves.gp and one more script. It ends when this process does."""

    def __init__(self, script: str) -> None:
        if not shutil.which("gp"):
            sys.exit("PARI/GP is missing. On Debian: apt-get install pari-gp pari-seadata")
        options = "-qf", "-D", "parisizemax=2G", "-D", "debugmem=0", "-D", "nbthreads=1"
        self.process = subprocess.Popen(
            ["gp", *options, "curves.gp", script],
            cwd=HERE,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self) -> None:
        """Ends it at once, even in the middle of another thread's call."""
        self.process.kill()
        self.process.wait()

    def __call__(self, expression: str) -> Any:
        """The value, which must be made of numbers, strings and vectors."""
        assert self.process.stdin and self.process.stdout
        request = f'print(iferr([1, {expression}], e, [0, strjoin(strsplit(Str(e), "\\n"))]))'
        print(request, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise GpError("gp stopped")
        succeeded, value = json.loads(reply)
        if not succeeded:
            raise GpError(value)
        return value
