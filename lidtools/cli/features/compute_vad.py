"""Mark each frame as voiced (1) or not (0) by the log energy in its first column.

e.g.: compute-vad --vad-energy-threshold=5.5 scp:mfcc.scp ark:vad.ark
"""

from dataclasses import dataclass

from lidtools.cli.arguments import MatrixReader, VectorWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import process
from lidtools.errors import NothingToDoError
from lidtools.features.options import VadOptions
from lidtools.io.log import warn
from lidtools.options import option


@dataclass(frozen=True)
class ComputeVadOptions(VadOptions):
    omit_unvoiced_utts: bool = option(False, "Write nothing for an utterance without a voiced frame.")


def run(options: ComputeVadOptions, feats: MatrixReader, vad: VectorWriter) -> None:
    import numpy as np

    from lidtools.arrays import Array
    from lidtools.features.vad import energy_vad

    def decide(frames: Array) -> Array:
        voiced = energy_vad(frames[:, 0], options)
        if options.omit_unvoiced_utts and not voiced.any():
            raise NothingToDoError("no frame is voiced")
        return voiced

    for key, voiced in process(with_frames(feats), decide):
        if not np.count_nonzero(voiced):
            warn(f"key {key}: no frame is voiced")
        vad.write(key, voiced.astype(np.float32))
