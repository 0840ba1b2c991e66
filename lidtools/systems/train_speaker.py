"""From recordings labelled by speaker to a calibrated speaker model.

Calibration and the error estimate come from trials among speakers whom the back end and its cohort have not seen.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.frontend import extract_features
from lidtools.features.options import FRONT_ENDS
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import compute_stats, sum_stats
from lidtools.io.log import log, warn
from lidtools.scores.metrics import Detection
from lidtools.subspace.nap import estimate_nap
from lidtools.subspace.options import SubspaceOptions
from lidtools.systems.calibration import fit_speaker_calibration
from lidtools.systems.conditions import degraded_copies
from lidtools.systems.corpus import Piece, crops, group_by_label, read_corpus, split_lone_sessions
from lidtools.systems.folder import Path
from lidtools.systems.options import SpeakerOptions
from lidtools.systems.scratch import Scratch, on_disk
from lidtools.systems.speaker import Comparer, SpeakerModel, SpeakerSummary, SpeakerView
from lidtools.systems.training import gaussians_for, quick_ubm, report_useless, with_speech
from lidtools.vectors.gsv import compute_gsv
from lidtools.vectors.gsv_options import GsvOptions

DEFAULTS = SpeakerOptions()
VIEWS = ("sid", "lpcc")
GSV = GsvOptions(relevance=4)
SECONDS_PER_GAUSSIAN, MOST_GAUSSIANS = 30, 256
FEWEST_SPEAKERS, ENOUGH_SPEAKERS = 4, 30
FOLDS, COHORT, MOST_PIECES = 4, 300, 4000
PIECES_PER_DIRECTION = 10
CROP_SECONDS, CROPS = (2.0, 5.0), 600


@dataclass(frozen=True)
class _Vectors:
    """One view's supervectors: those of the pieces, the crops, the degraded copies and the whole sessions, in turn."""

    values: Array  # (N, dim)
    seconds: Array  # (N,), 0 without speech


def train_sid(data: Path, options: SpeakerOptions = DEFAULTS) -> SpeakerModel:
    """Train on a folder for each speaker, or on a data directory with utt2spk."""
    rate = round(FRONT_ENDS[VIEWS[0]].cepstra.sample_frequency)
    corpus = _choose_pieces(read_corpus(data, "spk", rate), os.fspath(data))
    seconds = sum(piece.seconds for piece in corpus)
    size = options.num_gauss or gaussians_for(seconds, SECONDS_PER_GAUSSIAN, MOST_GAUSSIANS)
    members = defaultdict(list)
    for index, piece in enumerate(corpus):
        members[piece.label, piece.session].append(index)
    short, pooled = crops(corpus, rate, CROP_SECONDS, CROPS), [group for group in members.values() if len(group) > 1]
    copies = degraded_copies(corpus, rate)
    owners = [*range(len(corpus)), *(index for index, _ in short + copies), *(group[0] for group in pooled)]
    speakers = np.unique([corpus[index].label for index in owners], return_inverse=True)[1]
    sessions = np.unique([corpus[index].session for index in owners], return_inverse=True)[1]
    count = int(speakers.max()) + 1
    log(f"{count} speakers, {len(members)} sessions, {seconds / 60:.1f} minutes of speech, {size} Gaussians.")

    signals = [(piece.key, piece.samples) for piece in corpus] + [("", samples) for _, samples in short + copies]
    ubms, vectors = zip(*(_supervectors(signals, len(corpus), pooled, name, size) for name in VIEWS), strict=True)
    heard = np.all([view.seconds > 0 for view in vectors], axis=0)
    kinds = np.repeat(np.arange(4), [len(corpus), len(short), len(copies), len(pooled)])
    is_piece, is_crop, is_copy, _ = heard & (kinds == np.arange(4)[:, None])

    def comparers(known: Array) -> list[Comparer]:
        examples, single = known & heard & ~is_crop, known & (is_piece | is_copy)
        return [_comparer(view.values, speakers, examples, single, options) for view in vectors]

    log("Cross-validating over speakers.")
    sides, trials = _sides(vectors[0].values, speakers, is_piece), []
    for held_out in _folds(sides):
        tested = np.flatnonzero(heard & ~is_copy & np.isin(speakers, held_out))
        parts = zip(comparers(~np.isin(speakers, held_out)), vectors, strict=True)
        scores = np.mean([_all_pairs(comparer, view.values[tested]) for comparer, view in parts], axis=0)
        first, second = np.triu_indices(len(tested), 1)
        trials.append((scores[first, second], tested[first], tested[second]))
    scores, first, second = map(np.concatenate, zip(*trials, strict=True))
    is_target = speakers[first] == speakers[second]
    alike = (sides[speakers[first]] == sides[speakers[second]]) | (count < ENOUGH_SPEAKERS)
    used = np.where(is_target, sessions[first] != sessions[second], alike)
    scores, first, second, is_target = scores[used], first[used], second[used], is_target[used]
    durations = vectors[0].seconds[first], vectors[0].seconds[second]
    calibration = fit_speaker_calibration(scores, *durations, is_target, count)
    report_useless(calibration.scale, "gives every claim a likelihood ratio of 1")

    whole = is_piece[first] & is_piece[second]
    results = Detection(calibration.llrs(scores, *durations)[whole], is_target[whole])
    final = comparers(np.ones(len(owners), bool))
    summary = SpeakerSummary(
        speakers=count,
        sessions=len(members),
        minutes=round(seconds / 60, 1),
        num_gauss=size,
        rank=final[0].nap.rank,
        targets=int(is_target[whole].sum()),
        nontargets=int((~is_target[whole]).sum()),
        eer=round(float(results.eer()), 4),
        cllr=round(float(results.cross_entropy(0.5)), 3),
    )
    views = (SpeakerView(FRONT_ENDS[name], ubms[i], GSV, final[i]) for i, name in enumerate(VIEWS))
    return SpeakerModel(tuple(views), calibration, summary)


