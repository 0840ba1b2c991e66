"""The feature tools, beside real Kaldi where they bear its names."""

import re
import tracemalloc

import kaldiio
import numpy as np
import pytest
import soundfile
from scipy import special

from lidtools.cli.tool import Tool
from lidtools.io.audio import read_audio

KALDI_NAMED = [
    "compute-mfcc-feats",
    "compute-vad",
    "apply-cmvn-sliding",
    "add-deltas",
    "select-voiced-frames",
    "subsample-feats",
]
TELEPHONE = "--sample-frequency=8000 --allow-downsample --frame-length=20 --high-freq=3700 --num-ceps=7"


def load(path):
    return dict(kaldiio.load_ark(str(path)))


def assert_tables_close(found, expected, tolerance=2e-3):
    found, expected = load(found), load(expected)
    assert list(found) == list(expected) != []
    for key in expected:
        np.testing.assert_allclose(found[key], expected[key], atol=tolerance, rtol=0, err_msg=key)


@pytest.fixture
def same_as_kaldi(kaldi, tool, tmp_path):
    def compare(command, tolerance=2e-3):
        kaldi(f"{command} ark:kaldi.ark")
        tool(*command.split(), "ark:ours.ark")
        assert_tables_close(tmp_path / "ours.ark", tmp_path / "kaldi.ark", tolerance)

    return compare


@pytest.fixture(scope="module")
def speech(shared):
    return read_audio(shared / "corpora/librispeech/dev-clean/1272/128104/1272-128104-0000.opus").samples


@pytest.fixture
def wavs(tmp_path, speech):
    for key, samples in {"long": speech, "short": speech[20000:20500]}.items():
        soundfile.write(tmp_path / f"{key}.wav", samples.astype(np.int16), 16000)
    (tmp_path / "wav.scp").write_text("long long.wav\nshort cat short.wav |\n")


@pytest.fixture
def feats(tmp_path):
    rng = np.random.default_rng(0)
    table = {
        f"u{frames:04}": rng.normal(10, 4, (frames, 7)).astype(np.float32) for frames in (1, 2, 9, 50, 150, 450, 4900)
    }
    kaldiio.save_ark(str(tmp_path / "feats.ark"), table)
    return table


@pytest.mark.parametrize("name", KALDI_NAMED)
def test_every_option_of_kaldi_is_there_with_its_default(kaldi, name):
    usage = kaldi(f"{name} --help").stderr.partition("Standard options")[0]
    flags = Tool(name).flags
    for flag, kind, default in re.findall(r"^  --(\S+) .*\((\w+), default = (.*)\)$", usage, re.MULTILINE):
        expected = {"bool": default == "true", "string": default.strip('"')}
        assert flags[flag.replace("-", "_")].default == (expected[kind] if kind in expected else float(default)), flag


@pytest.mark.parametrize(
    "flags",
    [
        "",
        TELEPHONE,
        "--sample-frequency=11025 --allow-downsample --use-energy=false --cepstral-lifter=0",
        "--sample-frequency=22050 --allow-upsample --high-freq=7000 --num-mel-bins=30 --num-ceps=20",
        "--snip-edges=false --frame-length=80 --frame-shift=7.3 --subtract-mean",
        "--window-type=hamming --raw-energy=false --remove-dc-offset=false --energy-floor=1e5",
        "--window-type=rectangular --preemphasis-coefficient=0.5 --htk-compat --use-energy=false",
        "--window-type=blackman --blackman-coeff=0.4 --htk-compat --low-freq=100 --high-freq=-400",
        "--window-type=hanning --min-duration=1",
        "--window-type=sine --frame-length=12.625 --vtln-warp=0.85",
        "--vtln-warp=1.2 --vtln-low=200 --vtln-high=6000",
    ],
)
def test_mfcc(same_as_kaldi, wavs, flags):
    same_as_kaldi(f"compute-mfcc-feats --dither=0 {flags} scp:wav.scp")


def test_mfcc_without_padding(same_as_kaldi, wavs):
    """Kaldi's FFT for other sizes is itself this far from exact. test_transforms.py holds ours to the formula."""
    same_as_kaldi("compute-mfcc-feats --dither=0 --round-to-power-of-two=false scp:wav.scp", 0.05)


