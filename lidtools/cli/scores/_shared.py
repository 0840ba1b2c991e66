"""Arguments and flags that the score tools share."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

from lidtools.cli.arguments import Argument
from lidtools.errors import UsageError
from lidtools.io.log import ledger
from lidtools.io.text import list_target, read_map
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.scores.tables import Scores, Trials

ScoreFile: TypeAlias = Annotated["Scores", Argument("in", "lidtools.io.scores:read_scores")]


@dataclass(frozen=True)
class KeyOptions(Options):
    """The labelled trials that scores are judged by."""

    trials: str = option("", "The `model test target|nontarget` list, joined to the scores by key.", metavar="FILE")


@dataclass(frozen=True)
class SubsetOptions(KeyOptions):
    closed_set: bool = option(False, "Leave out the tests that have no target trial, such as out-of-set languages.")
    split_by: str = option(
        "", "Also treat each class of trials apart, by lines `test class` or `model test class`.", metavar="FILE"
    )


@dataclass(frozen=True)
class SpeakerOptions(Options):
    utt2spk: str = option(
        "",
        "The speaker of each test; give it for languages. Without it, target trials show who is one speaker.",
        metavar="FILE",
    )


@dataclass(frozen=True)
class CohortOptions(Options):
    utt2spk: str = option(
        "",
        "The speakers of the impostor utterances and cohort models; a key that it lacks is its own speaker's name.",
        metavar="FILE",
    )


def write_counted(name: str, scores: "Scores") -> None:
    """Write a tool's scores, and count them for its closing line."""
    from lidtools.io.scores import write_scores

    write_scores(name, scores)
    ledger.done += len(scores.trials)


def spare_scores(name: str, what: str) -> None:
    """Refuse to write `what` over a score file, which is the last argument when the output was forgotten."""
    if os.path.isfile(path := list_target(split_label(name)[1])):
        with open(path, "rb") as file:
            if re.match(rb"(\xef\xbb\xbf)?\s*\S+[ \t]+\S+[ \t]+[-+]?\.?\d\S*[ \t]*([\r\n]|$)", file.read(4096)):
                raise UsageError(f"{name} holds scores, so it is left alone; the last argument names the {what}")


def read_speakers(options: SpeakerOptions | CohortOptions) -> dict[str, str] | None:
    return read_map(options.utt2spk) if options.utt2spk else None


def require_trials(options: KeyOptions) -> str:
    if not options.trials:
        raise UsageError("give --trials=FILE, the list of `model test target|nontarget` lines")
    return options.trials


def read_key(options: KeyOptions) -> "Trials":
    """Read the trials of --trials."""
    from lidtools.io.scores import read_trials

    return read_trials(require_trials(options), labelled=True)


def subsets(options: SubsetOptions) -> Iterator[tuple[str, "Trials"]]:
    """Yield the trials, named `all`, and then each class of --split-by."""
    import numpy as np

    from lidtools.io.scores import read_trial_classes
    from lidtools.scores.evaluation import closed_set

    trials = read_key(options)
    if options.closed_set and trials.labels.any():
        trials = trials.subset(closed_set(trials))
    classes: Array = read_trial_classes(options.split_by, trials) if options.split_by else np.empty(0)
    yield "all", trials
    for name in np.unique(classes):
        yield str(name), trials.subset(classes == name)


def split_label(word: str) -> tuple[str, str]:
    """Split `label=scores`. The name of a file, or a command with flags, is its own label."""
    label, _, name = word.partition("=")
    return (word, word) if not name or os.path.exists(word) or " -" in label or "/" in label else (label, name)
