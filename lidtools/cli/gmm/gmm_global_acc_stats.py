"""Accumulate the statistics for one EM iteration of a diagonal GMM.

e.g.: gmm-global-acc-stats 1.mdl scp:feats.scp 1.acc
"""

from dataclasses import dataclass

from lidtools.cli.arguments import Gmm, MatrixReader, OutputName
from lidtools.cli.gmm._shared import BinaryOptions, DeviceOptions, FlagOptions, GselectOptions, usable, with_side_tables
from lidtools.cli.loop import process
from lidtools.io.log import log
from lidtools.options import option


@dataclass(frozen=True)
class AccumulateOptions(BinaryOptions, DeviceOptions, GselectOptions, FlagOptions):
    weights: str = option("", "Weigh the frames by these vectors.", metavar="RSPECIFIER")


def run(options: AccumulateOptions, model: Gmm, feats: MatrixReader, accs: OutputName) -> None:
    from lidtools.gmm.em import Utterance, accumulate, order_needed
    from lidtools.gmm.kernel import Kernel
    from lidtools.io.gmm import write_accumulators

    def checked(utterance: Utterance) -> Utterance:
        model.check_frames(usable(utterance).frames, utterance.selection)
        return utterance

    entries = process(with_side_tables(feats, options.gselect, options.weights), checked)
    kernel = Kernel(model, options.device)
    sums, likelihood = accumulate(kernel, (utterance for _, utterance in entries), order_needed(options.letters))
    frames = sums.counts.sum()
    log(f"Overall likelihood per frame = {likelihood / (frames or 1):g} over {frames:g} (weighted) frames.")
    write_accumulators(accs, sums, options.binary)
