"""Turn n-gram counts into sparse TFLLR or TFLOG vectors, for est-svm and score-svm.

A vector holds the relative frequency of each n-gram of the background model, weighted by how rare that is there.

e.g.: ngrams-to-vectors --weighting=tflog ngram.mdl ark:counts.ark ark:vectors.ark
"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from lidtools.cli.arguments import InputName, writer
from lidtools.cli.loop import map_table
from lidtools.cli.tokens._shared import CountReader
from lidtools.tokens.options import WeightingOptions

if TYPE_CHECKING:
    from lidtools.io.tables import TableWriter
    from lidtools.tokens.sparse import SparseVector


def run(
    options: WeightingOptions,
    model: InputName,
    counts: CountReader,
    vectors: Annotated["TableWriter[SparseVector]", writer("lidtools.io.sparse:ANY_VECTOR")],
) -> None:
    from lidtools.io.models import read_model
    from lidtools.tokens.ngram import NgramModel, weighted_vector

    map_table(counts, vectors, partial(weighted_vector, read_model(model, NgramModel), options=options))
