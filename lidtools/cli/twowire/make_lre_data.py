"""Make the training and test data directories of the NIST Language Recognition Evaluations of 2003 and 2005.

The tests come from the discs' own keys, with a condition for each year and duration. The training directory, with its
utt2lang, is cut down to the opening of each side. They are written to OUTPUT-DIR/train and OUTPUT-DIR/test.

e.g.: make-lre-data --lre03=LDC2006S31 --lre05=LDC2008S05 data/callfriend data/lre
"""

from dataclasses import dataclass

from lidtools.errors import UsageError
from lidtools.io.log import log
from lidtools.options import Options, option


@dataclass(frozen=True)
class LreOptions(Options):
    lre03: str = option("", "The disc of 2003, LDC2006S31.", metavar="DIR")
    lre05: str = option("", "The disc of 2005, LDC2008S05.", metavar="DIR")
    opening: float = option(300.0, "Train on this many seconds from the start of each side.", above=0)


def run(options: LreOptions, train_dir: str, output_dir: str) -> None:
    from lidtools.io.datadir import read_data_dir
    from lidtools.io.nist_discs import Discs, write_folders
    from lidtools.io.nist_lre import prepare

    discs = {name: Discs([root]) for name, root in [("lre03", options.lre03), ("lre05", options.lre05)] if root}
    if not discs:
        raise UsageError("give --lre03, --lre05 or both")
    folders = prepare(read_data_dir(train_dir), discs, options.opening)
    write_folders(output_dir, folders)
    log(", ".join(f"{len(data.segments)} utterances in {name}" for name, data in folders.items()))
