"""The table, as parameters for tests."""

from types import SimpleNamespace

import pytest

from generator import table
from model import EDDSA
from support.build import BUILD
from support.vectors import cases

NEW_GROUPS = [row for row in table.GROUPS if not row.standard]
STANDARD_GROUPS = [row for row in table.GROUPS if row.standard]
WITH_FILES = [*NEW_GROUPS, *table.SIGNATURES]
KEY_TYPES = [*table.GROUPS, *table.SIGNATURES]

# Whether the openssl command can say why a PEM file was refused: see operations/decoder.c.
STORE_KEEPS_CAUSES = BUILD.openssl_version < (3, 5)


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.name)


def key_pair(row):
    """A case with `private` and `public`."""
    if row in table.EDDSA:
        private = bytes(range(row.private_size))
        return SimpleNamespace(private=private, public=EDDSA[row.name].public(private))
    return (cases(row.name, "dh") or cases(row.name, "sign"))[-1]


def saying(row, ours, stocks=None):
    """A refusal's pattern. A standard type has OpenSSL's words or, like OpenSSL's, no error."""
    return ours if not getattr(row, "standard", False) else stocks or r"^\w+: $"
