"""Copy a text list in its clean form: one space between fields, Unix line ends, and no BOM or blank line.

The tools read any list as it is. This is for awk, sort and join, and for Kaldi.

e.g.: copy-list from-a-spreadsheet.txt data/train/utt2lang
"""

from lidtools.cli.arguments import InputName, OutputName
from lidtools.io.text import read_lines, write_lines


def run(list_: InputName, output: OutputName) -> None:
    write_lines(output, (" ".join(line.split()) for _, line in read_lines(list_)))
