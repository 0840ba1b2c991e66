"""Data directories, and the ways in which wav.scp and segments name audio."""

import os
from pathlib import Path

import kaldiio
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.io.audio_tables import read_utterances
from lidtools.io.datadir import parse_segment

RATE = 8000
RAMP = np.arange(2 * RATE, dtype=np.int16)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            Path(name).write_bytes(content.encode())
        else:
            soundfile.write(name, content, RATE, format="FLAC" if name.endswith("flac") else "WAV")


def rows(path):
    return [line.split() for line in Path(path).read_text().splitlines()]


def audio_of(name):
    return {key: utterance.audio().samples.tolist() for key, utterance in read_utterances(str(name))}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def calls():
    write(
        {
            "a.wav": np.stack([RAMP, -RAMP], axis=1),
            "b c.flac": RAMP,
            "data/wav.scp": "a echo run >> runs; cat a.wav |\nb b c.flac\n",
            "data/segments": "a1 a 0.5 1 0\nb1 b 1 2.3\na2 a 1.5 -1 B\n",
            "data/utt2spk": "a1 anna\nb1 anna\na2 ben\n",
            "data/spk2gender": "anna f\nben m\n",
        }
    )
    return {"a1": RAMP[4000:8000].tolist(), "a2": (-RAMP[12000:]).tolist(), "b1": RAMP[8000:].tolist()}


def test_segments_decode_each_recording_once(calls):
    assert audio_of("data") == calls
    assert rows("runs") == [["run"]]


def test_a_wav_archive_serves_as_ark_scp_and_for_kaldiio(tool, calls):
    tool("augment-wav", "data", "ark,scp:wav.ark,wav.scp")
    assert audio_of("ark:wav.ark") == audio_of("ark:cat wav.ark |") == audio_of("scp:wav.scp") == calls
    assert {key: samples.tolist() for key, (_, samples) in kaldiio.load_ark("wav.ark")} == calls
    os.truncate("wav.ark", os.path.getsize("wav.ark") - 2)
    assert "key b1" in tool("augment-wav", "ark:wav.ark", "ark:out", status=255).stderr


def test_wav_archives_pass_through_kaldi(kaldi, calls):
    kaldi("augment-wav data ark:- | wav-copy ark:- ark:copy.ark")
    assert audio_of("ark:copy.ark") == calls


def test_augment_wav_resamples_and_adds_a_recorded_noise(tool, calls):
    write({"hum.wav": np.full(1000, 100, np.int16)})
    tool("augment-wav", "--sample-frequency=16000", "data", "ark:clean")
    tool("augment-wav", "--sample-frequency=16000", "--noise=hum.wav", "--snr=20", "--prefix=n-", "data", "ark:noisy")
    clean, noisy = np.array(audio_of("ark:clean")["a1"]), np.array(audio_of("ark:noisy")["n-a1"])
    assert len(clean) == 8000
    assert np.median(noisy - clean) == pytest.approx(0.1 * np.sqrt(np.mean(clean**2)), rel=0.01)


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("lost.wav", "No such file"),
        ("false | cat a.wav |", "status 1"),
        ("no-such-program |", "status 127"),
        ("true |", "found nothing"),
        ("head -c 3000 a.wav |", "truncated"),
        ("a.wav:7", "expected WAV"),
        ("data", "directory"),
    ],
)
def test_bad_audio_is_an_error_unless_allowed(tool, calls, location, message):
    write({"wav.scp": f"good a.wav\nbad {location}\n"})
    error = tool("augment-wav", "scp:wav.scp", "ark:out", status=255).stderr
    assert "key bad" in error and message in error and not Path("out").exists()
    for allowed in (["scp,p:wav.scp"], ["--max-errors=1", "scp:wav.scp"]):
        assert "Done 1, skipped 1" in tool("augment-wav", *allowed, "ark:out").stderr


@pytest.mark.parametrize("line", ["x lost 0 1", "x b 0 9", "x b 1 1", "x b 0 1 1", "x b 0,5 1", "x b 0 nan", "x b 0"])
def test_bad_segments(tool, calls, line):
    write({"data/segments": f"b1 b 0 1\n{line}\n"})
    error = tool("augment-wav", "data", "ark:out", status=255).stderr
    assert "key x" in error or "line 2" in error


@given(st.lists(st.sampled_from(["r", "0", "1.5", "-1", "-2", "inf", "nan", "A", "1e400", "٣"]), max_size=5))
def test_a_segment_is_refused_or_sound(words):
    try:
        segment = parse_segment(" ".join(words))
    except InputError:
        return
    assert 0 <= segment.start < 10 and (segment.end == -1 or segment.start < segment.end < 10)


