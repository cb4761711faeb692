"""What a shell offers for an argument or an option's value. click itself completes commands, options and choices."""

from collections.abc import Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from pqsim.spec import bundled
from pqsim.spec.errors import InputError


def paths(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def examples(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return _starting(typed, bundled.names())


def scenarios(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    """A shell completes either words or paths, so beside bundled names the files and folders at hand are words."""
    if names := examples(ctx, param, typed):
        folders = (f"{path.name}/" for path in Path().glob("[!.]*/"))
        return _starting(typed, sorted([*folders, *(path.name for path in Path().glob("*.y*ml"))])) + names
    return paths(ctx, param, typed)


def machines(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return _starting(typed, bundled.machines()) or paths(ctx, param, typed)


def rules(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    from pqsim.studies.rules.rule import bundled_rules

    return _starting(typed, bundled_rules()) or paths(ctx, param, typed)


def keys(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    """The dotted keys of the scenario named so far."""
    from pqsim.spec.loading import load
    from pqsim.spec.resolving import resolved

    try:
        # While an option lacks its value, click leaves the arguments before it unassigned.
        scenario = load(*ctx.params.get("base") or (), *ctx.params.get("files") or ctx.args)
    except InputError:
        return []
    return _starting(typed, (each.key for each in resolved(scenario)))


def _starting(typed: str, words: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(typed)]
