"""Settings of the pretrained speech encoder."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class EncoderOptions(Options):
    encoder: str = option(
        "openai/whisper-small", "A Whisper model: its Hugging Face name, or a folder.", metavar="NAME"
    )
    layer: int = option(
        0, "Take this layer's output, from 1, and run no later one. 0 is two thirds of the way up.", minimum=0
    )
    bandwidth: int = option(
        4000,
        "Highest frequency kept, in Hz; 4000 treats telephone and wideband audio alike.",
        minimum=4000,
        maximum=8000,
    )
    window: float = option(8.0, "Encode audio in equal pieces of at most this many seconds.", minimum=1, maximum=30)
    drop_unvoiced: bool = option(True, "Drop the frames without speech; if false, frame t stays at t times 20 ms.")
    average: int = option(1, "Average each run of this many frames into one.", minimum=1, maximum=10**9)
    precision: str = option(
        "auto",
        "Precision of the products; auto is bfloat16 where the processor has instructions for it.",
        choices=("auto", "float32", "bfloat16"),
    )
    device: str = option("cpu", "Where to run the encoder.", choices=("cpu", "cuda"))
