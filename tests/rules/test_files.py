"""The bundled rules, as files."""

import re
from pathlib import Path

import pytest

import pqsim
from pqsim.studies.rules.rule import bundled_rules, load_rule, load_rules
from pqsim.studies.rules.scorecard import lay_out

IDS = {
    "degree": """scan-dop-equals-disks sort-servers-twice-cpus single-cpu default-dop-too-high explicit-degree
        storage-must-keep-up scaling-is-not-linear cpu-heavy-scales small-work-stays-serial cpu-headroom
        one-after-another dynamic-granules""",
    "storage": """must-stripe disks-twice-cpus oracle-vs-os-striping combined-striping spread-controllers raw-vs-cooked
        index-stripes-match-table ctas-stripe-both temp-stripes-equal-dop temp-extents separate-temp stripe-size
        few-large-extents mpp-local-files extent-space date-clustered-rows block-size""",
    "memory": """sort-area-2mb sort-area-paging sort-direct-writes sort-read-fac sort-area-retained bypass-buffer-cache
        message-buffers cache-table in-memory-px""",
    "plans": """index-or-scan oltp-gains-nothing summary-table partition-pruning nested-loop-lookups hash-vs-merge-join
        hash-anti-join range-sampling hash-skew partition-granule-skew redistribute downgrade-spills""",
    "pool": """max-servers pool-needs-cpu min-percent min-servers-idle-time held-cursors queuing-beats-downgrade
        target-below-max degree-limit force-local""",
    "utilities": "parallel-index-build bitmap-index-build parallel-load purge-by-ctas parallel-recovery newer-releases",
}
PACKAGE = Path(pqsim.__file__).parent


def test_the_ids_are_complete():
    groups = {rule.id: rule.design.group for rule in load_rules()}
    assert groups == {name: group for group, names in IDS.items() for name in names.split()}
    assert len(groups) == 65


@pytest.mark.parametrize("name", bundled_rules())
def test_each_rule_is_credited_and_can_be_set_up_in_both_eras(name):
    rule = load_rule(name)
    then, now = lay_out(rule)
    assert rule.design.sources
    assert then.machine.hardware != now.machine.hardware
    assert (then.machine.database.release == now.machine.database.release) == bool(rule.design.gone)
    assert {point for test in rule.design.tests for point in test.of + test.over} == set(rule.design.points)


def test_the_engine_names_no_rule():
    # `redistribute` is also a plan's step.
    named = re.compile("|".join(["studies", *(name for name in bundled_rules() if name != "redistribute")]))
    for path in [*(PACKAGE / "model").rglob("*.py"), *(PACKAGE / "oracle").rglob("*.py")]:
        assert not named.search(path.read_text()), path


def test_the_docs_give_every_verdict():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text()
    assert [name for name in bundled_rules() if f"\n| {name} |" not in page] == []
