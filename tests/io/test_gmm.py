import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.gmm.em import Accumulators
from lidtools.gmm.model import DiagGmm
from lidtools.io.gmm import SELECTION, read_accumulators, read_gmm, write_accumulators, write_gmm

GMM = DiagGmm([0.25, 0.75], [[1, -2], [0, 3]], [[0.5, 1], [2, 4]])
ACCS = Accumulators(np.arange(10.0).reshape(2, 5), 2)
FORMS = [(write_gmm, read_gmm, GMM), (write_accumulators, read_accumulators, ACCS)]


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(("write", "read", "value"), FORMS)
def test_a_whole_file_comes_back_and_every_truncation_is_refused(tmp_path, write, read, value, binary):
    path = tmp_path / "file"
    write(str(path), value, binary)
    np.testing.assert_equal(vars(read(str(path))), vars(value))
    data = path.read_bytes().rstrip()
    for size in range(len(data)):
        path.write_bytes(data[:size])
        with pytest.raises(InputError):
            read(str(path))


@given(st.sampled_from(FORMS), st.booleans(), st.integers(0, 999), st.integers(0, 255))
def test_a_changed_byte_raises_nothing_but_input_errors(tmp_path, form, binary, place, byte):
    (write, read, value), path = form, tmp_path / "file"
    write(str(path), value, binary)
    data = bytearray(path.read_bytes())
    data[place % len(data)] = byte
    path.write_bytes(data)
    try:
        assert read(str(path)).dim == 2
    except InputError as error:
        assert str(path) in str(error)


def test_a_typed_model_without_gconsts(tmp_path):
    text = "\ufeff<DiagGMM>\r\n<WEIGHTS> [ 1 ]\r\n<MEANS_INVVARS> [ 2 4 ]\r\n<INV_VARS>\t[ 2 2 ]\r\n</DiagGMM>"
    (tmp_path / "gmm").write_bytes(text.encode())
    assert read_gmm(str(tmp_path / "gmm")).means.tolist() == [[1, 2]]


@given(st.lists(st.lists(st.integers(0, 2047), min_size=1, max_size=3), max_size=30), st.booleans(), st.integers(1, 99))
def test_ragged_selections_come_back_through_any_buffer(rows, binary, buffer_size):
    width = max(map(len, rows), default=1)
    selection = np.array([row + [-1] * (width - len(row)) for row in rows], np.int32).reshape(-1, width)
    SELECTION.write(output := io.BytesIO(), selection, binary)
    stream = io.BufferedReader(io.BytesIO(output.getvalue() + b"next"), buffer_size)
    np.testing.assert_array_equal(SELECTION.read(stream), selection)
    assert stream.read().strip() == b"next"


@pytest.mark.parametrize("text", [b"1 2\n", b"1 ; ; \n", b"1 -1 ;\n", b"1 x ;\n", b"99999999999 ;\n", b"[ 1 2 ]\n"])
def test_bad_selections_are_refused(text):
    with pytest.raises(InputError, match="Gaussian indices"):
        SELECTION.read(io.BufferedReader(io.BytesIO(text)))
