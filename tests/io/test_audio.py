import contextlib
import io
import shutil
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.io.audio import cut, open_file, read_audio, write_wav
from lidtools.io.audio_formats import decode

RATE = 8000
TIME = np.arange(3 * RATE) / RATE
SOUND = np.rint(9000 * np.sin(2 * np.pi * (200 + 40 * TIME) * TIME))

# format, subtype, the least signal-to-noise ratio in dB
FORMATS = [
    *[("WAV", subtype, 200) for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")],
    *[(format, "PCM_16", 200) for format in ("WAVEX", "FLAC", "NIST", "AIFF", "AU", "RF64", "W64")],
    *[("WAV", subtype, 20) for subtype in ("PCM_U8", "ULAW", "ALAW", "IMA_ADPCM")],
    ("WAV", "GSM610", 10),
    ("NIST", "ULAW", 20),
    ("MP3", "MPEG_LAYER_III", 15),
    ("OGG", "VORBIS", 15),
    ("OGG", "OPUS", 15),
]


def encode(format="WAV", subtype="PCM_16", samples=SOUND, rate=RATE):
    stream = io.BytesIO()
    soundfile.write(stream, samples / 32768, rate, subtype, format=format)
    return stream.getvalue()


def samples_of(data):
    return cut(decode(io.BytesIO(data)))[:]


def with_length(wav, size):
    place = wav.index(b"data") + 4
    return wav[:4] + struct.pack("<I", size) + wav[8:place] + struct.pack("<I", size) + wav[place + 4 :]


@pytest.mark.parametrize(("format", "subtype", "snr"), FORMATS)
def test_every_format_decodes_to_int16_scale(format, subtype, snr):
    error = samples_of(encode(format, subtype))[: len(SOUND)] - SOUND
    assert np.sum(error**2) <= np.sum(SOUND**2) * 10 ** (-snr / 10)


@pytest.mark.parametrize("share", [0.002, 0.5, 0.99])
@pytest.mark.parametrize(("format", "subtype", "snr"), FORMATS)
def test_truncated_audio_is_an_error(format, subtype, snr, share):
    data = encode(format, subtype)
    with pytest.raises(InputError):
        samples_of(data[: int(share * len(data))])


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT", "ULAW"])
def test_placeholder_length(subtype, size):
    wav = encode("WAV", subtype)
    np.testing.assert_array_equal(samples_of(with_length(wav, size)), samples_of(wav))


def test_flac_of_unknown_length():
    flac = bytearray(encode("FLAC"))
    flac[22:26] = bytes(4)
    np.testing.assert_array_equal(samples_of(flac), SOUND)


def test_sphere_as_sox_pipes_it_and_as_old_corpora_spell_it():
    sphere = encode("NIST", "ULAW")
    head, body = sphere[:1024], sphere[1024:]
    for old, new in [(b"sample_count -i 24000\n", b""), (b"-s4 ulaw", b"-s6 mu-law\nsample_byte_format -s6 mu-law")]:
        assert old in head
        changed = head.replace(old, new).ljust(1024)[:1024] + body
        np.testing.assert_array_equal(samples_of(changed), soundfile.read(io.BytesIO(sphere), dtype="int16")[0])


def test_variable_rate_mp3_without_a_header_is_read_to_its_end():
    mp3 = encode("MP3", "MPEG_LAYER_III", np.r_[np.random.default_rng(0).normal(0, 5000, 2000), SOUND, 0 * SOUND])
    assert len(samples_of(mp3[mp3.index(mp3[:2], 150) :])) >= 2000 + 2 * len(SOUND)


@pytest.mark.parametrize("kind", [("MP3", "MPEG_LAYER_III"), ("OGG", "OPUS"), ("OGG", "VORBIS")])
def test_joined_files_are_not_taken_for_their_first(kind):
    with pytest.raises(InputError, match="joined"):
        samples_of(encode(*kind) + encode(*kind, np.tile(SOUND, 3)))


def test_chunks_after_the_samples_are_not_audio():
    np.testing.assert_array_equal(samples_of(encode() + b"LIST\4\0\0\0INFO"), SOUND)


def test_sphere_equals_sox_or_its_twin(shared, need):
    need(shutil.which("sox"), "sox is not installed")
    files = sorted((shared / "reference/sphere").glob("*.sph"))
    assert len(files) >= 7
    for path in files:
        twin = path.with_suffix(".wav")
        data = (twin if twin.exists() else path).read_bytes()
        # Sox misplaces the samples unless the header's second line is 8 bytes long, and has no A-law inside SPHERE.
        if data.startswith(b"NIST_1A\n1024"):
            data = b"NIST_1A\n   " + data[8:1021] + data[1024:]
        form = ["wav"] if twin.exists() else ["al", "-r", "8000"] if "alaw" in path.name else ["sph"]
        data = data[1024:] if "al" in form else data
        command = ["sox", "-t", *form, "-", "-t", "s16", "-L", "-"]
        sox = subprocess.run(command, input=data, capture_output=True, check=True)
        expected = np.frombuffer(sox.stdout, "<i2")
        recording = open_file(path)
        np.testing.assert_array_equal(recording.read(0, recording.length).ravel(), expected, err_msg=path.name)
        with pytest.raises(InputError):
            samples_of(path.read_bytes()[:-100])


def test_channels_and_times(tmp_path):
    (path := tmp_path / "stereo.wav").write_bytes(encode(samples=np.stack([SOUND, 0 * SOUND], axis=1)))
    np.testing.assert_array_equal(read_audio(path).samples, SOUND / 2)
    assert not read_audio(path, channel=1).samples.any()
    recording = open_file(path)
    np.testing.assert_array_equal(cut(recording, 0, 1, 2)[10:20], SOUND[RATE + 10 : RATE + 20])
    assert len(cut(recording, 0, 1, -1)) == len(cut(recording, 0, 1, 3.4)) == 2 * RATE
    for channel, start, end in [(2, 0, -1), (0, 0, 3.6), (0, 3.1, -1)]:
        with pytest.raises(InputError):
            cut(recording, channel, start, end)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "nothing"),
        (b"hello, world", "hello"),
        (encode("WAV", "FLOAT", SOUND * np.nan), "NaN"),
        (encode(rate=5), "rate"),
    ],
    ids=["empty", "text", "nan", "rate"],
)
def test_errors_name_the_file_and_the_cause(tmp_path, data, message):
    (path := tmp_path / "bad.wav").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.wav.*{message}"):
        read_audio(path)


def test_written_wav_is_rounded_and_clipped():
    write_wav(stream := io.BytesIO(), np.array([0.6, -1e6, 1e6]), RATE)
    stream.seek(0)
    assert soundfile.read(stream, dtype="int16")[0].tolist() == [1, -32768, 32767]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(FORMATS[:9]), st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=4))
def test_damaged_headers_give_finite_samples_or_an_input_error(format, damage):
    data = bytearray(encode(*format[:2], SOUND[:800]))
    for place, value in damage.items():
        data[place] = value
    with contextlib.suppress(InputError):
        assert np.isfinite(samples_of(data)).all()
