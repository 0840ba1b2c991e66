"""List each frame's most likely Gaussians, best first.

e.g.: gmm-gselect --n=20 ubm.mdl scp:feats.scp "ark:| gzip -c >gselect.gz"
"""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from lidtools.cli.arguments import Gmm, MatrixReader, writer
from lidtools.cli.gmm._shared import DeviceOptions, GselectOptions, usable, with_side_tables
from lidtools.cli.loop import process
from lidtools.io.log import log, warn
from lidtools.options import option

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.io.tables import TableWriter


@dataclass(frozen=True)
class SelectOptions(DeviceOptions, GselectOptions):
    n: int = option(50, "Number of Gaussians to keep for each frame.", minimum=1)
    write_likes: str = option("", "Also write each utterance's log-likelihood on them here.", metavar="WSPECIFIER")


def run(
    options: SelectOptions,
    model: Gmm,
    feats: MatrixReader,
    gselect: Annotated["TableWriter[Array]", writer("lidtools.io.gmm:SELECTION")],
) -> None:
    from lidtools.gmm.em import Utterance
    from lidtools.gmm.kernel import Kernel, log_sum_exp
    from lidtools.io.codecs import REAL
    from lidtools.io.tables import write_table

    def select(utterance: Utterance) -> tuple["Array", float]:
        best, likes = kernel.select(usable(utterance).frames, options.n, utterance.selection)
        return best, log_sum_exp(likes.T.copy(), axis=0).sum(dtype=float)

    if options.n > model.num_gauss:
        warn(f"--n is {options.n}, but the GMM has only {model.num_gauss} Gaussians: all are kept")
    kernel, total, frames = Kernel(model, options.device), 0.0, 0
    with ExitStack() as stack:
        likes = options.write_likes and stack.enter_context(write_table(options.write_likes, REAL))
        for key, (best, likelihood) in process(with_side_tables(feats, options.gselect), select, threaded=True):
            gselect.write(key, best)
            if likes:
                likes.write(key, likelihood)
            total, frames = total + likelihood, frames + len(best)
    log(f"Average UBM log-likelihood is {total / (frames or 1):g} over {frames} frames.")
