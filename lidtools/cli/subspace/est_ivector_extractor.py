"""Train an i-vector extractor by EM on statistics, which need no labels.

The statistics are held in a temporary file under TMPDIR during training.

e.g.: est-ivector-extractor --ivector-dim=100 final.ubm ark:stats.ark extractor.mdl
"""

from lidtools.cli.arguments import Gmm, MatrixReader, OutputName
from lidtools.cli.spool import spool
from lidtools.cli.subspace._factors import checked_stats
from lidtools.io.log import warn
from lidtools.subspace.factor_options import IvectorOptions


def run(options: IvectorOptions, ubm: Gmm, stats: MatrixReader, extractor: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.subspace.ivector import estimate_extractor

    model = estimate_extractor(ubm, spool(checked_stats(ubm, stats))[1], options)
    if (dim := model.loadings.shape[2]) < options.ivector_dim:
        warn(f"using dimension {dim}: the data holds fewer than the {options.ivector_dim} asked for")
    write_model(extractor, model, ubm)
