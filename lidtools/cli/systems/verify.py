"""Decide whether each recording is of an enrolled speaker, with a calibrated log-likelihood ratio.

A claim is accepted if the likelihood ratio exceeds c_fa (1 - p_target) / (c_miss p_target), by default 9.9. Silence
gives "no speech". The exit status tells whether every file could be read, not what was decided.

e.g.: verify my-model anna.voice call.wav
"""

from functools import partial
from typing import TYPE_CHECKING

from lidtools.cli.systems._answers import FormatOptions, print_answers
from lidtools.systems.options import DecisionOptions

if TYPE_CHECKING:
    from lidtools.systems.speaker import Verdict


def run(options: DecisionOptions, form: FormatOptions, model: str, voiceprint: str, file: list[str]) -> None:
    from lidtools.systems.speaker import SpeakerModel

    system = SpeakerModel.load(model)
    verify = partial(system.verify, system.read_voiceprint(voiceprint), options=options)
    print_answers(file, verify, {"decision": 9, "LLR": 6, "speech": 0}, _cells, form)


def _cells(verdict: "Verdict") -> list[str]:
    if verdict.llr is None:
        return [verdict.decision]
    return [verdict.decision, f"{verdict.llr:+.2f}", f"{verdict.speech_seconds:.1f} s"]
