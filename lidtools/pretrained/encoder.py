"""The frames of Whisper's encoder, computed on the audio as it is, without padding to 30 s. Needs torch."""

import math
import os
import zlib
from itertools import pairwise
from typing import Any

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, UsageError
from lidtools.features.frontend import analyse
from lidtools.features.options import FRONT_ENDS
from lidtools.features.resample import resampled
from lidtools.features.signal import Signal, padded_slice
from lidtools.pretrained.encoder_options import EncoderOptions

RATE = 16000
HOP = 320
SPEECH_DETECTOR = FRONT_ENDS["lid"]


class Encoder:
    """Load it once. Each call runs on one core, and any number of threads may share it."""

    def __init__(self, options: EncoderOptions) -> None:
        try:
            import torch
            import transformers  # noqa: F401
        except ImportError:
            raise UsageError("a pretrained encoder needs an extra: pip install 'lidtools[pretrained]'") from None
        if options.device == "cuda" and not torch.cuda.is_available():
            raise UsageError("--device=cuda needs an NVIDIA GPU and a build of torch for it")
        torch.set_num_threads(1)
        self.options = options
        self._network, self._spectrogram = _load(options)
        self.checksum = zlib.crc32(self._network.layers[-1].fc2.weight.detach().numpy().tobytes())
        self._network.to(options.device)
        native = options.device == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
        self._halved = options.precision == "bfloat16" or (options.precision == "auto" and bool(native))
        for module in self._network.modules():
            if self._halved and isinstance(module, torch.nn.Linear | torch.nn.Conv1d):
                module.bfloat16()

    def __call__(self, samples: Signal, rate: float, key: str = "") -> Array:
        """Return the frames (T, D) of one channel at int16 scale, each with zero mean and unit variance.

        The key seeds the speech detector's dither. Raise NothingToDoError if there is no speech.
        """
        options = self.options
        voiced = analyse(samples, rate, key, SPEECH_DETECTOR).voiced
        band_rate = min(rate, 2 * options.bandwidth)
        signal = resampled(resampled(samples, rate, band_rate), band_rate, RATE)
        keep = voiced[::2] | np.append(voiced[1:], False)[::2] | (not options.drop_unvoiced)
        count = math.ceil(len(keep) / int(options.window * RATE / HOP))
        blocks = [
            self._encode(padded_slice(signal, start * HOP, stop * HOP))[keep[start:stop]]
            for start, stop in pairwise(index * len(keep) // count for index in range(count + 1))
            if keep[start:stop].any()
        ]
        frames = np.concatenate(blocks)
        if options.average == 1:
            return frames
        starts = np.arange(0, len(frames), options.average)
        return np.add.reduceat(frames, starts) / np.diff(starts, append=len(frames)).astype(np.float32)[:, None]

    def _encode(self, samples: Array) -> Array:
        import torch
        from torch.nn.functional import gelu, layer_norm

        network, device = self._network, self.options.device
        mel = self._spectrogram(samples / 32768, sampling_rate=RATE, padding="longest", return_tensors="pt")
        with torch.inference_mode(), torch.autocast(device, torch.bfloat16, enabled=self._halved):
            hidden = gelu(network.conv2(gelu(network.conv1(mel.input_features.to(device))))).mT
            hidden = (hidden + network.embed_positions.weight[: hidden.shape[1]]).contiguous()
            for layer in network.layers:
                hidden = layer(hidden, None)
            return layer_norm(hidden[0].float(), hidden.shape[-1:]).cpu().numpy()


def _load(options: EncoderOptions) -> tuple[Any, Any]:
    """Return the layers that are needed and the log-mel extractor. Weights are read from safetensors, never pickles."""
    import torch
    import transformers
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = options.encoder
    try:
        settings, _ = transformers.WhisperConfig.get_config_dict(name)
        if settings.get("model_type") != "whisper":
            raise ValueError(f"expected a Whisper model, found {settings.get('model_type', 'no config.json')}")
        config = transformers.WhisperConfig.from_dict(settings)
        if options.layer > config.encoder_layers:
            raise UsageError(f"--layer must be at most {config.encoder_layers} for {name}, not {options.layer}")
        config.encoder_layers = options.layer or math.ceil(config.encoder_layers * 2 / 3)
        network, report = WhisperEncoder.from_pretrained(
            name,
            config=config,
            key_mapping={r"^(model\.)?encoder\.": ""},
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
        return network, transformers.WhisperFeatureExtractor(feature_size=config.num_mel_bins)
    except UsageError:
        raise
    except Exception as error:  # The hub client, safetensors and transformers each have their own errors.
        kind = "the folder" if os.path.isdir(name) else "the Hugging Face model"
        raise InputError(f"cannot load an encoder from {kind} {name}: {' '.join(str(error).split())}") from None
