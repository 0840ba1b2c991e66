"""Linear fusion of K systems' scores. With one system, it is calibration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.scores.languages import OUT_OF_SET, detection_llrs, true_languages
from lidtools.scores.options import FoldOptions, FusionOptions
from lidtools.scores.regression import fit_binary, fit_multiclass
from lidtools.scores.speakers import deal_folds, speakers_of_tests, trial_speakers
from lidtools.scores.tables import Scores, Trials, positions


@dataclass(frozen=True, eq=False)
class Fusion:
    """One weight per system, and one offset, or one for each of `languages`."""

    KIND: ClassVar[str] = "fusion"

    weights: Array
    offsets: Array
    languages: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if np.ndim(self.weights) != 1 or np.shape(self.offsets) != (len(self.languages) or 1,):
            raise InputError(
                f"expected a vector of weights and {len(self.languages) or 1} offsets, "
                f"found the shapes {np.shape(self.weights)} and {np.shape(self.offsets)}"
            )

    def combine(self, scores: Array) -> Array:
        """Turn K x N scores into N LLRs or, with languages, K x L x T scores into L x T log-likelihoods."""
        if len(scores) != len(self.weights):
            raise InputError(f"expected the scores of {len(self.weights)} systems, found {len(scores)}")
        return np.tensordot(self.weights, scores, 1) + (self.offsets[:, None] if self.languages else self.offsets)

    def llrs(self, scores: Array) -> Array:
        """As `combine`, but languages get detection LLRs."""
        return detection_llrs(self.combine(scores)) if self.languages else self.combine(scores)


def equal_weights(systems: int, languages: tuple[str, ...] = ()) -> Fusion:
    """The fusion that averages."""
    return Fusion(np.full(systems, 1 / systems), np.zeros(len(languages) or 1), languages)


def fit_fusion(scores: Array, is_target: Array, options: FusionOptions) -> Fusion:
    """Train prior-weighted logistic regression on K x N scores."""
    if is_target.all() or not is_target.any():
        raise InputError(f"expected target and nontarget trials, found {is_target.sum()} targets in {len(is_target)}")
    weights, offset = fit_binary(scores, is_target, options.prior, options.ridge)
    return Fusion(weights, np.array([offset]))


def fit_language_fusion(scores: Array, truth: Array, languages: tuple[str, ...], options: FusionOptions) -> Fusion:
    """Train multiclass fusion on K x L x T scores. `truth` numbers each test's language; OUT_OF_SET is ignored."""
    in_set = truth != OUT_OF_SET
    spoken = len(np.unique(truth[in_set]))
    if spoken < 2:
        raise InputError(f"expected tests in at least 2 of the target languages, found {spoken}")
    return Fusion(*fit_multiclass(scores[:, :, in_set], truth[in_set], options.ridge), languages)


def _stack(systems: Sequence[Scores], trials: Trials, as_matrices: bool) -> Array:
    """Return the systems' scores on the trials: K x N, or K x models x tests."""
    rows = []
    for number, system in enumerate(systems, 1):
        with located(f"system {number}"):
            selected = system.select(trials)
        rows.append(selected.matrix() if as_matrices else selected.values)
    return np.stack(rows)


def train_fusion(systems: Sequence[Scores], trials: Trials, options: FusionOptions) -> Fusion:
    """Train the fusion that `options.method` names on labelled trials."""
    scores = _stack(systems, trials, as_matrices=options.method == "multiclass")
    if options.method == "equal":
        return equal_weights(len(systems))
    if options.method == "multiclass":
        return fit_language_fusion(scores, true_languages(trials), trials.models, options)
    return fit_fusion(scores, trials.labels, options)


