"""What is fuzzed: each parser, with sound inputs to start from.

A target takes the path of a file of arbitrary bytes. It may raise InputError, and nothing else. No target opens a
file or runs a command that its input names.
"""

import io
import zlib
from collections import namedtuple
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from lidtools.cli.flags import apply_flags, list_flags, split_words
from lidtools.errors import InputError
from lidtools.features.options import FrontEndOptions
from lidtools.gmm.em import Accumulators
from lidtools.gmm.model import DiagGmm
from lidtools.io import audio, codecs, gmm, nist_lre, nist_sre, scores, specifiers, streams, text
from lidtools.io.ctm import read_ctm, read_text
from lidtools.io.datadir import read_segments
from lidtools.io.lattices import LATTICE_CODECS
from lidtools.io.models import read_model, write_model
from lidtools.io.ngram_counts import NGRAM_COUNTS
from lidtools.io.rttm import read_rttm
from lidtools.io.sparse import ANY_VECTOR
from lidtools.io.tables import read_table, write_table
from lidtools.scores.fusion import Fusion

Target = namedtuple("Target", "parsers seeds")
"""Every parser gets each input. `seeds(path)` may use the path as scratch; some parser must accept each seed."""

UBM = DiagGmm(np.array([0.25, 0.75]), np.array([[0.0, 1], [2, 3]]), np.ones((2, 2)))
FLAGS = {flag.name: flag for flag in list_flags(FrontEndOptions())}
SLF = b"""k VERSION=1.0
base=10 lmscale=2 wdpenalty=-1 start=0 end=2
N=3 L=3
I=0 W=!NULL
I=1 W="a\\101"
I=2 W=b
J=0 S=0 E=1 a=-1.5 l=-2
J=1 S=1 E=2 W=c r=-1
J=2 S=0 E=2
.
"""


def accepted(target, path, data):
    """Give the bytes to each parser, and return how many took them."""
    Path(path).unlink(missing_ok=True)  # ext4 waits for the disk when a file is overwritten
    Path(path).write_bytes(data)
    count = 0
    for parse in target.parsers:
        with suppress(InputError), np.errstate(all="ignore"):
            parse(str(path))
            count += 1
    return count


def written(path, write, *arguments):
    write(str(path), *arguments)
    return Path(path).read_bytes()


def table(codec, path):
    """Whatever is read can be written and read back."""
    for _, value in read_table(f"ark:{path}", codec):
        for binary in False, True:
            stream = io.BytesIO()
            codec.write(stream, value, binary)
            try:
                codec.read(io.BufferedReader(io.BytesIO(stream.getvalue())))
            except InputError as error:
                raise AssertionError(f"cannot read what was written: {error}") from None


def as_text_and_binary(path, codec, content):
    Path(path).write_bytes(content)
    entries = list(read_table(f"ark:{path}", codec))
    with write_table(f"ark:{path}", codec) as writer:
        for key, value in entries:
            writer.write(key, value)
    return [content, Path(path).read_bytes()]


def tables(*samples):
    """The target of some codecs, each with a text table."""
    return Target(
        [partial(table, codec) for codec, _ in samples],
        lambda path: [seed for sample in samples for seed in as_text_and_binary(path, *sample)],
    )


def texts(parsers, *seeds):
    return Target(list(parsers), lambda _: [seed.encode() for seed in seeds])


def word(parse):
    """The parser of one word of a command line."""
    return lambda path: parse(Path(path).read_bytes().decode(errors="surrogateescape"))


def exhaust(read):
    return lambda path: list(read(path))


def flags(line):
    apply_flags(FrontEndOptions(), split_words(line.split(" "), FLAGS)[0])


def gmm_seeds(path):
    objects = (gmm.write_gmm, UBM), (gmm.write_accumulators, Accumulators(np.ones((2, 5)), 2))
    return [written(path, write, value, binary) for write, value in objects for binary in (False, True)]


def model_seeds(path):
    """A stored model, and its header alone."""
    stored = written(path, write_model, Fusion(np.ones(2), np.zeros(2), ("a", "b")), UBM)
    return [stored, next(read_table(f"ark:{path}"))[1].astype(np.uint8).tobytes()[8:]]


