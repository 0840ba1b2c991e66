import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidtools.diarize.turns import Turn
from lidtools.errors import InputError
from lidtools.io.datadir import Segment
from lidtools.io.rttm import read_rttm, rttm_lines, turn_segments

LINE = "SPEAKER call 1 1.5 2.25 <NA> <NA> anna <NA> <NA>"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "x.rttm").write_bytes(text.encode())
        return read_rttm(str(tmp_path / "x.rttm"))

    return read


def test_reads_speaker_lines_as_people_save_them(read):
    text = "\ufeff;; note\r\nSPKR-INFO call 1 <NA> <NA> <NA> unknown anna <NA>\r\n\r\n" + LINE.replace(" ", "\t")
    text += "\r\nspeaker call 1 0 1 <NA> <NA> José <NA>"
    assert read(text) == {"call": [Turn(0, 1, "José"), Turn(1.5, 3.75, "anna")]}


@pytest.mark.parametrize(
    ("old", "new"),
    [("1.5", "1,5"), ("1.5", "nan"), ("2.25", "-1"), ("SPEAKER", "SPEKAER"), ("anna", "<NA>"), ("anna", "an na")],
)
def test_a_broken_line_is_named(read, old, new):
    with pytest.raises(InputError, match="line 2: expected 'SPEAKER file"):
        read(f"{LINE}\n{LINE.replace(old, new)}\n")


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**4), st.sampled_from("ab")), min_size=1))
def test_what_is_written_is_read_back(read, eighths):
    turns = sorted(Turn(start / 8, (start + length) / 8, name) for start, length, name in eighths)
    assert read(rttm_lines("call", turns)) == {"call": turns}


@given(st.integers(0, 9), st.text(st.characters(codec="utf-8"), max_size=6))
def test_any_field_is_read_or_refused(read, column, word):
    fields = LINE.split()
    fields[column] = word
    try:
        calls = read(" ".join(fields))
    except InputError as error:
        assert "line " in str(error)
    else:
        assert all(0 <= turn.start <= turn.end for turns in calls.values() for turn in turns)


def test_segments_count_from_the_start_of_the_recording():
    assert list(turn_segments("part", Segment("tape", 60, 90, 1), [Turn(1.5, 3, "2")])) == [
        ("part-2-0000150", "part-2", "tape 61.500 63.000 1")
    ]
