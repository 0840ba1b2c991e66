from dataclasses import dataclass
from typing import ClassVar

import kaldiio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import read_gmm, write_gmm
from lidtools.io.models import read_model, write_model


@dataclass(frozen=True)
class Part:
    values: np.ndarray
    scale: float | None


@dataclass(frozen=True)
class Whole:
    KIND: ClassVar[str] = "whole"
    names: tuple[str, ...]
    parts: tuple[Part, ...]
    extra: Part | None = None


class Other(Whole):
    KIND = "other"


class Later(Whole):
    VERSION = 2


RNG = np.random.default_rng(0)
ARRAYS = [RNG.normal(size=(2, 3, 4)).astype("f4"), np.array([2**40 + 1, -3]), np.zeros((0, 5)), np.array([True])]
MODEL = Whole(("a b", "語"), tuple(Part(array, None) for array in ARRAYS), Part(RNG.normal(size=3), 0.1))


@pytest.fixture
def path(tmp_path):
    write_model(str(tmp_path / "model"), MODEL)
    return str(tmp_path / "model")


def assert_is_model(found):
    assert found.names == MODEL.names
    for ours, expected in zip((*found.parts, found.extra), (*MODEL.parts, MODEL.extra), strict=True):
        assert ours.scale == expected.scale
        np.testing.assert_array_equal(ours.values, expected.values, strict=True)


def test_round_trip(path):
    assert_is_model(read_model(f"cat {path} |", (Other, Whole)))


def test_kaldi_and_kaldiio_read_it(path, kaldi):
    kaldi(f"copy-matrix ark:{path} ark:copy")
    np.testing.assert_array_equal(dict(kaldiio.load_ark(path))["extra.values"][0], MODEL.extra.values)


def test_another_kind_or_version_is_refused_by_name(path):
    with pytest.raises(InputError, match="kind other, found one of kind whole"):
        read_model(path, Other)
    with pytest.raises(InputError, match="version 1"):
        read_model(path, Later)


def test_another_ubm_is_refused_but_not_a_text_copy(path):
    ubm = DiagGmm(np.full(4, 0.25), RNG.normal(size=(4, 3)), RNG.uniform(0.5, 2, (4, 3)))
    write_model(path, MODEL, ubm)
    write_gmm(f"{path}.ubm", ubm, binary=False)
    assert_is_model(read_model(path, Whole, read_gmm(f"{path}.ubm")))
    with pytest.raises(InputError, match="different UBM"):
        read_model(path, Whole, DiagGmm(ubm.weights, ubm.means + 0.01, ubm.variances))


@given(st.data())
def test_a_cut_or_changed_byte_never_gives_another_model(path, data):
    with open(path, "rb") as file:
        stored = bytearray(file.read())
    at = data.draw(st.integers(0, len(stored) - 1))
    stored[at:] = data.draw(st.sampled_from([b"", bytes([stored[at] ^ 0x55]) + stored[at + 1 :]]))
    with open(f"{path}.bad", "wb") as file:
        file.write(stored)
    try:
        found = read_model(f"{path}.bad", Whole)
    except InputError:
        return
    assert_is_model(found)
