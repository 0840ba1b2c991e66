"""Stack deltas, and deltas of deltas, behind the features.

e.g.: add-deltas --delta-order=1 scp:mfcc.scp ark:-
"""

from dataclasses import dataclass

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table
from lidtools.features.options import DeltaOptions
from lidtools.options import option


@dataclass(frozen=True)
class AddDeltasOptions(DeltaOptions):
    truncate: int = option(0, "If not 0, first keep only this many columns.", minimum=0)


def run(options: AddDeltasOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.dynamics import add_deltas, leading_columns

    map_table(
        with_frames(feats),
        output,
        lambda frames: add_deltas(leading_columns(frames, options.truncate or frames.shape[1]), options),
    )
