"""Keep, of each model's summed calls, only the sides of the speaker who is in all of them.

It chooses one side of each call so that the chosen vectors have the greatest sum of cosines. They may be supervectors,
i-vectors or embeddings, with the average speaker at the origin. A model's member that is not in call2side is a side
already: it is kept, and guides the choice if it has a vector. One call alone cannot show whom to enrol: it keeps both
sides, with a warning.

e.g.: purify-speakers scp:side_gsv.scp call2side model2call spk2utt
"""

from lidtools.cli.arguments import KeyLists, TextOutput, VectorLookup
from lidtools.cli.loop import process, same_shape
from lidtools.errors import NothingToDoError
from lidtools.io.log import warn


def run(vectors: VectorLookup, call2side: KeyLists, model2call: KeyLists, spk2utt: TextOutput) -> None:
    import numpy as np

    from lidtools.diarize.purify import common_sides

    summed = {model for model, members in model2call.items() if not call2side.keys().isdisjoint(members)}
    vectors.plan(side for model in summed for member in model2call[model] for side in call2side.get(member, [member]))

    def purify(model: str) -> list[str]:
        members = model2call[model]
        if model not in summed:
            return members
        wanted = {member: call2side.get(member, [member]) for member in members}
        entries = ((side, vectors.get(side)) for sides in wanted.values() for side in sides)
        found = dict(same_shape((side, vector) for side, vector in entries if vector is not None))
        for side in (side for member in members for side in call2side.get(member, []) if side not in found):
            warn(f"the side {side}, of {model}, is left out: it is not in {vectors.name}")
        calls = [usable for sides in wanted.values() if (usable := [side for side in sides if side in found])]
        if len(calls) > 1:
            choice = common_sides([np.stack([found[side] for side in sides]) for sides in calls])
            calls = [[sides[index]] for sides, index in zip(calls, choice, strict=True)]
        elif calls and len(calls[0]) > 1:
            warn(f"{model} has only one call, so it keeps the speech of both sides")
        unseen = [member for member in members if member not in call2side and member not in found]
        if not (kept := [side for sides in calls for side in sides] + unseen):
            raise NothingToDoError("none of its sides has a vector")
        return kept

    for model, sides in process(((model, model) for model in model2call), purify):
        spk2utt.write(f"{model} {' '.join(sides)}\n".encode())