def apply_fusion(fusion: Fusion, systems: Sequence[Scores]) -> Scores:
    """Fuse systems that scored the same trials."""
    trials = max((system.trials for system in systems), key=len)
    if not fusion.languages:
        return Scores(trials, fusion.llrs(_stack(systems, trials, as_matrices=False)))
    if set(trials.models) != set(fusion.languages):
        raise InputError(
            f"expected scores of the languages {' '.join(sorted(fusion.languages))}, "
            f"found {' '.join(sorted(trials.models)[:50])}"
        )
    llrs = fusion.llrs(_stack(systems, Trials.grid(fusion.languages, trials.tests), as_matrices=True))
    return Scores(trials, llrs[positions(trials.models, fusion.languages)[trials.model_index], trials.test_index])


def pair_splits(model_fold: Array, test_fold: Array, folds: int) -> Iterator[tuple[Array, Array]]:
    """Yield masks (train, held out) over trials, such that no fold of a held-out trial is on either side in training.

    Two folds are left out each time. Trials within one fold go with the next fold, so that targets, which all are
    such trials, are not calibrated on more data than nontargets.
    """
    other_fold = np.where(model_fold == test_fold, (test_fold + 1) % folds, test_fold)
    pair = np.minimum(model_fold, other_fold) * folds + np.maximum(model_fold, other_fold)
    for low, high in combinations(range(folds), 2):
        held_out = pair == low * folds + high
        if held_out.any():
            yield (model_fold != low) & (model_fold != high) & (test_fold != low) & (test_fold != high), held_out


def cross_validate(
    systems: Sequence[Scores],
    trials: Trials,
    options: FusionOptions,
    folding: FoldOptions,
    utt2spk: Mapping[str, str] | None = None,
) -> tuple[Scores, bool]:
    """Fuse each trial with weights trained without its speakers.

    Also return whether that was possible. If too few other speakers are left for some trials, all get equal weights:
    raw scores among LLRs would spoil the ranking.
    """
    if options.method == "multiclass":
        return _cross_validate_languages(systems, trials, options, folding, utt2spk)
    scores = _stack(systems, trials, as_matrices=False)
    if options.method == "equal":
        return Scores(trials, scores.mean(axis=0)), True
    speakers, labels = trial_speakers(trials, utt2spk), trials.labels
    has_targets = np.bincount(speakers.test[labels], minlength=speakers.count) > 0
    folds = max(2, min(folding.folds, speakers.count))
    fold = deal_folds(has_targets, folds, folding.seed)
    fused = np.empty(len(trials))
    for train, held_out in pair_splits(fold[speakers.model], fold[speakers.test], folds):
        if labels[train].all() or not labels[train].any():
            return Scores(trials, scores.mean(axis=0)), False
        fused[held_out] = fit_fusion(scores[:, train], labels[train], options).llrs(scores[:, held_out])
    return Scores(trials, fused), True


def _cross_validate_languages(
    systems: Sequence[Scores],
    trials: Trials,
    options: FusionOptions,
    folding: FoldOptions,
    utt2spk: Mapping[str, str] | None,
) -> tuple[Scores, bool]:
    scores, truth = _stack(systems, trials, as_matrices=True), true_languages(trials)
    speaker = speakers_of_tests(trials.tests, utt2spk)
    language_rank = np.append(np.unique(trials.models, return_inverse=True)[1], OUT_OF_SET)[truth]
    strata = np.full(speaker.max() + 1, OUT_OF_SET)
    np.maximum.at(strata, speaker, language_rank)
    fold = deal_folds(strata, folding.folds, folding.seed)[speaker]
    fused, trained = np.empty(scores.shape[1:]), True
    for held_out in np.unique(fold)[:, None] == fold:
        train = ~held_out & (truth != OUT_OF_SET)
        if len(np.unique(truth[train])) < 2:
            fused, trained = equal_weights(len(systems), trials.models).llrs(scores), False
            break
        fusion = fit_language_fusion(scores[:, :, train], truth[train], trials.models, options)
        fused[:, held_out] = fusion.llrs(scores[:, :, held_out])
    return Scores(trials, fused[trials.model_index, trials.test_index]), trained
