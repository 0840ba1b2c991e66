"""Settings of two-speaker diarization, and of simulated calls."""

from dataclasses import dataclass

from lidtools.errors import UsageError
from lidtools.options import Options, option


@dataclass(frozen=True)
class SpeechOptions(Options):
    dynamic_range: float = option(35.0, "Speech lies within this many dB of the call's loud frames.", above=0)
    noise_margin: float = option(6.0, "Speech lies this many dB above the noise floor around it.", minimum=0)
    voicing_range: float = option(20.0, "Only a pitch within this many dB of the loud frames counts.", above=0)
    min_voicing: float = option(0.03, "A sound is speech if it has a pitch for this many seconds.", minimum=0)
    max_pause: float = option(0.8, "A pause of up to this many seconds stays inside a turn.", minimum=0, maximum=3600)
    padding: float = option(0.2, "Seconds added to each end of a stretch of speech.", minimum=0, maximum=3600)


@dataclass(frozen=True)
class DiarizeOptions(Options):
    speech: SpeechOptions = SpeechOptions()
    num_gauss: int = option(4, "Gaussians in the model of the call's broad sound classes.", minimum=1, maximum=64)
    relevance: float = option(30.0, "Relevance factor of the two speakers' means.", above=0)
    change_window: float = option(1.0, "Seconds of speech compared across a candidate change.", minimum=0.1, maximum=60)
    change_penalty: float = option(25.0, "Log-likelihood that a change of speaker costs.", minimum=0)
    pause_discount: float = option(0.3, "Share of that cost for a change in a pause.", minimum=0, maximum=1)
    num_starts: int = option(6, "Clusterings to resegment; the likeliest wins.", minimum=1, maximum=100)
    num_iters: int = option(5, "Most passes of resegmentation.", minimum=1)


@dataclass(frozen=True)
class SimulationOptions(Options):
    num_calls: int = option(1, "Spread each group's speech over this many calls, with different partners.", minimum=1)
    min_turn: float = option(2.0, "Shortest turn in seconds.", minimum=0.01, maximum=3600)
    max_turn: float = option(6.0, "Longest turn in seconds; at least twice the shortest.", above=0, maximum=7200)
    seed: int = option(0, "With the group's key, picks the partners and the turns.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_turn < 2 * self.min_turn:
            raise UsageError("--max-turn must be at least twice --min-turn, or some lengths cannot be cut into turns")
