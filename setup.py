"""The parts of the build that come from the tool registry: executables, man pages and shell completion."""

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


setup(
    packages=[*find_packages(include=["lidtools*"]), "lidtools.utils", "lidtools.utils.lid", "lidtools.utils.sid"],
    package_dir={"lidtools.utils": "utils"},
    package_data={"": ["py.typed", "*.sh", "*.css", "*.html"]},
    entry_points={"console_scripts": [f"{name} = lidtools.cli.main:main" for name in commands()]},
    data_files=[
        (str(Path(place).parent), [str(GENERATED / place.format(name)) for name in commands()])
        for place in PLACES.values()
    ],
    cmdclass={"build_py": BuildWithManuals},
)
