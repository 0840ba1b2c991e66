"""Settings of the token systems."""

from dataclasses import dataclass

from lidtools.options import Options, option

MAX_ORDER = 8


@dataclass(frozen=True)
class CountOptions(Options):
    order: int = option(3, "Tokens in an n-gram.", minimum=1, maximum=MAX_ORDER)
    acoustic_scale: float = option(0.1, "Scale of a lattice's acoustic costs.", minimum=0.0)
    lm_scale: float = option(1.0, "Scale of a lattice's graph costs.", minimum=0.0)
    min_count: float = option(
        0.01,
        "Leave out an utterance's n-grams whose count is below this, but at most 5 % of a lattice's total.",
        minimum=0.0,
    )


@dataclass(frozen=True)
class NgramOptions(Options):
    min_count: float = option(2.0, "Keep the n-grams with at least this background count.", minimum=0.0)


@dataclass(frozen=True)
class NgramLlrOptions(Options):
    relevance: float = option(10.0, "Count of a history at which target and background weigh the same.", above=0.0)


@dataclass(frozen=True)
class WeightingOptions(Options):
    weighting: str = option("tfllr", "tfllr suits phones and tflog words.", choices=("tfllr", "tflog"))
    max_weight: float = option(400.0, "Cap on the weight of a rare n-gram.", above=0.0)
    power: float = option(1.0, "Then raise each value to this power.", above=0.0, maximum=1.0)
    length_norm: bool = option(False, "Then scale each vector to unit length.")


@dataclass(frozen=True)
class TreeOptions(Options):
    vocabulary_size: int = option(512, "Keep this many commonest tokens; the rest become one.", minimum=1, maximum=4096)
    max_leaves: int = option(128, "Stop growing at this many leaves.", minimum=1, maximum=4096)
    min_leaf_count: float = option(100.0, "Smallest count that a split may leave on either side.", above=0.0)
    min_gain: float = option(0.002, "Smallest fall in entropy that earns a split, in nats per token.", minimum=0.0)
    smoothing: float = option(100.0, "Count at which a node and its parent weigh the same.", above=0.0)


@dataclass(frozen=True)
class TreeAdaptOptions(Options):
    relevance: float = option(100.0, "Count at which a node's target data and its prior weigh the same.", above=0.0)


@dataclass(frozen=True)
class DurationOptions(Options):
    vocabulary_size: int = option(500, "Use this many commonest tokens of the background.", minimum=1)
    relevance: float = option(4.0, "Occurrences at which a token's mean gets half its weight.", minimum=0.0)


@dataclass(frozen=True)
class DecodeOptions(Options):
    unit: str = option("phones", "What to recognise.", choices=("phones", "words"))
    wide_search: bool = option(False, "With --unit=words: use PocketSphinx's own beams, for fewer errors.")
    vocabulary_size: int = option(8000, "With --unit=words: know only this many commonest words.", minimum=1)
    lattice_beam: float = option(10.0, "Keep the lattice paths within this cost of the best.", minimum=0.0)
