"""Train a linear fusion of systems' scores on labelled trials; with one system, a calibration.

Apply it to other speakers' trials with apply-fusion. To fuse these same trials, use fuse-scores, which cross-validates.

e.g.: est-fusion dev/trials dev/scores.gsv dev/scores.lfa fusion.ark
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._shared import ScoreFile, spare_scores
from lidtools.io.log import log
from lidtools.scores.options import FusionOptions


def run(options: FusionOptions, trials: InputName, scores: list[ScoreFile], fusion_out: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.io.scores import read_trials
    from lidtools.scores.fusion import train_fusion

    spare_scores(fusion_out, "fusion")
    fusion = train_fusion(scores, read_trials(trials, labelled=True), options)
    write_model(fusion_out, fusion)
    log("Weights: " + " ".join(f"{weight:.4g}" for weight in fusion.weights))
