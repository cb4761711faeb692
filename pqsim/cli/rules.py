"""The command that tests the tuning rules."""

from typing import Any

import click

from pqsim.cli import completion, options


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
