"""Adapt one GMM per channel from a root GMM, for feature mapping.

With --utt2channel the channels are given, such as handset types. Without it they are found by clustering the
utterances.

e.g.: est-feature-map --num-channels=4 root.ubm scp:feats.scp feature-map.mdl
"""

from dataclasses import dataclass

from lidtools.cli.arguments import Gmm, MatrixReader, OutputName
from lidtools.cli.loop import join, process
from lidtools.cli.spool import spool
from lidtools.gmm.feature_map_options import FeatureMapOptions
from lidtools.io.log import log
from lidtools.options import Options, option


@dataclass(frozen=True)
class LabelOptions(Options):
    utt2channel: str = option("", "Each utterance's channel.", metavar="FILE")


def run(
    options: FeatureMapOptions, labels: LabelOptions, root: Gmm, feats: MatrixReader, feature_map: OutputName
) -> None:
    from lidtools.gmm.feature_map import channel_stats, estimate_feature_map
    from lidtools.gmm.kernel import Kernel
    from lidtools.io.models import write_model
    from lidtools.io.text import read_map

    if labels.utt2channel:
        channels = read_map(labels.utt2channel)
        feats = ((key, frames) for key, (frames, _) in join(feats, channels, "channel"))
    kernel = Kernel(root)
    keys, stats = spool(process(feats, lambda frames: channel_stats(kernel, frames), threaded=True))
    model = estimate_feature_map(root, stats, [channels[key] for key in keys] if labels.utt2channel else None, options)
    log(f"using {len(model.channels)} channels")
    write_model(feature_map, model, root)
