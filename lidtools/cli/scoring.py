"""The one scoring loop: it streams the tests past the models, in blocks, and writes `model test score` lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from lidtools.cli.loop import each, process
from lidtools.errors import InputError, NothingToDoError, UsageError, located
from lidtools.io.log import ledger
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.arrays import Array, Subset

    BlockScorer = Callable[[Array, Subset], Array]
    """Maps B stacked tests and some of the models to their scores (models, B)."""

T = TypeVar("T")

_BLOCK_BYTES = 64 << 20
_BLOCK_TESTS = 512


@dataclass(frozen=True)
class TrialOptions(Options):
    """The flag that every scorer has."""

    trials: str = option("", "Score only these `model test` pairs, not every model on every test.", metavar="FILE")


def score_blocks(
    models: Sequence[str],
    tests: Iterable[tuple[str, "Array"]],
    score: "BlockScorer",
    options: TrialOptions,
    output: BinaryIO,
) -> None:
    """Score tests of one shape, such as vectors or statistics, each block on the models that its trials name."""
    import numpy as np

    plan = _Plan(models, options.trials)
    for block in _blocks(each(plan.wanted(tests))):
        chosen, places = plan.models_of_block(key for key, _ in block)
        try:
            scores = score(np.stack([value for _, value in block]), chosen)
            results: Iterable[tuple[str, Array]] = zip((key for key, _ in block), scores.T, strict=True)
        except UsageError:
            raise
        except InputError:
            results = _one_by_one(block, score, chosen)
        for key, column in results:
            plan.write(output, key, column[places[plan.models_of(key)]])
    plan.report()


def score_each(
    models: Sequence[str],
    tests: Iterable[tuple[str, T]],
    score: Callable[[T, "Array"], "Array"],
    options: TrialOptions,
    output: BinaryIO,
    threaded: bool = False,
) -> None:
    """Score one test at a time: `score(test, indices)` returns the scores of just those models."""
    plan = _Plan(models, options.trials)
    work = ((key, (value, plan.models_of(key))) for key, value in plan.wanted(tests))
    for key, scores in process(work, lambda pair: score(*pair), threaded):
        plan.write(output, key, scores)
    plan.report()


class _Plan:
    """Which models each test is scored on, and which tests are still awaited."""

    def __init__(self, models: Sequence[str], trial_list: str) -> None:
        import numpy as np

        self._names = np.array(models, dtype=object)
        self._all = np.arange(len(models))
        self._by_test: dict[str, Array] | None = _models_by_test(models, trial_list) if trial_list else None
        self._awaited = dict.fromkeys(self._by_test or ())

    def wanted(self, tests: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
        for key, value in tests:
            if self._by_test is None or key in self._by_test:
                self._awaited.pop(key, None)
                yield key, value
        if self._by_test and len(self._awaited) == len(self._by_test) and not ledger.allow_empty:
            raise InputError(f"no test of the trial list, such as {next(iter(self._awaited))}, is in the table")

    def models_of(self, test: str) -> "Array":
        return self._all if self._by_test is None else self._by_test[test]

    def models_of_block(self, tests: Iterable[str]) -> tuple["Subset", "Array"]:
        """Return models that cover these tests' trials, and each model's place among them."""
        import numpy as np

        from lidtools.arrays import ALL

        if self._by_test is None:
            return ALL, self._all
        needed = np.zeros(len(self._all), bool)
        for test in tests:
            needed[self._by_test[test]] = True
        if 2 * np.count_nonzero(needed) > len(needed):  # Gathering so many would cost more than it saves.
            return ALL, self._all
        return np.flatnonzero(needed), np.cumsum(needed) - 1

    def write(self, output: BinaryIO, test: str, scores: "Array") -> None:
        from lidtools.io.objects import require_finite
        from lidtools.io.scores import write_score_lines

        with located(f"the scores of key {test}"):
            require_finite(scores)
        write_score_lines(output, self._names[self.models_of(test)].tolist(), [test] * len(scores), scores)

    def report(self) -> None:
        for test in self._awaited:
            ledger.skip(f"test {test} of the trial list is not in the table: its trials have no score")


def _models_by_test(models: Sequence[str], trial_list: str) -> dict[str, "Array"]:
    import numpy as np

    from lidtools.io.scores import read_trials
    from lidtools.scores.tables import positions

    trials = read_trials(trial_list)
    known = positions(trials.models, models)
    if not (known >= 0).any():
        raise InputError(f"no model of {trial_list}, such as {trials.models[0]}, is among the models given")
    for missing in np.flatnonzero(known < 0):
        ledger.skip(f"model {trials.models[missing]} of the trial list was not given: its trials have no score")
    order = np.argsort(trials.test_index, kind="stable")
    groups = np.split(known[trials.model_index[order]], np.cumsum(np.bincount(trials.test_index))[:-1])
    return {test: group[group >= 0] for test, group in zip(trials.tests, groups, strict=True) if (group >= 0).any()}


def _blocks(tests: Iterable[tuple[str, "Array"]]) -> Iterator[list[tuple[str, "Array"]]]:
    block: list[tuple[str, Array]] = []
    for key, value in tests:
        is_full = len(block) >= _BLOCK_TESTS or len(block) * value.nbytes >= _BLOCK_BYTES
        if block and (is_full or value.shape != block[0][1].shape):
            yield block
            block = []
        block.append((key, value))
    if block:
        yield block


def _one_by_one(
    block: list[tuple[str, "Array"]], score: "BlockScorer", models: "Subset"
) -> Iterator[tuple[str, "Array"]]:
    """Go through a block that failed, to name the test at fault and to save the others."""
    for key, value in block:
        try:
            with located(f"key {key}"):
                column = score(value[None], models)[:, 0]
        except NothingToDoError as error:
            ledger.skip(str(error))
        except InputError as error:
            ledger.fail(error)
        else:
            yield key, column
