import shutil
from pathlib import Path

import kaldiio
import numpy as np
import pytest
import soundfile

from lidtools.io.audio_tables import read_utterances
from lidtools.io.rttm import read_rttm
from lidtools.io.text import read_lists, read_map


@pytest.fixture
def calls(tmp_path, call):
    soundfile.write(tmp_path / "call.wav", call[0].T / 32768, 8000)
    soundfile.write(tmp_path / "quiet.wav", np.zeros(8000), 8000)
    (tmp_path / "wav.scp").write_text("call call.wav\nquiet quiet.wav\n")


def audio(rspecifier):
    return {key: utterance.audio().samples for key, utterance in read_utterances(rspecifier)}


def test_diarize_writes_segments_that_other_tools_read(tool, calls, call):
    Path("part").write_text("late call 11 -1\nnothing quiet 0 -1\n")
    result = tool("diarize", "--segments=part", "scp:wav.scp", "out.rttm", "segments", "utt2spk")
    assert "key nothing: no speech" in result.stderr
    assert [round(turn.start) for turn in read_rttm("out.rttm")["late"]] == [1, 3, 6, 11]
    sides = read_map("utt2spk")
    cuts = {round(u.segment.start): sides[key] for key, u in read_utterances("scp:wav.scp", "segments")}
    assert cuts == {12: "late-1", 14: "late-2", 17: "late-1", 22: "late-1"}


def test_extract_sides_follows_any_rttm(tool, calls):
    lines = [f"SPEAKER call 1 {start} 2 <NA> <NA> {name} <NA> <NA>\n" for start, name in [(8, "x"), (5, "y"), (1, "x")]]
    Path("in.rttm").write_text("".join(lines))
    assert "quiet has no turn" in tool("extract-sides", "scp:wav.scp", "in.rttm", "ark:sides.ark", "call2side").stderr
    assert Path("call2side").read_text() == "call call-x call-y\n"
    summed = soundfile.read("call.wav", dtype="int16")[0].mean(axis=1)
    np.testing.assert_allclose(audio("ark:sides.ark")["call-x"], summed[np.r_[8000:24000, 64000:80000]], atol=0.5)


@pytest.mark.parametrize("source", ["ark:v.ark", "ark:cat v.ark |"])
def test_purify_speakers(tool, source):
    ours, others = np.eye(8, dtype=np.float32)[0], np.eye(8, dtype=np.float32)[1:]
    vectors = {"a-1": ours + others[0], "a-2": others[1], "b-1": others[2], "b-2": ours + others[3], "wired": ours}
    kaldiio.save_ark("v.ark", vectors)
    Path("call2side").write_text("a a-1 a-2\nb b-1 b-2\nc c-1 c-2\n")
    Path("model2call").write_text("two a b c\nmixed b wired\nsingle a\nlost c\nplain x y\n")
    result = tool("purify-speakers", source, "call2side", "model2call", "-")
    assert result.stdout == "two a-1 b-2\nmixed b-2 wired\nsingle a-1 a-2\nplain x y\n"
    assert "single has only one call" in result.stderr and "key lost: none of its sides" in result.stderr


def test_sides_are_scored_and_the_better_one_kept(tool, shell):
    Path("call2side").write_text("c c-1 c-2\n")
    Path("trials").write_text("m c target\nm d nontarget\n")
    result = shell("side-trials call2side trials - | awk '{print $0, -NR}' | best-side call2side - -")
    assert result.stdout == "m c -1\nm d -3\n"


@pytest.fixture
def readers(tool, voice):
    """Readers whose constant offset tells them apart in a call."""
    for number, name in enumerate(["f/own", "f/p1", "f/p2", "m/p3"]):
        Path("audio", name).mkdir(parents=True)
        for part in range(2):
            soundfile.write(f"audio/{name}/{part}.wav", (voice(number, 7, part) + 1000 * (number - 1)) / 32768, 8000)
    tool("make-data-dir", "--columns=gender,spk", "audio", "data")
    Path("groups").write_text("model f-own-0 f-own-1\n")
    return "data", "groups", "data", "data/spk2utt", "ark:calls.ark", "ark:clean.ark", "model2call", "truth.rttm"


