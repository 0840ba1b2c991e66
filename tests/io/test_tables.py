import io
import os
import pickle
import struct

import kaldiio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lidtools.errors import InputError, UsageError
from lidtools.io.codecs import INTEGER, MATRIX, REAL, VECTOR
from lidtools.io.lookup import TableLookup, open_lookup
from lidtools.io.specifiers import parse_rspecifier, parse_wspecifier
from lidtools.io.tables import read_table, write_table

RNG = np.random.default_rng(0)
TABLE = {key: RNG.normal(size=(rows, 3)).astype("f4") for key, rows in [("a", 12), ("b", 1), ("ü", 30)]}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(wspecifier, table=TABLE, codec=MATRIX):
    with write_table(wspecifier, codec) as writer:
        for key, value in table.items():
            writer.write(key, value)


def assert_same(found, expected=TABLE, atol=1e-6):
    assert list(found) == list(expected)
    for key in expected:
        np.testing.assert_allclose(found[key], expected[key], atol=atol)


@pytest.mark.parametrize(
    ("wspecifier", "rspecifier"),
    [
        ("ark:x", "ark,s,cs,o,bg:x"),
        ("ark,t,f:x", "ark:x"),
        ("ark,scp:with space.ark,x.scp", "scp:x.scp"),
        ("ark,scp,t:x.ark,x.scp", "scp,s:cat x.scp |"),
        ("ark:| gzip > x.gz", "ark:gunzip -c x.gz |"),
    ],
)
def test_every_specifier_round_trips(wspecifier, rspecifier):
    save(wspecifier)
    assert_same(dict(read_table(rspecifier)))


def test_script_of_output_files(tmp_path):
    (tmp_path / "out.scp").write_text("a 1.mat\nb | cat > 2.mat\nü 3.mat\n")
    save("scp:out.scp")
    (tmp_path / "in.scp").write_text("a 1.mat\nb cat 2.mat |\nü 3.mat\n")
    assert_same(dict(read_table("scp:in.scp")))


@pytest.mark.parametrize("form", ["ark", "ark,t"])
def test_kaldiio_reads_our_tables(form):
    for table, codec in [(TABLE | {"z": np.array([[0, 0.5]])}, MATRIX), ({"v": np.array([0, 0.5])}, VECTOR)]:
        save(f"{form},scp:x.ark,x.scp", table, codec)
        assert_same(dict(kaldiio.load_ark("x.ark")), table)
        assert_same(dict(kaldiio.load_scp("x.scp")), table)


@pytest.mark.parametrize("method", range(1, 8))
def test_compression_agrees_with_kaldi_both_ways(kaldi, method):
    save("ark:x", {key: np.abs(value) / 4 * (1 if method == 7 else 200) for key, value in TABLE.items()})
    flags = f"--compress --compression-method={method}"
    kaldi(f"copy-feats {flags} ark:x ark:theirs; copy-feats ark:theirs ark:expected")
    kaldi(f"lidtools copy-feats {flags} ark:x ark:- | copy-feats ark:- ark:ours")
    for name in ("theirs", "ours"):
        assert_same(dict(read_table(f"ark:{name}")), dict(read_table("ark:expected")), atol=1e-3)


def test_ranges_lengths_and_single_files_agree_with_kaldi(kaldi, tmp_path):
    save("ark,scp:x.ark,x.scp")
    location = (tmp_path / "x.scp").read_text().split()[1]
    (tmp_path / "r.scp").write_text(f"p {location}[2:5]\nq {location}[:,1:2]\nr {location}[10:14,0:0]\n")
    for prefix, name in (("", "theirs"), ("lidtools", "ours")):
        kaldi(f"{prefix} copy-feats --write-num-frames=ark:{name}.n scp:r.scp ark:{name}")
        kaldi(f"{prefix} copy-feats {location} {name}.mat")
    for suffix in ("", ".n", ".mat"):
        assert (tmp_path / f"ours{suffix}").read_bytes() == (tmp_path / f"theirs{suffix}").read_bytes()
    assert dict(read_table("ark:theirs.n", INTEGER)) == {"p": 4, "q": 12, "r": 2}


