"""Compiles the request level with mypyc as a wheel is built. Without a C compiler, the same source runs interpreted.

An editable install is never compiled, so an edit needs no rebuild. PQSIM_COMPILE=0 also leaves it out.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMPILED = {
    "model/hardware": "cpu degraded device disk environment machine metered stream striping",
    "model/execution": "accounts addresses coordinator database granules io_streams phase_run pool process server "
    "sources table_queue writer",
    "model/workload": "gauge recorder",
    "model/approximation/probes": "counters fast_forward skipping",
    "model/approximation/timeline": "flows phase_flows",
    "oracle": "admission",
}


def compile_into(folder):
    from mypyc.build import mypycify
    from setuptools import setup

    sources = [f"pqsim/{package}/{name}.py" for package, names in COMPILED.items() for name in names.split()]
    options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    options += [f"--cache-dir={folder}/cache"]
    modules = mypycify(
        [*options, *sources],
        opt_level="2",
        debug_level="0",
        group_name="pqsim.model.compiled",
        target_dir=f"{folder}/c",
    )
    if sys.platform != "win32":
        for module in modules:
            module.extra_compile_args.append("-ffp-contract=off")  # round as Python does, for the same results
            if sys.platform == "linux":
                module.extra_compile_args.append("-fno-semantic-interposition")  # or no function could be inlined
    arguments = ["--quiet", "build_ext", f"--build-lib={folder}/lib", f"--build-temp={folder}/objects"]
    setup(name="pqsim", packages=[], ext_modules=modules, script_args=arguments)


def get_build_hook():
    from hatchling.builders.hooks.plugin.interface import BuildHookInterface

    class CompileHook(BuildHookInterface):
        def initialize(self, version, build_data):
            self.folder = tempfile.TemporaryDirectory()
            if version == "editable" or os.environ.get("PQSIM_COMPILE") == "0":
                return
            command = [sys.executable, __file__, self.folder.name]
            if subprocess.run(command, cwd=self.root, check=False).returncode:
                self.app.display_warning("pqsim could not be compiled. It will run interpreted, and more slowly.")
                return
            built = Path(self.folder.name, "lib")
            files = [path for path in built.rglob("*") if path.is_file()]
            build_data["force_include"] |= {str(path): path.relative_to(built).as_posix() for path in files}
            build_data.update(pure_python=False, infer_tag=True)

        def finalize(self, version, build_data, artifact_path):
            self.folder.cleanup()

    return CompileHook


if __name__ == "__main__":
    compile_into(sys.argv[1])
