"""Recognise English phones or words in audio, as text, CTM and lattices.

It needs PocketSphinx: pip install 'lidtools[tokens]'. The model is for 16 kHz, so give it audio at the best rate that
you have. Phones serve for any language. It decodes on one core: use split-data and several jobs for more.

e.g.: decode-tokens --unit=words --ctm=words.ctm --lattices=ark:words.lat data/test words.txt
"""

from contextlib import ExitStack
from dataclasses import dataclass

from lidtools.cli.arguments import TextOutput
from lidtools.cli.audio import AudioName, AudioOptions, utterances
from lidtools.cli.loop import process
from lidtools.errors import UsageError
from lidtools.io.log import warn
from lidtools.options import Options, option
from lidtools.tokens.options import DecodeOptions


@dataclass(frozen=True)
class OutputOptions(Options):
    ctm: str = option("", "Also write the tokens with their times.", metavar="FILE")
    phone_ctm: str = option("", "With --unit=words: also align the words' phones, and write them.", metavar="FILE")
    lattices: str = option("", "Also write the lattices, always as text.", metavar="WSPECIFIER")
    lattice_format: str = option(
        "kaldi", "Kaldi's form with the words spelled out, or HTK's.", choices=("kaldi", "slf")
    )


def run(options: DecodeOptions, also: OutputOptions, source: AudioOptions, wav: AudioName, text: TextOutput) -> None:
    from lidtools.features.resample import resample
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.ctm import ctm_lines, text_line
    from lidtools.io.lattices import LATTICE_CODECS
    from lidtools.io.tables import write_table
    from lidtools.io.text import open_text_output
    from lidtools.pretrained.recogniser import SAMPLE_RATE, Decoding, Recogniser

    if also.phone_ctm and options.unit != "words":
        raise UsageError("--phone-ctm needs --unit=words; with --unit=phones, --ctm holds the phones")
    recogniser = Recogniser(options)

    def decode(utterance: Utterance) -> Decoding:
        audio = utterance.audio()
        return recogniser.decode(resample(audio.samples, audio.rate, SAMPLE_RATE), align=bool(also.phone_ctm))

    with ExitStack() as stack:
        ctm, phones = (stack.enter_context(open_text_output(n)) if n else None for n in (also.ctm, also.phone_ctm))
        codec = LATTICE_CODECS[also.lattice_format]
        lattices = stack.enter_context(write_table(also.lattices, codec)) if also.lattices else None
        for key, decoding in process(utterances(wav, source), decode):
            text.write(text_line(key, (timed.token for timed in decoding.tokens)))
            if ctm:
                ctm.write(ctm_lines(key, decoding.tokens))
            if lattices:
                lattices.write(key, decoding.lattice)
            if phones:
                phones.write(ctm_lines(key, decoding.phones))
            for gap in decoding.gaps:
                warn(f"key {key}: {gap}")
