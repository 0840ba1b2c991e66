"""A trained speaker verifier. `lidtools.systems.train_speaker.train_sid` makes one.

Each view compares GMM supervectors by their cosine, after NAP and with S-norm. The mean over views is calibrated.
"""

import math
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.features.frontend import extract_features
from lidtools.features.options import FrontEndOptions
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats, sum_stats
from lidtools.io.models import read_model, write_model
from lidtools.subspace.nap import Nap
from lidtools.systems import folder
from lidtools.systems.audio import NO_SPEECH, Speech, samples_at
from lidtools.systems.calibration import SpeakerCalibration
from lidtools.systems.options import DecisionOptions
from lidtools.vectors.gsv import compute_gsv
from lidtools.vectors.gsv_options import GsvOptions
from lidtools.vectors.norm import unit_length

SRE_2006 = DecisionOptions()


@dataclass(frozen=True, eq=False)
class Comparer:
    """The back end of one view. The `cohort` (N, dim) has been through `embed`."""

    nap: Nap
    centre: Array
    cohort: Array

    def embed(self, supervectors: Array) -> Array:
        """Centre, project and scale supervectors (B, dim)."""
        return unit_length(self.nap.apply(supervectors - self.centre))

    def __call__(self, enrolled: Array, tests: Array) -> Array:
        """Score embedded vectors, (M, dim) against (B, dim): the S-normalised cosines (M, B)."""

        def standardise(cosines: Array, vectors: Array) -> Array:
            others = self.cohort @ vectors.T
            return (cosines - others.mean(axis=0)) / np.maximum(others.std(axis=0), 1e-6)

        cosines = enrolled @ tests.T
        return (standardise(cosines, tests) + standardise(cosines.T, enrolled).T) / 2


@dataclass(frozen=True, eq=False)
class SpeakerView:
    front_end: FrontEndOptions
    ubm: DiagGmm
    gsv: GsvOptions
    comparer: Comparer

    def embed(self, stats: Array) -> Array:
        """Turn statistics (C, 1 + D) into (1, dim)."""
        return self.comparer.embed(compute_gsv(self.ubm, stats[None], self.gsv))


@dataclass(frozen=True)
class SpeakerSummary:
    """The training data, and the results on its held-out speakers. Rates run from 0 to 1."""

    speakers: int
    sessions: int
    minutes: float
    num_gauss: int
    rank: int
    targets: int
    nontargets: int
    eer: float
    cllr: float


@dataclass(frozen=True, eq=False)
class Voiceprint:
    """An enrolled speaker: a vector (1, dim) for each view, the speech behind them, and a mark of their model."""

    KIND: ClassVar[str] = "voiceprint"

    vectors: tuple[Array, ...]
    speech_seconds: float
    model: int


@dataclass(frozen=True)
class Verdict:
    """`decision` is "accept", "reject" or "no speech". `llr` is the natural logarithm of the likelihood ratio."""

    decision: str
    llr: float | None
    speech_seconds: float


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    """Any number of threads may share one."""

    KIND: ClassVar[str] = "speaker-model"
    VERSION: ClassVar[int] = 1

    views: tuple[SpeakerView, ...]
    calibration: SpeakerCalibration
    summary: SpeakerSummary

    @classmethod
    def load(cls, path: folder.Path) -> "SpeakerModel":
        """Read a model folder."""
        return folder.load(path, cls, "train-sid")

    def save(self, path: folder.Path) -> None:
        """Write a model folder, whole or not at all. Nothing but an earlier speaker model is replaced."""
        with folder.saving(path, self.KIND) as save:
            save(self)

    def enroll(self, *recordings: Speech) -> Voiceprint:
        """Make a voiceprint from recordings of one speaker. Raise NothingToDoError if one holds no speech."""
        return self.voiceprint([self.statistics(speech) for speech in recordings])

    def verify(self, voiceprint: Voiceprint, speech: Speech, options: DecisionOptions = SRE_2006) -> Verdict:
        """Decide whether the enrolled speaker is the one heard, at the least expected cost."""
        try:
            test = self.enroll(speech)
        except NothingToDoError:
            return Verdict(NO_SPEECH, None, 0.0)
        score = self.score(voiceprint, test)
        llr = float(self.calibration.llrs(*map(np.asarray, (score, voiceprint.speech_seconds, test.speech_seconds))))
        threshold = math.log(options.c_fa * (1 - options.p_target)) - math.log(options.c_miss * options.p_target)
        return Verdict("accept" if llr > threshold else "reject", llr, test.speech_seconds)

    def score(self, enrolled: Voiceprint, test: Voiceprint) -> float:
        """Return the mean of the views' scores, before calibration."""
        triples = zip(self.views, self._own(enrolled).vectors, self._own(test).vectors, strict=True)
        return float(np.mean([view.comparer(first, second) for view, first, second in triples]))

    def statistics(self, speech: Speech, key: str = "") -> list[Array]:
        """Return each view's statistics. Raise NothingToDoError if there is no speech."""
        samples = samples_at(speech, rate := self.views[0].front_end.cepstra.sample_frequency)
        pairs = zip(self._kernels, self.views, strict=True)
        return [compute_stats(kernel, extract_features(samples, rate, key, view.front_end)) for kernel, view in pairs]

    def voiceprint(self, recordings: Sequence[Sequence[Array]]) -> Voiceprint:
        """Pool the `statistics` of a speaker's recordings."""
        if not recordings:
            raise InputError("expected speech to enrol, found none")
        stats = [sum_stats(parts) for parts in zip(*recordings, strict=True)]
        seconds = float(stats[0][:, 0].sum()) * self.views[0].front_end.cepstra.frame_shift / 1000
        return Voiceprint(tuple(map(SpeakerView.embed, self.views, stats)), round(seconds, 2), self._fingerprint)

    def write_voiceprint(self, path: folder.Path, voiceprint: Voiceprint) -> None:
        """Store a voiceprint, tied to this model. Nothing but an earlier voiceprint is replaced."""
        if os.path.lexists(path) and not folder.holds_kind(os.fspath(path), Voiceprint.KIND):
            raise InputError(f"{os.fspath(path)} exists and is not a voiceprint, so it is left alone; name a new file")
        write_model(folder.plain(path), self._own(voiceprint))

    def read_voiceprint(self, path: folder.Path) -> Voiceprint:
        """Load a voiceprint, unless another model made it."""
        return self._own(read_model(folder.plain(path), Voiceprint), os.fspath(path))

    def _own(self, voiceprint: Voiceprint, name: str = "the voiceprint") -> Voiceprint:
        if voiceprint.model != self._fingerprint:
            raise InputError(f"{name} was enrolled with another model; enrol the speaker again")
        return voiceprint

    @cached_property
    def _kernels(self) -> list[Kernel]:
        return [Kernel(view.ubm) for view in self.views]

    @cached_property
    def _fingerprint(self) -> int:
        return zlib.crc32(b"".join(view.comparer.cohort[0].tobytes() for view in self.views))
