import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.io import text

WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=8)


@given(
    st.dictionaries(WORDS, st.lists(WORDS, min_size=1, max_size=3, unique=True), max_size=5),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from([" ", "\t", "  \t", "\u00a0"]),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n \n", "\n\ufeff"]),
    st.sampled_from(["", "ark:", "ark,t:"]),
)
def test_lists_as_people_save_them(tmp_path, groups, bom, space, end, prefix):
    (tmp_path / "x").write_bytes((bom + end.join(space.join([key, *rest]) for key, rest in groups.items())).encode())
    assert text.read_lists(f"{prefix}{tmp_path}/x") == groups


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a x\n\nb\n", "line 3: expected two fields"),
        (b"a x y\n", "line 1: expected two fields"),
        (b"a x\na x\n", "line 2: duplicate key 'a', first on line 1"),
        ("a x\n".encode("utf-16"), "UTF-8"),
        ("a x\n".encode("utf-16-le"), "UTF-8"),
        ("é x\n".encode("latin-1"), "UTF-8"),
        (b"a " + b"x" * 200, "longer than"),
    ],
)
def test_broken_lists_name_their_cause(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(text, "MAX_LINE_CHARACTERS", 100)
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        text.read_map(str(tmp_path / "x"))
