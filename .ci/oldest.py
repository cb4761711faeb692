"""Prints pip constraints that hold each dependency at the oldest release that pyproject.toml allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["dask"]:
    floor = re.match(r"([\w-]+)(?:\[\w+\])?>=([\d.]+)", requirement)
    if not floor:
        sys.exit(f"pyproject.toml: {requirement} needs an oldest release, as in name>=1.2")
    print(f"{floor[1]}=={floor[2]}")
