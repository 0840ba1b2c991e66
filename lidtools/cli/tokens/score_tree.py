"""Score n-gram counts against adapted trees: the mean log-likelihood ratio per token.

e.g.: score-tree --trials=trials tree.mdl ark:models.ark ark:test_counts.ark scores
"""

from lidtools.cli.arguments import InputName, MatrixReader, TextOutput
from lidtools.cli.loop import process, stack_table
from lidtools.cli.scoring import TrialOptions, score_each
from lidtools.cli.tokens._shared import CountReader


def run(trials: TrialOptions, tree: InputName, models: MatrixReader, tests: CountReader, scores: TextOutput) -> None:
    from lidtools.io.models import read_model
    from lidtools.tokens.tree import Tree, score_tree

    background = read_model(tree, Tree)
    names, ratios = stack_table(process(models, background.checked))
    score_each(names, tests, lambda test, chosen: score_tree(background, ratios, test)[chosen], trials, scores)
