"""Name the language of each recording, with a calibrated probability.

A folder stands for the audio files below it. Silence gives "no speech", and --open-set allows "none of these". A file
that cannot be read is reported, the others are still answered, and the exit status is 255.

e.g.: identify my-model call.wav interviews/
"""

from functools import partial
from typing import TYPE_CHECKING

from lidtools.cli.systems._answers import FormatOptions, print_answers
from lidtools.systems.options import OpenSetOptions

if TYPE_CHECKING:
    from lidtools.systems.language import Answer


def run(options: OpenSetOptions, form: FormatOptions, model: str, file: list[str]) -> None:
    from lidtools.systems.language import NONE_OF_THESE, LanguageModel

    system = LanguageModel.load(model)
    system.check(options)
    width = max(map(len, (NONE_OF_THESE, *system.languages)))
    columns = {"language": width, "probability": 11, "speech": 8, "runner-up": 0}
    print_answers(file, partial(system.identify, options=options), columns, _cells, form)


def _cells(answer: "Answer") -> list[str]:
    if not answer.probabilities:
        return [answer.answer]
    second, share = list(answer.probabilities.items())[1]
    return [answer.answer, f"{answer.probability:.3f}", f"{answer.speech_seconds:.1f} s", f"{second} {share:.3f}"]
