import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

from pqsim.spec import bundled
from tests.cli.running import pqsim, written
from tests.round_costs import ROUND_COSTS_YAML

SHARED = Path(__file__).resolve().parents[3] / "shared" / "scenarios"


def test_run_gives_the_answer_first_and_detail_on_request():
    brief, detailed = pqsim("run scan.yaml").stdout, pqsim("run scan.yaml --detail").stdout
    assert re.match(r"Takes 4\b.* s, limited by a low DOP", brief)
    assert "V$PQ_TQSTAT" in detailed
    assert "V$PQ_TQSTAT" not in brief


def test_run_names_its_guesses_briefly_and_their_values_on_request():
    brief, detailed = pqsim("run smp-1996 --dop 2").stdout, pqsim("run smp-1996 --dop 2 --detail").stdout
    assumed = " ".join(brief.partition("Assumed inputs")[2].split())
    assert re.search(r"the CPU time of \w+, .*memory_bus_load.* and \d+ Oracle defaults", assumed)
    assert len(assumed) < 5 * 100  # a few lines
    assert re.search(r"hardware.cpu.memory_bus_load +0.5 +a guess", detailed)


def test_run_writes_its_report_charts_and_data():
    printed = pqsim("run scan.yaml --format json --seed 3 -o out").stdout
    assert Path("out/result.json").read_text() == printed
    assert written() >= {"report.html", "gantt.png", "pool.png", "rows.png", "disks.png", "waits.png"}
    html = Path("out/report.html").read_text()
    assert "pqsim run scan.yaml --format json --seed 3 -o out" in html
    assert not re.search(r"""(src|href)=["'](?!#|data:)""", html)
    slices = [e for e in json.loads(Path("out/timeline.json").read_text())["traceEvents"] if e["ph"] == "X"]
    assert max(e["ts"] + e["dur"] for e in slices) == pytest.approx(json.loads(printed)["elapsed_s"] * 1e6, rel=0.01)


@pytest.mark.parametrize(("deadline", "status"), [("1 min", 0), ("1 s", 1)])
def test_run_exits_with_1_on_a_missed_target(deadline, status):
    pqsim(f"run scan.yaml --set 'workload.night={{statement: total, deadline: {deadline}}}'", status)


@pytest.mark.parametrize("command", ["sweep", "compare"])
@pytest.mark.parametrize(("deadline", "status"), [("5 s", 0), ("1 s", 1)])
def test_a_study_exits_with_1_if_no_point_meets_its_targets(command, deadline, status):
    pqsim(f"{command} scan.yaml --dop 1,2 --set 'workload.night={{statement: total, deadline: {deadline}}}'", status)


def test_the_headline_is_a_response_time_where_the_clock_ends_the_run():
    job = "{statement: total, arrivals: 2/min, window: 08:00-08:05}"
    first, second = pqsim(f"run scan.yaml --set 'workload.day={job}'").stdout.splitlines()[:2]
    assert re.match(r"An execution of day takes 4\b.* s on average", first)
    assert re.match(r"The whole run, .* ends at 08:0\d", second)


def test_the_hours_before_the_first_job_count_in_no_ratio():
    late = "scan.yaml --set 'workload.night={statement: total, start: 22 h}'"
    assert re.match(r"Takes 4\b.* s from its start at 22:00,", pqsim(f"run {late}").stdout)
    study = json.loads(pqsim(f"sweep {late} --dop 2 --format json").stdout)
    (point,) = study["points"]
    assert point["speedup"] == pytest.approx(2, rel=0.05)
    assert point["elapsed_s"] - point[study["judged_by"]] == pytest.approx(22 * 3600)


def test_a_bad_dop_is_blamed_on_its_option():
    assert pqsim("run scan.yaml --dop 0", 2).stderr.startswith("Error: --dop: ")


def test_run_says_that_it_leaves_variants_out():
    assert "without its variants" in pqsim("run scan.yaml --set 'variants.wide={dop: 4}'").stderr


def test_a_run_that_touches_no_disk_has_no_chart_of_disks():
    lookup = "--set 'statements.total.plan=[{index_lookup: {table: sales, rows: 100}}]'"
    cached = f"{lookup} --set database.parameters.db_cache_size=4G"
    assert json.loads(pqsim(f"run scan.yaml {cached} -o out --format json").stdout)["executions"][0]["read_bytes"] == 0
    assert "disks.png" not in written()


def test_an_oracle_error_is_a_result():
    result = pqsim("run scan.yaml --dop 16 --set database.parameters.parallel_min_percent=100 -o out")
    assert "ORA-12827" in result.stdout.splitlines()[0]


def test_unused_settings_are_noted_on_stderr():
    result = pqsim("run scan.yaml --set database.parameters.open_cursors=300 --format csv")
    assert "open_cursors" in result.stderr
    assert result.stdout.startswith("elapsed_s,")


def test_the_last_setting_of_a_key_wins():
    cores = "--set hardware.cpu.cores"
    checked = pqsim(f"check scan.yaml {cores}=2 --set 'hardware.cpu={{cores: 3}}' {cores}=5 --format csv")
    assert "hardware.cpu.cores,5," in checked.stdout


