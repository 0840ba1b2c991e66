"""Settings of NAP, WCCN and WCCN-LLR."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class SubspaceOptions(Options):
    rank: int = option(32, "Number of within-class directions; fewer are kept if the data holds fewer.", minimum=0)


@dataclass(frozen=True)
class WccnOptions(SubspaceOptions):
    smoothing: float = option(
        2.0,
        "Pull each dimension's variance towards the average variance, with the weight of this many sessions.",
        minimum=0,
    )
