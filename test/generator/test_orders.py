"""orders.json, and the reordering of a finished loop."""

import json
import sys
from contextlib import suppress

import pytest

from generator.targets import tuned
from generator.targets.x86 import reorder
from generator.targets.x86.reorder import Loop
from support.backends import require_backend
from support.build import BUILD, ROOT
from test_targets import check

sys.path.append(str(ROOT / "tools"))
from tuner.anneal import anneal, loop_of  # noqa: E402
from tuner.routines import find  # noqa: E402

pytestmark = pytest.mark.any_openssl

LINES = [
    "vpxor xmm1, xmm1, xmm1",
    "vpmadd52luq zmm1, zmm0, zmm0",
    "vpmadd52huq zmm1, zmm0, [.c0]",
    "vpaddq zmm0, zmm1, zmm1",
]


@pytest.fixture
def scratch(monkeypatch, tmp_path):
    monkeypatch.setattr(reorder, "FILE", tmp_path / "orders.json")
    reorder.FILE.write_text("{}")


@pytest.mark.parametrize("symbol", json.loads(reorder.FILE.read_text()))
def test_a_kept_order_is_of_todays_loop(symbol):
    """If not, the build does without it. `tools/tune order` finds another."""
    assert reorder.kept_order(symbol, loop_of(find(symbol), tuned.settings_of(symbol)))


def test_terms_of_one_total_may_change_places_and_its_zero_goes_with_the_first(scratch):
    reorder.keep("routine", Loop(LINES, 1), [1, 0, 2])
    zero = "vpxorq xmm1, xmm1, xmm1"
    assert reorder.reordered("routine", LINES, 1) == [zero, LINES[2], LINES[1], LINES[3]]


def test_an_order_of_another_loop_is_not_used(scratch):
    reorder.keep("routine", Loop(LINES, 1), [1, 0, 2])
    changed = [line.replace("vpaddq", "vpsubq") for line in LINES]
    assert reorder.reordered("routine", changed, 1) == changed


@pytest.mark.parametrize("order", [[0, 2, 1], [0, 1], [0, 1, 1]])
def test_an_order_that_changes_the_meaning_stops_the_build(order):
    with pytest.raises(ValueError, match="meaning"):
        Loop(LINES, 1).in_order(order)


def shuffle_loops(monkeypatch, rng):
    """Returns a list that gets each loop that is then put in a random order."""
    shuffled = []

    def reordered(routine, lines, homes):
        loop = Loop(lines, homes)
        order = list(range(len(loop.steps)))
        for i in rng.choices(range(1, len(order)), k=8 * len(order)) if order[1:] else ():
            if order[i - 1] not in loop.after[order[i]]:
                order[i - 1], order[i] = order[i], order[i - 1]
        with suppress(ValueError):  # the registers do not allow every order
            lines = loop.in_order(order)
            shuffled.append(routine)
        return lines

    monkeypatch.setattr(reorder, "reordered", reordered)
    return shuffled


def test_random_programs_in_random_orders(monkeypatch, rng, tmp_path):
    shuffled = shuffle_loops(monkeypatch, rng)
    assert check("ifma_zmm", 16, rng, tmp_path) == []
    assert len(shuffled) >= 3


def test_a_forgotten_dependency_is_caught(monkeypatch, rng, tmp_path):
    shuffle_loops(monkeypatch, rng)
    append = Loop._append
    monkeypatch.setattr(Loop, "_append", lambda loop, step, uses: append(loop, step, uses[:1]))
    assert check("ifma_zmm", 16, rng, tmp_path)


def test_a_search_gives_an_order_that_the_build_accepts():
    require_backend("ifma")
    if BUILD.emulated:
        pytest.skip("the search runs the real instructions")
    loop = loop_of(find("kummer_kl2519_ladder_zen5"), {})
    first = list(range(len(loop.steps)))
    found = anneal(loop, first, 0.05, margin=-0.1)  # so that any order wins
    assert found != first and len(loop.in_order(found)) == len(loop.lines)
