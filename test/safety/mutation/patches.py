"""Mutants of the generated machine code: one instruction at a time loses its carry or its fold.

As a program, this takes patterns for functions, a seed, a sample size, and pytest's arguments. Each
mutant gets a fork of one pytest session. The outcomes go to standard output, as the last line.
"""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import random
import re
import signal
import sys
import time
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from support.build import BUILD
from support.commands import run

PROBES = [BUILD.directory / "test" / part / "probe.so" for part in ("kernels", "fourq", "binary")]
NOP = b"\x90"
CHANGES = {
    "vpsrlq": lambda code: code[:-1] + bytes([64]),  # a limb's carry is zero
    "vpmadd52huq": lambda code: NOP * len(code),  # a product's high half is lost
    "vpsrldq": lambda code: code[:-1] + bytes([16]),  # a word does not spill into the next
    "vpclmul": lambda code: code[:-1] + bytes([code[-1] ^ 1]),  # a fold takes the wrong word
}


@dataclass(frozen=True)
class Patch:
    function: str
    offset: int
    text: str
    code: bytes


def functions(library: Path) -> dict[str, tuple[int, int]]:
    lines = re.findall(r"^(\w+) (\w+) [tT] (\w+)$", run("nm", "-S", library).text, re.MULTILINE)
    return {name: (int(start, 16), int(size, 16)) for start, size, name in lines}


def patches_of(function: str, start: int, size: int) -> list[Patch]:
    span = f"--start-address={start}", f"--stop-address={start + size}"
    listing = run("objdump", "--disassemble", "--wide", *span, PROBES[0]).text
    return [
        Patch(function, int(address, 16) - start, text, change(bytes.fromhex(code)))
        for address, code, text in re.findall(r"^ *(\w+):\t(.*)\t(.*)$", listing, re.MULTILINE)
        for mnemonic, change in CHANGES.items()
        if text.startswith(mnemonic)
    ]


class Trials:
    """A pytest plugin. The quickest tests go first, behind those that last caught a mutant."""

    def __init__(self, patches: list[Patch]) -> None:
        self.patches, self.outcomes, self.in_child = patches, {}, False
        self.libraries = []
        for path in PROBES:
            # glibc's handle points at the library's link_map, which starts with its base address.
            base = ctypes.c_size_t.from_address(ctypes.CDLL(str(path))._handle).value
            self.libraries.append({name: base + at for name, (at, _) in functions(path).items()})

    def apply(self, patch: Patch) -> None:
        for addresses in self.libraries:
            if patch.function in addresses:
                address = addresses[patch.function] + patch.offset
                page = ctypes.c_void_p(address - address % mmap.PAGESIZE)
                access = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
                assert ctypes.CDLL(None).mprotect(page, 2 * mmap.PAGESIZE, access) == 0
                ctypes.memmove(address, patch.code, len(patch.code))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if self.in_child and call.excinfo and call.excinfo.typename != "Skipped":
            os._exit(1)

    def catcher(self, patch: Patch, items: list[pytest.Item]) -> pytest.Item | None:
        progress = ctypes.c_int.from_buffer(mmap.mmap(-1, mmap.PAGESIZE))
        progress.value = -1
        if (child := os.fork()) == 0:
            self.in_child = True
            signal.alarm(120)
            self.apply(patch)
            for index, item in enumerate(items):
                progress.value = index
                runtestprotocol(item, log=False)
            os._exit(0)
        failed = os.waitpid(child, 0)[1] != 0
        assert progress.value >= 0, "the patch could not be applied"
        return items[progress.value] if failed else None

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        durations = {}
        for item in session.items:
            start = time.process_time()
            assert not any(report.failed for report in runtestprotocol(item)), item.nodeid
            durations[item] = time.process_time() - start
        items = sorted(durations, key=durations.__getitem__)
        for patch in self.patches:
            if catcher := self.catcher(patch, items):
                items.insert(0, items.pop(items.index(catcher)))
            name = f"{patch.function}+{patch.offset:#x} {patch.text}"
            self.outcomes[name] = catcher and catcher.name
        return True


def main(patterns: str, seed: str, sample: str, *arguments: str) -> int:
    patches = [
        patch
        for name, place in sorted(functions(PROBES[0]).items())
        if any(fnmatch(name, pattern) for pattern in patterns.split())
        for patch in patches_of(name, *place)
    ]
    chosen = random.Random(seed).sample(range(len(patches)), min(int(sample), len(patches)))
    trials = Trials([patches[i] for i in sorted(chosen)])
    status = pytest.main(list(arguments), plugins=[trials])
    print(json.dumps(trials.outcomes))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
