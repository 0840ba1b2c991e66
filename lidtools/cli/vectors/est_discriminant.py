"""Train a linear discriminant between classes, by ridge regression on any vectors.

It is WCCN at full rank, with shrinkage in place of a choice of subspace. --held-out-scores also scores each vector with
a discriminant trained without its session, which gives est-fusion honest scores with no development set.

e.g.: est-discriminant --utt2session=utt2spk --held-out-scores=held-out ark:vectors.ark utt2lang discriminant.mdl
"""

from dataclasses import dataclass

from lidtools.cli.arguments import KeyMap, OutputName, VectorReader
from lidtools.cli.loop import each, join, same_shape
from lidtools.cli.spool import spool
from lidtools.errors import InputError
from lidtools.options import Options, option
from lidtools.vectors.discriminant_options import DiscriminantOptions


@dataclass(frozen=True)
class HeldOutOptions(Options):
    held_out_scores: str = option("", "Write cross-validated scores of the training vectors here.", metavar="FILE")
    utt2session: str = option("", "Vectors to hold out together. By default each is a session.", metavar="FILE")


def run(
    options: DiscriminantOptions, held_out: HeldOutOptions, vectors: VectorReader, utt2class: KeyMap, model: OutputName
) -> None:
    import numpy as np

    from lidtools.io.models import write_model
    from lidtools.io.scores import write_scores
    from lidtools.io.text import read_map
    from lidtools.scores.tables import Scores
    from lidtools.vectors.discriminant import deal_sessions, held_out_scores, train_discriminants

    sessions = read_map(held_out.utt2session) if held_out.utt2session else None
    keys, stack = spool((key, pair[0]) for key, pair in each(join(same_shape(vectors), utt2class, "class")))
    if sessions is not None and (missing := set(keys) - set(sessions)):
        raise InputError(f"key {min(missing)} is not in {held_out.utt2session}")
    labels = [utt2class[key] for key in keys]
    folds = deal_sessions(labels, [sessions[key] for key in keys] if sessions else keys, options.folds)
    subsets = [folds != fold for fold in range(options.folds if held_out.held_out_scores else 0)]
    final, *partial = train_discriminants(stack, labels, [np.ones(len(keys), bool), *subsets], options)
    if held_out.held_out_scores:
        if not len(tested := np.flatnonzero(folds >= 0)):
            raise InputError("expected a class with two sessions or more, to hold one out, found none")
        scores = held_out_scores(partial, stack, folds)[:, tested]
        write_scores(held_out.held_out_scores, Scores.from_matrix(final.classes, [keys[i] for i in tested], scores))
    write_model(model, final)
