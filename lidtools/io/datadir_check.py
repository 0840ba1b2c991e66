"""Finding every fault of a data directory in one pass, and mending those that can be mended."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lidtools.errors import InputError
from lidtools.io.audio import cut, open_location
from lidtools.io.datadir import (
    DataDir,
    Segment,
    group_by_value,
    holds,
    key_kind,
    list_names,
    parse_segment,
    render,
    write_data_dir,
)
from lidtools.io.log import progress
from lidtools.io.text import read_lines, shorten
from lidtools.parallel import ordered_map

ONE_WORD_LISTS = ("utt2spk", "utt2lang", "utt2session", "utt2gender", "spk2gender")


@dataclass
class Findings:
    """The readable lines of a data directory, and its faults by what would mend them."""

    lists: dict[str, dict[str, str]] = field(default_factory=dict)
    harmless: list[str] = field(default_factory=list)  # rewriting the lists mends these, and loses nothing
    lossy: list[str] = field(default_factory=list)  # only dropping entries mends these
    fatal: list[str] = field(default_factory=list)
    sound: set[str] = field(default_factory=set)  # the utterances that no fault touches


def _check_value(name: str, value: str) -> None:
    if name == "segments":
        parse_segment(value)
    elif name in ONE_WORD_LISTS and len(value.split()) != 1:
        raise InputError(f"expected one word after the key, found {shorten(value)}")
    elif name != "text" and not value:
        raise InputError("expected something after the key")


def _read_list(path: str, name: str, findings: Findings) -> set[str]:
    """Keep the good lines of a list, and return the keys of the bad ones."""
    lines: dict[str, str] = {}
    bad = set()
    for number, line in read_lines(path):
        key = line.split(maxsplit=1)[0]
        value, where = line[len(key) :].strip(), f"{name}, line {number}, key {key}"
        try:
            _check_value(name, value)
            if lines.get(key, value).split() != value.split():
                raise InputError(f"duplicate key with another value: {shorten(lines[key])}, then {shorten(value)}")
        except InputError as error:
            findings.lossy.append(f"{where}: {error}")
            bad.add(key)
            continue
        if key in lines:
            findings.harmless.append(f"{where}: duplicate of an earlier line")
        lines[key] = value if name.endswith(".scp") else " ".join(value.split())
    findings.lists[name] = {key: value for key, value in lines.items() if key not in bad}
    return bad


def _check_speakers(findings: Findings, bad: set[str]) -> None:
    listed = findings.lists.pop("spk2utt", None)
    pairs = [(key, speaker) for speaker, keys in (listed or {}).items() for key in keys.split()]
    if "utt2spk" not in findings.lists:
        if listed is not None and len(dict(pairs)) == len(pairs):
            findings.lists["utt2spk"] = dict(pairs)
            findings.harmless.append("utt2spk is missing, but follows from spk2utt")
        elif listed is not None:
            findings.fatal.append("utt2spk is missing, and spk2utt lists an utterance twice")
    elif listed is not None:
        differences = {key for key, _ in set(pairs) ^ set(findings.lists["utt2spk"].items())} - bad
        findings.harmless += [f"spk2utt disagrees with utt2spk about {key}" for key in sorted(differences)]


def _audio_faults(location: str, segments: dict[str, Segment]) -> Iterator[tuple[list[str], str]]:
    try:
        recording = open_location(location)
    except InputError as error:
        yield list(segments), f"wav.scp, key {next(iter(segments.values())).recording}: {error}"
        return
    for key, segment in segments.items():
        try:
            if not len(cut(recording, segment.channel, segment.start, segment.end)):
                raise InputError("it has no samples")
        except InputError as error:
            yield [key], f"utterance {key}: {error}"


def _check_audio(findings: Findings, segments: dict[str, Segment]) -> None:
    locations = findings.lists["wav.scp"]
    pieces = group_by_value(
        (key, segment.recording) for key, segment in segments.items() if segment.recording in locations
    )
    checks = ordered_map(
        lambda name: list(_audio_faults(locations[name], {k: segments[k] for k in pieces[name]})), pieces
    )
    for faults in progress(checks, total=len(pieces)):
        for keys, message in faults:
            findings.lossy.append(message)
            findings.sound.difference_update(keys)


def check_data_dir(directory: str, decode_audio: bool = True) -> Findings:
    findings, bad = Findings(), {}
    names = list_names(directory)
    for name in names:
        try:
            bad[name] = _read_list(os.path.abspath(os.path.join(directory, name)), name, findings)
        except InputError as error:
            findings.fatal.append(str(error))
    _check_speakers(findings, bad.get("utt2spk", set()))
    if "wav.scp" not in names:
        findings.fatal.append("wav.scp is missing")
    master = "segments" if "segments" in names else "wav.scp"
    if not {"wav.scp", master} <= findings.lists.keys():
        return findings

    segments = DataDir(findings.lists).segments
    findings.sound = set(segments)
    speakers = findings.lists.get("utt2spk", {})
    owners = {
        "utt": {key: [key] for key in segments},
        "reco": group_by_value((key, segment.recording) for key, segment in segments.items()),
        "spk": group_by_value((key, speakers[key]) for key in segments if key in speakers),
    }
    for name, lines in findings.lists.items():
        expected = owners[key_kind(name) or "utt"]
        for key in sorted(expected.keys() - lines.keys()):
            findings.sound.difference_update(expected[key])
            if key not in bad.get(name, ()):
                findings.lossy.append(f"{name} lacks {key}")
        if key_kind(name) == "utt":
            findings.lossy += [
                f"{name} has {k}, which {master} lacks" for k in lines if k not in expected and k not in bad[master]
            ]
    if decode_audio:
        _check_audio(findings, segments)
    if not findings.sound:
        findings.fatal.append("no utterance is free of faults")
    return findings


def stale_lists(directory: str, data: DataDir) -> list[str]:
    """Return the paths of the directory's further lists that name anything which `data`, without segments, lacks."""
    stale = []
    for name in list_names(directory) if os.path.isdir(directory) else ():
        if name not in data.lists and name != "spk2utt":
            known = set(data.lists["utt2spk"].values()) if key_kind(name) == "spk" else data.lists["wav.scp"]
            path = os.path.abspath(os.path.join(directory, name))
            if any(line.split()[0] not in known for _, line in read_lines(path)):
                stale.append(path)
    return stale


def rewrite(directory: str, data: DataDir, removed: Sequence[str] = ()) -> str | None:
    """Write the lists afresh. If any changes or is `removed`, return the new folder that keeps its old version."""
    paths = {os.path.join(directory, name): content for name, content in render(data).items()}
    changing = [path for path, content in paths.items() if os.path.exists(path) and not holds(path, content)]
    backup = tempfile.mkdtemp(prefix=".backup-", dir=directory) if changing or removed else None
    for path in (*changing, *removed):
        shutil.copy2(path, str(backup))
    write_data_dir(directory, data)
    for path in removed:
        os.unlink(path)
    return backup