def test_make_data_dir_from_folders(tool):
    write(
        {
            "audio/en/anna/my clip.WAV": RAMP,
            "audio/fr/$(touch hit)/é;.flac": RAMP,
            "audio/fr/x/touch hit |": "",
            "audio/en/anna/._a.wav": "",
        }
    )
    os.symlink("..", "audio/en/loop")
    assert "passed over 1 file" in tool("make-data-dir", "--columns=lang,spk", "audio", "data").stderr
    assert rows("data/utt2lang") == [["en-anna-my_clip", "en"], ["fr-$(touch_hit)-é;", "fr"]]
    assert rows("data/spk2utt")[1] == ["anna", "en-anna-my_clip"]
    assert list(audio_of("data").values()) == [RAMP.tolist()] * 2 and not Path("hit").exists()
    write({"audio/en/anna/my clip.flac": RAMP})
    assert "both have the key" in tool("make-data-dir", "audio", "data", status=255).stderr


def test_make_data_dir_from_a_list_never_runs_a_name(tool):
    write({"corpus/touch hit |": RAMP, "corpus/b:12": RAMP, "corpus/c.flac": RAMP})
    write({"list": "\ufeffu2\ten\tv1\tb:12\r\n\r\nu1 en v1 touch hit |\r\nu3 fr v2 c.opus"})
    tool("make-data-dir", "--columns=lang,session", "--root=corpus", "list", "data")
    assert audio_of("data") == dict.fromkeys(["u1", "u2", "u3"], RAMP.tolist()) and not Path("hit").exists()
    assert rows("data/spk2utt") == [["v1", "u1", "u2"], ["v2", "u3"]]
    assert "line 1" in tool("make-data-dir", "list", "other", status=255).stderr


def test_parts_work_from_any_directory(tool, calls, monkeypatch):
    assert tool("split-data", "--num-jobs=9", "data", "split").stdout == "2\n"
    monkeypatch.chdir("split")
    assert [audio_of("1"), audio_of("2")] == [{"b1": calls["b1"]}, {"a1": calls["a1"], "a2": calls["a2"]}]
    assert rows("1/spk2gender") == [["anna", "f"]]
    tool("validate-data", "2")


def test_parts_are_balanced_and_nothing_stale_stays(tool, calls):
    tool("split-data", "--by-speaker", "data", "split")
    assert rows("split/1/spk2utt") == [["anna", "a1", "b1"]]
    write(
        {f"{n}.wav": RAMP[: 1000 * n] for n in (1, 2, 3, 6)}
        | {"plain/wav.scp": "".join(f"{n} {n}.wav\n" for n in (1, 2, 3, 6))}
    )
    tool("split-data", "--num-jobs=4", "plain", "split")
    tool("split-data", "--num-jobs=2", "plain", "split")
    assert sorted(os.listdir("split")) == ["1", "2"]
    assert [list(audio_of(f"split/{n}")) for n in (1, 2)] == [["6"], ["1", "2", "3"]]
    write({"mine/1/wav.scp": "a a.wav\n"})
    tool("split-data", "plain", "mine", status=255)
    assert rows("mine/1/wav.scp") == [["a", "a.wav"]]


def test_splitting_loses_no_label_silently(tool):
    write({"data/wav.scp": "a a.wav\n", "data/spk2utt": "anna a\n", "data/utt2lang": "a en\nb fr\n"})
    assert "such as b" in tool("split-data", "data", "split").stderr
    assert rows("split/1/utt2spk") == [["a", "anna"]]


def test_an_endless_command_is_refused(tool, monkeypatch):
    monkeypatch.setattr("lidtools.io.audio.MAX_PIPED_BYTES", 1 << 20)
    write({"wav.scp": "a yes |\n"})
    assert "from a pipe" in tool("augment-wav", "scp:wav.scp", "ark:out", status=255).stderr


