import json
import os
import shutil

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from lidtools.errors import InputError
from lidtools.io.audio import Audio, read_audio
from lidtools.io.scores import read_scores
from lidtools.systems import folder
from lidtools.systems.corpus import read_corpus
from lidtools.systems.language import LanguageModel
from lidtools.systems.options import OpenSetOptions
from tests.pipelines.conftest import LANGUAGES, record, speak

QUICK = ("--front-ends=lid", "--speeds=1.1", "--num-gauss=4")


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_new_speakers_get_their_language(tool, speech, language_model):
    found = answers(tool("identify", "--json", language_model, speech / "test"))
    known = [line for line in found if "/it/" not in line["file"]]
    assert len(found) == 18 and [line["language"] for line in known] == [line["file"].split("/")[-2] for line in known]
    for line in found:
        assert sum(line["probabilities"].values()) == pytest.approx(1)
        assert line["probability"] == max(line["probabilities"].values())


def test_an_unknown_language_is_none_of_these(speech, language_model):
    model, options = LanguageModel.load(language_model), OpenSetOptions(open_set=True, p_out_of_set=0.5)
    found = {path: model.identify(path, options).answer for path in speech.glob("test/*/*.wav")}
    assert found == {path: "none of these" if path.parent.name == "it" else path.parent.name for path in found}


def test_the_answer_depends_on_the_sound_alone(speech, language_model, tmp_path):
    model, path = LanguageModel.load(language_model), speech / "test/fr/7.wav"
    expected = model.identify(path)
    assert model.identify(shutil.copy(path, tmp_path / "other.wav")) == model.identify(read_audio(path)) == expected
    wide = resample_poly(soundfile.read(path)[0], 441, 80)
    soundfile.write(tmp_path / "stereo.flac", np.column_stack([wide, wide]), 44100)
    assert model.identify(tmp_path / "stereo.flac").probability == pytest.approx(expected.probability, abs=0.05)


def test_arrays_are_taken_in_any_layout_or_refused_by_name(speech, language_model):
    model, audio = LanguageModel.load(language_model), read_audio(speech / "test/fr/7.wav")
    stereo = np.column_stack([audio.samples, audio.samples])
    for samples in (stereo, stereo.T, stereo[:, :1], audio.samples.astype(np.int16)):
        assert model.identify(Audio(samples, audio.rate)) == model.identify(audio)
    for wrong, message in ((Audio(audio.samples / 32768, 8000), "32768"), (Audio(audio.samples, 0), "sample rate")):
        with pytest.raises(InputError, match=message):
            model.identify(wrong)


def test_a_copy_of_a_recording_is_never_a_second_session(tool, speech, tmp_path):
    data = shutil.copytree(speech / "train", tmp_path / "data")
    soundfile.write(data / "de/Copy of 0.flac", *soundfile.read(data / "de/0.wav"))
    assert len(read_corpus(data, "lang", 8000)) == 30
    shutil.copy(data / "de/0.wav", data / "fr/misplaced.wav")
    assert "of fr and not de" in tool("train-lid", data, "model", status=255).stderr


def test_silence_and_steady_sounds_are_no_speech(tool, language_model, tmp_path):
    noise = np.random.default_rng(0).normal(size=16000) / 10
    for name, samples in {"silence": noise * 0, "noise": noise, "tone": np.sin(np.arange(16000)), "empty": []}.items():
        record(tmp_path / "quiet" / f"{name}.wav", samples)
    found = answers(tool("identify", "--json", language_model, "quiet"))
    assert [(line["answer"], line["language"], line["probability"]) for line in found] == [
        ("no speech", None, None)
    ] * 4


