"""The machines that a rule is tried on, each set up with the workbench's tables and statements."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from pqsim.oracle.release import Release
from pqsim.oracle.site import Site
from pqsim.spec.errors import located, origin_of, unknown
from pqsim.spec.input_files import Document
from pqsim.spec.loading import build, load, override
from pqsim.spec.merging import read
from pqsim.spec.overrides import apply
from pqsim.spec.scenario import Scenario
from pqsim.studies.rules.rule import FOLDER, Rule, evaluated, quantities

Era = Literal["then", "now", "yours"]

_MACHINES = FOLDER / "machines"
_WORKBENCH = _MACHINES / "workbench.yaml"
_KEPT_OF_DATABASE = ("release", "parameters", "io_calibration")
# Work in proportion to the machine, or start-up would be all that a modern one showed.
_PROPORTIONS = {
    "database.tables.sales.size": "$memory",
    "database.tables.customers.size": "$memory/16",
    "database.tables.samples.size": "$read*256",  # quick to read, yet with granules for every server
    "dop": "$cpus",
}


class NotApplicable(Exception):
    """A user's machine cannot hold a rule's experiment. The message says why."""


def era_machine(rule: Rule, era: Literal["then", "now"]) -> Scenario:
    machine = _named(rule, era)
    if era == "now" and rule.design.gone:
        then = _named(rule, "then")
        written = machine.as_written() | {"database": then.database.as_written()}
        machine = build(Document(written, dict(then.provenance.origins)))
    return _in_proportion(machine)


def users_machine(rule: Rule, scenario: Scenario) -> Scenario:
    """A scenario's hardware, release, parameters, costs, and the layout of its data and temp."""
    then = _named(rule, "then")
    release = Release(scenario)
    architecture = then.hardware.architecture
    if architecture not in ("smp", scenario.hardware.architecture):
        raise NotApplicable(f"it is about the {architecture} architecture, not {scenario.hardware.architecture}")
    if rule.design.gone and release.number > Release(then).number:
        raise NotApplicable(f"release {release} no longer has {rule.design.gone}")
    written = scenario.as_written()
    hardware = written["hardware"] | ({"architecture": "smp", "nodes": "1"} if architecture == "smp" else {})
    database = {key: value for key, value in written.get("database", {}).items() if key in _KEPT_OF_DATABASE}
    database["tablespaces"] = _tablespaces(scenario)
    database["parameters"] = database.get("parameters", {}) | {"processes": None}  # it would cap the pool
    document = Document({"hardware": hardware, "database": database, "costs": written.get("costs", {})})
    apply(document, read(_WORKBENCH).data)
    machine = build(document)
    if rule.design.needs_controllers and not machine.hardware.storage[str(quantities(machine)["$data"])].controller:
        raise NotApplicable("the scenario gives no controller's bandwidth")
    return _in_proportion(machine)


def changed(scenario: Scenario, settings: dict[str, Any], origins: dict[str, str], under: str) -> Scenario:
    """A scenario with the settings that a rule has under some key, their formulas worked out on that scenario."""
    known = quantities(scenario)
    document = Document(scenario.as_written(), dict(scenario.provenance.origins))
    for formula, value in settings.items():
        try:
            key, value = evaluated([formula, value], known)
        except ValueError as error:
            raise located(origins, f"{under}.{formula}", str(error)) from None
        apply(document, {key: value}, {key: origin_of(origins, f"{under}.{formula}") or under})
    return build(document)


def _in_proportion(machine: Scenario) -> Scenario:
    return override(machine, evaluated(_PROPORTIONS, quantities(machine)))


def _named(rule: Rule, era: Literal["then", "now"]) -> Scenario:
    """A bundled machine, or a file beside the rule's."""
    name = getattr(rule.design, era)
    known = {path.stem: path for path in sorted(_MACHINES.glob("*.yaml")) if path != _WORKBENCH}
    if name in known:
        return _bundled(known[name])
    if not (rule.path.parent / name).is_file():
        raise located(rule.origins, era, unknown("machine", name, known))
    return load(_WORKBENCH, rule.path.parent / name)


@cache
def _bundled(path: Path) -> Scenario:
    return load(_WORKBENCH, path)


def _tablespaces(scenario: Scenario) -> dict[str, Any]:
    """The user's main, temp, redo and undo tablespaces under the workbench's names, each as large as its disks."""
    dictionary = Site(scenario).dictionary
    spaces = scenario.database.tablespaces
    largest = max(dictionary.tables.values(), key=lambda table: table.size_bytes, default=None)
    names = {
        "users": largest.segment.tablespace if largest else dictionary.default_tablespace,
        "temp": dictionary.temp_tablespace,
        "redo": dictionary.redo.tablespace,
        "undo": dictionary.undo.tablespace,
    }
    dropped = dict.fromkeys(("size", "nodes", "temp", "redo", "undo"))
    return {
        role: spaces[name].as_written() | dropped | ({} if role == "users" else {role: "true"})
        for role, name in names.items()
    }
