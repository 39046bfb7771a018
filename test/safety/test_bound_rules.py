"""Each rule of the IR's bounds is guarded: break one, and test/generator/test_bounds.py fails."""

import re
import shutil
import subprocess
import sys

import pytest

from support.build import BUILD, ROOT
from support.commands import environment

pytestmark = [
    pytest.mark.any_openssl,
    pytest.mark.skipif(BUILD.sanitized or BUILD.emulated, reason="not the code that ships"),
]

FILES = "recorder.py", "arithmetic.py", "moves.py"
EDITS = {
    r"raise BoundError\(": "str(",
    r"(?<=\b[ab])\.high\b": ".low",
    r"top >> bits == 0": "top >> bits <= 1",
    r"top <= mask": "top <= 2 * mask + 1",
    r"max\(most\) == 0": "max(most) <= 1",
}


def mutants(edits=EDITS):
    """(file, line, source). An edit that matches nothing is an error: the code has moved on."""
    texts = {file: (ROOT / "kernels/generator/ir" / file).read_text() for file in FILES}
    found = []
    for pattern, new in edits.items():
        matches = [(file, m) for file, text in texts.items() for m in re.finditer(pattern, text)]
        assert matches, f"{pattern} matches nothing"
        for file, match in matches:
            before, after = texts[file][: match.start()], texts[file][match.end() :]
            found.append((file, before.count("\n") + 1, before + new + after))
    return found


def passes(directory, file=None, source=None):
    shutil.copytree(ROOT / "kernels/generator", directory / "generator", dirs_exist_ok=True)
    if file:
        (directory / "generator/ir" / file).write_text(source)
    options = "-xq", "--tb=no", "-pno:cacheprovider", "-o", f"pythonpath={directory} test"
    command = sys.executable, "-B", "-m", "pytest", *options, "test/generator/test_bounds.py"
    env = environment(extra={"KUMMER_BUILD": str(BUILD.directory)})
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, timeout=600)
    assert done.returncode in (0, 1), done.stdout.decode()
    return done.returncode == 0


@pytest.mark.parametrize("count", [3, pytest.param(None, marks=pytest.mark.full)])
def test_no_mutant_escapes(count, rng, tmp_path):
    assert passes(tmp_path)
    for file, line, source in rng.sample(mutants(), count) if count else mutants():
        assert not passes(tmp_path, file, source), f"no test noticed the edit at {file}:{line}"


def test_an_edit_that_matches_nothing_fails():
    with pytest.raises(AssertionError, match="matches nothing"):
        mutants({"no such carry": ""})
