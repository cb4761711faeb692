import re
from pathlib import Path

import pqsim

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_its_scenario_runs_as_it_asks(tmp_path):
    (path := tmp_path / "scenario.yaml").write_text(re.search(r"```yaml\n(.*?)```", README, re.DOTALL)[1])
    (execution,) = pqsim.simulate(pqsim.load(path)).executions
    assert (execution.status, execution.dop, execution.read_bytes) == ("done", 16, 400 * 2**30)


def test_it_links_every_page_of_the_manual():
    assert set(re.findall(r"\((docs/[\w-]+\.md)\)", README)) == {f"docs/{p.name}" for p in ROOT.glob("docs/*.md")}
