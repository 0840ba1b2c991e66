"""From labelled recordings to a calibrated language model.

Each view takes the steps of utils/lid/best.sh or pretrained.sh: frames, a UBM, Fisher vectors and a discriminant. The
same solve gives discriminants that lack some sessions, whose scores calibrate the model and estimate its error, and
others that lack some languages too, which show what an unknown language looks like.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.augment import change_speed
from lidtools.features.chunks import chunks
from lidtools.features.options import FRONT_ENDS, FrontEndOptions
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.stats import compute_stats
from lidtools.io.log import log, warn
from lidtools.pretrained.encoder import Encoder
from lidtools.pretrained.encoder_options import EncoderOptions
from lidtools.scores.languages import cavg, detection_llrs
from lidtools.scores.metrics import eer
from lidtools.systems.calibration import Calibration, fit_calibration, fit_novelty, posteriors
from lidtools.systems.corpus import Piece, crops, group_by_label, read_corpus, split_lone_sessions
from lidtools.systems.folder import Path
from lidtools.systems.language import (
    Extractor,
    HeldOut,
    LanguageModel,
    LanguageSummary,
    View,
    frame_seconds,
    open_front_end,
)
from lidtools.systems.options import LanguageOptions
from lidtools.systems.scratch import Scratch, on_disk
from lidtools.systems.training import gaussians_for, quick_ubm, report_useless, with_speech
from lidtools.vectors.discriminant import deal_sessions, held_out_scores, train_discriminants
from lidtools.vectors.discriminant_options import SoftenOptions
from lidtools.vectors.fisher import fisher_vector, soften

DEFAULTS = LanguageOptions()
SECONDS_PER_GAUSSIAN, MOST_GAUSSIANS = 15, 512
AUGMENT_BELOW_SECONDS = 20 * 3600
ENCODER_AVERAGE, ENCODER_CHUNK = 4, 45
CROP_SECONDS, CROPS = (1.0, 3.0), 1000
CONFIDENT = 0.8


@dataclass(frozen=True)
class _Plan:
    """The corpus, and the tests that are held out of it: every piece, and then short crops."""

    corpus: Sequence[Piece]
    rate: int
    crops: Sequence[tuple[int, Array]]
    folds: Array  # (pieces,)
    unknown: Sequence[Sequence[str]]  # for each fold, the languages that its open-set discriminant lacks
    num_gauss: int
    speeds: Sequence[float]

    @property
    def owners(self) -> Array:
        """The piece that each test comes from."""
        return np.array([*range(len(self.corpus)), *(index for index, _ in self.crops)])


@dataclass(frozen=True)
class _Tested:
    """One view's results on the plan's tests."""

    seconds: Array  # (T,), 0 for a test without speech
    scores: Array  # (L, T)
    open_scores: list[Array]  # for each fold, (its known languages, T)


def train_lid(data: Path, options: LanguageOptions = DEFAULTS) -> LanguageModel:
    """Train on a folder for each language, or on a data directory with utt2lang."""
    front_ends: dict[str, FrontEndOptions | EncoderOptions] = {name: FRONT_ENDS[name] for name in options.front_ends}
    if options.encoder:
        name = os.path.abspath(options.encoder) if os.path.isdir(options.encoder) else options.encoder
        front_ends = {name: EncoderOptions(name, options.layer, options.bandwidth, average=ENCODER_AVERAGE)}
    extractors = [open_front_end(front_end) for front_end in front_ends.values()]
    plan = _plan(data, options)

    views, results = [], []
    for number, (name, front_end) in enumerate(front_ends.items()):
        log(f"Front end {number + 1} of {len(front_ends)}: {name}.")
        view, tested = _train_view(plan, front_end, extractors[number], options)
        views.append(view)
        results.append(tested)
    calibration, held_out = _calibrate(plan, results)
    report_useless(calibration.scale, "gives every language the same probability")
    groups = group_by_label(plan.corpus)
    summary = LanguageSummary(
        tuple(groups),
        tuple(round(sum(plan.corpus[i].seconds for i in members) / 60, 1) for members in groups.values()),
        tuple(len({plan.corpus[i].session for i in members}) for members in groups.values()),
        tuple(front_ends),
        plan.num_gauss,
        held_out,
    )
    return LanguageModel(plan.rate, tuple(views), calibration, summary)


def _plan(data: Path, options: LanguageOptions) -> _Plan:
    rate, count = 2 * options.bandwidth, options.discriminant.folds
    corpus, lone = split_lone_sessions(read_corpus(data, "lang", rate), 2 * count)
    groups = group_by_label(corpus)
    if len(groups) < 2:
        raise InputError(f"expected at least two languages, found only {', '.join(groups)} in {os.fspath(data)}")
    if short := [label for label, members in groups.items() if len(members) < 2]:
        raise InputError(f"expected two recordings or 30 s of each language, found less of {', '.join(short)}")
    if lone:
        warn(
            f"the speech of {', '.join(lone)} is all one session, so held-out tests may share a voice with training "
            "and make the error too low and the probabilities too high; name the speakers by folders or in utt2spk"
        )
    elif len({(piece.label, piece.session) for piece in corpus}) == len(corpus):
        log("Each recording counts as a new speaker. If speakers recur, name them by folders or in utt2spk.")
    seconds = sum(piece.seconds for piece in corpus)
    size = options.num_gauss or (1 if options.encoder else gaussians_for(seconds, SECONDS_PER_GAUSSIAN, MOST_GAUSSIANS))
    speeds = options.speeds if seconds < AUGMENT_BELOW_SECONDS and not options.encoder else ()
    log(f"{len(groups)} languages, {seconds / 60:.1f} minutes of speech, {size} Gaussians, {len(speeds)} added copies.")
    folds = deal_sessions([piece.label for piece in corpus], [piece.session for piece in corpus], count)
    unknown = [list(groups)[fold :: max(count, 3)] for fold in range(count)] if len(groups) > 2 else []
    return _Plan(corpus, rate, crops(corpus, rate, CROP_SECONDS, CROPS), folds, unknown, size, speeds)


def _train_view(
    plan: _Plan, front_end: FrontEndOptions | EncoderOptions, extract: Extractor, options: LanguageOptions
) -> tuple[View, _Tested]:
    corpus, rate, scratch = plan.corpus, plan.rate, Scratch()
    frames = dict(with_speech(lambda piece: scratch.keep(extract(piece.samples, rate, piece.key)), corpus, "Features"))
    for label, members in group_by_label(corpus).items():
        if len({plan.folds[index] for index in members if index in frames}) < 2:
            raise InputError(f"this front end hears speech in too few of the recordings of {label}; add clearer ones")
    ubm = quick_ubm(frames.values(), plan.num_gauss)
    aligner = soften(ubm, SoftenOptions())
    kernel, dim = Kernel(aligner), ubm.num_gauss * (1 + ubm.dim)

    def vector(speech: Array) -> Array:
        return fisher_vector(ubm, compute_stats(kernel, speech))

    def test(index: int) -> tuple[Array, int]:
        if index < len(corpus):
            speech = frames.get(index, np.empty((0, ubm.dim)))
        else:
            speech = extract(plan.crops[index - len(corpus)][1], rate, "")
        return vector(speech), len(speech)

    tests, seconds = on_disk((len(plan.owners), dim)), np.zeros(len(plan.owners))
    for index, (result, count) in with_speech(test, range(len(tests)), "Vectors"):
        tests[index], seconds[index] = result, count * frame_seconds(front_end)

    def at_speed(index: int, speed: float) -> Array:
        if speed == 1:
            return tests[index]
        return vector(extract(change_speed(corpus[index].samples, speed), rate, corpus[index].key))

    if isinstance(extract, Encoder):
        makers = [(index, partial(vector, part)) for index in frames for part in chunks(frames[index], ENCODER_CHUNK)]
    else:
        makers = [(index, partial(at_speed, index, speed)) for speed in (1, *plan.speeds) for index in frames]
    examples, owners = on_disk((len(makers), dim)), []
    for row, (index, result) in enumerate(with_speech(lambda maker: maker[1](), makers, "Training examples")):
        examples[row] = result
        owners.append(makers[index][0])

    labels, count = [corpus[index].label for index in owners], options.discriminant.folds
    closed = [plan.folds[owners] != fold for fold in range(count)]
    opened = [closed[fold] & ~np.isin(labels, unknown) for fold, unknown in enumerate(plan.unknown)]
    subsets = [np.ones(len(owners), bool), *closed, *opened]
    final, *others = train_discriminants(examples[: len(owners)], labels, subsets, options.discriminant)
    scores = held_out_scores(others[:count], tests, plan.folds[plan.owners])
    view = View(front_end, extract.checksum if isinstance(extract, Encoder) else None, ubm, aligner, final)
    return view, _Tested(seconds, scores, [model(tests) for model in others[count:]])


def _calibrate(plan: _Plan, results: Sequence[_Tested]) -> tuple[Calibration, tuple[HeldOut, ...]]:
    """Fit the calibration on all held-out tests, and measure each fold's under one fitted on the other folds'."""
    heard = np.all([result.seconds > 0 for result in results], axis=0)
    owners, seconds = plan.owners[heard], results[0].seconds[heard]
    scores = np.mean([result.scores for result in results], axis=0)[:, heard]
    languages, truth = np.unique([plan.corpus[index].label for index in owners], return_inverse=True)
    folds = plan.folds[owners]

    def fit(mask: Array) -> Calibration:
        sessions = {(plan.corpus[index].label, plan.corpus[index].session) for index in owners[mask]}
        return fit_calibration(scores[:, mask], seconds[mask], truth[mask], len(sessions))

    calibration = fit(np.ones(len(owners), bool))
    evidence, is_known = [], []
    for fold, unknown in enumerate(plan.unknown):
        # Sessions of the languages that the fold's discriminant lacks are new to it, whatever their fold.
        strange = np.isin(languages[truth], unknown)
        new = strange | (folds == fold)
        fused = np.mean([result.open_scores[fold] for result in results], axis=0)[:, heard]
        evidence.append(calibration.evidence(fused[:, new], seconds[new]))
        is_known.append(~strange[new])
    if evidence:
        calibration = replace(calibration, novelty=fit_novelty(np.hstack(evidence), np.hstack(is_known)))

    likelihoods = np.empty_like(scores)
    for fold in np.unique(folds):
        mask = folds == fold
        likelihoods[:, mask] = fit(~mask).log_likelihoods(scores[:, mask], seconds[mask])
    lengths = np.array([0] * len(plan.corpus) + [len(samples) / plan.rate for _, samples in plan.crops])[heard]
    kinds = {f"{length:g} s crops" if length else "recordings": lengths == length for length in (*CROP_SECONDS, 0)}
    return calibration, tuple(
        _measure(name, likelihoods[:, mask], truth[mask], seconds[mask])
        for name, mask in kinds.items()
        if len(np.unique(truth[mask])) > 1
    )


def _measure(name: str, likelihoods: Array, truth: Array, seconds: Array) -> HeldOut:
    llrs, claims = detection_llrs(likelihoods), posteriors(likelihoods).max(axis=0)
    right, confident = likelihoods.argmax(axis=0) == truth, claims >= CONFIDENT
    is_target = np.arange(len(llrs))[:, None] == truth
    rates = 1 - right.mean(), eer(llrs.ravel(), is_target.ravel()), cavg(llrs, truth), confident.mean()
    error, equal_error, cost, share = (round(float(rate), 4) for rate in rates)
    claim, hits = (round(float(values[confident].mean()), 4) if share else None for values in (claims, right))
    return HeldOut(name, len(truth), round(float(np.median(seconds)), 1), error, equal_error, cost, share, claim, hits)
