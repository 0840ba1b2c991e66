"""Kaldi data directories: wav.scp, segments, utt2spk and the other lists that are keyed like them."""

import heapq
import math
import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lidtools.errors import InputError, located
from lidtools.io.streams import replace_file, split_offset
from lidtools.io.text import place, read_keyed_lines, shorten

_KEYED_BY = {
    "wav.scp": "reco",
    "segments": "utt",
    "text": "utt",
    "feats.scp": "utt",
    "vad.scp": "utt",
    "cmvn.scp": "spk",
}


class Segment(NamedTuple):
    recording: str
    start: float = 0
    end: float = -1  # to the end of the recording
    channel: int | None = None


def parse_segment(text: str) -> Segment:
    """Parse what follows the key in a segments line. The channel is a number from 0, or A or B."""
    try:
        recording, start, end, *rest = text.split()
        word = " ".join(rest).upper()
        channel = int({"A": "0", "B": "1"}.get(word, word)) if rest else None
        segment = Segment(recording, float(start), float(end), channel)
    except ValueError:
        raise InputError(f"expected 'utterance recording start end [channel]', found {shorten(text)}") from None
    if not (0 <= segment.start < (math.inf if segment.end == -1 else segment.end) and math.isfinite(segment.end)):
        raise InputError(f"expected 0 <= start < end in seconds, or an end of -1, found {start} and {end}")
    return segment


def read_segments(name: str) -> dict[str, Segment]:
    segments = {}
    for number, key, rest in read_keyed_lines(name):
        with located(place(name, number)):
            segments[key] = parse_segment(rest)
    return segments


def group_by_value(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Invert a map, as from utt2spk to spk2utt."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[value].append(key)
    return dict(groups)


def key_kind(name: str) -> str | None:
    """Say whether a list is keyed by 'utt', 'spk' or 'reco'; None if the file is no list of a data directory."""
    kind, two, value = name.partition("2")
    return kind if two and kind in ("utt", "spk", "reco") and value.isidentifier() else _KEYED_BY.get(name)


def list_names(directory: str) -> list[str]:
    return sorted(name for name in os.listdir(directory) if key_kind(name))


@dataclass(frozen=True)
class DataDir:
    """For each file name, the rest of each line by its key. spk2utt is left out: it follows from utt2spk."""

    lists: dict[str, dict[str, str]]

    @property
    def segments(self) -> dict[str, Segment]:
        """Every utterance's place in its recording, whether or not there is a segments file."""
        if "segments" not in self.lists:
            return {key: Segment(key) for key in self.lists["wav.scp"]}
        segments = {}
        for key, text in self.lists["segments"].items():
            with located(f"segments, key {key}"):
                segments[key] = parse_segment(text)
        return segments

    def subset(self, utterances: Collection[str]) -> "DataDir":
        """Keep these utterances, with their recordings and speakers."""
        cuts, speakers = self.lists.get("segments"), self.lists.get("utt2spk", {})
        keys: dict[str | None, Collection[str]] = {
            "utt": utterances,
            "reco": [cuts[key].split()[0] for key in utterances] if cuts else utterances,
            "spk": [speakers[key] for key in utterances if key in speakers],
        }
        return DataDir(
            {name: {k: lines[k] for k in keys[key_kind(name)] if k in lines} for name, lines in self.lists.items()}
        )


def read_data_dir(directory: str) -> DataDir:
    if not os.path.isfile(os.path.join(directory, "wav.scp")):
        raise InputError(f"expected a data directory, but there is no {directory}/wav.scp; make-data-dir makes one")
    paths = {name: os.path.abspath(os.path.join(directory, name)) for name in list_names(directory)}
    lists = {name: {key: rest for _, key, rest in read_keyed_lines(path)} for name, path in paths.items()}
    if speakers := lists.pop("spk2utt", None):
        lists.setdefault("utt2spk", {key: speaker for speaker, keys in speakers.items() for key in keys.split()})
    return DataDir(lists)


def render(data: DataDir) -> dict[str, bytes]:
    """Return the content of each file, spk2utt included, sorted as Kaldi wants it."""
    lists = dict(data.lists)
    if "utt2spk" in lists:
        lists["spk2utt"] = {s: " ".join(u) for s, u in group_by_value(sorted(lists["utt2spk"].items())).items()}
    return {
        name: "".join(f"{key} {rest}".rstrip() + "\n" for key, rest in sorted(lines.items())).encode()
        for name, lines in lists.items()
    }


def holds(path: str, content: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read() == content


def write_data_dir(directory: str, data: DataDir) -> None:
    """Write the lists that differ from those on disk, so that a rerun does not make later steps look stale."""
    os.makedirs(directory, exist_ok=True)
    for name, content in render(data).items():
        if not holds(path := os.path.join(directory, name), content):
            if os.path.islink(path):  # to another data directory's list, which must stay as it is
                os.unlink(path)
            with replace_file(path) as file:
                file.write(content)


def _anchored(location: str) -> str:
    if location.endswith("|"):
        return f"cd {shlex.quote(os.getcwd())} && {location}"
    return os.path.join(os.getcwd(), location)


def anchor(data: DataDir) -> DataDir:
    """Make each scp mean in any directory what it means in the current one."""
    return DataDir(
        {
            name: {key: _anchored(location) for key, location in lines.items()} if name.endswith(".scp") else lines
            for name, lines in data.lists.items()
        }
    )


def _costs(data: DataDir, recordings: dict[str, list[str]], segments: dict[str, Segment]) -> dict[str, float]:
    """Estimate each recording's share of the work without decoding it: by segment times, or else by file size."""
    known = {}
    for recording, keys in recordings.items():
        if "segments" in data.lists:
            if all(segments[key].end > 0 for key in keys):
                known[recording] = sum(segments[key].end - segments[key].start for key in keys)
        elif split_offset(path := data.lists["wav.scp"][recording])[1] is None and os.path.isfile(path):
            known[recording] = os.path.getsize(path) + 1
    usual = sum(known.values()) / len(known) if known else 1
    return {recording: known.get(recording, usual) for recording in recordings}


def split(data: DataDir, count: int, by_speaker: bool = False) -> list[DataDir]:
    """Deal whole recordings, or speakers, into `count` parts of about equal work, or fewer if they run out."""
    segments = data.segments
    recordings = group_by_value((key, segment.recording) for key, segment in segments.items())
    if missing := recordings.keys() - data.lists["wav.scp"].keys():
        raise InputError(f"segments names the recording {min(missing)}, which wav.scp lacks; run validate-data")
    costs = _costs(data, recordings, segments)
    groups = recordings
    if by_speaker:
        if missing := segments.keys() - data.lists.get("utt2spk", {}).keys():
            raise InputError(f"utt2spk lacks the utterance {min(missing)}; run validate-data")
        groups = group_by_value((key, data.lists["utt2spk"][key]) for key in segments)
    share = {key: costs[recording] / len(keys) for recording, keys in recordings.items() for key in keys}

    count = min(count, len(groups))
    parts: list[list[str]] = [[] for _ in range(count)]
    loads = [(0.0, index) for index in range(count)]
    for cost, keys in sorted(((sum(share[key] for key in keys), keys) for keys in groups.values()), reverse=True):
        load, index = loads[0]
        parts[index] += keys
        heapq.heapreplace(loads, (load + cost, index))
    return [data.subset(part) for part in parts]
