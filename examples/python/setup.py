"""Builds libqbid from this checkout into the package, so that the two always match."""

import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup  # type: ignore[import]
from setuptools.command.build_py import build_py  # type: ignore[import]

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
LEFT_OUT = ("command", "slurm", "python", "jsdl", "man", "tests")


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package = Path(self.build_lib, "qbid")
        runpy.run_path(str(HERE / "generate.py"))["generate"](str(CHECKOUT / "include"), str(package), ["cc"])
        with tempfile.TemporaryDirectory() as folder:
            options = ["-Ddefault_library=shared", "-Ddebug=false", *(f"-D{part}=disabled" for part in LEFT_OUT)]
            subprocess.run(["meson", "setup", folder, str(CHECKOUT), *options], check=True)
            subprocess.run(["meson", "compile", "-C", folder, "qbid:shared_library"], check=True)
            shutil.copy(Path(folder, "lib/libqbid.so.1"), package)


class BinaryDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(cmdclass={"build_py": BuildWithLibrary}, distclass=BinaryDistribution)
