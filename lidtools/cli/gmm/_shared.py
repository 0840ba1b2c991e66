"""Flags and side tables that the GMM tools share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lidtools.cli.loop import join, process, stack_table
from lidtools.errors import NothingToDoError, UsageError
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.gmm.em import Utterance
    from lidtools.gmm.model import DiagGmm


@dataclass(frozen=True)
class BinaryOptions(Options):
    binary: bool = option(True, "Write in binary.")


@dataclass(frozen=True)
class DeviceOptions(Options):
    device: str = option("cpu", "Where to evaluate the Gaussians; cuda needs CuPy.", choices=("cpu", "cuda"))


@dataclass(frozen=True)
class GselectOptions(Options):
    gselect: str = option("", "Use only these Gaussians of each frame, from gmm-gselect.", metavar="RSPECIFIER")


@dataclass(frozen=True)
class FlagOptions(Options):
    update_flags: str = option("mvw", "Which of the means, variances and weights to update.", metavar="LETTERS")

    @property
    def letters(self) -> str:
        """The flags, with Kaldi's "a" (all) spelt out and its "t" (transitions, which a GMM lacks) dropped."""
        if not set(self.update_flags) <= set("mvwta"):
            raise UsageError(f"--update-flags takes letters from mvw, not {self.update_flags!r}")
        return self.update_flags.replace("a", "mvw").replace("t", "")


def with_side_tables(
    feats: Iterable[tuple[str, "Array"]], gselect: str, weights: str = ""
) -> Iterator[tuple[str, "Utterance"]]:
    """Add the named tables' entries to each utterance. One that they lack is skipped."""
    from lidtools.gmm.em import Utterance
    from lidtools.io.codecs import VECTOR
    from lidtools.io.gmm import SELECTION
    from lidtools.io.lookup import open_lookup

    def added(entries: Iterable[tuple[str, Utterance]], field: str) -> Iterator[tuple[str, Utterance]]:
        with open_lookup(*tables[field]) as table:
            for key, (utterance, value) in join(entries, table, f"{field} in {table.name}"):
                yield key, utterance._replace(**{field: value})

    tables = {"weights": (weights, VECTOR), "selection": (gselect, SELECTION)}
    utterances: Iterator[tuple[str, Utterance]] = ((key, Utterance(frames)) for key, frames in feats)
    for field in tables:
        utterances = added(utterances, field) if tables[field][0] else utterances
    return utterances


def usable(utterance: "Utterance") -> "Utterance":
    """Skip an utterance whose side tables have another length, as Kaldi does."""
    for name, side in (("weights", utterance.weights), ("Gaussian selection", utterance.selection)):
        if side is not None and len(side) != len(utterance.frames):
            raise NothingToDoError(f"the features have {len(utterance.frames)} frames and the {name} {len(side)}")
    return utterance


def load_models(ubm: "DiagGmm", models: Iterable[tuple[str, "Array"]]) -> tuple[list[str], "Array"]:
    """Load adapted means as their names and one array (M x C x D)."""

    def checked(means: "Array") -> "Array":
        ubm.check_means(means)
        return means

    return stack_table(process(models, checked))
