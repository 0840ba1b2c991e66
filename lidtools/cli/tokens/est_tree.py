"""Grow a binary decision tree language model on background counts.

Each node asks whether the token some places back is in a set. Counts of order n let it look n - 1 places back.

e.g.: est-tree --vocabulary-size=512 ark:background_counts.ark tree.mdl
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.tokens._shared import CountReader, total_counts
from lidtools.io.log import log
from lidtools.tokens.options import TreeOptions


def run(options: TreeOptions, background: CountReader, tree: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.tokens.tree import grow_tree

    grown = grow_tree(total_counts(background), options)
    write_model(tree, grown)
    log(f"Grew {len(grown.leaves)} leaves, which look up to {grown.lags.max()} tokens back")
