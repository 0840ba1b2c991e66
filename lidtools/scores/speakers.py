"""Who speaks in each trial: the unit that the bootstrap draws and that cross-validation holds out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.scores.tables import Trials


@dataclass(frozen=True, eq=False)
class TrialSpeakers:
    """Speaker numbers, below `count`, of each trial's two sides. A language has none: there, both are the test's."""

    model: Array
    test: Array
    count: int


def speakers_of_tests(tests: tuple[str, ...], utt2spk: Mapping[str, str] | None) -> Array:
    """Number the tests' speakers in the order of their names. Without a map, each test has its own."""
    unknown = [] if utt2spk is None else [test for test in tests if test not in utt2spk]
    if unknown:
        raise InputError(f"the speaker map lacks {len(unknown)} of {len(tests)} tests, the first being '{unknown[0]}'")
    return np.unique([test if utt2spk is None else utt2spk[test] for test in tests], return_inverse=True)[1]


def trial_speakers(trials: Trials, utt2spk: Mapping[str, str] | None = None, languages: bool = False) -> TrialSpeakers:
    """Find the speakers of labelled trials. The result does not depend on the trials' order.

    A target trial joins its model and its test as one speaker, and `utt2spk` joins tests. Models are taken as
    languages if `languages` says so, or if `utt2spk` shows several speakers among one model's targets.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    test = speakers_of_tests(trials.tests, utt2spk)[trials.test_index]
    known = int(test.max()) + 1
    model = known + np.unique(trials.models, return_inverse=True)[1][trials.model_index]
    links = np.unique(np.stack([model[trials.labels], test[trials.labels]]), axis=1)
    if languages or (utt2spk is not None and len(np.unique(links[0])) < links.shape[1]):
        return TrialSpeakers(test, test, known)
    nodes = known + len(trials.models)
    count, speaker = connected_components(coo_array((np.ones(links.shape[1]), links), (nodes, nodes)), directed=False)
    return TrialSpeakers(speaker[model], speaker[test], count)


def deal_folds(strata: Array, folds: int, seed: int) -> Array:
    """Deal speakers into folds at random, spreading each stratum (one number per speaker) evenly."""
    order = np.lexsort((np.random.default_rng(seed).random(len(strata)), strata))
    return np.argsort(order) % folds