def test_bad_files_are_named_and_cost_the_others_nothing(tool, speech, language_model, tmp_path):
    good = speech / "test/de/6.wav"
    (tmp_path / "text.wav").write_text("not audio")
    (tmp_path / "cut.wav").write_bytes(good.read_bytes()[:9000])
    (tmp_path / "empty").mkdir()
    shutil.copy(good, tmp_path / "touch hit\n|")
    bad = ["text.wav", "cut.wav", "missing.wav", "empty"]
    result = tool("identify", language_model, *bad, "touch hit\n|", status=255)
    lines = result.stdout.splitlines()
    assert [line.split() for line in lines[1:5]] == [[name, "error"] for name in bad]
    assert len(lines) == 6 and lines[5].split()[2] == "de" and not (tmp_path / "hit").exists()
    assert all(name in line for name, line in zip([*bad, "4 of 5"], result.stderr.splitlines(), strict=True))
    assert "error" in answers(tool("identify", "--json", language_model, "text.wav", status=255))[0]


def test_score_lid_pools_and_agrees_with_identify(tool, speech, language_model, tmp_path):
    record(tmp_path / "silent.wav", np.zeros(8000))
    (tmp_path / "wav.scp").write_text(f"a {speech}/test/de/6.wav\nb {speech}/test/de/7.wav\nc silent.wav\n")
    (tmp_path / "seg2utt").write_text("one a\ntwo a b\nhalf c a\nnone c\n")
    result = tool("score-lid", "--seg2utt=seg2utt", language_model, "scp:wav.scp", "scores")
    scores = read_scores(str(tmp_path / "scores"))
    llrs = dict(zip(scores.trials.tests, scores.matrix().T, strict=True))
    assert set(llrs) == {"one", "two", "half"} and "test none lacks c" in result.stderr
    assert llrs["half"].tolist() == llrs["one"].tolist() != llrs["two"].tolist()
    chance = LanguageModel.load(language_model).identify(speech / "test/de/6.wav").probability
    assert llrs["one"][0] == pytest.approx(np.log(4 * chance / (1 - chance)), abs=0.05)


def test_training_reports_its_error_and_replaces_only_a_model(tool, speech, tmp_path):
    result = tool("train-lid", *QUICK, speech / "train", "new/model")
    assert "Cross-validated over 30 sessions" in result.stdout
    summary = json.loads((tmp_path / "new/model/summary.json").read_text())
    assert summary["languages"] == sorted(LANGUAGES[:5]) and summary["held_out"][-1]["error"] < 0.2
    first = (tmp_path / "new/model/model.ark").read_bytes()
    (tmp_path / "new/model/notes").write_text("mine")
    tool("train-lid", *QUICK, speech / "train", "new/model")
    assert sorted(os.listdir("new/model")) == ["model.ark", "notes", "summary.json"]
    assert (tmp_path / "new/model/model.ark").read_bytes() == first
    for precious in ("new", "new/model/notes", speech / "train"):
        assert "left alone" in tool("train-lid", *QUICK, speech / "train", precious, status=255).stderr


def test_labels_without_information_give_an_honest_estimate(tool, speech, tmp_path):
    """Each session's two files are the same, so a fold that split a session would score perfectly."""
    for speaker, label in enumerate(np.random.default_rng(0).permutation(list("xy" * 24))):
        for take in "ab":
            record(tmp_path / "data" / label / f"{speaker}__{take}.wav", speak("de", speaker, 1))
    tool("train-lid", *QUICK, "data", "model")
    held_out = LanguageModel.load(tmp_path / "model").summary.held_out[-1]
    assert held_out.error > 0.25 and held_out.confident < 0.2
    assert "three languages" in tool("identify", "--open-set", "model", "data", status=1).stderr


