"""The benchmark's shape and arithmetic. No test here depends on how fast anything is."""

import json
import re
import shutil
import sys
from dataclasses import replace

import pytest

import needs
from figures import copies, handshakes, markdown, measure, nginx, tables, targets, trust
from figures.papers import PUBLISHED
from figures.results import BACKENDS, Results, Row
from generator.table import EDDSA, GROUPS, SIGNATURES
from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = needs.provider_built

BENCH = BUILD.directory / "kummer-bench"
FACEOFF = sys.executable, ROOT / "bench" / "faceoff", "--build", BUILD.directory
# The benchmark never frees its jobs.
QUIET_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0"}
GROUP_OPERATIONS = "keygen", "derive", "keygen-batch", "derive-batch"
JOBS = [(group.name, operation) for group in GROUPS for operation in GROUP_OPERATIONS]
JOBS += [(row.name, operation) for row in (*SIGNATURES, *EDDSA) for operation in tables.SIGNING]


def bench(*arguments):
    answer = json.loads(run(BENCH, "--json", "-t", "0", *arguments, env=QUIET_LEAKS).text)
    unit, *rows = answer["results"]
    assert (unit["algorithm"], unit["code"], unit["u"]) == ("X25519", "openssl", 1)
    for row in rows:
        assert row["u"] == pytest.approx(unit["per_second"] / row["per_second"], 0.01, 1e-4)
        assert row["cycles"] == pytest.approx(row["u"] * unit["cycles"], 0.01)
    return rows


def column(rows, *names):
    return {tuple(row[name] for name in names) for row in rows}


def test_by_default_it_times_every_algorithm():
    rows = [row for row in bench() if row["code"] == "kummer"]
    assert column(rows, "algorithm", "operation") == {job for job in JOBS if "-" not in job[1]}


def test_a_name_a_backend_and_every_operation(backend):
    rows = bench("--backend", backend, "-o", "all", "kl2519")
    expected = {("KL2519", op, backend) for op in (*GROUP_OPERATIONS, "encap", "decap")}
    assert column(rows, "algorithm", "operation", "backend") == expected


@pytest.mark.parametrize("name", ["Ed25519", "Ed448", "SchnorrQ"])
def test_every_operation_of_a_scheme(name):
    rows = [row for row in bench("-o", "all", name) if row["code"] == "kummer"]
    assert column(rows, "operation") == {(operation,) for operation in tables.SIGNING}


def test_handshakes_with_an_ed25519_certificate():
    rows = bench("--tls", "-c", "Ed25519", "-o", "tls-both", "X25519")
    assert column(rows, "code") >= {("openssl",), ("kummer-dropin.cnf",)}


def test_kernels_include_the_losers():
    backends = column(bench("--kernels", "-o", "derive", "KL2519"), "backend")
    assert backends >= {(backend,) for backend in available_backends()[:2]}


def test_handshakes_and_loading_under_each_configuration():
    rows = bench("--tls", "X25519", "KL2519")
    configurations = "openssl", "kummer-dropin.cnf", "kummer-tls.cnf", "kummer.cnf"
    expected = {(name, code) for name in ("X25519", "P-256") for code in configurations}
    assert column(rows, "algorithm", "code") == expected | {
        ("KL2519", c) for c in configurations[2:]
    }


def test_handshakes_under_chosen_configurations():
    assert column(bench("--files", "kummer-tls.cnf", "X25519"), "code") == {("kummer-tls.cnf",)}


def test_hybrid_handshakes_have_a_standard_baseline():
    BUILD.require_openssl(3, 5, "ML-KEM")
    rows = bench("--tls", "-o", "tls-both", "X25519MLKEM768", "KL2519MLKEM768")
    expected = {("X25519MLKEM768", "openssl"), ("KL2519MLKEM768", "kummer-tls.cnf")}
    assert column(rows, "algorithm", "code") >= expected


def test_threads():
    assert [row["threads"] for row in bench("-T", "3", "-o", "derive", "KL2519")] == [1, 2, 3]


