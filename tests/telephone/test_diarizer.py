import tracemalloc
from itertools import product

import numpy as np
import pytest

from lidtools.diarize.options import DiarizeOptions, SimulationOptions
from lidtools.diarize.simulate import alternate
from lidtools.diarize.turns import Turn, diarize, side_samples
from lidtools.errors import InputError, NothingToDoError
from lidtools.features.resample import resample
from lidtools.io.audio import read_audio

OPTIONS = DiarizeOptions()
TIME = np.arange(8000) / 8000


def assert_turns(found, expected):
    assert [turn.speaker for turn in found] == [str(side + 1) for *_, side in expected]
    np.testing.assert_allclose([(turn.start, turn.end) for turn in found], [turn[:2] for turn in expected], atol=0.25)


@pytest.mark.parametrize(("rate", "gain"), [(8000, 1), (16000, 1), (8000, 0.1)])
def test_finds_every_turn_at_any_rate_and_level(call, rate, gain):
    channels, turns = call
    assert_turns(diarize(resample(gain * channels.sum(axis=0), 8000, rate), rate, OPTIONS), turns)


@pytest.mark.parametrize("kind", ["ringing", "key tone", "knock", "distant voice"])
def test_other_sounds_of_a_call_are_not_speech(call, voice, kind):
    channels, turns = call
    sound = {
        "ringing": 1500 * (np.sin(2 * np.pi * 440 * TIME) + np.sin(2 * np.pi * 480 * TIME)),
        "key tone": 1500 * (np.sin(2 * np.pi * 770 * TIME) + np.sin(2 * np.pi * 1336 * TIME)) * (TIME < 0.2),
        "knock": np.random.default_rng(0).normal(0, 4000, 8000) * np.exp(-10 * TIME),
        "distant voice": voice(7, 1) / 25,
    }[kind]
    samples = channels.sum(axis=0)
    samples[164_000:172_000] += sound
    assert_turns(diarize(samples, 8000, OPTIONS), turns)


@pytest.mark.parametrize("deviation", [0, 1000])
@pytest.mark.parametrize("length", [0, 50, 400, 40_000])
def test_silence_and_noise_hold_no_speech(length, deviation):
    with pytest.raises(NothingToDoError):
        diarize(np.random.default_rng(0).normal(0, deviation, length).astype(np.float32), 8000, OPTIONS)


@pytest.mark.parametrize("seconds", [0.3, 1, 1.3, 1.6, 2])
def test_a_brief_clip_is_covered_and_not_overrun(voice, seconds):
    turns = diarize(voice(0, seconds), 8000, OPTIONS)
    assert (turns[0].start, turns[0].speaker, turns[-1].end) == (0, "1", seconds)


@pytest.mark.parametrize("pair", range(3))
def test_a_call_of_one_turn_each_is_split(voice, pair):
    samples = np.concatenate([voice(pair, 3), np.zeros(2400, np.float32), voice(pair + 20, 3)])
    assert_turns(diarize(samples, 8000, OPTIONS), [(0, 3.15, 0), (3.15, 6.3, 1)])


def test_memory_grows_no_faster_than_the_call(call):
    peaks = []
    for repeats in (4, 16):
        samples = np.tile(call[0].sum(axis=0), repeats)
        tracemalloc.start()
        diarize(samples, 8000, OPTIONS)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4.2 * peaks[0]


def test_a_long_call_of_two_real_men(shared):
    readers = []
    for chapter in ("1272/128104", "174/50561"):
        files = sorted((shared / "corpora/librispeech/dev-clean" / chapter).glob("*.opus"))
        readers.append(np.concatenate([resample(audio.samples, audio.rate, 8000) for audio in map(read_audio, files)]))
    samples, truth = alternate(*(r[:960_000] for r in readers), 8000, SimulationOptions(), np.random.default_rng(0))
    found = diarize(samples, 8000, OPTIONS)
    agreed = sum(
        max(0, min(turn.end, true.end) - max(turn.start, true.start))
        for turn, true in product(found, truth)
        if (turn.speaker == "1") == (true.speaker == truth[0].speaker)
    )
    assert agreed > 0.9 * 240


def test_sides_join_their_turns_and_take_an_overlap_once():
    turns = [Turn(0.1, 0.4, "a"), Turn(0.3, 0.5, "a"), Turn(0.4, 0.6, "b"), Turn(0.8, 1.2, "a"), Turn(0.7, 0.7, "c")]
    sides = side_samples(np.arange(10), 10, turns)
    assert {name: values.tolist() for name, values in sides.items()} == {"a": [1, 2, 3, 4, 8, 9], "b": [4, 5]}
    with pytest.raises(InputError, match="ends at 9 s, but the audio lasts 1 s"):
        side_samples(np.arange(10), 10, [Turn(0, 9, "a")])


@pytest.mark.parametrize("seconds", [2, 6.5, 15, 45])
def test_a_simulated_call_alternates_equal_speech_in_turns_of_2_to_6_seconds(seconds):
    rng = np.random.default_rng(0)
    speaker, partner = rng.normal(0, [[100], [900]], (2, int(8000 * seconds)))
    samples, turns = alternate(speaker, partner, 8000, SimulationOptions(), rng)
    assert all(2 <= round(turn.end - turn.start, 6) <= 6 for turn in turns)
    assert all(turns[i].speaker != turns[i + 1].speaker for i in range(len(turns) - 1))
    sides = side_samples(samples, 8000, turns)
    np.testing.assert_array_equal(sides["speaker"], speaker)
    np.testing.assert_allclose(sides["partner"], partner * np.sqrt((speaker**2).sum() / (partner**2).sum()))
