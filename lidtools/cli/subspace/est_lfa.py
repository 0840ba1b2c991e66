"""Estimate the session subspace of latent factor analysis, by kernel PCA and then EM.

Each entry of the statistics is one session. Its class is a speaker or a language.

e.g.: est-lfa --rank=32 final.ubm ark:stats.ark utt2spk lfa.mdl
"""

from lidtools.cli.arguments import Gmm, KeyMap, MatrixReader, OutputName
from lidtools.cli.loop import join
from lidtools.cli.spool import spool
from lidtools.cli.subspace._factors import checked_stats
from lidtools.cli.subspace._within_class import report_rank
from lidtools.subspace.factor_options import LfaOptions


def run(options: LfaOptions, ubm: Gmm, stats: MatrixReader, utt2class: KeyMap, lfa: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.subspace.lfa import estimate_lfa

    labelled = ((key, value) for key, (value, _) in join(stats, utt2class, "class"))
    keys, sessions = spool(checked_stats(ubm, labelled))
    model = estimate_lfa(ubm, sessions, [utt2class[key] for key in keys], options)
    report_rank(options.rank, model.rank)
    write_model(lfa, model, ubm)
