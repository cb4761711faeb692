"""The commands that give advice: advise and rules."""

from pathlib import Path
from typing import Any

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import exit_unless, say


@click.command()
@options.one_scenario
@options.output("FILE", "Write the scenario with the free changes.")
@options.simulating
def advise(
    files: tuple[str, ...],
    dop: str | None,
    settings: dict[str, str],
    machine: str | None,
    output: Path | None,
    **shared: Any,
) -> None:
    """Changes ranked by simulated gain.

    Tries what a DBA would, simulates each change, and gives the --set and the init.ora line or DDL of those that pay.
    Exits with 1 if a target is missed as things stand.

    \b
      pqsim advise smp-1996 -o improved.yaml
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.advice import advice_dict, advice_document, advice_rows
    from pqsim.report.output.folder import check_new, write_new
    from pqsim.spec.loading import dump
    from pqsim.studies.advice import search

    invocation = Invocation(**shared)
    scenario = load_one(files, dop, settings, machine)
    if output:
        check_new(output)
    with invocation.executor([scenario], is_search=True) as executor:
        advice = search.advise(scenario, executor)
    if output:
        write_new(output, dump(advice.improved.scenario))
    document = advice_document(scenario_name(files), advice)
    invocation.print(document, advice_dict(advice, document.answer), advice_rows(advice))
    if output:
        say(f"Wrote {output}, " + ("with the free changes together" if advice.steps else "with nothing changed"))
    exit_unless(advice.meets_targets)


@click.command()
@click.argument("names", metavar="[ID]...", nargs=-1, shell_complete=completion.rules)
@click.option(
    "--on",
    metavar="SCENARIO",
    multiple=True,
    shell_complete=completion.scenarios,
    help="Use this scenario's hardware and release. May be repeated.",
)
@options.settings
@options.reporting
def rules(names: tuple[str, ...], on: tuple[str, ...], settings: dict[str, str], **shared: Any) -> None:
    """Test the classic tuning rules, then and now or on your machine.

    Each ID is a bundled rule or the path of a rule file; by default all the bundled ones. A rule that fails is a
    finding, so the exit status stays 0.

    \b
      pqsim rules must-stripe sort-area-2mb
      pqsim rules --on scenario.yaml -o out
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.rules import rules_dict, rules_rows, scorecard, verdicts_markdown
    from pqsim.studies.grid.experiment import load_experiment
    from pqsim.studies.rules.rule import load_rules
    from pqsim.studies.rules.scorecard import distinct_scenarios, judge, lay_out_all

    if settings and not on:
        raise click.UsageError("--set changes the scenario given by --on; name one")
    invocation = Invocation(**shared)
    scenario = load_experiment(*on, overrides=settings).scenario if on else None
    trials = lay_out_all(load_rules(names), scenario)
    with invocation.executor(list(distinct_scenarios(trials).values())) as executor:
        trials = judge(trials, executor)
    invocation.report(
        scorecard(trials),
        {" + ".join(on): scenario} if scenario else {},
        rules_dict(trials),
        rules_rows(trials),
        lambda: {"verdicts.md": verdicts_markdown(trials)},
        page=scorecard(trials, unfolded=True) if invocation.output else None,
    )
