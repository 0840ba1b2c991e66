"""Write the frames of a pretrained Whisper encoder as features, one for each 20 ms of speech.

Audio is not padded to 30 s, and the layers above --layer are neither loaded nor run. A model named on Hugging Face is
downloaded on first use. Needs: pip install 'lidtools[pretrained]'

e.g.: extract-encoder-feats --encoder=openai/whisper-base data/train ark,scp:feats.ark,feats.scp
"""

from lidtools.cli.arguments import MatrixWriter
from lidtools.cli.audio import AudioName, AudioOptions, utterances
from lidtools.cli.loop import map_table
from lidtools.pretrained.encoder_options import EncoderOptions


def run(options: EncoderOptions, source: AudioOptions, wav: AudioName, feats: MatrixWriter) -> None:
    from lidtools.arrays import Array
    from lidtools.io.audio_tables import Utterance
    from lidtools.pretrained.encoder import Encoder

    encoder = Encoder(options)

    def encode(utterance: Utterance) -> Array:
        track = utterance.track()
        return encoder(track, track.rate, utterance.key)

    map_table(utterances(wav, source), feats, encode, threaded=True)