@pytest.mark.parametrize("kind", ["htk", "sphinx"])
def test_foreign_features_agree_with_kaldi(kaldi, tmp_path, kind):
    frames = RNG.normal(size=(5, 13))
    header = struct.pack(">iihh", 5, 100000, 52, 9) if kind == "htk" else struct.pack(">i", 65)
    (tmp_path / "x").write_bytes(header + frames.astype(">f4").tobytes())
    (tmp_path / "x.scp").write_text("a x\n")
    for prefix in ("", "lidtools"):
        kaldi(f"{prefix} copy-feats --{kind}-in scp:x.scp ark:out")
        assert_same(dict(read_table("ark:out")), {"a": frames})


def test_text_as_people_type_it(tmp_path):
    (tmp_path / "x").write_bytes(b"\xef\xbb\xbfa\t[\r\n 0\t0.5\r\n\r\n 1e1 -2]\r\n\r\nb [1 2]")
    assert_same(dict(read_table("ark:x")), {"a": [[0, 0.5], [10, -2]], "b": [[1, 2]]})


def test_doubles_and_numbers():
    kaldiio.save_ark("x", {key: value.astype("f8") for key, value in TABLE.items()})
    assert_same(dict(read_table("ark:x")))
    for form in ("ark", "ark,t"):
        save(f"{form}:x", {"a": -1.5, "b": 2}, REAL)
        assert dict(read_table("ark:x", REAL)) == {"a": -1.5, "b": 2}


def entry(tag, *sizes):
    return b"a \0B" + tag + b"".join(struct.pack("<bi", 4, size) for size in sizes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (entry(b"FM ", 2, 2) + bytes(15), "key a: truncated"),
        (entry(b"FM ", 2**31 - 1, 2**31 - 1), "limit"),
        (entry(b"FM ", -1, 2), "damaged"),
        (entry(b"FV ", 1) + bytes(4), "expected a matrix, found a vector"),
        (entry(b"XY ", 1), "found the tag 'XY'"),
        (b"a PKL" + pickle.dumps([1]), "expected a matrix"),
        (b"a [\n 1 nan\n ]", "key a: .*NaN.* row 0, column 1"),
        (b"a [\n 1 2\n 3 ]", "rows"),
        (b"a [\n 1 2\n", "truncated"),
        (b"a [ 1,5 ]", "expected numbers"),
        (b"a [ 1 ]\nb [ 1 ]\na [ 1 ]", "duplicate key a"),
        (b"\0B<DiagGMM> ", "expected a table"),
        (b"a" * 5000, "limit"),
    ],
)
def test_broken_archives_name_their_cause(tmp_path, data, cause):
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        list(read_table("ark:x"))


def test_a_broken_promise_of_order_is_an_error_even_for_a_lookup():
    save("ark:x", dict(reversed(TABLE.items())))
    with pytest.raises(InputError, match="promised sorted"), open_lookup("ark,s,cs:x") as table:
        table.get("ü")


@pytest.mark.parametrize("command", ["false |", "no-such-command | cat |", "cat x; exit 3 |", "head -c 30 x; exit 3 |"])
def test_a_failed_command_is_an_error(command):
    save("ark:x")
    with pytest.raises(InputError, match="failed with status"):
        list(read_table(f"ark:{command}"))


def test_head_may_cut_a_pipeline_short():
    assert list(dict(read_table("ark:yes 'a [ 1 ]' | head -n 1 |"))) == ["a"]


def test_a_failed_output_command_is_an_error():
    with pytest.raises(InputError, match="failed with status 3"):
        save("ark:| exit 3", {"a": np.zeros((1000, 1000))})


def test_permissive_reading_names_what_it_passes_over(tool, tmp_path):
    save("ark,scp:x.ark,x.scp")
    with (tmp_path / "x.scp").open("a") as script:
        script.write("gone nowhere.ark:5\n")
    assert "key gone: cannot read nowhere.ark" in tool("copy-feats", "scp:x.scp", "ark:out", status=255).stderr
    assert not (tmp_path / "out").exists()
    for words in (["scp,p:x.scp"], ["--max-errors=1", "scp:x.scp"]):
        assert "Done 3, skipped 1" in tool("copy-feats", *words, "ark:out").stderr
        assert_same(dict(read_table("ark:out")))


