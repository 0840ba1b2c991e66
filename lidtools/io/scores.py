"""Trial lists (`model test [target|nontarget]`) and score files (`model test score`)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import BinaryIO

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.io.columns import KEY, NUMBER, WORD, Block, Layout, Source, read_blocks
from lidtools.io.streams import describe, open_output
from lidtools.io.text import list_target, shorten
from lidtools.scores.tables import Scores, Trials

LABELLED_TRIALS = Layout("'model test target|nontarget'", (KEY, KEY, WORD))
BARE_TRIALS = Layout("'model test'", (KEY, KEY))
SCORES = Layout("'model test score' (with a score such as -1.5)", (KEY, KEY, NUMBER))
LABELLED_SCORES = Layout("'score target|nontarget' (for 'model test score' lines, give --trials)", (NUMBER, WORD))
TEST_CLASSES = Layout("'test class'", (KEY, KEY))
TRIAL_CLASSES = Layout("'model test class'", (KEY, KEY, KEY))
POINTS = Layout("'series x y'", (KEY, NUMBER, NUMBER))
POINTS_WITH_INTERVALS = Layout("'series x y low high'", (KEY, *[NUMBER] * 4))

TARGET_LABELS = (b"target", b"tgt")
NONTARGET_LABELS = (b"nontarget", b"non-target", b"non_target", b"imp", b"impostor")
LINES_PER_WRITE = 1 << 16


def _labels(block: Block) -> Array:
    """Parse the last column as labels, in any case."""
    words = block.columns[-1]
    is_target = words == TARGET_LABELS[0]
    if (is_target | (words == NONTARGET_LABELS[0])).all():
        return is_target
    words = np.strings.lower(words)
    known = np.isin(words, TARGET_LABELS + NONTARGET_LABELS)
    if not known.all():
        raise block.error(int(known.argmin()), -1, "target or nontarget")
    return np.isin(words, TARGET_LABELS)


def _read_pairs(name: Source, parse: Callable[[Block], Array], *layouts: Layout) -> tuple[Trials, Array | None]:
    """Read distinct `model test` pairs, and the third column if there is one."""
    keys: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(2)]
    indices: tuple[list[Array], list[Array]] = [], []
    values = []
    for block in read_blocks(name, *layouts):
        for numbering, parts, words in zip(keys, indices, block.columns[:2], strict=True):
            parts.append(np.fromiter(map(numbering.__getitem__, words.tolist()), np.int32, len(words)))
        if len(block.columns) == 3:
            values.append(parse(block))
    if not keys[0]:
        raise InputError(f"{describe(str(name))}: expected lines of {layouts[0].description}, found none")
    trials = Trials(tuple(keys[0]), tuple(keys[1]), np.concatenate(indices[0]), np.concatenate(indices[1]))
    ordered = np.sort(trials.codes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):
        trial = trials.name(np.argmax(trials.codes == repeated[0]))
        raise InputError(f"{describe(str(name))}: duplicate trial {shorten(trial)}; each pair may stand only once")
    return trials, np.concatenate(values) if values else None


def read_trials(name: Source, labelled: bool = False) -> Trials:
    """Read a trial list, with keys in their order of appearance. `labelled` refuses a list without labels."""
    trials, labels = _read_pairs(name, _labels, LABELLED_TRIALS, *([] if labelled else [BARE_TRIALS]))
    return Trials(trials.models, trials.tests, trials.model_index, trials.test_index, labels)


def read_scores(name: Source) -> Scores:
    """Read a score file."""
    trials, values = _read_pairs(name, lambda block: block.columns[2].copy(), SCORES)
    return Scores(trials, np.asarray(values))


def read_trial_classes(name: str, trials: Trials) -> Array:
    """Return each trial's class, from lines `test class` or from lines `model test class`."""
    classes: dict[str, str] = {}
    by_test = True
    for block in read_blocks(name, TEST_CLASSES, TRIAL_CLASSES):
        by_test = len(block.columns) == 2
        for row, (*key, label) in enumerate(zip(*block.columns, strict=True)):
            if " ".join(key) in classes:
                raise block.error(row, -2, "a key that no earlier line has")
            classes[" ".join(key)] = label
    try:
        if by_test:
            return np.array([classes[test] for test in trials.tests])[trials.test_index]
        return np.array([classes[trials.name(trial)] for trial in range(len(trials))])
    except KeyError as error:
        raise InputError(f"{describe(name)}: found no class for {shorten(error.args[0])}") from None


def read_labelled_scores(name: str) -> tuple[Array, Array]:
    """Read Kaldi's `score target|nontarget` lines into scores and labels."""
    scores, labels = bytearray(), bytearray()  # these grow in place, where a list of blocks would be held twice
    for block in read_blocks(name, LABELLED_SCORES):
        scores += block.columns[0].tobytes()
        labels += _labels(block).tobytes()
    return np.frombuffer(scores), np.frombuffer(labels, dtype=bool)


def read_series(name: str) -> dict[str, Array]:
    """Read `series x y [low high]` lines into one array of rows for each series."""
    series = defaultdict(list)
    for block in read_blocks(name, POINTS, POINTS_WITH_INTERVALS):
        for label, *numbers in zip(*block.columns, strict=True):
            series[label].append(numbers)
    if not series:
        raise InputError(f"{describe(name)}: expected lines of {POINTS.description}, found none")
    return {label: np.array(rows) for label, rows in series.items()}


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
