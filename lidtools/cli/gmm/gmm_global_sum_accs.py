"""Add up accumulators from gmm-global-acc-stats.

As in Kaldi, the output comes first.

e.g.: gmm-global-sum-accs 1.acc 1.1.acc 1.2.acc
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.gmm._shared import BinaryOptions
from lidtools.errors import located
from lidtools.io.log import log


def run(options: BinaryOptions, total: OutputName, accs: list[InputName]) -> None:
    from lidtools.io.gmm import read_accumulators, write_accumulators

    sums = read_accumulators(accs[0])
    for name in accs[1:]:
        part = read_accumulators(name)
        with located(name):
            sums += part
    write_accumulators(total, sums, options.binary)
    log(f"Summed {len(accs)} accumulators, of {sums.counts.sum():g} frames.")
