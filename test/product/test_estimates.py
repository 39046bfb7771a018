"""The face-off's figures, on a staged machine whose clock drifts and whose core is shared."""

from dataclasses import replace
from pathlib import Path

import pytest

from figures import estimates, measure, trust
from figures.comparison import DROPIN
from figures.results import Results, Row

pytestmark = pytest.mark.any_openssl

UNIT = "X25519", "derive", "openssl"
# Cycles on a core of its own, and how many times as many beside a neighbour.
JOBS = {
    "evp": {
        UNIT: (100_000, 1.3),
        ("KL2519", "derive", "kummer"): (28_000, 1.06),
        ("KL2519", "derive", "baseline"): (35_000, 1.15),
    },
    "tls": {
        UNIT: (100_000, 1.3),
        ("X25519", "tls-server", "openssl"): (500_000, 1.4),
        ("X25519MLKEM768", "tls-server", "openssl"): (900_000, 1.4),
        ("KL2519MLKEM768", "tls-server", "kummer-tls.cnf"): (750_000, 1.2),
        ("X25519", "tls-server", DROPIN): (400_000, 1.1),
        ("X25519", "tls-server", "baseline"): (500_000, 1.2),
    },
}
BUILDS = measure.Builds(Path("ours"))
SECONDS = 100


class Machine:
    """Nothing takes time but kummer-bench. `is_shared` says when there is a neighbour."""

    def __init__(self):
        self.now, self.is_shared = 0, lambda now: False

    def bench(self, build, seconds, arguments, baseline=None):
        shared, ghz = self.is_shared(self.now), 3 + self.now % 7 / 10
        self.now += seconds
        rows = [
            dict(zip(("algorithm", "operation", "code"), job, strict=True))
            | {"backend": "", "threads": 1, "items": 1, "cycles": cycles * slowing**shared}
            for job, (cycles, slowing) in JOBS["tls" if "--tls" in arguments else "evp"].items()
        ]
        about = {"kummer": "1", "openssl": "3.0.0", "backend": "portable", "estimated_ghz": ghz}
        return about | {"results": rows}


@pytest.fixture
def machine(monkeypatch):
    staged = Machine()
    runs = [measure.Run(part, part, 1, f"--{part}") for part in JOBS]
    monkeypatch.setattr(measure, "_bench", staged.bench)
    monkeypatch.setattr(measure, "_plan", lambda *_: runs)
    monkeypatch.setattr(measure.time, "monotonic", lambda: staged.now)
    return staged


def are_true(results):
    (unit,) = results.select("evp", code="openssl")
    (ours,) = results.select("evp", code="kummer")
    (dropin,) = results.select("tls", code=DROPIN)
    (hybrid,) = results.select("tls", code="kummer-tls.cnf")
    figures = (
        unit.cycles,
        ours.u,
        ours.share,
        dropin.u,
        dropin.share,
        dropin.speedup,
        hybrid.speedup,
    )
    rates = ours.per_second / unit.per_second
    return (*figures, rates) == pytest.approx((100_000, 0.28, 0.8, 4, 0.8, 1.25, 1.2, 1 / 0.28))


@pytest.mark.parametrize("arrival", [0, 25, 45])
def test_a_neighbour_for_half_the_time_changes_no_figure(arrival, machine):
    machine.is_shared = lambda now: arrival <= now < arrival + SECONDS / 2
    results = measure.everything(BUILDS, SECONDS)
    assert are_true(results) and not trust.doubtful(results.rows)
    assert machine.now == pytest.approx(SECONDS, abs=1)


def test_figures_that_never_had_the_core_alone_are_doubted_and_not_flattered(machine):
    machine.is_shared = lambda now: now % 20 < 10  # in each of the first run's turns
    results = measure.everything(BUILDS, SECONDS)
    (ours,) = results.select("evp", code="kummer")
    assert ours.u == pytest.approx(0.28 * 1.06) and ours in trust.doubtful(results.rows)
    assert {row.part for row in trust.doubtful(results.rows)} == {"evp", "baseline-evp"}


def test_a_retry_beside_a_neighbour_spoils_nothing_and_a_quiet_one_mends_all(machine, tmp_path):
    machine.is_shared = lambda now: now % 20 < 10
    measure.everything(BUILDS, SECONDS).save(tmp_path / "results.json")
    results = Results.load(tmp_path / "results.json")
    before = [(row.u, row.share, row.speedup) for row in results.rows]

    machine.is_shared = lambda now: True
    measure.retry(results, BUILDS, 10)
    assert [(row.u, row.share, row.speedup) for row in results.rows] == before
    assert trust.doubtful(results.rows) and machine.now == pytest.approx(SECONDS + 10, abs=2)

    machine.is_shared = lambda now: False
    measure.retry(results, BUILDS, 1000)
    assert are_true(results) and not trust.doubtful(results.rows) and machine.now < SECONDS + 15


def test_a_quiet_retry_corrects_figures_that_were_not_in_doubt(machine):
    """Beside a neighbour that never left, all processes agreed, but for one row's."""
    machine.is_shared = lambda now: True
    results = measure.everything(BUILDS, SECONDS)
    assert not are_true(results)
    results.rows[1] = replace(results.rows[1], spread=1)
    machine.is_shared = lambda now: False
    measure.retry(results, BUILDS, 1000)
    assert are_true(results) and not trust.doubtful(results.rows)


@pytest.mark.parametrize(
    ("times", "doubted"), [([103, 100, 270, 270, 270], False), ([100, 120, 120, 120, 120], True)]
)
def test_a_best_time_needs_a_second_process_to_confirm_it(times, doubted):
    row = Row("evp", "A", "derive", "kummer", timings=tuple((time, 400) for time in times))
    results = Results("A CPU", "3.0.0", "portable", [row], clock_rates=[1e9])
    estimates.estimate(results)
    assert (results.rows[0].u, bool(trust.doubtful(results.rows))) == (0.25, doubted)


def test_each_openssl_release_has_its_own_unit():
    rows = [
        Row(part, "A", "encap", "kummer", timings=((50, unit),) * 2)
        for part, unit in (("evp", 100), ("later-evp", 200))
    ]
    results = Results("A CPU", "3.0.0", "portable", rows, clock_rates=[1e9])
    estimates.estimate(results)
    assert [row.u for row in results.rows] == [0.5, 0.25] and not trust.doubtful(results.rows)


def test_a_programs_gain_comes_from_turns_that_both_sides_took():
    results = Results("A CPU", "3.0.0", "portable", clock_rates=[1e9])
    for turn in (10, 8), (20, 16), (11, 4), (30, 24), (12, 9.6):
        rows = [
            Row("programs", "nginx", "connections", code, timings=((time, turn[0]),))
            for code, time in zip(("openssl", DROPIN), turn, strict=True)
        ]
        estimates.pool(results, rows)
    estimates.estimate(results)
    assert [1 / row.per_second for row in results.rows] == pytest.approx([12, 9.6])
    assert not trust.doubtful(results.rows)
