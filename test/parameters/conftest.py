import shutil
import sys

import pytest

from support.build import ROOT
from support.commands import run


class Checkout:
    """A copy of the tools and the table, which a test may edit."""

    def __init__(self, directory):
        self.directory = directory
        self.table = directory / "kernels/generator/table.py"
        for folder in "tools", "kernels/generator":
            shutil.copytree(ROOT / folder, directory / folder)

    def command(self, tool, *arguments):
        return [sys.executable, "-B", self.directory / "tools" / tool, *arguments]

    def __call__(self, tool, *arguments, check=True):
        return run(*self.command(tool, *arguments), cwd=self.directory, check=check)

    def edit(self, old, new):
        text = self.table.read_text()
        assert old in text
        self.table.write_text(text.replace(old, new, 1))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)
