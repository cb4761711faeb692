"""The list of bundled examples, machines and parts."""

from pqsim.report.common.document import Document, Section, Table
from pqsim.spec import bundled
from pqsim.spec.catalogue import catalogue
from pqsim.spec.input_files import read_yaml

_TELLING_KEYS = ("rating", "clock", "capacity", "rpm", "transfer_rate", "bandwidth", "iops", "latency")


def examples_document() -> Document:
    return Document(
        "Bundled examples",
        ["An example's name serves wherever a file does, and `pqsim init NAME` copies it."],
        [
            Section("Scenarios", [_listed("configs")]),
            Section("Experiments", [_listed("experiments")]),
            Section("Machines, to name as in `--machine aws-r6i.8xlarge`", [_machines()]),
            Section("Parts, to name as in `disk: pm893`", [_parts(kind) for kind in catalogue()]),
        ],
    )


def _listed(folder: bundled.Folder) -> Table:
    contents = {name: read_yaml(path).data for name, path in bundled.files(folder).items()}
    about = {name: data.get("title") or data.get("description") or "" for name, data in contents.items()}
    return Table.of(about, {"Name": str, "About": about.__getitem__})


def _machines() -> Table:
    about = {name: read_yaml(bundled.find(name)).data["description"] for name in bundled.vendor_machines()}
    return Table.of(about, {"Name": str, "About": lambda name: about[name].partition(": ")[2]})


def _parts(kind: str) -> Table:
    parts = catalogue()[kind]

    def figures(name: str) -> str:
        return ", ".join(f"{key}: {parts[name][key]}" for key in _TELLING_KEYS if key in parts[name])

    return Table.of(parts, {kind: str, "Main figures": figures})