def test_a_failed_write_keeps_the_old_file_and_a_good_one_its_link_and_mode(tmp_path):
    save("ark:real")
    os.chmod("real", 0o600)
    os.symlink("real", "link")
    with pytest.raises(InputError, match="writing key b"):
        save("ark,scp:link,x.scp", {"a": np.ones((1, 1)), "b": np.full((1, 1), np.inf)})
    assert sorted(os.listdir()) == ["link", "real"]
    save("ark:link", dict(read_table("ark:link")))
    assert os.path.islink("link") and os.stat("real").st_mode & 0o777 == 0o600
    assert_same(dict(read_table("ark:real")))


@pytest.mark.parametrize("source", ["ark:x.ark", "ark:cat x.ark |", "scp:x.scp"])
def test_lookup_in_any_order_with_repeats(source):
    save("ark,scp:x.ark,x.scp")
    wanted = ["b", "a", "missing", "b", "ü", "a"]
    with open_lookup(source) as table:
        table.plan(wanted)
        for key in wanted:
            np.testing.assert_array_equal(table.get(key), TABLE.get(key))


@given(
    arrays("f4", array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1e6, 1e6, width=32)),
    st.booleans(),
    st.data(),
)
def test_any_matrix_round_trips_and_any_cut_is_noticed(matrix, binary, data):
    stream = io.BytesIO()
    MATRIX.write(stream, matrix, binary)
    whole = stream.getvalue()
    np.testing.assert_allclose(MATRIX.read(io.BufferedReader(io.BytesIO(whole))), matrix, rtol=1e-6, atol=1e-38)
    cut = data.draw(st.integers(0, len(whole) - (1 if binary else 2)))
    with pytest.raises(InputError):
        MATRIX.read(io.BufferedReader(io.BytesIO(whole[:cut])))


@pytest.mark.parametrize("specifier", ["x.ark", "ark,z:x", "scp,ark:a,b", "ark,scp:a", "ark,scp:-,a"])
def test_bad_specifiers(specifier):
    for parse in (parse_rspecifier, parse_wspecifier):
        with pytest.raises(UsageError):
            parse(specifier)


def test_a_matrix_larger_than_one_read_arrives_whole():
    large = {"a": np.arange(5 << 20, dtype="f4").reshape(-1, 4)}
    save("ark:x", large)
    assert_same(dict(read_table("ark:cat x |")), large)
    with pytest.raises(InputError, match="truncated"):
        list(read_table("ark:head -c -1 x |"))


def test_compression_refuses_a_range_that_it_cannot_hold(tool):
    save("ark:x", {"a": np.array([[-2e38, 2e38]])})
    assert "compressed" in tool("copy-feats", "--compress", "ark:x", "ark:y", status=255).stderr


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_huge_values_pass_and_hide_no_value_that_is_not_finite(tmp_path, value):
    matrix = np.full((40, 3), np.finfo("f4").max, "f4")
    with write_table(f"ark:{tmp_path}/a") as table:
        table.write("huge", matrix)
        broken = matrix.copy()
        broken[38, 1] = value
        with pytest.raises(InputError, match="row 38, column 1"), write_table(f"ark:{tmp_path}/b") as other:
            other.write("broken", broken)
    np.testing.assert_array_equal(dict(read_table(f"ark:{tmp_path}/a"))["huge"], matrix)


def test_a_sorted_pipe_is_not_spooled_for_a_missing_or_an_extra_key(monkeypatch):
    with write_table("ark:x.ark") as table:
        for key in "bcdefg":
            table.write(key, np.full((1, 1), ord(key)))
    set_aside, spooled = TableLookup._set_aside, []
    monkeypatch.setattr(TableLookup, "_set_aside", lambda *call: (spooled.append(call[1]), set_aside(*call)))
    with open_lookup("ark,s,cs:cat x.ark |") as table:
        assert table.get("a") is None
        assert [table.get(key).item() for key in "bcf"] == list(b"bcf")
        with pytest.raises(InputError, match=r"'cs' .* key d"):
            table.get("d")
    assert spooled == ["b"]
