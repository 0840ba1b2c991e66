"""Copy a table of matrices, or one matrix, and perhaps change its form.

e.g.: copy-feats --compress=true ark:- ark,scp:feats.ark,feats.scp
"""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated

from lidtools.cli.arguments import Argument
from lidtools.cli.loop import each
from lidtools.errors import UsageError
from lidtools.io.specifiers import is_specifier
from lidtools.io.streams import open_output
from lidtools.options import Options, option


@dataclass(frozen=True)
class CopyOptions(Options):
    binary: bool = option(True, "Write one matrix in binary. A table takes its form from its wspecifier.")
    compress: bool = option(False, "Write compressed matrices.")
    compression_method: int = option(1, "Kaldi's compression method.", minimum=1, maximum=7)
    write_num_frames: str = option("", "Also write each matrix's number of rows here.", metavar="WSPECIFIER")
    htk_in: bool = option(False, "Read HTK feature files.")
    sphinx_in: bool = option(False, "Read Sphinx feature files of 13 dimensions.")


def run(
    options: CopyOptions,
    feats: Annotated[str, Argument("rspecifier")],
    output: Annotated[str, Argument("wspecifier", is_output=True)],
) -> None:
    from lidtools.io import codecs
    from lidtools.io.foreign_features import HTK, SPHINX
    from lidtools.io.tables import Loader, read_table, write_table

    source = HTK if options.htk_in else SPHINX if options.sphinx_in else codecs.MATRIX
    target = codecs.compressed_matrix(options.compression_method) if options.compress else codecs.MATRIX
    with ExitStack() as stack:
        if not is_specifier(feats):
            if is_specifier(output):
                raise UsageError(f"'{feats}' is one matrix but '{output}' is a table; for a table write ark:{feats}")
            loader = Loader(source)
            stack.callback(loader.close)
            target.write(stack.enter_context(open_output(output)), loader.load(feats), options.binary)
            return
        table = stack.enter_context(write_table(output, target))
        lengths = options.write_num_frames and stack.enter_context(
            write_table(options.write_num_frames, codecs.INTEGER)
        )
        for key, matrix in each(read_table(feats, source)):
            table.write(key, matrix)
            if lengths:
                lengths.write(key, len(matrix))
