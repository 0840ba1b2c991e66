"""The one list of tools. A tool is a module `lidtools/cli/<group>/<tool_name>.py`, found by its file name."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

GROUPS = ("systems", "data", "features", "gmm", "subspace", "vectors", "tokens", "twowire", "scores")

KALDI_NAMES = frozenset(
    [
        "add-deltas",
        "apply-cmvn-sliding",
        "compute-eer",
        "compute-mfcc-feats",
        "compute-vad",
        "copy-feats",
        "gmm-global-acc-stats",
        "gmm-global-est",
        "gmm-global-get-frame-likes",
        "gmm-global-info",
        "gmm-global-init-from-feats",
        "gmm-global-sum-accs",
        "gmm-gselect",
        "select-voiced-frames",
        "subsample-feats",
    ]
)
"""The drop-ins for Kaldi's tools of the same names."""


@cache
def tools() -> dict[str, str]:
    """Map the name of each tool to its group, importing none of them."""
    return {
        file.removesuffix(".py").replace("_", "-"): group
        for group in GROUPS
        for file in sorted(os.listdir(os.path.join(os.path.dirname(__file__), group)))
        if file.endswith(".py") and file[0].isalpha()
    }


def load(name: str) -> ModuleType:
    """Import the module of a tool."""
    return import_module(f"lidtools.cli.{tools()[name]}.{name.replace('-', '_')}")


def group_title(group: str) -> str:
    """Return the heading of a group."""
    return _first_sentence(group, "__init__").rstrip(".")


def summary(name: str) -> str:
    """Return the first sentence of a tool's help."""
    return _first_sentence(tools()[name], name.replace("-", "_"))


def _first_sentence(group: str, module: str) -> str:
    """Read it from the source, since importing every tool to list them takes longer than importing numpy."""
    with open(os.path.join(os.path.dirname(__file__), group, f"{module}.py"), encoding="utf-8") as source:
        return " ".join(source.read().split('"""')[1].partition("\n\n")[0].split())


def details(module: ModuleType) -> str:
    """Return the rest of a module's help, with its example."""
    return (module.__doc__ or "").partition("\n\n")[2].strip()