def model_header(path):
    """Take the bytes as a model's header, and give them the checksum that would otherwise stop them."""
    header, other = Path(path).read_bytes(), f"{path}.model"
    with write_table(f"ark:{other}", codecs.ARRAY) as writer:
        checked = np.frombuffer(b"%08x%s" % (zlib.crc32(header), header), np.uint8)
        writer.write("lidtools:fusion:1", checked[None].astype("f4"))
        writer.write("weights", np.ones((1, 2)))
        writer.write("offsets", np.zeros((1, 2)))
    try:
        read_model(other, Fusion)
    finally:
        Path(other).unlink()


def audio_seeds(path):
    for file_format, subtype in ("WAV", "PCM_16"), ("WAVEX", "FLOAT"), ("WAV", "ULAW"), ("NIST", "PCM_16"):
        soundfile.write(path, np.linspace(-0.5, 0.5, 40).reshape(20, 2), 8000, subtype, format=file_format)
        yield Path(path).read_bytes()


MATRICES = b"a [\n 1 2.5\n -3 4e2 ]\nb [ ]\n"
TARGETS = {
    "specifiers": texts(
        map(
            word,
            [
                *(specifiers.parse_rspecifier, specifiers.parse_wspecifier, specifiers.split_ranges),
                *(streams.split_offset, text.list_source, text.list_target, flags),
            ],
        ),
        "ark,s,cs,p:a.ark",
        "ark,scp,t,f:a.ark,a.scp",
        "a.ark:12[0:9,2:4]",
        "--num-ceps=7 --dither 0.5 --drop_unvoiced=false -- x",
    ),
    "arks": tables(
        (codecs.MATRIX, MATRICES),
        *((codecs.compressed_matrix(method), MATRICES) for method in (2, 3, 5)),
        (codecs.ARRAY, MATRICES),
        (codecs.VECTOR, b"a [ 0 0.5 ]\n"),
        (codecs.REAL, b"a 1.5\n"),
    ),
    "other_arks": tables(
        (gmm.SELECTION, b"a 0 1 ; 2 3 ; 1 ;\n"),
        (ANY_VECTOR, b"a dim=5 [ 0 0.2 3 0.9 ]\n"),
        (NGRAM_COUNTS, b"a 2 <s> x 1 x y 0.5\n"),
    ),
    "gmms": Target([gmm.read_gmm, gmm.read_accumulators], gmm_seeds),
    "models": Target([lambda path: read_model(path, Fusion, UBM), model_header], model_seeds),
    "lattices": tables(
        (LATTICE_CODECS["kaldi"], b"k \n0 1 a 1.5,2,1_2\n1 2 b 0,1,\n0 2 0 7 1,1\n2 0,0,\n\n"),
        (LATTICE_CODECS["slf"], SLF),
    ),
    "rttm_ctm": texts(
        [read_rttm, read_ctm, exhaust(read_text)],
        "SPEAKER f 1 0.5 1.25 <NA> <NA> a <NA> <NA>\nSPKR-INFO f 1\n;; note\n",
        ";; note\nu A 0.1 0.2 yes 0.9\nu B 0.3 0.2 no\n",
    ),
    "nist_keys": texts(
        [
            *(partial(nist_lre.read_key, evaluation=evaluation) for evaluation in nist_lre.EVALUATIONS.values()),
            *(
                partial(read, summed=summed)
                for read in (nist_sre.read_models, nist_sre.read_index)
                for summed in (0, 1)
            ),
            lambda path: nist_sre.read_answer_key(path, path, path, path),
        ],
        "lid00001 English 4001 A1 30 x F\n",
        "# note\nabcd Mandarin.taiwan NA c1 B 1 10 x\n",
        "M1 a.sph:A,b.sph:B\n",
        "M1 f abcd A\n",
        "abcd 1conv4w x y 1234 f a ENG x m1 x x x x x BAD\n",
    ),
    "lists": texts(
        [text.read_map, text.read_lists, exhaust(text.read_script), read_segments],
        "\ufeffa\tx\r\n\r\nzoë y",
        "u1 r 0 1.5 A\nu2 r 0.5 -1\n",
    ),
    "scores": texts(
        [scores.read_trials, scores.read_scores, scores.read_labelled_scores, scores.read_series],
        "m t target\r\nm u IMP\n\n",
        "m t\nm u\n",
        "m t -1.5\nn t 2e3\n",
        "0.5 target\n-1 nontarget",
        "a 1 2 1.5 3\n",
    ),
    "audio": Target([audio.read_audio], audio_seeds),
}
