"""Small corpora of made-up languages, and models trained on them once."""

import pytest

from lidtools.systems.options import LanguageOptions
from lidtools.systems.train_language import train_lid
from tests.pipelines.conftest import LANGUAGES, record, speak


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """train/LANG/*.wav for five languages, and test/LANG/*.wav for those and a sixth."""
    folder = tmp_path_factory.mktemp("speech")
    for language in LANGUAGES:
        for speaker in range(0 if language != LANGUAGES[-1] else 6, 9):
            record(
                folder / ("train" if speaker < 6 else "test") / language / f"{speaker}.wav", speak(language, speaker)
            )
    return folder


@pytest.fixture(scope="session")
def language_model(speech):
    train_lid(speech / "train", LanguageOptions(num_gauss=8)).save(speech / "model")
    return speech / "model"