def test_validate_names_every_fault_and_drops_only_when_told(tool):
    files = {
        "a.wav": RAMP,
        "data/wav.scp": "a a.wav\nlost lost.wav\n",
        "data/segments": "good a 0 1\nlate a 1 5\nback a 1 0\norphan z 0 1\ngone lost 0 1\nmute a 0 1\ntwice a 0 1\n",
        "data/utt2lang": "good en\nlate en\nback en\norphan en\ngone en\ntwice en\ntwice fr\nextra en\n",
    }
    write(files)
    report = tool("validate-data", "--repair", "data", status=255).stderr
    for fault in (
        "late: the segment",
        "back: expected",
        "lacks z",
        "lost.wav",
        "lacks mute",
        "twice: duplicate",
        "has extra",
    ):
        assert fault in report
    assert "7 fault" in report and Path("data/segments").read_text() == files["data/segments"]
    tool("validate-data", "--drop-broken", "data")
    assert rows("data/utt2lang") == [["good", "en"]] and rows("data/wav.scp") == [["a", "a.wav"]]
    assert next(Path("data").glob(".backup-*/segments")).read_text() == files["data/segments"]
    tool("validate-data", "data")


def test_repair_loses_nothing(tool, calls):
    write({"data/utt2spk": "b1\tanna\r\na1 anna\r\n\r\na2 ben\r\na1 anna", "data/spk2utt": "anna a1\nben a2\n"})
    assert "use --repair" in tool("validate-data", "data", status=255).stderr
    tool("validate-data", "--repair", "data")
    assert Path("data/utt2spk").read_text() == "a1 anna\na2 ben\nb1 anna\n"
    assert Path("data/spk2utt").read_text() == "anna a1 b1\nben a2\n"
    assert audio_of("data") == calls


def test_make_trials(tool):
    write({"train": "t1 en\nt2 fr\n", "test": "u1 en\nu2 en\nu3 zh\n", "seg2utt": "s1 u1 u2\ns2 u3\n"})
    assert tool("make-trials", "--seg2utt=seg2utt", "train", "test", "-").stdout.splitlines() == [
        "en s1 target",
        "en s2 nontarget",
        "fr s1 nontarget",
        "fr s2 nontarget",
    ]
    assert "u3" not in tool("make-trials", "--closed-set", "train", "test", "-").stdout
    write({"gender": "t1 f\nt2 m\nu1 f\nu2 f\nu3 m\n", "session": "t1 a\nt2 b\nu1 a\nu2 c\nu3 d\n"})
    paired = tool("make-trials", "--same=gender", "--different=session", "train", "test", "-").stdout
    assert paired == "en u2 target\nfr u3 nontarget\n"
    write({"seg2utt": "s1 u1 u3\n"})
    assert "one class in s1" in tool("make-trials", "--seg2utt=seg2utt", "train", "test", "-", status=255).stderr


def test_a_dot_in_a_listed_name_is_no_suffix(tool):
    write({"call.wav": RAMP, "call.1.wav": RAMP[:9], "list": "u1 en call.1\n", "other": "u2 en call.2\n"})
    tool("make-data-dir", "list", "data")
    assert audio_of("data") == {"u1": RAMP[:9].tolist()}
    assert "no file 'call.2'" in tool("make-data-dir", "other", "data", status=255).stderr


def test_mending_a_directory_leaves_alone_the_one_that_it_links_to(tool):
    write({"a.wav": RAMP, "all/wav.scp": "a a.wav\nb a.wav\n", "some/utt2lang": "a en\n"})
    os.symlink("../all/wav.scp", "some/wav.scp")
    tool("validate-data", "--drop-broken", "some")
    assert list(audio_of("some")) == ["a"] and list(audio_of("all")) == ["a", "b"]


def test_remaking_a_data_directory_keeps_its_old_lists_aside(tool, tmp_path):
    for path in ("old/anna/monday/1.wav", "new/fr/2.wav"):
        (tmp_path / path).parent.mkdir(parents=True)
        soundfile.write(tmp_path / path, np.zeros(800), 8000)
    tool("make-data-dir", "--columns=spk,session", "old", "data")
    (tmp_path / "data/utt2spk").write_text("anna-monday-1 edited\n")
    assert ".backup-" in tool("make-data-dir", "new", "data").stderr
    (backup,) = (tmp_path / "data").glob(".backup-*")
    assert (backup / "utt2spk").read_text() == "anna-monday-1 edited\n" and (backup / "utt2session").exists()
    tool("validate-data", "data")
    (tmp_path / "data/utt2gender").write_text("fr-2 f\n")
    assert "WARNING" not in tool("make-data-dir", "new", "data").stderr
    assert (tmp_path / "data/utt2gender").exists()


def test_a_label_that_only_the_models_or_only_the_tests_have_is_named(tool, tmp_path):
    (tmp_path / "train").write_text("a de\nb fr\n")
    (tmp_path / "test").write_text("c DE\nd fr\n")
    assert "class de, and no model is of class DE" in tool("make-trials", "train", "test", "-").stderr
