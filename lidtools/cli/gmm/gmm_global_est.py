"""Re-estimate a diagonal GMM from its accumulators, and perhaps split its Gaussians.

e.g.: gmm-global-est --mix-up=512 1.mdl 1.acc 2.mdl
"""

from dataclasses import dataclass, replace

from lidtools.cli.arguments import Gmm, InputName, OutputName
from lidtools.cli.gmm._shared import BinaryOptions, FlagOptions
from lidtools.errors import located
from lidtools.gmm.options import UpdateOptions
from lidtools.io.log import log, warn
from lidtools.options import option


@dataclass(frozen=True)
class EstimateOptions(BinaryOptions, FlagOptions, UpdateOptions):
    mix_up: int = option(0, "Split the heaviest Gaussians until there are this many; 0 splits none.", minimum=0)
    perturb_factor: float = option(0.01, "Move the halves of a split by this many standard deviations.")


def run(options: EstimateOptions, model: Gmm, accs: InputName, model_out: OutputName) -> None:
    import numpy as np

    from lidtools.gmm.em import objective, split, update
    from lidtools.io.gmm import read_accumulators, write_gmm

    sums = read_accumulators(accs)
    gmm = update(model, sums, options, options.letters)
    if gmm.num_gauss < model.num_gauss:
        warn(f"removed {model.num_gauss - gmm.num_gauss} of {model.num_gauss} Gaussians, which had too little data")
    kept = update(model, sums, replace(options, remove_low_count_gaussians=False), options.letters)
    frames = sums.counts.sum()
    gain = (objective(kept, sums) - objective(model, sums)) / frames
    log(f"Overall objective function improvement is {gain:g} per frame over {frames:g} frames.")
    if options.mix_up:
        with located("--mix-up"):
            gmm = split(gmm, options.mix_up, options.perturb_factor, np.random.default_rng(gmm.num_gauss))
    write_gmm(model_out, gmm, options.binary)
