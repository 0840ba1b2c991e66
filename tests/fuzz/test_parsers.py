"""The fuzz targets under seeded mutations. fuzz.py searches far longer, guided by coverage."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS, accepted

SPLICES = [
    b"",
    b" ",
    b"\n",
    b"\0",
    b"-1",
    b"nan",
    b"1e999",
    b"9" * 20,
    b"\xff\xff\xff\x7f",
    "²".encode(),
    b"\xef\xbb\xbf",
]
edits = st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SPLICES) | st.binary(max_size=4))


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    target, path = TARGETS[name], tmp_path / "input"
    seeds = list(target.seeds(path))
    assert all(accepted(target, path, seed) for seed in seeds)

    @settings(max_examples=100)
    @given(st.sampled_from(seeds), st.lists(edits, min_size=1, max_size=3))
    def raises_only_input_errors(data, changes):
        for place, length, splice in changes:
            start = int(place * len(data))
            data = data[:start] + splice + data[start + length :]
        accepted(target, path, data)

    raises_only_input_errors()
