"""Trials and their scores. Tables are matched by key, never by position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError


def positions(keys: Sequence[str], among: Sequence[str]) -> Array:
    """Return where each key stands in `among`, or -1."""
    index = {key: position for position, key in enumerate(among)}
    return np.array([index.get(key, -1) for key in keys], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Trials:
    """N distinct pairs: trial i sets `models[model_index[i]]` against `tests[test_index[i]]`."""

    models: tuple[str, ...]
    tests: tuple[str, ...]
    model_index: Array
    test_index: Array
    is_target: Array | None = None

    @classmethod
    def grid(cls, models: Sequence[str], tests: Sequence[str]) -> "Trials":
        """Every model against every test, model by model."""
        model_index, test_index = np.indices((len(models), len(tests))).reshape(2, -1)
        return cls(tuple(models), tuple(tests), model_index, test_index)

    def __len__(self) -> int:
        return len(self.model_index)

    def name(self, trial: int | np.integer) -> str:
        """Spell a trial as a list does."""
        return f"{self.models[self.model_index[trial]]} {self.tests[self.test_index[trial]]}"

    def describe(self, mask: Array, most: int = 20) -> list[str]:
        """Name the masked trials briefly: whole tests and models first, then single pairs, `most` names in all."""
        names, rest = [], mask
        for kind, keys, index in ("test", self.tests, self.test_index), ("model", self.models, self.model_index):
            whole = np.bincount(index[~mask], minlength=len(keys)) == 0
            names += [f"{kind} {keys[i]}" for i in np.unique(index[rest & whole[index]])[: most + 1]]
            rest = rest & ~whole[index]
        names += [self.name(trial) for trial in np.flatnonzero(rest)[: most + 1]]
        return names[:most] + ["and more"] * (len(names) > most)

    @property
    def labels(self) -> Array:
        """`is_target`, for work that cannot do without it."""
        if self.is_target is None:
            raise InputError("expected trials labelled target or nontarget in a third column, found no labels")
        return self.is_target

    @property
    def codes(self) -> Array:
        """One integer per trial: its place in the flattened models x tests matrix."""
        return self.model_index.astype(np.int64) * len(self.tests) + self.test_index

    def subset(self, keep: Array) -> "Trials":
        """Keep the trials that a mask or an index array picks, and only the keys that they use."""
        models, model_index = np.unique(self.model_index[keep], return_inverse=True)
        tests, test_index = np.unique(self.test_index[keep], return_inverse=True)
        return Trials(
            tuple(self.models[i] for i in models),
            tuple(self.tests[i] for i in tests),
            model_index,
            test_index,
            None if self.is_target is None else self.is_target[keep],
        )

    def find(self, wanted: "Trials") -> Array:
        """Return the position here of each wanted trial, or -1."""
        if wanted is self:
            return np.arange(len(self))
        if not len(self):
            return np.full(len(wanted), -1)
        rows = positions(wanted.models, self.models)[wanted.model_index]
        columns = positions(wanted.tests, self.tests)[wanted.test_index]
        sought = np.where((rows < 0) | (columns < 0), -1, rows * len(self.tests) + columns)
        codes = self.codes
        if np.array_equal(codes, sought):
            return np.arange(len(self))
        order = np.argsort(codes)
        found = order[np.searchsorted(codes[order], sought).clip(max=len(self) - 1)]
        return np.where(codes[found] == sought, found, -1)


@dataclass(frozen=True, eq=False)
class Scores:
    """One finite value per trial."""

    trials: Trials
    values: Array

    @classmethod
    def from_matrix(cls, models: Sequence[str], tests: Sequence[str], matrix: Array) -> "Scores":
        """Name the rows and columns of a models x tests matrix."""
        return cls(Trials.grid(models, tests), np.asarray(matrix, dtype=np.float64).ravel())

    def matrix(self) -> Array:
        """Return the models x tests matrix, which must have no gap."""
        trials = self.trials
        shape = len(trials.models), len(trials.tests)
        if len(trials) != shape[0] * shape[1]:
            test = np.bincount(trials.test_index, minlength=shape[1]).argmin()
            model = np.setdiff1d(np.arange(shape[0]), trials.model_index[trials.test_index == test])[0]
            raise InputError(
                f"expected every model against every test ({shape[0]} x {shape[1]}), found {len(trials)} pairs: "
                f"'{trials.models[model]} {trials.tests[test]}' is missing"
            )
        matrix = np.empty(shape)
        matrix[trials.model_index, trials.test_index] = self.values
        return matrix

    def lookup(self, trials: Trials) -> Array:
        """Return the score of each trial, or NaN where there is none."""
        return np.append(self.values, np.nan)[self.trials.find(trials)]

    def select(self, trials: Trials) -> "Scores":
        """Return the scores of these trials, in their order and with their labels. Each must have one."""
        values = self.lookup(trials)
        missing = np.flatnonzero(np.isnan(values))
        if len(missing):
            raise InputError(
                f"{len(missing)} of {len(trials)} trials have no score, the first being '{trials.name(missing[0])}'; "
                "score them, or give them a neutral score with select-scores"
            )
        return Scores(trials, values)