def test_mfcc_with_side_tables(same_as_kaldi, wavs, tmp_path):
    (tmp_path / "utt2spk").write_text("long anna\nshort ben\n")
    (tmp_path / "warps").write_text("anna 0.9\n")
    same_as_kaldi(
        "compute-mfcc-feats --dither=0 --vtln-map=ark:warps --utt2spk=ark:utt2spk --write-utt2dur=ark,t:dur scp:wav.scp"
    )
    key, seconds = (tmp_path / "dur").read_text().split()
    assert (key, float(seconds)) == ("long", pytest.approx(soundfile.info(tmp_path / "long.wav").duration))


@pytest.mark.parametrize("channel", [-1, 1])
def test_mfcc_of_stereo(same_as_kaldi, speech, tmp_path, channel):
    soundfile.write(tmp_path / "two.wav", speech[:32000].reshape(2, -1).T.astype(np.int16), 16000)
    (tmp_path / "wav.scp").write_text("two two.wav\n")
    same_as_kaldi(f"compute-mfcc-feats --dither=0 --channel={channel} scp:wav.scp")


def test_dither_gives_silence_the_cepstra_that_kaldi_gives(kaldi, tool, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(16000 * 40), 16000)
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    kaldi("compute-mfcc-feats scp:wav.scp ark:kaldi.ark")
    tool("compute-mfcc-feats", "scp:wav.scp", "ark:ours.ark")
    ours, theirs = load("ours.ark")["a"], load("kaldi.ark")["a"]
    np.testing.assert_allclose((ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0), 0, atol=0.15)
    np.testing.assert_allclose(ours.std(axis=0), theirs.std(axis=0), rtol=0.1)


def test_mfcc_refuses_another_rate_unless_allowed(tool, wavs, tmp_path):
    error = tool("compute-mfcc-feats", "--sample-frequency=8000", "scp:wav.scp", "ark:out", status=255).stderr
    assert "key long" in error and "--allow-downsample" in error and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command",
    [
        "apply-cmvn-sliding",
        "apply-cmvn-sliding --center --cmn-window=300",
        "apply-cmvn-sliding --center --cmn-window=101 --norm-vars",
        "apply-cmvn-sliding --cmn-window=20 --min-cmn-window=5 --norm-vars",
        "apply-cmvn-sliding --cmn-window=20",
        "add-deltas",
        "add-deltas --delta-order=3 --delta-window=3 --truncate=4",
        "add-deltas --delta-order=0",
        "compute-vad",
        "compute-vad --vad-frames-context=2 --vad-energy-threshold=5.5",
        "compute-vad --vad-frames-context=7 --vad-energy-mean-scale=0.6 --omit-unvoiced-utts",
        "compute-vad --vad-frames-context=7 --vad-proportion-threshold=0.2 --vad-energy-mean-scale=1",
        "subsample-feats --n=4 --offset=2",
        "subsample-feats --n=-3",
    ],
)
def test_streaming_tools(same_as_kaldi, feats, command):
    same_as_kaldi(f"{command} ark:feats.ark", 1e-4)


def test_select_voiced_frames(same_as_kaldi, kaldi, feats):
    kaldi("compute-vad ark:feats.ark ark:vad.ark")
    same_as_kaldi("select-voiced-frames ark:feats.ark ark:vad.ark", 0)


@pytest.mark.parametrize(("decisions", "message"), [("1 1", "each of its 1 frames"), ("0.5", "0 or 1")])
def test_select_voiced_frames_refuses_unfit_decisions(tool, feats, tmp_path, decisions, message):
    (tmp_path / "vad").write_text(f"u0001 [ {decisions} ]\n")
    assert message in tool("select-voiced-frames", "ark:feats.ark", "ark:vad", "ark:out", status=255).stderr


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("", ""), ("--n=5 --d=2 --p=4 --k=3", "--truncate=5 --delta-window=2 --block-shift=4 --num-blocks=3")],
)
def test_sdc_equals_add_deltas_sdc(kaldi, tool, feats, ours, theirs):
    kaldi(f"add-deltas-sdc {theirs} ark:feats.ark ark:kaldi.ark")
    tool("compute-sdc", *ours.split(), "ark:feats.ark", "ark:ours.ark")
    assert_tables_close("ours.ark", "kaldi.ark", 1e-5)


