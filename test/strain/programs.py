"""Running this folder's programs on the real module, or on one with a fault from planted.c."""

import subprocess

from support.build import BUILD
from support.commands import STOCK, environment, run

INSTRUMENTED = BUILD.directory / "test" / "strain" / "instrumented"


def passes(program, *arguments, **options):
    return run(BUILD.program("strain", program), BUILD.module, *arguments, **options).text


def failure(fault, *command):
    """What a command says, which must fail or crash with the fault planted."""
    done = subprocess.run(
        [str(word) for word in command],
        env=environment(STOCK, {"PLANT": fault}),
        capture_output=True,
        timeout=300,
    )
    assert done.returncode != 0, f"{command[0]} missed the planted fault {fault}"
    crash = " crash" if done.returncode < 0 else ""
    return (done.stdout + done.stderr).decode(errors="replace") + crash


def planted(program, *arguments):
    return BUILD.program("strain", program), BUILD.program("strain", "planted.so"), *arguments


def catches(fault, program, *arguments):
    return failure(fault, *planted(program, *arguments))
