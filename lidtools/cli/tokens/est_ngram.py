"""Estimate the background n-gram model, for score-ngram and ngrams-to-vectors.

It holds the n-grams of every order up to that of the counts.

e.g.: est-ngram ark:background_counts.ark ngram.mdl
"""

from lidtools.cli.arguments import OutputName
from lidtools.cli.tokens._shared import CountReader, total_counts
from lidtools.io.log import log
from lidtools.tokens.options import NgramOptions


def run(options: NgramOptions, background: CountReader, model: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.tokens.ngram import estimate_ngrams

    ngrams = estimate_ngrams(total_counts(background), options)
    write_model(model, ngrams)
    log(f"Kept {len(ngrams.counts)} n-grams of orders 1 to {ngrams.orders[-1]}")
