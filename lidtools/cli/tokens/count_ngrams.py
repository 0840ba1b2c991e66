"""Count each utterance's n-grams: in a token string, or as expected counts over a lattice.

Text and CTM are plain files. Lattices are a table: Kaldi's in text form, or HTK SLF files listed in an scp. The counts
of an order also serve for all the orders below it.

e.g.: count-ngrams --format=kaldi --order=2 'ark:gunzip -c lat.1.gz | lattice-copy ark:- ark,t:- |' ark:counts.ark
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from lidtools.cli.arguments import Argument
from lidtools.cli.loop import map_table
from lidtools.cli.tokens._shared import CountWriter
from lidtools.options import Options, option
from lidtools.tokens.options import CountOptions


@dataclass(frozen=True)
class FormatOptions(Options):
    format: str = option("text", "The form of the input.", choices=("text", "ctm", "kaldi", "slf"))


def run(
    form: FormatOptions, options: CountOptions, tokens: Annotated[str, Argument("in|rspecifier")], counts: CountWriter
) -> None:
    from lidtools.io.ctm import read_ctm, read_text
    from lidtools.io.lattices import LATTICE_CODECS
    from lidtools.io.tables import read_table
    from lidtools.tokens.counts import count_lattice, count_string

    if form.format in LATTICE_CODECS:
        map_table(read_table(tokens, LATTICE_CODECS[form.format]), counts, partial(count_lattice, options=options))
    elif form.format == "ctm":
        map_table(read_ctm(tokens).items(), counts, lambda timed: count_string([t.token for t in timed], options))
    else:
        map_table(read_text(tokens), counts, partial(count_string, options=options))
