"""Settings of feature mapping."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class FeatureMapOptions(Options):
    """How the channel GMMs are adapted from the root, and found when there are no labels."""

    num_channels: int = option(4, "Channels to find when no labels are given.", minimum=1)
    num_iters: int = option(10, "Most rounds of reassigning recordings to the channels found.", minimum=0)
    relevance: float = option(16.0, "Relevance factor of the channels' means and variances.", above=0)
