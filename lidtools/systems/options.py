"""Settings of the whole systems. Those of their parts are the defaults of the parts' own options."""

from dataclasses import dataclass, field

from lidtools.errors import UsageError
from lidtools.features.options import FRONT_ENDS
from lidtools.options import Options, option
from lidtools.pretrained.encoder_options import EncoderOptions
from lidtools.scores.options import CostOptions
from lidtools.vectors.discriminant_options import DiscriminantOptions


@dataclass(frozen=True)
class LanguageOptions(Options):
    front_ends: tuple[str, ...] = option(
        ("lid-fast", "lid-slow", "lid-fine", "lid-low"), "The front ends of extract-feats whose scores are fused."
    )
    speeds: tuple[float, ...] = option(
        (0.87, 1.15), "Also train on copies at these speeds, if there are under 20 hours of speech."
    )
    num_gauss: int = option(0, "Gaussians of each UBM; 0 follows the amount of speech.", minimum=0)
    encoder: str = option(
        "",
        "Use the frames of this Whisper model, such as openai/whisper-small, in place of the front ends.",
        metavar="NAME",
    )
    layer: int = option(0, "The encoder's layer, from 1; 0 is two thirds of the way up.", minimum=0)
    bandwidth: int = option(
        EncoderOptions.bandwidth, "Highest frequency that the encoder hears, in Hz.", minimum=4000, maximum=8000
    )
    discriminant: DiscriminantOptions = field(default_factory=DiscriminantOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.front_ends or not set(self.front_ends) <= set(FRONT_ENDS):
            raise UsageError(
                f"--front-ends takes names from {', '.join(FRONT_ENDS)}, not {','.join(self.front_ends)!r}"
            )
        if not all(0.5 <= speed <= 2 for speed in self.speeds):
            raise UsageError("--speeds must lie between 0.5 and 2")
        if not self.encoder and (self.layer or self.bandwidth != EncoderOptions.bandwidth):
            raise UsageError("--layer and --bandwidth need --encoder")


@dataclass(frozen=True)
class OpenSetOptions(Options):
    open_set: bool = option(False, "Allow for languages that the model was not trained on.")
    p_out_of_set: float = option(0.2, "Their prior probability, with --open-set.", above=0, maximum=0.999)


@dataclass(frozen=True)
class SpeakerOptions(Options):
    num_gauss: int = option(0, "Gaussians of each UBM; 0 follows the amount of speech.", minimum=0)
    rank: int = option(48, "Session directions to remove; lowered to suit the data.", minimum=0)


@dataclass(frozen=True)
class DecisionOptions(Options):
    """By default a claim is accepted at the operating point of NIST SRE 2006, a likelihood ratio of 9.9."""

    p_target: float = option(
        CostOptions.p_target, "Prior probability of the claimed speaker.", above=0, maximum=1 - 1e-9
    )
    c_miss: float = option(CostOptions.c_miss, "Cost of rejecting that speaker.", minimum=1e-9, maximum=1e9)
    c_fa: float = option(CostOptions.c_fa, "Cost of accepting another.", minimum=1e-9, maximum=1e9)