def test_simulated_calls_have_different_partners_of_the_same_gender(tool, readers):
    tool("simulate-calls", "--num-calls=2", *readers)
    assert read_lists("model2call") == {"model": ["model-call1", "model-call2"]}
    tool("extract-sides", "ark:calls.ark", "truth.rttm", "ark:sides.ark", "call2side")
    sides, clean = audio("ark:sides.ark"), audio("ark:clean.ark")
    np.testing.assert_array_equal(clean["model-call2"], audio("data")["f-own-1"])
    partners = [sides[f"{key}-partner"] for key in clean]
    assert sorted(round(2.5 * partner.mean() / partner.std() / 3) for partner in partners) == [0, 1]
    assert all(abs(len(partner) - 56_000) < 20 for partner in partners)
    assert (
        "expected 3 partners of the gender f, found 2"
        in tool("simulate-calls", "--num-calls=3", *readers, status=255).stderr
    )


def test_harper_valley_recipe_reports_md_evals_errors(shell, need, root, tmp_path, call):
    need(shutil.which("sctk") or shutil.which("md-eval.pl"), "install sctk")
    channels, turns = call
    folder = tmp_path / "my calls" / "harper-valley"
    folder.mkdir(parents=True)
    wrong = [*turns[1:-1], (22, 24, 0)]
    for name, reference in [("right", turns), ("wrong", wrong)]:
        soundfile.write(folder / f"{name}.flac", channels.T / 32768, 8000)
        lines = [f"SPEAKER {name} 1 {a} {b - a:.2f} <NA> <NA> s{side} <NA> <NA>" for a, b, side in reference]
        (folder / f"{name}.rttm").write_text("\ufeff" + "\r\n".join(lines))
    shell(f"{root}/egs/harper-valley/run.sh --corpora 'my calls' --work exp --collar 0.3")
    rows = {row.split()[0]: row.split()[1:] for row in (tmp_path / "exp/results.tsv").read_text().splitlines()}
    assert rows["right"] == ["12.50", "0.0", "0.0", "0.0", "0.0"]
    scored, missed, false_alarm, confusion, _ = map(float, rows["wrong"])
    assert (scored, missed, confusion) == (10.1, 0, round(100 * 1.4 / 10.1, 1))
    assert false_alarm == pytest.approx(100 * 3.4 / 10.1, abs=1)


def test_two_wire_script_on_a_plain_pair_of_directories(shell, tool, root, voice):
    def record(path, *speakers):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        seed = len(list(Path().rglob("*.wav")))
        soundfile.write(path, np.concatenate([voice(who, 3, seed) for who in speakers]) / 32768, 8000)

    record("enroll_audio/anna/1.wav", 0, 21)
    record("enroll_audio/anna/2.wav", 22, 0)
    record("test_audio/anna/3.wav", 23, 0)
    soundfile.write("test_audio/anna/silent.wav", np.zeros(8000), 8000)
    for speaker in range(100, 110):
        record(f"other_audio/{speaker}/1.wav", speaker)
    for name in ("enroll", "test", "other"):
        tool("make-data-dir", "--columns=spk", f"{name}_audio", name)

    command = f"{root}/utils/two_wire.sh --background other --enroll enroll --test test --num-gauss 32 --nj 1 --work"
    assert "./enroll is an input" in shell(f"{command} .", status=1).stderr
    shell(f"{command} 'my sides'")
    assert read_lists("my sides/enroll/enroll.spk2utt") == {"anna": ["anna-1-1", "anna-2-2"]}
    assert read_lists("my sides/test/call2side") == {"anna-3": ["anna-3-1", "anna-3-2"]}
    assert (
        list(audio("my sides/test"))
        == list(read_map("my sides/test/utt2spk"))
        == ["anna-3-1", "anna-3-2", "anna-silent"]
    )
