"""Write each frame's log-likelihood under a diagonal GMM, or each utterance's average.

e.g.: gmm-global-get-frame-likes --average=true ubm.mdl scp:feats.scp ark,t:-
"""

from dataclasses import dataclass
from typing import Annotated, Any

from lidtools.cli.arguments import Argument, Gmm, MatrixReader
from lidtools.cli.gmm._shared import DeviceOptions, GselectOptions, usable, with_side_tables
from lidtools.cli.loop import process
from lidtools.errors import NothingToDoError
from lidtools.io.log import log
from lidtools.options import option


@dataclass(frozen=True)
class LikesOptions(DeviceOptions, GselectOptions):
    average: bool = option(False, "Write one number an utterance: the average over its frames.")


def run(
    options: LikesOptions,
    model: Gmm,
    feats: MatrixReader,
    likes: Annotated[str, Argument("wspecifier", is_output=True)],
) -> None:
    from lidtools.arrays import Array
    from lidtools.gmm.em import Utterance
    from lidtools.gmm.kernel import Kernel
    from lidtools.io.codecs import REAL, VECTOR, Codec
    from lidtools.io.tables import write_table

    def frame_likes(utterance: Utterance) -> Array:
        if options.average and not len(utterance.frames):
            raise NothingToDoError("no frames")
        return kernel.frame_likes(usable(utterance).frames, utterance.selection)

    kernel, total, frames = Kernel(model, options.device), 0.0, 0
    codec: Codec[Any] = REAL if options.average else VECTOR
    with write_table(likes, codec) as output:
        for key, values in process(with_side_tables(feats, options.gselect), frame_likes, threaded=True):
            output.write(key, values.mean(dtype=float) if options.average else values)
            total, frames = total + values.sum(dtype=float), frames + len(values)
    log(f"Overall likelihood per frame = {total / (frames or 1):g} over {frames} frames.")
