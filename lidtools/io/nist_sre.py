"""The lists, keys and result format of the 2006 NIST Speaker Recognition Evaluation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lidtools.errors import InputError, UsageError
from lidtools.io.nist_discs import read_rows, segment_name
from lidtools.io.text import shorten
from lidtools.scores.tables import Scores, Trials

SIDES = ("a", "b")
EVERY_MODEL = "m0000"
ENGLISH = "eng"
TRIAL_MODEL_COLUMN = 9
TRIAL_STATE_COLUMN = 15


class Side(NamedTuple):
    segment: str
    channel: str  # "a", "b", or "" for a summed call

    @property
    def key(self) -> str:
        """The utterance's key in a data directory."""
        return f"{self.segment}-{self.channel}" if self.channel else self.segment


class Trial(NamedTuple):
    model: str
    sex: str
    test: Side
    listed_channel: str


def split_condition(condition: str) -> tuple[str, str]:
    """Return the training and the test condition of a name such as 3conv2w-1conv4w."""
    if not (match := re.fullmatch(r"([a-z0-9]+)-([a-z0-9]+)", condition)):
        raise UsageError(f"expected a condition TRAIN-TEST, such as 1conv4w-1conv4w, found {shorten(condition)}")
    return match[1], match[2]


def is_summed(condition: str) -> bool:
    """Say whether a training or test condition, such as 3conv2w, is two-wire."""
    return condition.endswith("2w")


def _side(where: str, segment: str, channel: str, summed: bool) -> Side:
    if not segment_name(segment) or (not summed and channel not in SIDES):
        found = f"{shorten(segment)} and {shorten(channel)}"
        raise InputError(f"{where}: expected a segment and its channel, A or B, found {found}")
    return Side(segment_name(segment), "" if summed else channel)


def read_models(name: str, summed: bool) -> dict[str, list[Side]]:
    """Read a .trn list: `model a.sph:A,b.sph:B`, without the channels if the calls are summed."""
    models = {}
    for where, (model, *rest) in read_rows(name, "model file.sph:A,file.sph:B...", 2):
        if model in models:
            raise InputError(f"{where}: duplicate model {shorten(model)}")
        items = [item.partition(":") for item in " ".join(rest).replace(",", " ").split()]
        models[model] = list(dict.fromkeys(_side(where, file, channel, summed) for file, _, channel in items))
        if not items:
            raise InputError(f"{where}: the model {shorten(model)} has no segment")
    return models


def read_index(name: str, summed: bool) -> list[Trial]:
    """Read a .ndx list: `model m|f segment channel`. A summed test needs no channel."""
    trials = {}
    for where, (model, sex, segment, *rest) in read_rows(name, "model m|f segment channel", 3):
        if sex not in ("m", "f"):
            raise InputError(f"{where}: expected m or f in the second column, found {shorten(sex)}")
        test = _side(where, segment, "".join(rest), summed)
        if (model, test) in trials:
            raise InputError(f"{where}: duplicate trial {shorten(f'{model} {test.key}')}")
        trials[model, test] = Trial(model, sex, test, rest[0] if rest else SIDES[0])
    if not trials:
        raise InputError(f"{name}: the index lists no trial")
    return list(trials.values())


@dataclass(frozen=True)
class AnswerKey:
    """Who speaks, and in what language, in each model and test. A summed call has two speakers."""

    models: dict[str, tuple[str, str]]
    tests: dict[Side, dict[str, str]]
    withdrawn: set[tuple[str, str]]  # (model or EVERY_MODEL, segment or "" for every one)

    def label(self, trial: Trial) -> str | None:
        """Return target or nontarget; None if the key lacks the trial or NIST withdrew it."""
        model, segment = trial.model, trial.test.segment
        if model not in self.models or trial.test not in self.tests:
            return None
        if not self.withdrawn.isdisjoint([(model, segment), (EVERY_MODEL, segment), (model, "")]):
            return None
        return "target" if self.models[model][0] in self.tests[trial.test] else "nontarget"

    def is_english(self, trial: Trial) -> bool:
        """Say whether a labelled trial has only English, in training and in the test."""
        return {*self.models[trial.model][1].split(","), *self.tests[trial.test].values()} == {ENGLISH}


def read_answer_key(model_key: str, segment_key: str, model_errors: str = "", segment_errors: str = "") -> AnswerKey:
    """Read the two keys and, where named, NIST's lists of errata.

    The segment key may have a line for each side, or one for each trial with its model and state further right.
    """
    models = {row[0]: (row[2], row[4]) for _, row in read_rows(model_key, "model condition speaker sex language", 5)}
    tests: dict[Side, dict[str, str]] = {}
    withdrawn = set()
    for _, row in read_rows(segment_key, "segment condition _ _ speaker sex channel language", 8):
        segment, summed = segment_name(row[0]), is_summed(row[1]) or row[6] not in SIDES
        if len(row) > TRIAL_STATE_COLUMN and row[TRIAL_STATE_COLUMN] == "bad":
            withdrawn.add((row[TRIAL_MODEL_COLUMN], segment))
        else:
            tests.setdefault(Side(segment, "" if summed else row[6]), {})[row[4]] = row[7]
    if model_errors:
        withdrawn |= {(row[0], "") for _, row in read_rows(model_errors, "model", 1)}
    if segment_errors:
        for _, (segment, *listed) in read_rows(segment_errors, "segment model...", 2):
            withdrawn |= {(model, segment_name(segment)) for model in listed}
    return AnswerKey(models, tests, withdrawn)


def result_lines(train: str, test: str, trials: list[Trial], scores: Scores, threshold: float) -> Iterator[str]:
    """Yield `train-condition n test-condition m|f model segment channel t|f score`; n means no adaptation."""
    models, model_index = np.unique([trial.model for trial in trials], return_inverse=True)
    tests, test_index = np.unique([trial.test.key for trial in trials], return_inverse=True)
    values = scores.select(Trials(tuple(models.tolist()), tuple(tests.tolist()), model_index, test_index)).values
    for trial, score in zip(trials, values.tolist(), strict=True):
        decision = "t" if score > threshold else "f"
        pair = f"{trial.sex} {trial.model} {trial.test.segment} {trial.listed_channel}"
        yield f"{train} n {test} {pair} {decision} {score:.8g}"
