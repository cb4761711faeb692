"""Compiles the request level with mypyc, from the same source: python .ci/compile.py build_ext --inplace"""

from mypyc.build import mypycify
from setuptools import setup

COMPILED = {
    "hardware": "cpu degraded device disk metered stream striping",
    "execution": "accounts addresses granules io_streams phase_run process server sources table_queue writer",
    "approximation/probes": "fast_forward skipping",
}

sources = [f"pqsim/model/{folder}/{name}.py" for folder, names in COMPILED.items() for name in names.split()]
options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
modules = mypycify([*options, *sources], opt_level="2", debug_level="0", group_name="pqsim.model.compiled")
setup(name="pqsim", packages=[], ext_modules=modules)
