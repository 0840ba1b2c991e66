"""Make a Kaldi data directory from a folder for each class, or from a list of files.

--columns names the labels. In a folder they are its levels, as in SOURCE/LANG/x.wav. In a list they are the fields
between the key and the path, as in 'key LANG x.wav'. Label NAME goes to utt2NAME. Without spk, utt2spk holds the
session, or else the utterance itself. Earlier lists that would change, or that name other utterances, are moved to a
new .backup-* folder.

e.g.: make-data-dir --columns=lang,session --root=corpora train.list data/train
"""

import os
from dataclasses import dataclass

from lidtools.errors import InputError, UsageError
from lidtools.io.log import log, warn
from lidtools.options import Options, option


@dataclass(frozen=True)
class SourceOptions(Options):
    columns: tuple[str, ...] = option(("lang",), "Names of the labels, such as lang, spk, session or gender.")
    root: str = option("", "The folder that a list's relative paths start from.", metavar="DIR")

    def __post_init__(self) -> None:
        if len(set(self.columns)) < len(self.columns) or not all(map(str.isidentifier, self.columns)):
            raise UsageError(f"--columns takes different one-word names, not {','.join(self.columns)}")


def run(options: SourceOptions, folder_or_list: str, data_dir: str) -> None:
    from lidtools.io.datadir_check import rewrite, stale_lists
    from lidtools.io.datadir_sources import from_folder, from_list

    if os.path.lexists(segments := os.path.join(data_dir, "segments")):
        raise InputError(f"{segments} would cut up the new recordings; remove it, or choose another directory")
    if os.path.isdir(folder_or_list):
        data = from_folder(folder_or_list, options.columns)
    else:
        data = from_list(folder_or_list, options.columns, options.root)
    if backup := rewrite(data_dir, data, stale_lists(data_dir, data)):
        warn(f"{data_dir} held other lists; they are now in {backup}")
    counts = [f"{len(set(data.lists[f'utt2{name}'].values()))} values of {name}" for name in options.columns]
    log(", ".join([f"Wrote {len(data.lists['wav.scp'])} utterances to {data_dir}", *counts]) + ".")
