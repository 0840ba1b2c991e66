"""Stack shifted delta cepstra (N-d-P-k) behind the static cepstra.

On 7 cepstra the defaults equal Kaldi's add-deltas-sdc. Run it before unvoiced frames are dropped.

e.g.: compute-sdc --k=7 scp:mfcc.scp ark:-
"""

from functools import partial

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table
from lidtools.features.options import SdcOptions


def run(options: SdcOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.dynamics import shifted_deltas

    map_table(with_frames(feats), output, partial(shifted_deltas, options=options))
