"""Turn frames into a string of tokens with no recogniser: the number of each frame's best Gaussian.

A run of one Gaussian is one token. The output is Kaldi text, for count-ngrams.

e.g.: gmm-tokenize ubm.mdl scp:feats.scp tokens.txt
"""

from functools import partial

from lidtools.cli.arguments import Gmm, MatrixReader, TextOutput
from lidtools.cli.loop import process


def run(ubm: Gmm, feats: MatrixReader, text: TextOutput) -> None:
    from lidtools.gmm.kernel import Kernel
    from lidtools.io.ctm import text_line
    from lidtools.tokens.frames import gmm_tokens

    for key, tokens in process(feats, partial(gmm_tokens, Kernel(ubm)), threaded=True):
        text.write(text_line(key, map(str, tokens.tolist())))
