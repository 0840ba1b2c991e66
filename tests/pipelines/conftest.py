"""Made-up languages: each strings together its own vowels, and each speaker colours them."""

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

RATE = 8000
LANGUAGES = ("de", "en", "fr", "sv", "tr", "it")


def speak(language, speaker, seconds=2.5):
    vowels = np.random.default_rng(LANGUAGES.index(language)).uniform([250, 900], [850, 3000], (3, 2))
    rng = np.random.default_rng([LANGUAGES.index(language), speaker])
    pitch, stretch, tilt = rng.integers(40, 80), rng.uniform(0.97, 1.03), rng.uniform(-0.5, 0.5)
    pieces = []
    for syllable in range(int(seconds * 10)):
        sound = (np.arange(RATE // 10) % pitch == 0) + rng.normal(size=RATE // 10) / 30
        for formant in vowels[syllable % 3] * stretch:
            sound = lfilter([1], [1, -1.9 * np.cos(2 * np.pi * formant / RATE), 0.9], sound)
        pieces.append(sound / sound.std() * rng.uniform(0.02, 0.1))
    return lfilter([1, tilt], [1], np.concatenate(pieces)).clip(-1, 1)


def record(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)


@pytest.fixture
def language_folders(tmp_path):
    """train/LANG/*.wav and test/LANG/*.wav in tmp_path."""
    for language in LANGUAGES[:5]:
        for speaker in range(9):
            record(
                tmp_path / ("train" if speaker < 6 else "test") / language / f"{speaker}.wav", speak(language, speaker)
            )


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """lid12's two corpora in miniature: five targets, one language out of set, and one silent test."""
    folder = tmp_path_factory.mktemp("my corpora")
    for language in LANGUAGES:
        for video in range(6):
            record(folder / "voxlingua107" / language / f"v{language}{video}__U__S0.wav", speak(language, video))
        rows = ["client_id\tpath\tsentence"]
        for speaker in range(10, 16):
            name = f"cv_{language}_{speaker}"
            samples = speak(language, speaker) * (name != "cv_de_10")
            record(folder / "commonvoice" / language / "clips" / f"{name}.flac", samples)
            rows.append(f'{language}{speaker}\t{name}.mp3\tA "sentence')
        (folder / "commonvoice" / language / "validated.tsv").write_text("\n".join(rows))
    return folder
