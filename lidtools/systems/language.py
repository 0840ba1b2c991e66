"""A trained language identifier. `lidtools.systems.train_language.train_lid` makes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, TypeAlias

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError, UsageError
from lidtools.features.frontend import extract_features
from lidtools.features.options import FrontEndOptions
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats
from lidtools.pretrained.encoder import HOP, RATE, Encoder
from lidtools.pretrained.encoder_options import EncoderOptions
from lidtools.scores.languages import detection_llrs
from lidtools.systems import folder
from lidtools.systems.audio import NO_SPEECH, Speech, samples_at
from lidtools.systems.calibration import Calibration, posteriors
from lidtools.systems.options import OpenSetOptions
from lidtools.vectors.discriminant import Discriminant
from lidtools.vectors.fisher import fisher_vector

Extractor: TypeAlias = Callable[[Array, float, str], Array]
"""Samples, their rate and the key that seeds the dither, to speech frames."""

NONE_OF_THESE = "none of these"
CLOSED_SET = OpenSetOptions()


def open_front_end(options: FrontEndOptions | EncoderOptions) -> Extractor:
    """Return the function that computes these frames."""
    return Encoder(options) if isinstance(options, EncoderOptions) else partial(extract_features, options=options)


def frame_seconds(options: FrontEndOptions | EncoderOptions) -> float:
    """Return the speech that one frame stands for."""
    return options.average * HOP / RATE if isinstance(options, EncoderOptions) else options.cepstra.frame_shift / 1000


@dataclass(frozen=True, eq=False)
class View:
    """One front end with its back end. Frames are aligned by `aligner`, and measured from `ubm`."""

    front_end: FrontEndOptions | EncoderOptions
    encoder_checksum: int | None
    ubm: DiagGmm
    aligner: DiagGmm
    discriminant: Discriminant

    def open(self) -> tuple[Extractor, Kernel]:
        """Load what turns samples into statistics."""
        extract = open_front_end(self.front_end)
        if isinstance(extract, Encoder) and extract.checksum != self.encoder_checksum:
            raise InputError(f"{extract.options.encoder} has other weights than those that this model was trained on")
        return extract, Kernel(self.aligner)


@dataclass(frozen=True)
class HeldOut:
    """Cross-validated results on tests of one kind. Rates run from 0 to 1."""

    tests: str
    count: int
    seconds: float  # the median amount of speech
    error: float
    eer: float
    cavg: float
    confident: float  # the share of answers given with a probability of 0.8 or more
    confident_claim: float | None  # their mean probability
    confident_right: float | None  # and how many of them were right


@dataclass(frozen=True)
class LanguageSummary:
    languages: tuple[str, ...]
    minutes: tuple[float, ...]  # of speech, for each language
    sessions: tuple[int, ...]
    front_ends: tuple[str, ...]
    num_gauss: int
    held_out: tuple[HeldOut, ...]


@dataclass(frozen=True)
class Answer:
    """`answer` is a language, "none of these" or "no speech". `language` is None for the last two."""

    answer: str
    language: str | None
    probability: float | None
    probabilities: dict[str, float]  # most probable first
    speech_seconds: float


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """Any number of threads may share one."""

    KIND: ClassVar[str] = "language-model"
    VERSION: ClassVar[int] = 1

    rate: int
    views: tuple[View, ...]
    calibration: Calibration
    summary: LanguageSummary

    @classmethod
    def load(cls, path: folder.Path) -> "LanguageModel":
        """Read a model folder, and its encoder if it has one."""
        model = folder.load(path, cls, "train-lid")
        model._opened  # noqa: B018  # A missing encoder is the model's fault, not the first file's.
        return model

    def save(self, path: folder.Path) -> None:
        """Write a model folder, whole or not at all. Nothing but an earlier language model is replaced."""
        with folder.saving(path, self.KIND) as save:
            save(self)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.summary.languages

    @cached_property
    def _opened(self) -> list[tuple[Extractor, Kernel]]:
        return [view.open() for view in self.views]

    def identify(self, speech: Speech, options: OpenSetOptions = CLOSED_SET) -> Answer:
        """Name the language. The probabilities take the model's languages to be equally likely beforehand."""
        self.check(options)
        try:
            stats = self.statistics(speech)
        except NothingToDoError:
            return Answer(NO_SPEECH, None, None, {}, 0.0)
        scores, seconds = self.scores(stats), self._seconds(stats)
        logits = self.calibration.log_likelihoods(scores, seconds)[:, 0]
        if options.open_set:
            odds = len(logits) * options.p_out_of_set / (1 - options.p_out_of_set)
            logits = np.append(logits, self.calibration.unknown(scores, seconds) + np.log(odds))
        names, shares = (*self.languages, NONE_OF_THESE), posteriors(logits)
        order = np.argsort(-shares, kind="stable")
        language = self.languages[order[0]] if order[0] < len(self.languages) else None
        probabilities = {names[index]: float(shares[index]) for index in order}
        return Answer(names[order[0]], language, float(shares.max()), probabilities, round(float(seconds[0]), 2))

    def check(self, options: OpenSetOptions) -> None:
        """Refuse an open set if training could not simulate one."""
        if options.open_set and not self.calibration.novelty:
            raise UsageError("--open-set needs a model of three languages or more; train with a folder of other ones")

    def statistics(self, speech: Speech, key: str = "") -> list[Array]:
        """Return each view's statistics, which add over recordings. Raise NothingToDoError if there is no speech."""
        samples = samples_at(speech, self.rate)
        return [compute_stats(kernel, extract(samples, self.rate, key)) for extract, kernel in self._opened]

    def scores(self, stats: Sequence[Array]) -> Array:
        """Return the mean of the views' scores, before calibration: (L, 1)."""
        pairs = zip(self.views, stats, strict=True)
        return np.mean([view.discriminant(fisher_vector(view.ubm, sums)[None]) for view, sums in pairs], axis=0)

    def llrs(self, stats: Sequence[Array], options: OpenSetOptions = CLOSED_SET) -> Array:
        """Return detection LLRs (L,). In the open set the target has a prior of 0.5, as in NIST's Cavg."""
        self.check(options)
        scores, seconds = self.scores(stats), self._seconds(stats)
        likelihoods = self.calibration.log_likelihoods(scores, seconds)
        llrs = detection_llrs(likelihoods)
        if options.open_set:
            if (share := options.p_out_of_set / 0.5) >= 1:
                raise UsageError("--p-out-of-set must be below 0.5, as the target language takes the other half")
            against_unknown = likelihoods - self.calibration.unknown(scores, seconds)
            llrs = -np.logaddexp(np.log1p(-share) - llrs, np.log(share) - against_unknown)
        return llrs[:, 0]

    def _seconds(self, stats: Sequence[Array]) -> Array:
        return np.array([float(stats[0][:, 0].sum()) * frame_seconds(self.views[0].front_end)])
