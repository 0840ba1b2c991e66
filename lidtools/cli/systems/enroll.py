"""Make a speaker's voiceprint from recordings, for verify.

A folder stands for the audio files below it. VOICEPRINT is a new file, or an earlier voiceprint to replace.

e.g.: enroll my-model anna.voice anna-monday.wav anna-friday.wav
"""

from lidtools.cli.loop import process
from lidtools.cli.systems._answers import audio_files
from lidtools.io.log import log


def run(model: str, voiceprint: str, file: list[str]) -> None:
    from lidtools.systems.speaker import SpeakerModel

    system = SpeakerModel.load(model)
    results = process(((path, path) for path in audio_files(file)), system.statistics, threaded=True)
    enrolled = system.voiceprint([stats for _, stats in results])
    system.write_voiceprint(voiceprint, enrolled)
    log(f"Enrolled {enrolled.speech_seconds:.1f} s of speech.")
