"""Turn a CTM into vectors of how long each common word or phone lasts, for est-svm and score-svm.

A value is the token's mean log duration, standardised on the background and shrunk towards 0 if it is seldom seen. One
CTM may hold both words and phones.

e.g.: compute-word-durations --spk2utt=spk2utt background.ctm enroll.ctm ark:vectors.ark
"""

from itertools import chain

from lidtools.cli.arguments import VectorWriter
from lidtools.cli.enrolment import EnrolmentOptions
from lidtools.cli.loop import join, map_table
from lidtools.cli.tokens._shared import Ctm
from lidtools.tokens.options import DurationOptions


def run(options: DurationOptions, pooling: EnrolmentOptions, background: Ctm, ctm: Ctm, vectors: VectorWriter) -> None:
    from lidtools.arrays import Array
    from lidtools.io.text import read_lists
    from lidtools.tokens.durations import duration_vector, estimate_durations

    model = estimate_durations(chain.from_iterable(background.values()), options)

    def pool(members: list[str]) -> Array:
        found = join(zip(members, members, strict=True), ctm, "tokens in the CTM")
        return duration_vector(model, (timed for _, (_, tokens) in found for timed in tokens), options)

    groups = read_lists(pooling.spk2utt) if pooling.spk2utt else {key: [key] for key in ctm}
    map_table(groups.items(), vectors, pool)
