"""The list of bundled examples."""

from pqsim.report.common.document import Document, Section, Table
from pqsim.spec import bundled
from pqsim.spec.document import read_yaml


def examples_document() -> Document:
    return Document(
        "Bundled examples",
        ["Each name serves wherever a file does, and `pqsim init NAME` copies it."],
        [Section("Scenarios", [_listed("configs")]), Section("Experiments", [_listed("experiments")])],
    )


def _listed(folder: bundled.Folder) -> Table:
    contents = {name: read_yaml(path).data for name, path in bundled.files(folder).items()}
    about = {name: data.get("title") or data.get("description") or "" for name, data in contents.items()}
    return Table.of(about, {"Name": str, "About": about.__getitem__})
