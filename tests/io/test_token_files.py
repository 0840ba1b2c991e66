import contextlib
import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lidtools.errors import InputError, NothingToDoError
from lidtools.io import lattices
from lidtools.io.ctm import read_ctm, read_text
from lidtools.io.lattices import LATTICE_CODECS
from lidtools.io.ngram_counts import NGRAM_COUNTS
from lidtools.io.sparse import ANY_VECTOR
from lidtools.io.tables import read_table, write_table
from lidtools.tokens.counts import count_lattice, count_string
from lidtools.tokens.lattice import TimedToken
from lidtools.tokens.options import CountOptions
from lidtools.tokens.sparse import SparseVector

KALDI = "\n0\t1\t7\t0.5,1,3_3_4\n0\t1\t8\t1.5,2,\n1\t2\t0\n2\t3\t9\t0,3,\n2\t5,1,\n3\n\n"
PLAIN = (
    "\r\n0 1 3 7 0.5,1\r\n0 1 3 8 1.5,2\r\n1 2 4 0\r\n2 3 5 9 0,3\r\n2 4 1 1\r\n2 5,1\r\n4 Infinity,Infinity\r\n3\r\n"
)
ON_NODES = """# words on nodes
VERSION=1.0 lmscale=9.5
N=6 L=7
I=0 W=!NULL
I=1 t=0.1 W=7
I=2 W=8 v=1
I=3 W=!NULL
I=4 W=9
I=5 W=!SENT_END
J=0 S=0 E=1 a=-1 l=-0.5
J=1 S=0 E=2 a=-2 l=-1.5
J=2 S=1 E=3
J=3 S=2 E=3
J=4 S=3 E=4 a=-3
J=5 S=3 E=5 a=-1 l=-5
J=6 S=4 E=5
"""
ON_LINKS = f"""base=10 lmscale=2 wdpenalty={-2 / math.log(10)}
NODES=3 LINKS=4
I=0
I=1
I=2
J=0 START=2 END=1 WORD="7" acoustic={-1 / math.log(10)} language={0.5 / math.log(10)}
J=1 S=2 E=1 W=\\070 a={-2 / math.log(10)} l={-0.5 / math.log(10)}
J=2 S=1 E=0 W=9 a={-3 / math.log(10)} l={1 / math.log(10)}
J=3 S=1 E=0 W=!NULL a={-1 / math.log(10)} l={-5 / math.log(10)}
"""
SAMPLES = [("kaldi", KALDI), ("kaldi", PLAIN), ("slf", ON_NODES), ("slf", ON_LINKS)]


def parse(codec, data):
    return codec.read(io.BufferedReader(io.BytesIO(data)))


def encode(codec, value, binary):
    stream = io.BytesIO()
    codec.write(stream, value, binary)
    return stream.getvalue()


def unigrams(lattice):
    counts = count_lattice(lattice, CountOptions(order=1, acoustic_scale=1))
    return {counts.tokens[token]: count for (token,), count in zip(counts.ngrams, counts.counts, strict=True)}


@pytest.mark.parametrize(("form", "text"), SAMPLES)
def test_every_spelling_of_a_lattice_gives_the_same_posteriors(form, text):
    expected = {"7": 1 / (1 + math.exp(-2)), "8": 1 / (1 + math.exp(2)), "9": 1 / (1 + math.exp(-3))}
    lattice = parse(LATTICE_CODECS[form], text.encode())
    assert unigrams(lattice) == pytest.approx(expected)
    for codec in LATTICE_CODECS.values():
        assert unigrams(parse(codec, encode(codec, lattice, False))) == pytest.approx(expected)


def test_awkward_words_survive_both_forms():
    words = ["'em", '"q"', "a\\b", "x=y", "1,5", "0", "ü"]
    text = "\n" + "".join(f"{i} {i + 1} {word} 0,0,\n" for i, word in enumerate(words)) + f"{len(words)}\n\n"
    lattice = parse(LATTICE_CODECS["kaldi"], text.encode())
    assert set(unigrams(parse(LATTICE_CODECS["slf"], encode(LATTICE_CODECS["slf"], lattice, False)))) == set(words)


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        ("kaldi", "\n\n", "empty"),
        ("kaldi", "\n0 1 a 1,1,\n\n", "empty"),
        ("kaldi", "\n0 1 a 1,1,\n1 0 b 1,1,\n1\n\n", "cyclic"),
        ("kaldi", "\n0 0 a 1,1,\n0\n\n", "cyclic"),
        ("kaldi", "\n0 1 a one,1,\n1\n\n", "malformed"),
        ("kaldi", "\n0 1 a 1.5\n1\n\n", "malformed"),
        ("kaldi", "\n0 -1 a 1,1,\n\n", "malformed"),
        ("kaldi", "\n0 1 a nan,1,\n1\n\n", "NaN"),
        ("kaldi", "\n0 1 a 1,1,\n0 2 b 1,1,\n1\n", "truncated"),
        ("kaldi", "\n0 1 a 1,1,\n1", "truncated"),
        ("kaldi", "\0B", "lattice-copy"),
        ("slf", "N=0 L=0\n", "empty"),
        ("slf", ON_NODES.replace("S=4 E=5", "S=4 E=3"), "cyclic"),
        ("slf", ON_NODES.replace("S=4 E=5", "S=4 E=9"), "not defined"),
        ("slf", ON_NODES.replace("S=4 E=5", "S=4"), "E= is missing"),
        ("slf", ON_NODES.replace("a=-3", "a=loud"), "malformed"),
        ("slf", ON_NODES.replace("J=6 S=4 E=5\n", ""), "truncated"),
    ],
)
def test_a_bad_lattice_is_named(tmp_path, form, text, message):
    (tmp_path / "lat").write_text(f"utt7 {text}")
    with pytest.raises(InputError, match=f"key utt7: .*{message}"):
        list(read_table(f"ark:{tmp_path}/lat", LATTICE_CODECS[form]))


