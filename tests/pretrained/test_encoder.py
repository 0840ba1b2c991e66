"""These use a small Whisper with random weights, so they need torch but no download."""

import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from lidtools.errors import NothingToDoError
from lidtools.io.tables import read_table
from lidtools.pretrained.encoder import Encoder
from lidtools.pretrained.encoder_options import EncoderOptions
from lidtools.systems.language import LanguageModel
from tests.pipelines.conftest import record, speak


@pytest.fixture(scope="module")
def whisper(need, tmp_path_factory):
    need(find_spec("transformers"), "needs the extra `pretrained`")
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in SIZES.items()}
    config = transformers.WhisperConfig(d_model=32, init_std=0.1, **sizes)
    network, folder = transformers.WhisperForConditionalGeneration(config).eval(), tmp_path_factory.mktemp("whisper")
    network.save_pretrained(folder)
    return str(folder), network


SIZES = {"layers": 3, "attention_heads": 2, "ffn_dim": 64}


@pytest.mark.parametrize(("layer", "precision", "tolerance"), [(1, "float32", 1e-3), (0, "bfloat16", 0.15)])
def test_thirty_seconds_give_the_hidden_states_of_transformers(whisper, layer, precision, tolerance):
    import torch
    import transformers

    folder, network = whisper
    samples = np.tile(speak("de", 0, 3), 20).astype("f4")
    mel = transformers.WhisperFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt").input_features
    with torch.no_grad():
        states = network.model.encoder(mel, output_hidden_states=True).hidden_states[layer or 2][0].numpy()
    options = EncoderOptions(folder, layer, bandwidth=8000, window=30, drop_unvoiced=False, precision=precision)
    expected = (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)
    np.testing.assert_allclose(Encoder(options)(samples * 32768, 16000), expected, atol=tolerance)


def test_frames_follow_the_speech_without_padding(whisper):
    samples = np.concatenate([np.zeros(8000), np.tile(speak("de", 0, 2), 17) * 32768])
    timed, voiced, averaged = (
        Encoder(EncoderOptions(whisper[0], **changes))(samples, 8000)
        for changes in ({"drop_unvoiced": False}, {}, {"average": 4})
    )
    assert timed.shape == (35 * 50, 32)
    np.testing.assert_array_equal(voiced, timed[49:])
    np.testing.assert_allclose(averaged[[0, -1]], [voiced[:4].mean(axis=0), voiced[-1]], atol=1e-6)
    with pytest.raises(NothingToDoError):
        Encoder(EncoderOptions(whisper[0]))(np.zeros(8000), 8000)


def test_the_tool_writes_features_and_explains_a_wrong_encoder(tool, whisper, tmp_path, monkeypatch):
    record(tmp_path / "a.wav", speak("de", 0, 1))
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    call = ("extract-encoder-feats", "scp:wav.scp", "ark:feats")
    tool(call[0], f"--encoder={whisper[0]}", *call[1:])
    assert [(key, feats.shape) for key, feats in read_table("ark:feats")] == [("a", (50, 32))]
    assert "at most 3" in tool(call[0], f"--encoder={whisper[0]}", "--layer=4", *call[1:], status=1).stderr
    shutil.copytree(whisper[0], "cut")
    (tmp_path / "cut/model.safetensors").write_bytes(b"\0" * 20)
    for folder in ("cut", "."):
        assert "cannot load an encoder" in tool(call[0], f"--encoder={folder}", *call[1:], status=255).stderr
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "lidtools[pretrained]" in tool(*call, status=1).stderr


def test_train_lid_keeps_its_encoder_and_notices_another(tool, whisper, tmp_path, monkeypatch):
    from safetensors.numpy import load_file, save_file

    for language in ("de", "en"):
        for speaker in range(5):
            record(tmp_path / ("data" if speaker else "test") / language / f"{speaker}.wav", speak(language, speaker))
    shutil.copytree(whisper[0], "encoder")
    tool("train-lid", "--encoder=encoder", "data", "model")
    monkeypatch.chdir("test")
    model = LanguageModel.load("../model")
    assert [model.identify(f"{language}/0.wav").language for language in ("de", "en")] == ["de", "en"]
    weights = str(tmp_path / "encoder/model.safetensors")
    save_file({name: -values for name, values in load_file(weights).items()}, weights)
    assert "other weights" in tool("identify", "../model", "de", status=255).stderr
