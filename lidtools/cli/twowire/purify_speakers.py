"""Keep, of each model's summed calls, only the sides of the speaker who is in all of them.

It chooses one side of each call so that the chosen vectors have the greatest sum of cosines. They may be supervectors,
i-vectors or embeddings, with the average speaker at the origin. A model's member that is not in call2side is a side
already, and is kept. One call alone cannot show whom to enrol: it keeps both sides, with a warning.

e.g.: purify-speakers scp:side_gsv.scp call2side model2call spk2utt
"""

from lidtools.cli.arguments import KeyLists, TextOutput, VectorLookup
from lidtools.cli.loop import each, regroup, same_shape
from lidtools.io.log import warn


def run(vectors: VectorLookup, call2side: KeyLists, model2call: KeyLists, spk2utt: TextOutput) -> None:
    import numpy as np

    from lidtools.diarize.purify import common_sides

    groups = {model: [call2side.get(call, [call]) for call in calls] for model, calls in model2call.items()}
    members = {model: [side for sides in calls for side in sides] for model, calls in groups.items()}
    for model, entries in each(regroup(members, vectors)):
        found = dict(same_shape(entries))
        calls = [usable for sides in groups[model] if (usable := [side for side in sides if side in found])]
        if len(calls) > 1:
            choice = common_sides([np.stack([found[side] for side in sides]) for sides in calls])
            kept = [sides[index] for sides, index in zip(calls, choice, strict=True)]
        elif len(kept := calls[0]) > 1:
            warn(f"{model} has only one call, so it keeps the speech of both sides")
        spk2utt.write(f"{model} {' '.join(kept)}\n".encode())
