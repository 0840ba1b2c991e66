"""The speech of groups of utterances, and of partners for them, out of which calls are simulated."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.speech import RATE
from lidtools.errors import InputError, located
from lidtools.features.resample import resample
from lidtools.io.audio import cut, open_location
from lidtools.io.datadir import read_data_dir


class SpeechSource:
    """A data directory whose utterances are read by key, at the telephone's rate."""

    def __init__(self, directory: str, groups: Mapping[str, Sequence[str]]) -> None:
        data = read_data_dir(directory)
        self.groups, self._segments, self._locations = groups, data.segments, data.lists["wav.scp"]
        for key in (key for keys in groups.values() for key in keys):
            if key not in self._segments or self._segments[key].recording not in self._locations:
                raise InputError(f"{directory} has no audio for the utterance {key}")
        speakers, by_speaker = data.lists.get("utt2spk", {}), data.lists.get("spk2gender", {})
        by_utterance = data.lists.get("utt2gender", {})
        self.speakers = {group: speakers.get(keys[0], group) for group, keys in groups.items()}
        self.genders = {
            group: by_utterance.get(keys[0]) or by_speaker.get(self.speakers[group]) for group, keys in groups.items()
        }

    def _read(self, key: str) -> Array:
        recording, start, end, channel = self._segments[key]
        with located(f"utterance {key}"):
            track = cut(open_location(self._locations[recording]), channel, start, end)
            if not len(track):
                raise InputError("it has no samples")
            return resample(track, track.rate, RATE)

    def whole(self, group: str) -> Array:
        """Return a group's utterances end to end."""
        return np.concatenate([self._read(key) for key in self.groups[group]])

    def excerpt(self, group: str, length: int, rng: np.random.Generator) -> Array:
        """Return `length` samples of a group, from a random utterance on, and round again if they run out."""
        keys, pieces = self.groups[group], []
        for index in cycle(np.roll(np.arange(len(keys)), rng.integers(len(keys))).tolist()):
            pieces.append(self._read(keys[index])[:length])
            if not (length := length - len(pieces[-1])):
                break
        return np.concatenate(pieces)

    def draw(self, count: int, gender: str | None, other_than: str, rng: np.random.Generator) -> list[str]:
        """Return `count` different groups of a gender, none of them of the speaker `other_than`."""
        fitting = sorted(g for g in self.groups if self.genders[g] == gender and self.speakers[g] != other_than)
        if len(fitting) < count:
            raise InputError(f"expected {count} partners of the gender {gender or 'unknown'}, found {len(fitting)}")
        return [fitting[index] for index in rng.choice(len(fitting), count, replace=False)]
