import json
import math
import shutil

import numpy as np
import pytest

from lidtools.errors import InputError
from lidtools.io.audio import Audio, read_audio
from lidtools.io.codecs import VECTOR
from lidtools.io.gmm import write_gmm
from lidtools.io.models import write_model
from lidtools.io.scores import read_scores
from lidtools.io.tables import write_table
from lidtools.systems import train_speaker
from lidtools.systems.options import SpeakerOptions
from lidtools.systems.speaker import SpeakerModel
from lidtools.systems.train_speaker import train_sid
from tests.pipelines.conftest import record, speak


@pytest.fixture(scope="module")
def readers(shared, tmp_path_factory):
    """Two sessions each of 12 readers in train/, and of two more in test/."""
    folder, found = tmp_path_factory.mktemp("readers"), []
    for reader in sorted((shared / "corpora/librispeech/dev-other").iterdir()):
        chapters = sorted(reader.iterdir())[:2]
        found += [chapters] * (len(chapters) == 2)
    for number, chapters in enumerate(found[:14]):
        for session, chapter in enumerate(chapters):
            place = folder / ("train" if number < 12 else "test") / str(number) / str(session)
            place.mkdir(parents=True)
            for take, path in enumerate(sorted(chapter.glob("*.opus"), key=lambda path: -path.stat().st_size)[2:4]):
                shutil.copy(path, place / f"{take}.opus")
    train_sid(folder / "train", SpeakerOptions(num_gauss=16)).save(folder / "model")
    return folder


def test_the_enrolled_reader_outscores_another_and_the_decision_follows_the_costs(tool, readers, tmp_path):
    tool("enroll", readers / "model", "voice", readers / "test/12/0")
    record(tmp_path / "silent.wav", np.zeros(8000))
    files = [readers / "test/12/1", readers / "test/13", "silent.wav", "missing.wav"]
    for flags, threshold in (([], math.log(9.9)), (["--p-target=0.5", "--c-miss=1"], 0)):
        result = tool("verify", "--json", *flags, readers / "model", "voice", *files, status=255)
        *heard, silent, missing = map(json.loads, result.stdout.splitlines())
        assert min(line["llr"] for line in heard[:2]) > 0 > np.mean([line["llr"] for line in heard[2:]])
        assert all(line["decision"] == ("accept" if line["llr"] > threshold else "reject") for line in heard)
        assert (silent["decision"], silent["llr"]) == ("no speech", None) and "missing.wav" in missing["error"]
    assert SpeakerModel.load(readers / "model").summary.eer < 0.25


def test_a_hiss_that_two_recordings_share_does_not_pass_for_one_voice(readers):
    model, rng = SpeakerModel.load(readers / "model"), np.random.default_rng(0)

    def hissing(path):
        audio = read_audio(path)
        samples = np.pad(audio.samples, 5 * audio.rate)
        return Audio(samples + rng.normal(0, audio.samples.std() / 10, len(samples)), audio.rate)

    voice = model.enroll(*map(hissing, sorted(readers.glob("test/12/0/*"))))
    assert {model.verify(voice, hissing(path)).decision for path in sorted(readers.glob("test/13/*/*"))} == {"reject"}


def test_enroll_never_overwrites_a_recording_or_writes_a_partial_voiceprint(tool, readers, tmp_path):
    model, clip = readers / "model", readers / "test/12/0/0.opus"
    shutil.copy(clip, "first.opus")
    assert "left alone" in tool("enroll", model, "first.opus", clip, status=255).stderr
    assert (tmp_path / "first.opus").read_bytes() == clip.read_bytes()
    record(tmp_path / "silent.wav", np.zeros(8000))
    assert "missing.wav" in tool("enroll", model, "voice", clip, "missing.wav", status=255).stderr
    assert "no speech" in tool("enroll", model, "voice", "silent.wav", status=255).stderr
    assert not (tmp_path / "voice").exists()


def test_a_voiceprint_belongs_to_its_model(tool, readers, speech, language_model):
    clip = readers / "test/12/0/0.opus"
    assert "only rough" in tool("train-sid", speech / "train", "other").stderr
    tool("enroll", "other", "voice", clip)
    assert "another model" in tool("verify", readers / "model", "voice", clip, status=255).stderr
    model, other = SpeakerModel.load(readers / "model"), SpeakerModel.load("other")
    for misuse in (lambda voice: model.verify(voice, clip), lambda voice: model.write_voiceprint("new", voice)):
        with pytest.raises(InputError, match="another model"):
            misuse(other.enroll(clip))
    assert "language-model" in tool("verify", language_model, "voice", clip, status=255).stderr
    assert "left alone" in tool("train-sid", speech / "train", language_model, status=255).stderr


def test_scores_equal_those_of_the_tools(tool, readers, tmp_path):
    model, clips = SpeakerModel.load(readers / "model"), {"a": "test/12/0/0.opus", "b": "test/13/0/0.opus"}
    for name, view in zip(("sid", "lpcc"), model.views, strict=True):
        write_gmm("ubm", view.ubm)
        write_model("nap", view.comparer.nap)
        centre = view.comparer.nap.apply(view.comparer.centre)
        for table, vectors in (("centre", [centre]), ("cohort", view.comparer.cohort + centre)):
            with write_table(f"ark:{table}", VECTOR) as output:
                for index, vector in enumerate(vectors):
                    output.write(f"c{index}", vector)
        for key, clip in clips.items():
            (tmp_path / "wav.scp").write_text(f"{key} {readers / clip}\n")
            tool("extract-feats", f"--front-end={name}", "scp:wav.scp", "ark:feats")
            tool("acc-stats", "ubm", "ark:feats", "ark:stats")
            tool("compute-gsv", "--relevance=4", "ubm", "ark:stats", "ark:gsv")
            tool("apply-nap", "nap", "ark:gsv", f"ark:{key}")
        for output, first, second in (("raw", "a", "b"), ("z", "a", "cohort"), ("t", "cohort", "b")):
            tool("score-kernel", "--cosine", "--background=ark:centre", f"ark:{first}", f"ark:{second}", output)
        tool("snorm", "z", "t", "raw", f"{name}.scores")
    tool("fuse-scores", "sid.scores", "lpcc.scores", "fused")
    prints = [model.voiceprint([model.statistics(readers / clip, key)]) for key, clip in clips.items()]
    assert model.score(*prints) == pytest.approx(read_scores("fused").values[0], abs=1e-3)


def test_a_large_corpus_is_thinned_but_keeps_every_session(tool, tmp_path, monkeypatch):
    monkeypatch.setattr(train_speaker, "MOST_PIECES", 32)
    for speaker, language in enumerate(("de", "en", "fr", "sv")):
        for take in range(12):
            record(tmp_path / f"data/{speaker}/{take // 11}/{take}.wav", speak(language, take, 0.5))
    assert "Using 32 pieces" in tool("train-sid", "data", "model").stderr
    assert SpeakerModel.load("model").summary.sessions == 8
    shutil.rmtree("data/0")
    assert "at least 4 speakers" in tool("train-sid", "data", "model", status=255).stderr