def test_too_long_a_lattice_is_refused(monkeypatch):
    monkeypatch.setattr(lattices, "MAX_LINES", 4)
    with pytest.raises(InputError, match="limit of 4 lines"):
        parse(LATTICE_CODECS["kaldi"], KALDI.encode())


COUNTS = count_string(["a", "2", "a", "2", "é"], CountOptions(order=2))
VECTOR = SparseVector(5, np.array([0, 3]), np.array([0.25, -2.0]))
SEEDS = [(LATTICE_CODECS[form], text.encode()) for form, text in SAMPLES] + [
    (codec, encode(codec, value, binary))
    for codec, value in ((NGRAM_COUNTS, COUNTS), (ANY_VECTOR, VECTOR))
    for binary in (False, True)
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(SEEDS), st.floats(0, 1), st.integers(0, 4), st.binary(max_size=3) | st.just(b"9" * 25))
def test_a_damaged_entry_is_read_or_refused_but_never_crashes(seed, position, lost, inserted):
    codec, data = seed
    cut = int(position * len(data))
    with contextlib.suppress(InputError, NothingToDoError):
        value = parse(codec, data[:cut] + inserted + data[cut + lost :])
        assert parse(codec, encode(codec, value, True)) is not None


@pytest.mark.parametrize("kind", ["ark", "ark,t"])
def test_counts_and_vectors_round_trip(tmp_path, kind):
    def round_trip(codec, values):
        with write_table(f"{kind}:{tmp_path}/ark", codec) as table:
            for key, value in enumerate(values):
                table.write(str(key), value)
        return [value for _, value in read_table(f"ark:{tmp_path}/ark", codec)]

    for counts in round_trip(NGRAM_COUNTS, [COUNTS, COUNTS]):
        assert encode(NGRAM_COUNTS, counts, False).decode() == "2 <s> a 1 a 2 2 2 a 1 2 é 1\n"
    sparse, dense = round_trip(ANY_VECTOR, [VECTOR, np.array([1.5, 2])])
    assert encode(ANY_VECTOR, sparse, False) == b"dim=5 [ 0 0.25 3 -2 ] \n"
    assert dense.tolist() == [1.5, 2]


@pytest.mark.parametrize("text", ["dim=5 [ 3 1 0 1 ]", "dim=5 [ 5 1 ]", "dim=5 [ 1 ]", "dim=5 [ 1 nan ]", "dim=x [ ]"])
def test_a_bad_sparse_vector_is_refused(text):
    with pytest.raises(InputError, match="expected"):
        parse(ANY_VECTOR, text.encode())


def test_ctm_is_grouped_and_sorted_and_channels_stay_apart(tmp_path):
    lines = ["\ufeff;; comment", "u 1 0.5 0.2 b 0.9", "call A 0 1 yes", "u\t1\t0.1\t0.4\ta", "call B 0 1 no"]
    (tmp_path / "ctm").write_text("\r\n".join(lines))
    assert read_ctm(f"{tmp_path}/ctm") == {
        "u": [TimedToken("a", 0.1, 0.4), TimedToken("b", 0.5, 0.2)],
        "call-A": [TimedToken("yes", 0, 1)],
        "call-B": [TimedToken("no", 0, 1)],
    }


@pytest.mark.parametrize("line", ["u 1 0.1 a", "u 1 0,1 0,2 a", "u 1 0.1 -1 a", "u 1 nan 1 a"])
def test_a_bad_ctm_line_is_named(tmp_path, line):
    (tmp_path / "ctm").write_text(f"u 1 0 1 a\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        read_ctm(f"{tmp_path}/ctm")


@pytest.mark.parametrize("text", [KALDI, PLAIN, ON_NODES])
def test_a_lattice_is_not_taken_for_text(tmp_path, text):
    (tmp_path / "lat").write_text(f"utt {text}")
    with pytest.raises(InputError, match="found a lattice"):
        list(read_text(f"{tmp_path}/lat"))


def test_an_escape_cannot_put_a_space_into_a_word(tool, tmp_path):
    (tmp_path / "x").write_text("k\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=a\\011b\n.\n")
    result = tool("count-ngrams", "--format=slf", "ark:x", "ark:counts", status=255)
    assert "key k: malformed lattice: expected one word" in result.stderr