@pytest.mark.parametrize(
    ("name", "mfcc", "dynamics"),
    [
        ("lid", "", "add-deltas-sdc"),
        ("sid", "--frame-length=25 --num-ceps=20 --num-mel-bins=26 --high-freq=-50", "add-deltas --delta-order=1"),
    ],
)
def test_front_ends_equal_kaldis_chain(kaldi, tool, speech, tmp_path, name, mfcc, dynamics):
    soundfile.write(tmp_path / "a.wav", np.tile(speech, 12).astype(np.int16), 16000)  # longer than every block
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    kaldi(
        f"compute-mfcc-feats --dither=0 {TELEPHONE} {mfcc} scp:wav.scp ark:mfcc.ark && "
        "compute-vad --vad-energy-threshold=5.5 ark:mfcc.ark ark:kaldi.vad && "
        f"apply-cmvn-sliding --center --cmn-window=300 ark:mfcc.ark ark:- | {dynamics} ark:- ark:- | "
        "select-voiced-frames ark:- ark:kaldi.vad ark:- | "
        "apply-cmvn-sliding --center --cmn-window=100000 --norm-vars ark:- ark:kaldi.ark"
    )
    tool("extract-feats", f"--front-end={name}", "--dither=0", "--write-vad=ark:ours.vad", ".", "ark:ours.ark")
    assert_tables_close("ours.ark", "kaldi.ark")
    assert_tables_close("ours.vad", "kaldi.vad", 0)


def test_a_changed_front_end_equals_its_pipeline(tool, shell, wavs):
    shell(
        "compute-lpcc-feats --sample-frequency=8000 scp:wav.scp ark:lpcc.ark && "
        "apply-rasta ark:lpcc.ark ark:- | add-deltas --delta-order=1 ark:- ark:- | "
        "select-voiced-frames ark:- 'ark:compute-vad --vad-energy-threshold=5.5 ark:lpcc.ark ark:- |' ark:- | "
        "warp-feats ark:- ark:pipeline.ark"
    )
    flags = ["--front-end=lpcc", "--lpc-order=12", "--num-ceps=19", "--channel-norm=rasta", "--utterance-norm=warp"]
    assert "key short: no speech" in tool("extract-feats", *flags, "scp:wav.scp", "ark:ours.ark").stderr
    ours = load("ours.ark")["long"]
    np.testing.assert_allclose(ours, load("pipeline.ark")["long"], atol=1e-5)
    assert ours.max() == pytest.approx(special.ndtri(300.5 / 301))


def test_features_depend_on_neither_order_nor_threads(tool, wavs, tmp_path, monkeypatch):
    for name, keys, threads in [("first", "abc", "1"), ("second", "cba", "3")]:
        (tmp_path / "wav.scp").write_text("".join(f"{key} long.wav\n" for key in keys))
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        tool("extract-feats", "scp:wav.scp", f"ark:{name}")
    first, second = load("first"), load("second")
    assert all(np.array_equal(first[key], second[key]) for key in "abc")


def test_a_long_recording_is_never_in_memory(tool, speech, tmp_path):
    samples = np.tile(speech.astype(np.int16), 100)
    soundfile.write(tmp_path / "a.wav", samples, 16000)
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    tracemalloc.start()
    tool("extract-feats", "--dynamics=none", "scp:wav.scp", "ark:out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.nbytes * 0.75


def test_pool_feats(tool, feats, tmp_path):
    (tmp_path / "seg2utt").write_text("a u0009 u0002\nb lost u0009\nc lost\n")
    assert "lost" in tool("pool-feats", "seg2utt", "ark:feats.ark", "ark:out").stderr
    pooled = load("out")
    assert list(pooled) == ["a", "b"]
    np.testing.assert_array_equal(pooled["a"], np.vstack([feats["u0009"], feats["u0002"]]))
    np.testing.assert_array_equal(pooled["b"], feats["u0009"])


def test_an_omitted_unvoiced_utterance_is_counted_as_skipped(tool, tmp_path):
    (tmp_path / "feats").write_text("loud [ 30 ]\nquiet [ 0 ]\n")
    result = tool("compute-vad", "--omit-unvoiced-utts", "ark:feats", "ark,t:-")
    assert result.stdout.split() == ["loud", "[", "1", "]"] and "Done 1, skipped 1" in result.stderr
    tool("compute-vad", "--omit-unvoiced-utts", "--vad-energy-threshold=100", "ark:feats", "ark:out", status=255)
    assert not (tmp_path / "out").exists()
