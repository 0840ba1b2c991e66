"""Fuse or calibrate scores with a fusion from est-fusion.

Give the systems in the order of training. Each must hold the same trials.

e.g.: apply-fusion fusion.ark scores.gsv scores.lfa scores.fused
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted


def run(fusion: InputName, scores: list[ScoreFile], scores_out: OutputName) -> None:
    from lidtools.io.models import read_model
    from lidtools.scores.fusion import Fusion, apply_fusion

    write_counted(scores_out, apply_fusion(read_model(fusion, Fusion), scores))
