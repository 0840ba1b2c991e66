"""Models that a released version wrote keep opening. stored/N holds one of each kind, trained on generated data.

If a change to a stored class fails here, raise its VERSION and migrate the old form. Never rewrite these files.
"""

import json
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import lidtools
from lidtools.io.codecs import ARRAY
from lidtools.io.gmm import read_gmm
from lidtools.io.models import read_model, write_model
from lidtools.io.tables import read_table
from tests.pipelines.conftest import record, speak

STORED = Path(__file__).parent / "stored/1"
FILES = sorted([*STORED.glob("*.mdl"), *STORED.glob("*/model.ark"), STORED / "fr.voice"])


@pytest.fixture(scope="module")
def kinds():
    """The class of each kind."""
    modules = [import_module(module.name) for module in pkgutil.walk_packages(lidtools.__path__, "lidtools.")]
    return {
        item.KIND: item
        for module in modules
        for item in vars(module).values()
        if isinstance(item, type) and item.__module__ == module.__name__ and "KIND" in vars(item)
    }


def kind_of(path):
    return re.match(rb"lidtools:([\w-]+):", path.read_bytes())[1].decode()


def test_every_kind_has_a_stored_example(kinds):
    assert set(map(kind_of, FILES)) == set(kinds)


@pytest.mark.parametrize("path", FILES, ids=kind_of)
def test_it_opens_whole(kinds, path, tmp_path):
    write_model(str(tmp_path / "again"), read_model(str(path), kinds[kind_of(path)], read_gmm(str(STORED / "ubm.gmm"))))
    again = dict(read_table(f"ark:{tmp_path}/again", ARRAY))
    for name, array in read_table(f"ark:{path}", ARRAY):
        if not name.startswith("lidtools:"):
            np.testing.assert_array_equal(again[name], array)


def test_whole_systems_answer_as_they_did_when_stored(tool, tmp_path):
    record(tmp_path / "x.wav", speak("fr", 20))
    answer = json.loads(tool("identify", "--json", STORED / "language", "x.wav").stdout)
    assert (answer["language"], answer["probability"]) == ("fr", pytest.approx(0.99909, abs=1e-4))
    verdict = json.loads(tool("verify", "--json", STORED / "speaker", STORED / "fr.voice", "x.wav").stdout)
    assert verdict["llr"] == pytest.approx(-1.935, abs=0.02)
