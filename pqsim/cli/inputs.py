"""From a command's files and options to scenarios and axes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import click

from pqsim.cli.messages import note_unused, say
from pqsim.cli.options import with_dop
from pqsim.oracle.review.survey import survey
from pqsim.spec.errors import DoesNotFit, InputError
from pqsim.spec.machines import unused_keys
from pqsim.spec.merging import read
from pqsim.spec.scenario import Scenario
from pqsim.studies.decision.shortlist import Shortlist, bare_name, distinct_names, load_shortlist
from pqsim.studies.grid.experiment import Axis, load_experiment, read_axis


def scenario_name(files: Sequence[str]) -> str:
    return " + ".join(map(bare_name, files))


def load_one(files: Sequence[str], dop: str | None, settings: dict[str, str], machine: str | None) -> Scenario:
    """For a command that lays out no grid, and so must itself note the settings that have no effect."""
    scenario = load_alone(files, with_dop(settings, dop), machine)
    with suppress(DoesNotFit):  # to a capacity study that is an answer, and any other command meets it again
        note_unused(survey(scenario).unused)
    return scenario


def load_rivals(files: Sequence[str], base: Sequence[str], settings: Mapping[str, str]) -> dict[str, Scenario]:
    """Each file on top of the base, by name. A lone file's rival is the base itself."""
    sources = [(*base, file) for file in files]
    if len(files) == 1:
        if not base:
            raise InputError(f"{files[0]}: nothing to compare it with; name another file, add variants or give --vary")
        sources.insert(0, tuple(base))
    names = distinct_names([source[-1] for source in sources])
    return {name: load_alone(source, settings) for name, source in zip(names, sources, strict=True)}


def load_machines(files: Sequence[str], settings: Mapping[str, str], machines: Sequence[str]) -> Shortlist:
    """With notes on settings that may not do what was meant."""
    shortlist = load_shortlist(files, settings, machines)
    changed = [key for key in settings if key.startswith("hardware.")]
    if changed and shortlist.current:
        say(f"Note: --set {changed[0]} changes each --machine. To describe today's, put it in a file.")
    for machine in machines:
        if "*" not in machine and (unused := unused_keys(machine)):
            say(f"Note: {machine}: {', '.join(unused)} not used, as the database stays as it is. Use --set or --vary.")
    return shortlist


def check_whole(rivals: Sequence[str]) -> None:
    """Other commands merge their files, so it is natural to give `compare` the halves of one scenario."""
    for file in rivals:
        if missing := [key for key in ("hardware", "statements") if key not in read(file).data]:
            how = "give what they share as --base, or name a machine with --machine"
            raise InputError(f"{file}: has no {missing[0]}. Each file is a rival here; {how}")


def read_axes(dop: str | None, vary: Mapping[str, str], settings: Mapping[str, str]) -> list[Axis]:
    axes = [read_axis("dop", dop, "--dop")] if dop is not None else []
    axes += [read_axis(key, values, "--vary") for key, values in vary.items()]
    keys = [*settings, *(axis.key for axis in axes)]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise click.UsageError(f"{twice[0]!r} is given by more than one of --dop, --vary and --set")
    return axes


def load_alone(files: Sequence[str], settings: Mapping[str, str], machine: str | None = None) -> Scenario:
    """The scenario, with a note if it has alternatives that will not be tried."""
    experiment = load_experiment(*files, overrides=settings, machine=machine)
    for what, given in ("variants", experiment.scenario.variants), ("sweep", experiment.axes):
        if given:
            say(f"Note: this runs {scenario_name(files)} without its {what}; `pqsim sweep` tries each alternative")
    return experiment.scenario