def test_cold_caches_leave_the_unit_warm():
    rows = bench("--cold", "-o", "derive", "KL2519")
    assert column(rows, "algorithm", "code") == {("KL2519", "kummer"), ("X25519", "openssl")}


def test_a_baseline_is_timed_beside_this_build():
    rows = bench("--baseline", BUILD.directory, "-o", "derive,derive-batch", "KL2519")
    ours, old = ([row for row in rows if row["code"] == code] for code in ("kummer", "baseline"))
    assert len(ours) == 2
    for one, other in zip(ours, old, strict=True):
        assert one["share"] == pytest.approx(other["per_second"] / one["per_second"], 0.01)


def test_a_fresh_copy_loads_nothing_from_the_build():
    with copies.fresh(BUILD.directory, BUILD.directory) as copy:
        env = {"LD_DEBUG": "files", "LD_LIBRARY_PATH": str(copy), **QUIET_LEAKS}
        modes = "--tls -o tls-both", f"-o derive --baseline={copy.name}/baseline"
        for mode in modes:
            options = *mode.split(), "-t0", "KL2519"
            log = run(copy / "kummer-bench", *options, env=env, cwd=copy.parent).stderr
            loaded = re.findall(r"calling init: (.*(?:kummer|crypto)\.so.*)", log)
            assert len(loaded) > 1 and all(path.startswith(str(copy)) for path in loaded)
    assert not copy.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("KL1", 'unknown algorithm "KL1"'),
        ("-o drive", 'unknown operation "drive"'),
        ("-o sign KL2519", "nothing to time"),
        ("-t soon", "--seconds takes a number"),
        ("-b sse", 'unknown backend "sse"'),
        ("-B /absent", "does not exist"),
        ("-B / KL2519", "not a build of kummer"),
        ("-m /absent.so", "cannot load the module"),
        ("-m default X25519", "no provider offers X25519"),
    ],
)
def test_refusals(arguments, message):
    result = run(BENCH, *arguments.split(), check=False, env=QUIET_LEAKS)
    assert result.status == 1 and message in result.stderr


@pytest.fixture
def invented():
    """Figures that meet every target, but for KL2519's derivation with IFMA."""
    rows = [Row("evp", "X25519", "derive", "openssl", 1e4, cycles=1e5, u=1)]
    for backend in BACKENDS:
        for job in JOBS:
            slow = (*job, backend) == ("KL2519", "derive", "ifma")
            rows += [Row("evp", *job, "kummer", 1e5, backend, cycles=1e4, u=0.8 if slow else 0.1)]
    return Results("A CPU", "3.0.0", "ifma", rows)


def test_a_missed_target_is_reported_and_marked(invented, tmp_path):
    invented.save(tmp_path / "in.json")
    options = "--results", tmp_path / "in.json", "--output", tmp_path, "--no-charts", "--check"
    result = run(*FACEOFF, *options, check=False)
    assert result.status == 1 and result.text.count("against a target") == 1
    assert "on ifma: 0.800 U against a target of 0.4, and past the limit of 0.75" in result.text
    assert (tmp_path / "tables.md").read_text().count("†") == 1
    assert all(verdict.met for verdict in targets.check(replace(invented, backend="avx512")))


@pytest.mark.parametrize(
    ("times", "median", "doubted"),
    [([1, 1.01, 1.02, 1.03, 2.7], 1.02, False), ([2.7, 1, 2.7, 1.02, 2.7], 2.7, True)],
)
def test_one_unlucky_process_is_outvoted_and_several_are_noticed(times, median, doubted):
    row = {"algorithm": "A", "operation": "derive", "code": "kummer", "per_second": 1, "share": 0}
    (middle,) = measure.medians("evp", [{"results": [row | {"u": u}]} for u in times])
    assert (middle.u, bool(trust.doubtful([middle]))) == (median, doubted)


