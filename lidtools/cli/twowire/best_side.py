"""Give each summed call the better of its sides' scores.

Normalise first, so that the two sides compete on one scale. A test that is no side in call2side keeps its score.

e.g.: best-side call2side side_scores scores
"""

from lidtools.cli.arguments import InputName, KeyLists, OutputName
from lidtools.io.log import ledger


def run(call2side: KeyLists, scores: InputName, output: OutputName) -> None:
    from lidtools.diarize.sides import best_sides
    from lidtools.io.scores import read_scores, write_scores

    best = best_sides(read_scores(scores), call2side)
    write_scores(output, best)
    ledger.done = len(best.trials)
