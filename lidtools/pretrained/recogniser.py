"""Phones or words from PocketSphinx and its bundled English model."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens.lattice import EPSILON, Lattice, TimedToken, concatenate, prune, sorted_lattice
from lidtools.tokens.options import DecodeOptions

SAMPLE_RATE = 16000
FRAME_RATE = 100
FRAME = SAMPLE_RATE // FRAME_RATE
MAX_PIECE_FRAMES = 40 * FRAME_RATE  # alignment takes memory in the square of the length
PAUSE_FRAMES = 20
ATTEMPTS = 4
LOG_UNIT = math.log(1.0001)  # of PocketSphinx's integer scores
PHONES = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
WEIGHTS = {"phones": {"lw": 2.0, "bestpathlw": 2.0, "pl_window": 0}, "words": {}}
NARROW_BEAMS = {
    "phones": {"beam": 1e-16, "pbeam": 1e-16, "lpbeam": 1e-16, "wbeam": 1e-9, "lponlybeam": 1e-11},
    "words": {"maxhmmpf": 800, "maxwpf": 10, "ds": 2, "topn": 2, "wbeam": 1e-22, "lponlybeam": 1e-22},
}
# The acoustic model starts each utterance from the best Gaussians of the one before, so a fixed noise goes before each.
PRIMER = (1000 * np.random.default_rng(0).standard_normal(10 * FRAME)).astype(np.int16)
PRUNING_SCALE = {"phones": 0.5, "words": 0.1}  # about the inverse of the search's language weight


@dataclass(frozen=True)
class Decoding:
    """The best path, the lattice, and the phones of the best path's words if they were asked for.

    `gaps` describes each stretch of a recording that gave no words, or no phones, because the search failed there.
    """

    tokens: list[TimedToken]
    lattice: Lattice
    phones: list[TimedToken]
    gaps: list[str]


def split_at_pauses(samples: Array) -> Iterator[tuple[int, Array]]:
    """Cut a long signal at quiet points. Yield each piece's first frame and its samples."""
    first, half = 0, MAX_PIECE_FRAMES // 2
    while len(samples) > (first + MAX_PIECE_FRAMES) * FRAME:
        window = samples[(first + half) * FRAME : (first + half + half // 2) * FRAME]
        cut = first + half + int(window.reshape(-1, PAUSE_FRAMES * FRAME).var(axis=1).argmin()) * PAUSE_FRAMES
        cut += PAUSE_FRAMES // 2
        yield first, samples[first * FRAME : cut * FRAME]
        first = cut
    yield first, samples[first * FRAME :]


class Recogniser:
    """One decoder, for one thread. Phones are decoded as one-phone words, which is what gives them lattices."""

    def __init__(self, options: DecodeOptions) -> None:
        try:
            import pocketsphinx
        except ImportError:
            raise InputError("the recogniser is not installed: run pip install 'lidtools[tokens]'") from None
        self.options = options
        models = Path(pocketsphinx.get_model_path("en-us"))
        if options.unit == "phones":
            grammar, entries = str(models / "en-us-phone.lm.bin"), [f"{phone} {phone}" for phone in PHONES.split()]
        else:
            grammar = str(models / "en-us.lm.bin")
            entries = (models / "cmudict-en-us.dict").read_text(encoding="utf-8").splitlines()
            entries = _commonest(entries, pocketsphinx.NGramModel.readfile(grammar), options.vocabulary_size)
        beams = {} if options.wide_search and options.unit == "words" else NARROW_BEAMS[options.unit]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lexicon:
            print(*entries, sep="\n", file=lexicon, flush=True)
            self._decoder = pocketsphinx.Decoder(
                loglevel="FATAL", fwdflat=False, lm=grammar, dict=lexicon.name, **WEIGHTS[options.unit], **beams
            )
        self._language_model = self._decoder.get_lm()
        self._graph_cost = lru_cache(1 << 16)(self._bigram_cost)

    def decode(self, samples: Array, align: bool = False) -> Decoding:
        """Recognise 16 kHz samples on the int16 scale. The result does not depend on earlier calls."""
        tokens, lattices, phones, gaps = [], [], [], []
        for first, piece in split_at_pauses(samples):
            pcm = self._recognise(np.clip(np.rint(piece), -32768, 32767).astype(np.int16))
            where = f"from {first / FRAME_RATE:.1f} to {first / FRAME_RATE + len(piece) / SAMPLE_RATE:.1f} s"
            if pcm is None:
                gaps.append(f"nothing was recognised {where}")
                continue
            spans = [(self._token(s.word), s.start_frame, s.end_frame + 1 - s.start_frame) for s in self._decoder.seg()]
            found = _timed(spans, first)
            if found:
                tokens += found
                lattices.append(self._lattice())
                if align and (aligned := self._align(pcm)):
                    phones += _timed(aligned, first)
                elif align:
                    gaps.append(f"the words {where} could not be aligned, so they have no phones")
        if not tokens:
            raise NothingToDoError(f"no {self.options.unit} were recognised")
        return Decoding(tokens, concatenate(lattices), phones, gaps)

    def _recognise(self, pcm: Array) -> Array | None:
        """Search, and return the samples that gave a result.

        PocketSphinx can fail to close its lattice on the last frame. Ending 0.1 s sooner saves the utterance.
        """
        for _ in range(ATTEMPTS):
            if not pcm.any():
                break
            self._search(PRIMER)
            self._search(pcm)
            if self._decoder.hyp() is not None:
                return pcm
            pcm = pcm[: -10 * FRAME]
        return None

    def _search(self, pcm: Array) -> None:
        self._decoder.reinit_feat()  # forget the last utterance's noise estimate
        self._decoder.start_utt()
        self._decoder.process_raw(pcm.tobytes(), full_utt=True)
        self._decoder.end_utt()

    def _token(self, word: str) -> str:
        """Drop the number of a pronunciation. A pause or noise is a token among phones, but not among words."""
        if word[0] not in "<[":
            return word.partition("(")[0]
        return "SIL" if self.options.unit == "phones" else EPSILON

    def _bigram_cost(self, previous: str, token: str) -> float:
        if token == EPSILON:
            return 0.0
        return -LOG_UNIT * self._language_model.prob([token] if previous == EPSILON else [token, previous])

    def _lattice(self) -> Lattice:
        """Convert Sphinx's lattice, which has a word on the node where it starts, and only acoustic scores."""
        with tempfile.NamedTemporaryFile() as file:
            self._decoder.get_lattice().write(file.name)
            head, _, edges = Path(file.name).read_text().partition("Edges (FROM-NODEID TO-NODEID ASCORE)")
        rows = [line.split() for line in head.splitlines()]
        words = [self._token(row[1]) for row in rows if row[0].isdecimal()]
        start, last = (int(row[1]) for row in rows if row[0] in ("Initial", "Final"))
        sources, targets, scores = np.array(edges.split()[:-1], dtype=np.int64).reshape(-1, 3).T
        pairs = zip(sources.tolist(), targets.tolist(), strict=True)
        graph_costs = [self._graph_cost(words[source], words[target]) for source, target in pairs]
        sources = np.append(sources, last)
        arcs = Lattice(
            sources,
            np.append(targets, len(words)),
            np.array(words, dtype=object)[sources],
            np.append(graph_costs, 0.0).round(2),
            np.append(-LOG_UNIT * scores, 0.0).round(2),
        )
        lattice = sorted_lattice(arcs, start, len(words))
        return prune(lattice, self.options.lattice_beam, PRUNING_SCALE[self.options.unit])

    def _align(self, pcm: Array) -> list[tuple[str, int, int]]:
        try:
            self._decoder.set_alignment()
            self._search(pcm)
            phones: Iterable[Any] = self._decoder.get_alignment().phones()
            return [(phone.name, phone.start, phone.duration) for phone in phones]
        except RuntimeError:  # no path reached the last state
            return []
        finally:
            self._decoder.activate_search()


def _commonest(entries: list[str], language_model: Any, size: int) -> list[str]:
    """Keep the dictionary's lines, `word[(n)] phone...`, for the words of highest unigram probability."""
    words = [entry.split()[0].partition("(")[0] for entry in entries]
    kept = set(sorted(dict.fromkeys(words), key=lambda word: -language_model.prob([word]))[:size])
    return [entry for entry, word in zip(entries, words, strict=True) if word in kept]


def _timed(spans: Iterable[tuple[str, int, int]], first_frame: int) -> list[TimedToken]:
    return [
        TimedToken(token, (first_frame + start) / FRAME_RATE, frames / FRAME_RATE)
        for token, start, frames in spans
        if token != EPSILON
    ]
