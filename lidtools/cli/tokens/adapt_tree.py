"""Adapt a tree's leaves to each entry of a table of counts, such as a speaker's or a language's.

A model is a matrix of leaves x tokens: the log of the target's probability over the background's.

e.g.: adapt-tree tree.mdl ark:speaker_counts.ark ark:models.ark
"""

from functools import partial

from lidtools.cli.arguments import InputName, MatrixWriter
from lidtools.cli.loop import map_table
from lidtools.cli.tokens._shared import CountReader
from lidtools.tokens.options import TreeAdaptOptions


def run(options: TreeAdaptOptions, tree: InputName, counts: CountReader, models: MatrixWriter) -> None:
    from lidtools.io.models import read_model
    from lidtools.tokens.tree import Tree, adapt_tree

    map_table(counts, models, partial(adapt_tree, read_model(tree, Tree), options=options))
