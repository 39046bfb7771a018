"""What stays in the heap, how deep the stack goes, and memory over many handshakes."""

import pytest

from generator import table
from provider.configurations import with_planted_module
from provider.pki import make_root
from provider.rows import NEW_GROUPS, each
from support.build import BUILD
from support.commands import STOCK, run

from .programs import catches, passes, planted

STACK_LIMIT = 16 * 1024


@pytest.mark.parametrize("heap", ["plain", "secure"])
@each([*table.GROUPS, *table.SIGNATURES, *table.EDDSA, *table.HYBRIDS])
def test_no_secret_stays_in_the_heap(row, heap):
    if row in table.HYBRIDS:
        BUILD.require_openssl(3, 5, "ML-KEM")
    assert passes("residue", heap, row.name) == ""


@pytest.mark.parametrize(
    ("fault", "heap", "name", "finding"),
    [
        ("no-wipe", "plain", "KL2519", "the KEM's shared point is in the heap"),
        ("no-wipe", "plain", "qDSA-KL2519", "the expanded key is in the heap after free"),
        ("plain-heap", "secure", "KL2519", "the private key is in the heap after generate"),
    ],
)
def test_a_secret_in_the_heap_is_caught(fault, heap, name, finding):
    assert finding in catches(fault, "residue", heap, name)


def room(*arguments):
    """On stock, and under the drop-in."""
    program = BUILD.program("strain", "room")
    return [int(run(program, *arguments, conf=conf).text) for conf in (STOCK, BUILD.dropin_conf)]


@pytest.mark.parametrize("name", ["ED25519", pytest.param("ED448", marks=pytest.mark.full)])
def test_a_secure_heap_holds_as_many_used_keys_as_on_stock(name):
    stock, ours = room("secure", name)
    assert ours == stock >= 1024


@pytest.mark.parametrize("uses", [1, pytest.param(5, marks=pytest.mark.full)])
def test_a_public_key_takes_about_stocks_memory(uses):
    stock, ours = room("public", "ED25519", uses)
    tables = 1024 * 2300 / 3000 if uses > 3 else 0
    # Before 3.2 the key is the default provider's, and we hold a copy.
    assert ours - tables < stock * (1.1 if BUILD.openssl_version >= (3, 2) else 1.8)


def stack_use(output):
    return {name: int(size) for name, size in map(str.split, output.splitlines())}


def test_a_derivation_uses_under_16_kib_of_stack(backend):
    use = stack_use(passes("stack", env={"KUMMER_BACKEND": backend}))
    assert len(use) == len(table.GROUPS) and max(use.values()) < STACK_LIMIT, use


def test_a_deep_stack_is_caught():
    use = stack_use(run(*planted("stack"), env={"PLANT": "deep-stack"}).text)
    assert min(use.values()) > STACK_LIMIT


def growth(openssl, count, **options):
    """Of OpenSSL's heap and of the resident size, in bytes, after the first tenth."""
    release = BUILD.openssl_version
    make_root(openssl, "root", "qDSA-KL2519" if release >= (3, 2) else "ECDSA")
    groups = [row.name for row in (*NEW_GROUPS, *(table.HYBRIDS if release >= (3, 5) else ()))]
    command = BUILD.program("strain", "handshakes"), count, "root.crt", "root.key", *groups
    output = run(*command, cwd=openssl.cwd, timeout=1800, **options).text
    print(output)
    first, *_, last = ([int(word) for word in line.split()] for line in output.splitlines())
    assert last[0] == count
    return last[1] - first[1], last[2] - first[2]


@pytest.mark.parametrize("count", [1000, pytest.param(100_000, marks=pytest.mark.full)])
def test_memory_is_flat_over_many_handshakes(count, openssl):
    heap, resident = growth(openssl, count, conf=BUILD.conf)
    assert heap < 900 and resident < 2**20  # under a byte for each handshake


def test_a_leak_in_each_handshake_is_caught(openssl, tmp_path):
    conf = with_planted_module(tmp_path, BUILD.conf)
    assert growth(openssl, 300, conf=conf, env={"PLANT": "leak"})[0] > 900
