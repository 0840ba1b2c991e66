import importlib.util
import sys
from difflib import SequenceMatcher
from itertools import count, pairwise

import numpy as np
import pytest
import soundfile

from lidtools.io.ctm import read_ctm, read_text
from lidtools.io.lattices import LATTICE_CODECS
from lidtools.io.tables import read_table
from lidtools.pretrained import recogniser
from lidtools.tokens.lattice import EPSILON, prune
from lidtools.tokens.options import DecodeOptions

CHAPTER = "corpora/librispeech/dev-clean/1272/128104"
SPOKEN = "mister quilter is the apostle of the middle classes and we are glad to welcome his gospel"


@pytest.fixture
def clips(shared, need, tmp_path):
    need(importlib.util.find_spec("pocketsphinx"), "install the extra 'tokens'")
    first, second = (shared / CHAPTER / f"1272-128104-000{number}.opus" for number in (0, 1))
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 8000)
    soundfile.write(tmp_path / "click.wav", np.full(10, 0.1), 8000)
    (tmp_path / "one.scp").write_text(f"a {first}\n")
    (tmp_path / "many.scp").write_text(f"a {first}\nquiet silence.wav\nb {second}\nclick click.wav\nagain {first}\n")


def test_words_come_with_times_phones_and_a_lattice_whatever_came_before(tool, clips):
    flags = "--unit=words --ctm=ctm --phone-ctm=phones --lattices=ark:lat"
    log = tool("decode-tokens", *flags.split(), "scp:many.scp", "text").stderr
    assert "key quiet: no words" in log and "key click: no words" in log
    text, words, phones = dict(read_text("text")), read_ctm("ctm"), read_ctm("phones")
    assert "middle classes and" in " ".join(text["a"]) and "glad to welcome his" in " ".join(text["a"])
    assert text["a"] == [timed.token for timed in words["a"]]
    assert words["again"] == words["a"] and phones["again"] == phones["a"]
    _, start, duration = next(timed for timed in words["a"] if timed.token == "glad")
    assert [p.token for p in phones["a"] if start <= p.start + p.duration / 2 < start + duration] == [
        "G",
        "L",
        "AE",
        "D",
    ]
    lattice = dict(read_table("ark:lat", LATTICE_CODECS["kaldi"]))["a"]
    best = [token for token in prune(lattice, 0, 0.1).tokens if token != EPSILON]
    assert len(lattice.tokens) > len(best) and SequenceMatcher(None, best, text["a"]).ratio() > 0.7


def test_a_wide_search_gets_most_words(tool, clips):
    tool("decode-tokens", "--unit=words", "--wide-search", "--vocabulary-size=200000", "scp:one.scp", "text")
    assert SequenceMatcher(None, dict(read_text("text"))["a"], SPOKEN.split()).ratio() > 0.6


def test_an_utterance_whose_lattice_does_not_close_is_not_lost(shared, clips):
    samples = 32768 * soundfile.read(shared / "corpora/librispeech/test-clean/2830/3980/2830-3980-0002.opus")[0]
    words = recogniser.Recogniser(DecodeOptions(unit="words")).decode(samples).tokens
    assert [timed.token for timed in words[:4]] == ["he", "was", "the", "last"]


def test_lattices_do_not_depend_on_the_order_of_the_utterances(shared, clips):
    signals = [soundfile.read(path, 24000, dtype="int16")[0] for path in sorted((shared / CHAPTER).glob("*.opus"))[:8]]
    decoder = recogniser.Recogniser(DecodeOptions())
    forward, backward = (
        [decoder.decode(x).lattice.acoustic_costs.tolist() for x in signals[::step]] for step in (1, -1)
    )
    assert forward == backward[::-1]


def test_a_long_recording_is_decoded_in_pieces(tool, clips, monkeypatch):
    tool("decode-tokens", "scp:one.scp", "whole")
    monkeypatch.setattr(recogniser, "MAX_PIECE_FRAMES", 400)
    tool("decode-tokens", "--ctm=ctm", "--lattices=ark:lat", "--lattice-format=slf", "scp:one.scp", "pieces")
    whole, timed = dict(read_text("whole"))["a"], read_ctm("ctm")["a"]
    assert SequenceMatcher(None, whole, [phone.token for phone in timed]).ratio() > 0.6
    assert all(one.start + one.duration <= other.start + 1e-6 for one, other in pairwise(timed))
    assert timed[-1].start > 5
    counts = tool("count-ngrams", "--format=slf", "--order=1", "ark:lat", "ark,t:-").stdout.split()[3::2]
    assert sum(map(float, counts)) == pytest.approx(len(timed), rel=0.2)


def test_a_piece_that_the_search_loses_is_named(tool, clips, monkeypatch):
    recognise, pieces = recogniser.Recogniser._recognise, count()
    monkeypatch.setattr(recogniser, "MAX_PIECE_FRAMES", 400)
    monkeypatch.setattr(recogniser.Recogniser, "_recognise", lambda *call: recognise(*call) if next(pieces) else None)
    monkeypatch.setattr(recogniser.Recogniser, "_align", lambda *call: [])
    log = tool("decode-tokens", "--unit=words", "--phone-ctm=phones", "scp:one.scp", "text").stderr
    assert "key a: nothing was recognised from 0.0 to 2." in log and "to 5.9 s could not be aligned" in log


def test_pieces_cover_the_signal_and_end_in_pauses():
    samples = np.random.default_rng(0).standard_normal(100 * 16000)
    for pause in (24, 49, 75):
        samples[pause * 16000 : pause * 16000 + 8000] = 0
    firsts, pieces = zip(*recogniser.split_at_pauses(samples), strict=True)
    assert [first // 100 for first in firsts] == [0, 24, 49, 75]
    assert np.array_equal(np.concatenate(pieces), samples)


def test_without_the_recogniser_the_tool_says_how_to_get_it(tool, monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    assert "pip install 'lidtools[tokens]'" in tool("decode-tokens", "scp:wav.scp", "text", status=255).stderr
