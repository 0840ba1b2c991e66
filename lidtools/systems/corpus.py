"""Labelled training speech, from a folder for each class or from a Kaldi data directory."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError, UsageError, locate
from lidtools.features.frontend import analyse
from lidtools.features.options import FRONT_ENDS
from lidtools.features.resample import resampled
from lidtools.io.audio import Track, cut, open_file
from lidtools.io.audio_tables import read_utterances
from lidtools.io.datadir import read_data_dir
from lidtools.io.datadir_sources import find_audio
from lidtools.io.log import ledger, progress, warn
from lidtools.parallel import ordered_map
from lidtools.systems.folder import Path
from lidtools.systems.scratch import Scratch

MAX_PIECE_SECONDS = 30
LONG_FILE_PIECE_SECONDS = 12
SESSION_MARK = "__"
DETECTOR = FRONT_ENDS["lid"]


@dataclass(frozen=True)
class Piece:
    """A stretch of speech. Pieces of one `session` are never on both sides of a cross-validation."""

    key: str
    label: str
    session: str
    samples: Array  # int16 (N,), on disk
    seconds: float  # of speech


@dataclass(frozen=True)
class _Source:
    key: str
    label: str
    session: str
    track: Callable[[], Track]


def read_corpus(path: Path, column: str, rate: int) -> list[Piece]:
    """Decode a corpus once, at the given rate, and cut long recordings up. `column` is "lang" or "spk".

    Copies and audio without speech are skipped. An unreadable file is an error, unless --max-errors allows it.
    """
    path = os.fspath(path)
    if not os.path.isdir(path):
        raise InputError(f"expected a folder of recordings or a data directory, but there is no folder {path}")
    is_data_dir = os.path.isfile(os.path.join(path, "wav.scp"))
    sources = _from_data_dir(path, column) if is_data_dir else _from_folder(path)
    scratch, corpus, labels = Scratch(), [], set()
    originals: dict[bytes, Piece] = {}

    def attempt(source: _Source) -> list[Piece] | InputError:
        labels.add(source.label)
        try:
            return _decode(source, rate, scratch)
        except UsageError:
            raise
        except InputError as error:
            if not str(error).startswith((source.key, f"cannot read {source.key}")):
                locate(error, source.key)
            return error

    for result in progress(ordered_map(attempt, sources), "Reading audio"):
        if isinstance(result, NothingToDoError):
            ledger.skip(str(result))
        elif isinstance(result, InputError):
            ledger.fail(result)
        elif _is_new(result, originals):
            ledger.done += 1
            corpus += result
    if lost := labels - {piece.label for piece in corpus}:
        raise InputError(f"found no usable speech for {', '.join(sorted(lost))} in {path}")
    if not corpus:
        raise InputError(f"{path} holds no audio files" + f" with a label in utt2{column}" * is_data_dir)
    return corpus


def _is_new(pieces: list[Piece], originals: dict[bytes, Piece]) -> bool:
    """Skip a copy of an earlier recording, which would be tested on a model that was trained on it."""
    digest, first = hashlib.sha256(), pieces[0]
    for piece in pieces:
        digest.update(piece.samples.data)
    if (original := originals.setdefault(digest.digest(), first)) is first:
        return True
    if original.label == first.label:
        ledger.skip(f"{first.key}: it is a copy of {original.key}")
    else:
        ledger.fail(
            InputError(f"{first.key} is a copy of {original.key}, but of {first.label} and not {original.label}")
        )
    return False


def _from_folder(folder: str) -> Iterator[_Source]:
    """Walk FOLDER/CLASS/[SESSION/]FILE. Files that have no session folder share a session up to `__` in their names."""
    folder_of: dict[str, str] = {}
    for path in find_audio(folder):
        label, *below = os.path.relpath(path, folder).split(os.sep)
        if not below:
            raise InputError(f"expected a folder for each class, as in {os.path.join(folder, 'NAME', label)}: {path}")
        if not "".join(label.split()).isprintable():
            raise InputError(f"the folder name {label!a} is not printable UTF-8, so it cannot name a class; rename it")
        session = below[0] if len(below) > 1 else below[0].partition(SESSION_MARK)[0] or below[0]
        if folder_of.setdefault(name := "_".join(label.split()) or "_", label) != label:
            raise InputError(
                f"the folders {folder_of[name]!r} and {label!r} would both be the class {name}; rename one"
            )
        yield _Source(path, name, session, partial(_open_track, path))
    for entry in os.scandir(folder):
        if entry.is_dir() and not entry.name.startswith(".") and entry.name not in folder_of.values():
            reason = "holds no audio of a known type" if os.listdir(entry) else "is empty"
            warn(f"{entry.path} {reason}, so it is left out of the model")


def _open_track(path: str) -> Track:
    return cut(open_file(path))


def _from_data_dir(directory: str, column: str) -> Iterator[_Source]:
    """A session is what utt2session names; failing that, a speaker for languages, and otherwise a recording."""
    data = read_data_dir(directory)
    if (labels := data.lists.get(f"utt2{column}")) is None:
        raise InputError(f"there is no {os.path.join(directory, f'utt2{column}')}")
    sessions = data.lists.get("utt2session") or (data.lists.get("utt2spk", {}) if column != "spk" else {})
    for key, utterance in read_utterances(os.path.abspath(directory)):
        if not labels.get(key):
            ledger.skip(f"key {key} has no label in utt2{column}")
            continue
        session = sessions.get(key, utterance.segment.recording)
        yield _Source(key, "_".join(labels[key].split()), session, utterance.track)


def _decode(source: _Source, rate: int, scratch: Scratch) -> list[Piece]:
    track = source.track()
    signal = resampled(track, track.rate, rate)
    count = round(len(signal) / rate / LONG_FILE_PIECE_SECONDS) if len(signal) > MAX_PIECE_SECONDS * rate else 1
    pieces, reason = [], NothingToDoError()
    for index in range(count):
        samples = signal[index * len(signal) // count : (index + 1) * len(signal) // count]
        samples = np.rint(samples / max(float(np.abs(samples).max(initial=0)) / 32768, 1))
        key = source.key if count == 1 else f"{source.key}#{index}"
        try:
            seconds = int(analyse(samples, rate, "", DETECTOR).voiced.sum()) * DETECTOR.cepstra.frame_shift / 1000
        except NothingToDoError as error:
            reason = error
            continue
        stored = scratch.keep(samples.clip(-32768, 32767).astype(np.int16))
        pieces.append(Piece(key, source.label, source.session, stored, seconds))
    if not pieces:
        raise reason
    return pieces


def group_by_label(corpus: Sequence[Piece]) -> dict[str, list[int]]:
    """Return the indices of each class's pieces, with the classes sorted."""
    groups = defaultdict(list)
    for index, piece in enumerate(corpus):
        groups[piece.label].append(index)
    return dict(sorted(groups.items()))


def split_lone_sessions(corpus: Sequence[Piece], parts: int) -> tuple[list[Piece], list[str]]:
    """Cut each class that has a single session into up to `parts` runs of pieces. Name those classes too."""
    result, lone = list(corpus), []
    for label, members in group_by_label(corpus).items():
        if len({corpus[index].session for index in members}) == 1:
            lone.append(label)
            for place, index in enumerate(members):
                result[index] = replace(corpus[index], session=str(place * parts // len(members)))
    return result, lone


def crops(corpus: Sequence[Piece], rate: float, seconds: Sequence[float], limit: int) -> list[tuple[int, Array]]:
    """Cut about `limit` short tests at random, as many from each class and of each length: (piece, samples)."""
    rng, groups, result = np.random.default_rng(0), group_by_label(corpus), []
    for members in groups.values():
        for size in (round(length * rate) for length in seconds):
            long_enough = [index for index in members if len(corpus[index].samples) > size]
            for index in rng.permutation(long_enough)[: -(-limit // (len(groups) * len(seconds)))]:
                start = rng.integers(len(corpus[index].samples) - size)
                result.append((int(index), corpus[index].samples[start : start + size]))
    return result