def test_sweep_writes_csv_charts_and_a_report():
    printed = pqsim("sweep scan.yaml --dop 1,2,16 --vary hardware.memory=8G,16G -o out --format csv").stdout
    assert Path("out/results.csv").read_text() == printed
    header, *rows = csv.reader(io.StringIO(printed))
    assert header[:3] == ["dop", "hardware.memory", "elapsed_s"]
    assert [row[:2] for row in rows] == [[dop, memory] for dop in ("1", "2", "16") for memory in ("8G", "16G")]
    charts = {
        f"{name}.{form}"
        for name in ("elapsed", "speedup", "utilization", "heatmap", "disks")
        for form in ("png", "svg")
    }
    assert written() == {"results.csv", "result.json", "report.html", *charts}
    assert "downgraded to DOP 8" in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    "options",
    [
        "--dop 2",
        "--dop 2,default",
        "--vary database.tablespaces.users.striping=none,os",
        "--vary hardware.cpu.cores=1,2 --vary hardware.memory=8G,16G --vary database.tablespaces.users.disks=0..1,0..3",
        "--dop 16,32 --set database.parameters.parallel_min_percent=100",
        "--dop 4,32 --vary database.parameters.parallel_min_percent=0,100",
    ],
)
def test_sweeps_of_every_shape_have_a_report(options):
    pqsim(f"sweep scan.yaml {options} -o out")
    assert written() >= {"results.csv", "report.html", "elapsed.png"}


@pytest.mark.parametrize(
    ("arguments", "winner"),
    [
        ("--base scan.yaml small.yaml", {"scenario": "scan"}),
        ("--base scan.yaml small.yaml scan.yaml", {"scenario": "scan"}),
        ("scan.yaml --set 'variants.wide={dop: 4}'", {"variant": "wide"}),
        ("scan.yaml --vary hardware.cpu.cores=1,2", {"hardware.cpu.cores": 2}),
        ("scan.yaml scan.yaml", None),
    ],
)
def test_compare_names_the_winner_if_there_is_one(arguments, winner):
    assert json.loads(pqsim(f"compare {arguments} --format json").stdout)["winner"] == winner


def test_compare_says_why():
    result = pqsim("compare scan.yaml --set 'variants.wide={dop: 4}' -o out")
    assert "It keeps the CPUs" in result.stdout
    assert "DOP 4, against 2" not in result.stdout  # that is what was changed, and no reason
    assert written() >= {"results.csv", "report.html", "elapsed.png"}


def test_size_grows_the_work_before_it_chooses():
    """8 s of CPU fit a deadline of 5 s on two cores. Doubled, they need four."""
    job = "--set 'workload.night={statement: total, deadline: 5 s}'"
    line = f"size scan.yaml {job} --set prices.core=1 --dop 4 --vary hardware.cpu.cores=2,4 --jobs 1 --format json"
    today, later = (json.loads(pqsim(line + more).stdout) for more in ("", " --growth 100%/year --months 12"))
    assert [each["best"]["settings"]["hardware.cpu.cores"] for each in (today, later)] == [2, 4]
    assert "after 12 months" in later["answer"]
    assert "--months" in pqsim(f"{line} --growth 3%/month", 2).stderr


def test_check_shows_origins_and_the_disk_map():
    text = pqsim("check scan.yaml --set hardware.nodes=1").stdout
    assert re.search(r"cpu.cores +4 +scan.yaml:3\n", text)
    assert re.search(r"nodes +1 +--set\n", text)
    assert re.search(r"flash.disk0, 1, 2, 3 +users +256 MiB", text)


def test_check_shows_untouched_sections_only_on_request():
    Path("scan.yaml").write_text(Path("scan.yaml").read_text().replace(ROUND_COSTS_YAML, ""))
    assert "hash_probe" not in pqsim("check scan.yaml").stdout
    assert "hash_probe" in pqsim("check scan.yaml --detail").stdout
    assert "hash_probe" in pqsim("check scan.yaml --set costs.row=1").stdout


@pytest.mark.parametrize("name", ["", *bundled.names()])
def test_init_gives_a_valid_file_and_never_overwrites(name):
    pqsim(f"init {name}")
    pqsim("check scenario.yaml --format json")
    assert "already exists" in pqsim(f"init {name}", 2).stderr


def test_init_lists_the_examples():
    assert set(bundled.names()) <= set(pqsim("init --list").stdout.split())


def test_schema_is_json():
    assert "hardware" in json.loads(pqsim("schema").stdout)["properties"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run scam.yaml", "scan.yaml"),
        ("run scan.yaml --set hardware.cpu.core=2", "did you mean 'cores'"),
        ("run scan.yaml --set cores", "KEY=VALUE"),
        ("run scan.yaml --dop 1..4", "pqsim sweep"),
        ("sweep scan.yaml", "nothing to sweep"),
        ("sweep scan.yaml --dop 0..2", "--dop: "),
        ("sweep scan.yaml --dop 1,2 --vary dop=4", "more than one"),
        ("sweep scan.yaml --dop 1,2 --by totl", "did you mean 'total'"),
        ("sweep scan.yaml --vary database.tablespaces.users.striping=os,oracel", "did you mean 'oracle'"),
        ("compare scan.yaml", "nothing to compare"),
        ("init smp-1969", "did you mean 'smp-1996'"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(line, message):
    result = pqsim(f"{line} -o out", 2)
    assert message in result.stderr
    assert not result.stdout
    assert not Path("out").exists()


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared scenarios")
def test_striping_beats_one_disk():
    key = "database.tablespaces.users.striping"
    line = f"compare {shlex.quote(str(SHARED / 'smp-sort.yaml'))} --vary {key}=none,os --format json"
    assert json.loads(pqsim(line).stdout)["winner"] == {key: "os"}


@pytest.mark.parametrize("command", ["run", "sweep --dop 1,2"])
def test_a_deadline_that_is_a_time_of_day_is_shown_as_one(command):
    night = shlex.quote("workload.night={statement: total, start: '22:00', deadline: '06:00'}")
    assert "8 h, to 06:00" in pqsim(f"{command} scan.yaml --set {night}").stdout
