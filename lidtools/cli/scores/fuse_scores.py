"""Fuse or calibrate scores without a stored fusion: by equal weights, or by cross-validation over speakers.

The logistic and multiclass methods need --trials. Each trial then gets its LLR from weights that were trained without
its model's speaker and without its test's speaker.

e.g.: fuse-scores --method=logistic --trials=trials scores.gsv scores.lfa scores.fused
"""

from dataclasses import dataclass

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import (
    KeyOptions,
    ScoreFile,
    SpeakerOptions,
    read_key,
    read_speakers,
    spare_scores,
    write_counted,
)
from lidtools.io.log import warn
from lidtools.options import option
from lidtools.scores.options import FoldOptions, FusionOptions, fusion_method


@dataclass(frozen=True)
class FuseOptions(FoldOptions, SpeakerOptions, KeyOptions, FusionOptions):
    method: str = fusion_method("equal")
    overwrite: bool = option(False, "Replace a file of scores. Otherwise the output is taken to have been forgotten.")


def run(options: FuseOptions, scores: list[ScoreFile], scores_out: OutputName) -> None:
    from lidtools.scores.fusion import apply_fusion, cross_validate, equal_weights

    if not options.overwrite:
        spare_scores(scores_out, "output, and --overwrite replaces an earlier one")
    if options.method == "equal" and not options.trials:
        write_counted(scores_out, apply_fusion(equal_weights(len(scores)), scores))
        return
    fused, trained = cross_validate(scores, read_key(options), options, options, read_speakers(options))
    if not trained:
        warn("the trials get equal weights, and are not calibrated: too few other speakers to train on")
    write_counted(scores_out, fused)