def test_a_failure_leaves_no_model_and_keeps_an_old_one(tool, speech, language_model, tmp_path, monkeypatch):
    shutil.copytree(speech / "train", "data")
    (tmp_path / "data/de/bad.wav").write_text("not audio")
    assert "data/de/bad.wav" in tool("train-lid", *QUICK, "data", "model", status=255).stderr
    assert os.listdir() == ["data"]

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    shutil.copytree(language_model, "model")
    monkeypatch.setattr(folder.json, "dumps", full_disk)
    assert "No space" in tool("train-lid", *QUICK, "--max-errors=1", "data", "model", status=255).stderr
    assert {path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()} == {
        path.name: path.read_bytes() for path in language_model.iterdir()
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "no audio files"),
        (["1.wav"], "a folder for each class"),
        (["d\x1be/1.wav"], "not printable"),
        (["de/1.wav", "de/2.wav"], "at least two languages"),
        (["de/1.wav", "de/2.wav", "en/1.wav"], "found less of en"),
        (["de/1.wav", "de/2.wav", "en/silent.wav"], "no usable speech for en"),
    ],
)
def test_too_little_data_is_explained(tool, tmp_path, files, message):
    (tmp_path / "data").mkdir()
    for speaker, name in enumerate(files):
        record(tmp_path / "data" / name, speak("de", speaker, 1) * ("silent" not in name))
    assert message in tool("train-lid", "data", "model", status=255).stderr


def test_one_long_recording_for_each_language_trains_with_a_warning(tool, speech, tmp_path):
    for language in ("de", "en"):
        record(tmp_path / "data" / language / "all.wav", np.tile(speak(language, 0, 3), 16))
    assert "de, en is all one session" in tool("train-lid", *QUICK, "data", "model").stderr
    assert LanguageModel.load(tmp_path / "model").identify(speech / "test/en/6.wav").language == "en"


def test_a_data_directory_brings_its_segments_and_speakers(speech, tmp_path):
    lists = {
        "wav.scp": f"r {speech}/train/de/0.wav\n",
        "segments": "a r 0 1\nb r 1 2.5\nc r 0 2\n",
        "utt2lang": "\ufeffa de\r\nb\ten\r\n",
        "utt2spk": "a anna\nb ben\nc cleo\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
    found = [(piece.label, piece.session, len(piece.samples)) for piece in read_corpus(tmp_path, "lang", 8000)]
    assert found == [("de", "anna", 8000), ("en", "ben", 12000)]


def test_a_damaged_or_newer_model_is_refused(tool, speech, language_model, tmp_path):
    whole = (language_model / "model.ark").read_bytes()
    (tmp_path / "model").mkdir()
    assert "made by train-lid" in tool("identify", "model", speech / "test", status=255).stderr
    newer = whole.replace(b"language-model:1", b"language-model:2")
    for data, message in ((whole[:-100], "model.ark"), (newer, "format version 2")):
        (tmp_path / "model/model.ark").write_bytes(data)
        assert message in tool("identify", "model", speech / "test", status=255).stderr


def link_folders(speech, tmp_path, folders):
    for name, language in folders.items():
        (tmp_path / "data" / name).mkdir(parents=True)
        for number in range(4):
            (tmp_path / "data" / name / f"{number}.wav").symlink_to(speech / "train" / language / f"{number}.wav")


def test_folders_that_would_merge_into_one_language_are_refused(tool, speech, tmp_path):
    link_folders(speech, tmp_path, dict(zip(("a b", "a_b", "c"), LANGUAGES, strict=False)))
    assert "'a b' and 'a_b' would both be" in tool("train-lid", "data", "model", status=255).stderr


def test_a_language_left_out_and_a_model_that_knows_nothing_are_named(tool, speech, tmp_path):
    # Each held-out recording is in training under the other name, at another level.
    for speaker, other in ((0, 4), (1, 1), (2, 2), (3, 3)):
        record(tmp_path / f"data/one/{speaker}.wav", speak(LANGUAGES[0], speaker))
        record(tmp_path / f"data/same/{other}.wav", speak(LANGUAGES[0], speaker) / 2)
    (tmp_path / "data/phone").mkdir()
    (tmp_path / "data/phone/memo.m4a").touch()
    log = tool("train-lid", *QUICK, "data", "model").stderr
    assert "phone holds no audio of a known type, so it is left out" in log
    assert "gives every language the same probability" in log
