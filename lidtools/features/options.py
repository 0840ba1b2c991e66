"""Settings of the feature extractors. Those of Kaldi's tools keep Kaldi's names and defaults."""

from dataclasses import dataclass, replace

from lidtools.errors import UsageError
from lidtools.options import Options, option

MIN_RATE = 1_000
MAX_RATE = 768_000
WINDOW_TYPES = ("povey", "hamming", "hanning", "rectangular", "sine", "blackman")


@dataclass(frozen=True)
class FrameOptions(Options):
    sample_frequency: float = option(16000.0, "Sample rate of the analysis, in Hz.", minimum=MIN_RATE, maximum=MAX_RATE)
    frame_length: float = option(25.0, "Frame length in milliseconds.", above=0, maximum=1000)
    frame_shift: float = option(10.0, "Frame shift in milliseconds.", above=0, maximum=1000)
    dither: float = option(
        1.0, "Standard deviation of added noise, which is seeded from the key.", minimum=0, maximum=32768
    )
    preemphasis_coefficient: float = option(0.97, "Pre-emphasis coefficient.", minimum=0, maximum=1)
    remove_dc_offset: bool = option(True, "Subtract each frame's mean.")
    window_type: str = option("povey", "Analysis window.", choices=WINDOW_TYPES)
    blackman_coeff: float = option(0.42, "Constant term of the Blackman window.", minimum=0, maximum=1)
    snip_edges: bool = option(True, "Keep only the frames that fit in the signal; if false, mirror its ends.")
    use_energy: bool = option(True, "Put the log energy in place of C0.")
    raw_energy: bool = option(True, "Measure the energy before pre-emphasis and windowing.")
    energy_floor: float = option(0.0, "Floor on the energy, before the logarithm.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.length < 2 or self.shift < 1:
            raise UsageError(
                "--frame-length and --frame-shift are in milliseconds, and must span at least 2 samples and 1, "
                f"not {self.length} and {self.shift}"
            )

    @property
    def length(self) -> int:
        """Samples in a frame."""
        return int(self.sample_frequency * 0.001 * self.frame_length)

    @property
    def shift(self) -> int:
        """Samples from one frame to the next."""
        return int(self.sample_frequency * 0.001 * self.frame_shift)


@dataclass(frozen=True)
class MfccOptions(FrameOptions):
    num_ceps: int = option(13, "Number of cepstra, C0 included.", minimum=1, maximum=1024)
    num_mel_bins: int = option(23, "Number of triangular mel filters.", minimum=3, maximum=1024)
    low_freq: float = option(20.0, "Lower edge of the filters, in Hz.", minimum=0)
    high_freq: float = option(0.0, "Upper edge of the filters, in Hz; if not positive, an offset from Nyquist.")
    cepstral_lifter: float = option(22.0, "Liftering constant; 0 for none.")
    round_to_power_of_two: bool = option(True, "Pad each frame with zeros to a power of two.")
    htk_compat: bool = option(False, "Put the energy or C0 last, and scale C0 by sqrt(2).")
    vtln_warp: float = option(1.0, "Vocal tract length warp factor.", above=0)
    vtln_low: float = option(100.0, "Lower knee of the warping function, in Hz.")
    vtln_high: float = option(-500.0, "Upper knee of the warping function, in Hz; if negative, an offset from Nyquist.")


@dataclass(frozen=True)
class LpccOptions(FrameOptions):
    num_ceps: int = option(19, "Number of cepstra, C0 included.", minimum=1, maximum=1024)
    lpc_order: int = option(12, "Order of the linear predictor.", minimum=1, maximum=100)


@dataclass(frozen=True)
class VadOptions(Options):
    vad_energy_threshold: float = option(5.0, "Constant term of the threshold on the log energy.")
    vad_energy_mean_scale: float = option(
        0.5, "Share of the mean log energy that is added to the threshold.", minimum=0
    )
    vad_frames_context: int = option(0, "Frames on each side that vote on a frame.", minimum=0, maximum=10**9)
    vad_proportion_threshold: float = option(0.6, "Share of the votes that makes a frame voiced.", above=0, maximum=1)


@dataclass(frozen=True)
class CmvnOptions(Options):
    cmn_window: int = option(600, "Frames in the sliding window.", minimum=1, maximum=2**31)
    min_cmn_window: int = option(
        100, "Frames in the window at the start, unless it is centred.", minimum=1, maximum=2**31
    )
    center: bool = option(False, "Centre the window on the frame; if false, it ends there.")
    norm_vars: bool = option(False, "Normalise the variance in the window too.")


@dataclass(frozen=True)
class DeltaOptions(Options):
    delta_order: int = option(2, "Highest order of deltas.", minimum=0, maximum=10)
    delta_window: int = option(2, "Frames on each side in the regression.", minimum=1, maximum=999)


@dataclass(frozen=True)
class SdcOptions(Options):
    n: int = option(7, "Number of leading cepstra to use.", minimum=1)
    d: int = option(1, "Frames on each side in a delta.", minimum=1, maximum=100)
    p: int = option(3, "Frames from one block to the next.", minimum=1, maximum=100)
    k: int = option(7, "Number of blocks.", minimum=1, maximum=100)
    static: bool = option(True, "Put the static cepstra first.")
    centred: bool = option(False, "Put the middle block at the frame; if false, the first is there, as in Kaldi.")


@dataclass(frozen=True)
class RastaOptions(Options):
    rasta_pole: float = option(0.94, "Pole of the RASTA filter.", minimum=0, maximum=0.999)


@dataclass(frozen=True)
class WarpOptions(Options):
    warp_window: int = option(301, "Frames among which a value is ranked.", minimum=1, maximum=30_000)


@dataclass(frozen=True)
class AugmentOptions(Options):
    speed: float = option(1.0, "Play this many times faster, which moves the pitch too.", minimum=0.5, maximum=2)
    rt60: float = option(0.0, "Reverberation time of a simulated room in seconds; 0 for none.", minimum=0, maximum=5)
    equaliser: float = option(
        0.0, "Filter by a random smooth response that strays by about this many dB; 0 for none.", minimum=0, maximum=20
    )
    snr: float | None = option(None, "Add noise at this signal-to-noise ratio, in dB.", minimum=-30, maximum=100)
    num_handsets: int = option(
        0, "Pass each utterance through one of this many simulated handsets.", minimum=0, maximum=10**9
    )
    first_handset: int = option(
        0, "Number of the first handset. A number always means the same handset.", minimum=0, maximum=10**9
    )
    seed: int = option(0, "With the key, picks the room, the equaliser, the noise and the handset.", minimum=0)


@dataclass(frozen=True)
class FrontEndOptions(Options):
    """A whole chain, from audio to normalised speech frames. The defaults are those for languages."""

    cepstra: MfccOptions = MfccOptions(sample_frequency=8000.0, frame_length=20.0, high_freq=3700.0, num_ceps=7)
    flatten: bool = option(False, "First filter the signal so that its long-term spectrum has a standard shape.")
    lpc_order: int = option(
        0, "If positive, take LPCC from a predictor of this order, not MFCC.", minimum=0, maximum=100
    )
    root: float = option(
        0.0, "If positive, take this power of the mel energies in place of their logarithm.", minimum=0, maximum=1
    )
    keep_c0: bool = option(True, "Keep the energy or C0 among the features.")
    channel_norm: str = option("cmn", "What removes the channel from the cepstra.", choices=("cmn", "rasta", "none"))
    cmvn: CmvnOptions = CmvnOptions(cmn_window=300, center=True)
    rasta: RastaOptions = RastaOptions()
    dynamics: str = option("sdc", "What is stacked behind the cepstra.", choices=("sdc", "deltas", "none"))
    sdc: SdcOptions = SdcOptions()
    deltas: DeltaOptions = DeltaOptions(delta_order=1)
    vad: VadOptions = VadOptions(vad_energy_threshold=5.5)
    min_modulation: float = option(
        2.0, "A signal or a long pause whose level varies by fewer dB is no speech; 0 turns both checks off.", minimum=0
    )
    drop_unvoiced: bool = option(True, "Drop the unvoiced frames; if false, frame t stays at t times the shift.")
    utterance_norm: str = option(
        "mvn", "Last step: zero mean and unit variance, or feature warping.", choices=("mvn", "warp", "none")
    )
    warp: WarpOptions = WarpOptions()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.root and (self.lpc_order or self.cepstra.htk_compat or self.cepstra.use_energy):
            raise UsageError("--root needs --use-energy=false, and neither --lpc-order nor --htk-compat")
        statics, needed = self.cepstra.num_ceps - (not self.keep_c0), self.sdc.n if self.dynamics == "sdc" else 1
        if statics < needed:
            raise UsageError(f"--num-ceps and --keep-c0 leave {statics} cepstra, but the dynamics need {needed}")


_LID = FrontEndOptions()
_SID_CEPSTRA = replace(_LID.cepstra, frame_length=25.0, num_ceps=20, num_mel_bins=26, high_freq=-50.0)
_SID = replace(_LID, cepstra=_SID_CEPSTRA, dynamics="deltas")


def _centred_sdc(n: int, d: int, p: int, k: int, root: float = 0, band: MfccOptions = _LID.cepstra) -> FrontEndOptions:
    cepstra = replace(band, num_ceps=n, use_energy=False)
    return replace(_LID, cepstra=cepstra, root=root, channel_norm="none", sdc=SdcOptions(n, d, p, k, centred=True))


FRONT_ENDS = {
    "lid": _LID,
    "sid": _SID,
    "lpcc": replace(_SID, lpc_order=18),
    "lpcc-flat": replace(_SID, lpc_order=18, flatten=True),
    "lid-fast": _centred_sdc(7, 1, 2, 5, root=0.15),
    "lid-slow": _centred_sdc(7, 3, 5, 5),
    "lid-fine": _centred_sdc(10, 1, 3, 3),
    "lid-low": _centred_sdc(7, 2, 3, 4, root=0.15, band=replace(_LID.cepstra, num_mel_bins=18, high_freq=2400.0)),
}
