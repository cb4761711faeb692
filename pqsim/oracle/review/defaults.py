"""The values that the release and the layout give to the keys that a scenario leaves out."""

from pqsim.oracle.settings import Settings, is_size
from pqsim.oracle.site import Site
from pqsim.spec.display import format_count, format_size
from pqsim.spec.parameters import Parameters

Assumed = dict[str, tuple[str, str]]
"""By dotted key: the value taken, and on what basis."""

GUESS = "a guess"


def parameter_defaults(settings: Settings) -> Assumed:
    found = {}
    for name, (value, basis) in settings.defaults.items():
        text = format_size(value) if is_size(_spelt(name)) else str(value).lower()
        found[_key(name)] = text, basis or f"the default in {settings.release}"
    return found


def oracle_default_keys(settings: Settings) -> set[str]:
    """Those of `parameter_defaults` that are the release's own, and no guess of pqsim's."""
    return {_key(name) for name, (_, basis) in settings.defaults.items() if not basis}


def _key(name: str) -> str:
    return f"database.parameters.{_spelt(name)}"


def _spelt(name: str) -> str:
    return Parameters.model_fields[name].alias or name


def database_defaults(site: Site) -> Assumed:
    database = site.scenario.database
    found = {}
    if site.release.is_nearest or "release" not in database.model_fields_set:
        basis = f"the nearest modelled to {database.release}" if site.release.is_nearest else "the default"
        found["database.release"] = str(site.release), basis
    for name, space in database.tablespaces.items():
        key = f"database.tablespaces.{name}"
        if "striping" not in space.model_fields_set:
            found[f"{key}.striping"] = space.striping, "the default"
        if space.stripe_size_bytes is None and space.striping in ("os", "both", "asm"):
            found[f"{key}.stripe_size"] = format_size(site.layout.default_unit_bytes), "the default"
        if space.width is None and space.striping == "both":
            found[f"{key}.width"] = str(len(site.layout.files[name][0].columns)), "the narrowest that divides its disks"
    for name, table in database.tables.items():
        if table.rows is None and table.row_size_bytes is None:
            found[f"database.tables.{name}.rows"] = format_count(site.dictionary.tables[name].rows), GUESS
    return found
