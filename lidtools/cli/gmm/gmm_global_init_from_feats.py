"""Train a diagonal GMM from nothing, on frames held in memory.

e.g.: gmm-global-init-from-feats --num-gauss=256 --num-iters=20 scp:feats.scp ubm.mdl
"""

from dataclasses import dataclass

from lidtools.cli.arguments import MatrixReader, OutputName
from lidtools.cli.gmm._shared import BinaryOptions, DeviceOptions
from lidtools.cli.loop import each, same_shape
from lidtools.gmm.options import UbmOptions
from lidtools.io.log import log
from lidtools.options import option
from lidtools.parallel import thread_count


@dataclass(frozen=True)
class RunOptions(BinaryOptions, DeviceOptions):
    num_threads: int = option(4, "Use at most this many of the cores given to the process.", minimum=1)


def run(options: UbmOptions, running: RunOptions, feats: MatrixReader, model: OutputName) -> None:
    from lidtools.gmm.em import sample_frames, train_ubm
    from lidtools.gmm.model import DiagGmm
    from lidtools.io.gmm import write_gmm

    def report(iteration: int, gmm: DiagGmm, likelihood: float) -> None:
        log(f"Likelihood per frame on iteration {iteration} was {likelihood:g}, with {gmm.num_gauss} Gaussians.")

    frames = sample_frames((frames for _, frames in each(same_shape(feats, from_axis=1))), options)
    log(f"Training on {len(frames)} frames.")
    gmm = train_ubm(frames, options, report, min(running.num_threads, thread_count()), running.device)
    write_gmm(model, gmm, running.binary)
