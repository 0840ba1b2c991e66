"""Cut each utterance into equal chunks, named KEY#1, KEY#2 and so on, to train on examples as short as the tests.

e.g.: chunk-feats --length=300 scp:feats.scp ark:chunks.ark
"""

from dataclasses import dataclass

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.loop import process
from lidtools.options import Options, option


@dataclass(frozen=True)
class ChunkOptions(Options):
    length: int = option(300, "Frames in a chunk, as nearly as the utterance divides.", minimum=1)


def run(options: ChunkOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.chunks import chunks

    for key, parts in process(feats, lambda frames: chunks(frames, options.length)):
        for number, part in enumerate(parts, 1):
            output.write(f"{key}#{number}", part)
