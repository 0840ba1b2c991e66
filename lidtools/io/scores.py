"""Trial lists (`model test [target|nontarget]`) and score files (`model test score`)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.columns import Block, read_blocks
from lidtools.io.streams import describe, open_output
from lidtools.io.text import list_target, shorten
from lidtools.scores.tables import Scores, Trials

LABELS = {"target": 1, "tgt": 1, "nontarget": 0, "non-target": 0, "non_target": 0, "imp": 0, "impostor": 0}
LINES_PER_WRITE = 1 << 16


def _labels(block: Block) -> Array:
    """Parse the last column as labels, in any case."""
    words = block.columns[-1]
    try:
        return np.frombuffer(bytes(map(LABELS.__getitem__, words)), dtype=bool)
    except KeyError:
        labels = [LABELS.get(word.lower()) for word in words]
    if None in labels:
        row = labels.index(None)
        raise block.error(row, f"expected target or nontarget, found {shorten(words[row])}")
    return np.array(labels, dtype=bool)


def _read_pairs(name: str, layouts: Mapping[int, str], parse: Callable[[Block], Array]) -> tuple[Trials, Array | None]:
    """Read distinct `model test` pairs, and the third column if there is one."""
    keys: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(2)]
    indices: tuple[list[Array], list[Array]] = [], []
    values = []
    for block in read_blocks(name, layouts):
        for numbering, parts, words in zip(keys, indices, block.columns[:2], strict=True):
            parts.append(np.fromiter(map(numbering.__getitem__, words), np.int32, len(words)))
        if len(block.columns) == 3:
            values.append(parse(block))
    if not keys[0]:
        raise InputError(f"{describe(name)}: expected lines of {' or '.join(layouts.values())}, found none")
    trials = Trials(tuple(keys[0]), tuple(keys[1]), np.concatenate(indices[0]), np.concatenate(indices[1]))
    ordered = np.sort(trials.codes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):
        trial = trials.name(np.argmax(trials.codes == repeated[0]))
        raise InputError(f"{describe(name)}: duplicate trial {shorten(trial)}; each pair may stand only once")
    return trials, np.concatenate(values) if values else None


def read_trials(name: str, labelled: bool = False) -> Trials:
    """Read a trial list, with keys in their order of appearance. `labelled` refuses a list without labels."""
    layouts = {3: "'model test target|nontarget'"} | ({} if labelled else {2: "'model test'"})
    trials, labels = _read_pairs(name, layouts, _labels)
    return Trials(trials.models, trials.tests, trials.model_index, trials.test_index, labels)


def read_scores(name: str) -> Scores:
    """Read a score file."""
    trials, values = _read_pairs(name, {3: "'model test score'"}, lambda block: block.numbers(2))
    return Scores(trials, np.asarray(values))


def read_trial_classes(name: str, trials: Trials) -> Array:
    """Return each trial's class, from lines `test class` or from lines `model test class`."""
    classes: dict[str, str] = {}
    by_test = True
    for block in read_blocks(name, {2: "'test class'", 3: "'model test class'"}):
        by_test = len(block.columns) == 2
        for row, (*key, label) in enumerate(zip(*block.columns, strict=True)):
            if " ".join(key) in classes:
                raise block.error(row, f"duplicate key {shorten(' '.join(key))}")
            classes[" ".join(key)] = label
    try:
        if by_test:
            return np.array([classes[test] for test in trials.tests])[trials.test_index]
        return np.array([classes[trials.name(trial)] for trial in range(len(trials))])
    except KeyError as error:
        raise InputError(f"{describe(name)}: found no class for {shorten(error.args[0])}") from None


def read_labelled_scores(name: str) -> tuple[Array, Array]:
    """Read Kaldi's `score target|nontarget` lines into scores and labels."""
    scores, labels = [np.empty(0)], [np.empty(0, dtype=bool)]
    for block in read_blocks(name, {2: "'score target|nontarget' (for 'model test score' lines, give --trials)"}):
        scores.append(block.numbers(0))
        labels.append(_labels(block))
    return np.concatenate(scores), np.concatenate(labels)


def write_score_lines(stream: BinaryIO, models: Iterable[str], tests: Iterable[str], values: Array) -> None:
    """Write one line for each value; the three arguments run in parallel. A score must be finite."""
    values = np.asarray(values).ravel()
    rows: Sequence[tuple[str, str, float]] = list(zip(models, tests, values.tolist(), strict=True))
    if not np.isfinite(values).all():
        model, test, value = rows[np.isfinite(values).argmin()]
        raise InputError(f"the score of '{model} {test}' is {value}")
    stream.write("".join(map("%s %s %.8g\n".__mod__, rows)).encode())


def write_scores(name: str, scores: Scores) -> None:
    """Write a score file in the order of its trials."""
    trials = scores.trials
    models, tests = np.array(trials.models, dtype=object), np.array(trials.tests, dtype=object)
    with open_output(list_target(name)) as stream:
        for start in range(0, len(trials), LINES_PER_WRITE):
            part = slice(start, start + LINES_PER_WRITE)
            write_score_lines(
                stream, models[trials.model_index[part]], tests[trials.test_index[part]], scores.values[part]
            )