@pytest.mark.parametrize(
    ("spread", "cycles", "taken"), [(0.02, 1000, True), (0.02, 1300, False), (0.3, 1000, False)]
)
def test_a_second_try_counts_only_if_steadier_and_undisturbed(spread, cycles, taken):
    first = Row("tls", "A", "tls-client", "kummer", 1, cycles=1000, spread=0.2)
    assert trust.improves_on(replace(first, spread=spread, cycles=cycles), first) == taken


def test_one_lucky_round_does_not_decide_between_servers():
    assert nginx.against_the_first([[100, 125], [60, 75], [170, 120]]) == [1, 0.8]


def test_figures_whose_runs_disagree_are_not_published(invented, tmp_path):
    for folder in "bench", "docs":  # a copy, since a fault here would rewrite the manual
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    (tmp_path / "kernels").symlink_to(ROOT / "kernels")
    command = sys.executable, tmp_path / "bench" / "faceoff", "--no-charts", "--update-docs"
    command += "--results", tmp_path / "in.json", "--output", tmp_path

    for spread, status in (0.5, 1), (0.05, 0):
        invented.rows[-1] = replace(invented.rows[-1], spread=spread)
        invented.save(tmp_path / "in.json")
        result = run(*command, check=False)
        assert (result.status, "disagree by 50%" in result.stderr) == (status, bool(status))
        assert ("On A CPU" in (tmp_path / "README.md").read_text()) == (not status)


def test_shares_have_targets_against_one_commit(invented):
    invented.rows = [replace(r, share=0.94) if r.algorithm == "KL448" else r for r in invented.rows]
    invented.rows = [replace(r, share=0.94) if r.algorithm == "FourQ" else r for r in invented.rows]
    missed = {
        v.what for v in targets.check(replace(invented, baseline=targets.BASELINE)) if not v.met
    }
    assert "FourQ derive on ifma" in missed and "KL448 derive on ifma" not in missed
    assert sum(not v.met for v in targets.check(replace(invented, baseline="abcdef0"))) == 1


def test_a_hybrid_gains_against_the_standard_hybrid(invented):
    for code, group, rate in (
        ("openssl", "X25519MLKEM768", 100),
        ("kummer-tls.cnf", "KL2519MLKEM768", 120),
    ):
        invented.rows += [Row("later-tls", group, side, code, rate) for side in handshakes.SIDES]
        invented.rows += [Row("later-tls", "P-256", "load-key", code, 50)]
    gains = handshakes.gains(replace(invented, later_openssl="3.5.0"))
    assert gains.endswith("| 3.5.0 | `kummer-tls.cnf` | KL2519MLKEM768 | +20% | +20% | +0% |")


def test_the_face_off_names_the_faster_curve(invented):
    row = next(r for r in tables.sections(invented)["face-off"].split("\n") if "251-bit" in r)
    assert row.endswith("| M4698 by 88% |")


def test_targets_and_papers_name_real_jobs():
    assert set(targets.TARGETS) | set(PUBLISHED) <= set(JOBS)
    assert all(
        (group.name, op) in targets.TARGETS for group in GROUPS for op in ("keygen", "derive")
    )


def test_the_page_takes_every_table_and_keeps_its_prose(invented):
    page, sections = (ROOT / "docs" / "performance.md").read_text(), tables.sections(invented)
    filled = markdown.fill(page, sections)
    assert all(text in filled for text in sections.values())
    blank = dict.fromkeys(sections, "")
    assert markdown.fill(filled, blank) == markdown.fill(page, blank)


@pytest.mark.full
def test_the_whole_face_off(tmp_path):
    needs.plain_build()
    result = run(*FACEOFF, "--output", tmp_path, "--seconds", "0", timeout=900)
    assert "[1/" in result.stderr and "targets met" in result.text
    assert {row.part for row in Results.load(tmp_path / "results.json").rows} >= {"evp", "tls"}
    assert (tmp_path / "faceoff.png").read_bytes().startswith(b"\x89PNG")