def _choose_pieces(corpus: list[Piece], name: str) -> list[Piece]:
    """Check that the corpus can give both kinds of trial, and thin a large one evenly, session by session."""
    groups = group_by_label(corpus)
    if len(groups) < FEWEST_SPEAKERS:
        raise InputError(f"expected at least {FEWEST_SPEAKERS} speakers, found {len(groups)} in {name}")
    if len(groups) < ENOUGH_SPEAKERS:
        warn(f"{len(groups)} speakers give only rough likelihood ratios; add others, up to {ENOUGH_SPEAKERS} or more")
    if len(corpus) > MOST_PIECES:
        corpus = _thinned(corpus)
        log(f"Using {len(corpus)} pieces of speech, of {len(group_by_label(corpus))} speakers.")
    split, lone = split_lone_sessions(corpus, 2)
    if len(lone) < len(group_by_label(corpus)):
        if len({(piece.label, piece.session) for piece in corpus}) == len(corpus):
            log("Each recording counts as a new session. If some share one, name it by a folder or in utt2session.")
        return corpus
    if len(corpus) == len(lone):
        raise InputError(f"expected two recordings or 30 s of some speakers in {name}, to learn how a voice varies")
    warn("no speaker has two sessions, so the error will look too low, and true speakers will be rejected too often")
    return split


def _thinned(corpus: list[Piece]) -> list[Piece]:
    """Keep MOST_PIECES: at least eight a speaker, taken from the speaker's sessions in turn."""
    groups = list(group_by_label(corpus).values())
    groups = groups[:: -(-len(groups) * 8 // MOST_PIECES)]
    turns = []
    for members in groups:
        seen: Counter[str] = Counter()
        rounds = []
        for index in members:
            seen[corpus[index].session] += 1
            rounds.append((seen[corpus[index].session], index))
        turns += [(turn, index) for turn, (_, index) in enumerate(sorted(rounds))]
    return [corpus[index] for index in sorted(index for _, index in sorted(turns)[:MOST_PIECES])]


def _supervectors(
    signals: Sequence[tuple[str, Array]], pieces: int, pooled: Sequence[Sequence[int]], name: str, num_gauss: int
) -> tuple[DiagGmm, _Vectors]:
    """Train a UBM on the first `pieces` signals. Return it with the vectors of all signals and `pooled` groups."""
    log(f"Front end {name}.")
    front_end, scratch = FRONT_ENDS[name], Scratch()

    def extract(signal: tuple[str, Array]) -> Array:
        return scratch.keep(extract_features(signal[1], front_end.cepstra.sample_frequency, signal[0], front_end))

    frames = dict(with_speech(extract, signals, "Features"))
    ubm = quick_ubm((speech for index, speech in frames.items() if index < pieces), num_gauss)
    stats = on_disk((len(signals) + len(pooled), ubm.num_gauss, 1 + ubm.dim))
    indices = list(frames)
    for place, sums in with_speech(partial(compute_stats, Kernel(ubm)), list(frames.values()), "Statistics"):
        stats[indices[place]] = sums
    for row, group in enumerate(pooled, len(signals)):
        stats[row] = sum_stats(stats[index] for index in group)
    seconds = stats[:, :, 0].sum(axis=1) * front_end.cepstra.frame_shift / 1000
    values = on_disk((len(stats), ubm.means.size))
    for row in np.flatnonzero(seconds).tolist():
        values[row] = compute_gsv(ubm, stats[row], GSV)
    return ubm, _Vectors(values, seconds)


def _comparer(vectors: Array, speakers: Array, examples: Array, pieces: Array, options: SpeakerOptions) -> Comparer:
    """Learn NAP and the centre from the rows marked in `examples`, and draw the cohort evenly from `pieces`."""
    rank = min(options.rank, (int(pieces.sum()) - len(np.unique(speakers[pieces]))) // PIECES_PER_DIRECTION)
    centre = vectors[examples].mean(axis=0)
    nap = estimate_nap(vectors[examples], speakers[examples].tolist(), SubspaceOptions(rank=rank), overwrite=True)
    rows = np.flatnonzero(pieces)
    cohort = vectors[rows[:: -(-len(rows) // COHORT)]]
    return Comparer(nap, centre, Comparer(nap, centre, cohort).embed(cohort))


def _all_pairs(comparer: Comparer, supervectors: Array) -> Array:
    return comparer(embedded := comparer.embed(supervectors), embedded)


def _sides(vectors: Array, speakers: Array, used: Array) -> Array:
    """Split the speakers along the main direction in which they differ. In a mixed corpus that is their gender.

    Impostors from across that divide are too easy, and would make every likelihood ratio too generous.
    """
    members = (used & (speakers == np.arange(speakers.max() + 1)[:, None])).astype(np.float32)
    means = members @ vectors / np.maximum(members.sum(axis=1, keepdims=True), 1)
    means -= means.mean(axis=0)
    return np.linalg.eigh(means @ means.T)[1][:, -1] > 0


def _folds(sides: Array) -> list[Array]:
    """Deal the speakers into folds of at least two, each with its share of both sides."""
    count, order = min(FOLDS, len(sides) // 2), np.argsort(sides, kind="stable")
    return [order[fold::count] for fold in range(count)]
