"""How long the whole suite of rules takes, and whether its verdicts depend on the seed or on sampling.

python benchmarks/rules.py speed [--jobs N]
python benchmarks/rules.py stability [ID...] [--seeds 5] [--exact-within SECONDS] [--jobs N]
"""

import time
from collections import Counter

import click

from pqsim.studies.rules.rule import load_rules
from pqsim.studies.rules.scorecard import Trial, distinct_scenarios, judge, lay_out
from pqsim.studies.rules.verdicts import is_close
from pqsim.studies.running.executor import Executor

_jobs = click.option("--jobs", type=int, help="Processes to use; by default one a core.")


@click.group()
def main() -> None:
    """Measures the suite of rules. Nothing is taken from the store of results."""


@main.command()
@_jobs
def speed(jobs: int | None) -> None:
    """Times every rule in both eras, from its file to its verdict."""
    started_s = time.perf_counter()
    trials = judge(_trials(()), Executor(jobs=jobs))
    elapsed_s = time.perf_counter() - started_s
    print(f"{len(trials)} verdicts from {len(distinct_scenarios(trials))} simulations in {elapsed_s:.1f} s")
    for era in "then", "now":
        print(era, dict(Counter(trial.verdict for trial in trials if trial.era == era)))


@main.command()
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--seeds", default=5, show_default=True)
@click.option("--exact-within", default=3.0, show_default=True, help="Expected seconds for one verdict under --exact.")
@_jobs
def stability(names: tuple[str, ...], seeds: int, exact_within: float, jobs: int | None) -> None:
    """Lists the verdicts that differ from seed 0's, and exits with 1 if there are any."""
    trials, exact = _trials(names), Executor(exact=True, jobs=jobs)
    first = dict(zip(map(_name, trials), judge(trials, Executor(jobs=jobs)), strict=True))

    def differences(label: str, trials: list[Trial], executor: Executor) -> int:
        changed = [trial for trial in judge(trials, executor) if trial.verdict != first[_name(trial)].verdict]
        print(f"{label}: {len(trials) - len(changed)} of {len(trials)} verdicts are the same", flush=True)
        for trial in changed:
            print(f"  {_name(trial)}: {_outcome(first[_name(trial)])} became {_outcome(trial)}", flush=True)
        return len(changed)

    count = sum(differences(f"seed {seed}", trials, Executor(seed, jobs=jobs)) for seed in range(1, seeds))
    affordable = [t for t in trials if exact.expected_s(list(distinct_scenarios([t]).values())) <= exact_within]
    count += differences("exact", affordable, exact)
    raise SystemExit(count > 0)


def _trials(names: tuple[str, ...]) -> list[Trial]:
    return [trial for rule in load_rules(names) for trial in lay_out(rule)]


def _name(trial: Trial) -> str:
    return f"{trial.rule.id} ({trial.era})"


def _outcome(trial: Trial) -> str:
    values = [check.value if isinstance(check.value, str) else f"{check.value:.3f}" for check in trial.checks]
    return f"{trial.verdict}{' (close)' * is_close(trial.checks)} [{' '.join(values)}]"


if __name__ == "__main__":
    main()
