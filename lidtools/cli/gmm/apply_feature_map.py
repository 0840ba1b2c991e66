"""Detect each utterance's channel, and map its frames from that channel's GMM to the root's.

The optional last argument lists the channels that were detected, as cnorm takes them.

e.g.: apply-feature-map root.ubm feature-map.mdl scp:feats.scp ark:mapped.ark utt2channel
"""

from lidtools.cli.arguments import Gmm, InputName, MatrixReader, MatrixWriter, TextOutput
from lidtools.cli.loop import process


def run(
    root: Gmm, feature_map: InputName, feats: MatrixReader, output: MatrixWriter, utt2channel: TextOutput | None = None
) -> None:
    from lidtools.gmm.feature_map import FeatureMap, FeatureMapper
    from lidtools.io.models import read_model

    model = read_model(feature_map, FeatureMap, root)
    for key, (channel, mapped) in process(feats, FeatureMapper(root, model), threaded=True):
        output.write(key, mapped)
        if utt2channel:
            utt2channel.write(f"{key} {model.channels[channel]}\n".encode())
