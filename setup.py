"""The parts of the build that come from the tool registry: executables, man pages and shell completion."""

import shutil
import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

sys.path.insert(0, str(Path(__file__).resolve().parent))

from lidtools.cli.manuals import PLACES, commands, write_manuals

GENERATED = Path("build/generated")


class BuildWithManuals(build_py):
    def run(self) -> None:
        write_manuals(GENERATED)
        super().run()
        if not self.editable_mode:
            # Copied whole, since setuptools would drop the launchers' permission to run.
            target = Path(self.build_lib, "lidtools/utils")
            shutil.copytree("utils", target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)


setup(
    packages=find_packages(include=["lidtools*"]),
    package_data={"": ["py.typed"]},
    entry_points={"console_scripts": [f"{name} = lidtools.cli.main:main" for name in commands()]},
    data_files=[
        (str(Path(place).parent), [str(GENERATED / place.format(name)) for name in commands()])
        for place in PLACES.values()
    ],
    cmdclass={"build_py": BuildWithManuals},
)
