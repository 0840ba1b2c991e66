"""The NIST Language Recognition Evaluations of 2003 and 2005 as data directories."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lidtools.errors import InputError, located
from lidtools.io.audio import open_file, open_location
from lidtools.io.datadir import DataDir, group_by_value
from lidtools.io.datadir_sources import file_location
from lidtools.io.log import progress
from lidtools.io.nist_discs import Discs, read_rows, segment_name
from lidtools.io.text import shorten

DURATIONS = ("30", "10", "3")
CHANNELS = {"a": 0, "a1": 0, "1": 0, "b": 1, "b2": 1, "2": 1}


@dataclass(frozen=True)
class Evaluation:
    key_file: str
    layout: str  # the key's leading columns
    targets: tuple[str, ...]


_TARGETS_2005 = ("english", "hindi", "japanese", "korean", "mandarin", "spanish", "tamil")
EVALUATIONS = {
    "lre03": Evaluation(
        "lid03_key.v3",
        "segment language conversation channel duration",
        (*_TARGETS_2005, "arabic", "farsi", "french", "german", "vietnamese"),
    ),
    "lre05": Evaluation(
        "lid05e_key_v2.txt", "segment language dialect conversation channel cut duration", _TARGETS_2005
    ),
}


@dataclass(frozen=True)
class KeyEntry:
    language: str
    conversation: str
    channel: int
    duration: str


def language_name(label: str) -> str:
    """Return NIST's name for a label that may carry a dialect, such as `English.american` or `chinese.mandarin`."""
    parts = label.lower().split(".")
    return next((part for part in parts if part in EVALUATIONS["lre03"].targets), parts[0])


def read_key(name: str, evaluation: Evaluation) -> dict[str, KeyEntry]:
    """Return each segment's entry."""
    columns, entries = evaluation.layout.split(), {}
    for where, fields in read_rows(name, f"{evaluation.layout} ...", len(columns)):
        row = dict(zip(columns, fields, strict=False))
        segment = segment_name(row["segment"])
        if row["duration"] not in DURATIONS or row["channel"] not in CHANNELS:
            found = f"{shorten(row['channel'])} and {shorten(row['duration'])}"
            raise InputError(f"{where}: expected channel A or B and a duration of 3, 10 or 30, found {found}")
        if segment in entries:
            raise InputError(f"{where}: duplicate segment {shorten(segment)}")
        entries[segment] = KeyEntry(
            language_name(row["language"]), row["conversation"], CHANNELS[row["channel"]], row["duration"]
        )
    if not entries:
        raise InputError(f"{name}: the key lists no segment")
    return entries


def evaluation_data(name: str, discs: Discs) -> tuple[DataDir, dict[str, list[str]]]:
    """Return the tests of the evaluation `name`, and their keys by nominal duration."""
    evaluation = EVALUATIONS[name]
    entries = read_key(discs.find(evaluation.key_file), evaluation)
    lists: dict[str, dict[str, str]] = {"wav.scp": {}, "segments": {}, "utt2lang": {}, "utt2spk": {}}
    for segment, entry in progress(entries.items()):
        key, path = f"{name}-{segment}", discs.audio(segment)
        # The key names the side of the original call, also where the file holds that side alone.
        channel = entry.channel if open_file(path).channels > 1 else 0
        lists["wav.scp"][key] = file_location(path)
        lists["segments"][key] = f"{key} 0 -1 {channel}"
        lists["utt2lang"][key] = entry.language
        lists["utt2spk"][key] = f"{name}-{entry.conversation}-{'ab'[entry.channel]}"
    return DataDir(lists), group_by_value((f"{name}-{s}", entry.duration) for s, entry in entries.items())


def _opening_cuts(data: DataDir, seconds: float) -> Iterator[tuple[str, str, str]]:
    """Yield an old key, a suffix for it and a segments line, for each side's part of the opening."""
    segments = data.segments
    for name, keys in progress(group_by_value((key, cut.recording) for key, cut in segments.items()).items()):
        with located(f"recording {name}"):
            if name not in data.lists["wav.scp"]:
                raise InputError("wav.scp lacks it; run validate-data")
            recording = open_location(data.lists["wav.scp"][name])
        for key in keys:
            _, start, end, channel = segments[key]
            end = min(seconds, recording.duration, seconds if end < 0 else end)
            sides = {"-a": 0, "-b": 1} if channel is None and recording.channels == 2 else {"": channel or 0}
            if start < end:
                yield from ((key, suffix, f"{name} {start} {end} {side}") for suffix, side in sides.items())


def training_data(data: DataDir, seconds: float) -> DataDir:
    """Keep the first `seconds` of each side, with NIST's language names. A two-channel call gives two sides."""
    languages: Mapping[str, str] = data.lists.get("utt2lang", {})
    if unlabelled := data.segments.keys() - languages.keys():
        raise InputError(f"expected a language for every training utterance, but utt2lang lacks {min(unlabelled)}")
    lists = {"wav.scp": data.lists["wav.scp"], "segments": {}, "utt2lang": {}, "utt2spk": {}}
    for key, suffix, cut in _opening_cuts(data, seconds):
        if key + suffix in lists["segments"]:
            raise InputError(f"{key + suffix} would name both an utterance and a side of another; rename it")
        lists["segments"][key + suffix] = cut
        lists["utt2lang"][key + suffix] = language_name(languages[key])
        lists["utt2spk"][key + suffix] = data.lists.get("utt2spk", {}).get(key, key) + suffix
    return DataDir(lists).subset(lists["segments"])


def prepare(train: DataDir, discs: Mapping[str, Discs], seconds: float) -> dict[str, DataDir]:
    """Return the directories `train` and `test`. The second has each condition's seg2utt and list of targets."""
    test: dict[str, dict[str, str]] = {}
    trained = set(map(language_name, train.lists.get("utt2lang", {}).values()))
    for name, disc in discs.items():
        targets = EVALUATIONS[name].targets
        if missing := sorted(set(targets) - trained):
            raise InputError(f"{name} needs training speech of {', '.join(missing)}, by these names in utt2lang")
        data, by_duration = evaluation_data(name, disc)
        for list_name, lines in data.lists.items():
            test.setdefault(list_name, {}).update(lines)
        for duration, keys in by_duration.items():
            test[f"eval_{name}_{duration}s.seg2utt"] = {key: key for key in keys}
            test[f"eval_{name}_{duration}s.targets"] = dict.fromkeys(targets, "")
    return {"train": training_data(train, seconds), "test": DataDir(test)}
