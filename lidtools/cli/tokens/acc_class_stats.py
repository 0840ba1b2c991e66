"""Compute each utterance's UBM statistics for each class of phones, for compute-mllr.

The classes are `name phone...` lines; the frames of other phones, such as silence, are dropped. The features must keep
all their frames. The output stacks one block of C x (1 + D) per class, and sum-stats adds it.

e.g.: acc-class-stats ubm.mdl classes.txt phones.ctm scp:feats.scp ark:stats.ark
"""

from dataclasses import dataclass

from lidtools.cli.arguments import Gmm, KeyLists, MatrixReader, MatrixWriter
from lidtools.cli.loop import join, map_table
from lidtools.cli.tokens._shared import Ctm
from lidtools.options import Options, option


@dataclass(frozen=True)
class FrameOptions(Options):
    frame_shift: float = option(10.0, "Milliseconds from one frame of the features to the next.", minimum=0.1)


def run(
    options: FrameOptions, ubm: Gmm, classes: KeyLists, phone_ctm: Ctm, feats: MatrixReader, stats: MatrixWriter
) -> None:
    from lidtools.gmm.kernel import Kernel
    from lidtools.tokens.frames import class_stats, number_classes

    kernel, class_of, seconds = Kernel(ubm), number_classes(classes), options.frame_shift / 1000
    aligned = join(feats, phone_ctm, "phones in the CTM")
    map_table(aligned, stats, lambda pair: class_stats(kernel, *pair, class_of, seconds), threaded=True)
