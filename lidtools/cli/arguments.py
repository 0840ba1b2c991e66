"""The types of a tool's positional arguments. Each says how it is shown in the usage, and how it is opened.

Openers and codecs are named by `module:attribute`, so that printing help imports neither them nor numpy.
"""

from contextlib import AbstractContextManager, ExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Iterator

    from lidtools.arrays import Array
    from lidtools.gmm.model import DiagGmm
    from lidtools.io.lookup import TableLookup
    from lidtools.io.tables import TableWriter


class Argument:
    """How to turn a word of the command line into a parameter: `opener(word[, codec])`, entered if it is a context.

    `form` ends the name in the usage, as in `<feats-rspecifier>`.
    """

    def __init__(self, form: str, opener: str = "", codec: str = "", is_output: bool = False) -> None:
        self.form, self.opener, self.codec, self.is_output = form, opener, codec, is_output

    def open(self, word: str, stack: ExitStack) -> Any:
        """Open `word`, to be closed by `stack`."""
        if not self.opener:
            return word
        opened = _resolve(self.opener)(word, *([_resolve(self.codec)] if self.codec else []))
        if isinstance(opened, AbstractContextManager):
            return stack.enter_context(opened)
        if hasattr(opened, "close"):
            stack.callback(opened.close)
        return opened


def reader(codec: str) -> Argument:
    """Declare a table that is read in order."""
    return Argument("rspecifier", "lidtools.io.tables:read_table", codec)


def lookup(codec: str) -> Argument:
    """Declare a table that is read by key."""
    return Argument("rspecifier", "lidtools.io.lookup:open_lookup", codec)


def writer(codec: str) -> Argument:
    """Declare a table that is written."""
    return Argument("wspecifier", "lidtools.io.tables:write_table", codec, is_output=True)


def _resolve(name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(module), attribute)


MatrixReader: TypeAlias = Annotated["Iterator[tuple[str, Array]]", reader("lidtools.io.codecs:MATRIX")]
VectorReader: TypeAlias = Annotated["Iterator[tuple[str, Array]]", reader("lidtools.io.codecs:VECTOR")]
MatrixLookup: TypeAlias = Annotated["TableLookup[Array]", lookup("lidtools.io.codecs:MATRIX")]
VectorLookup: TypeAlias = Annotated["TableLookup[Array]", lookup("lidtools.io.codecs:VECTOR")]
MatrixWriter: TypeAlias = Annotated["TableWriter[Array]", writer("lidtools.io.codecs:MATRIX")]
VectorWriter: TypeAlias = Annotated["TableWriter[Array]", writer("lidtools.io.codecs:VECTOR")]

Gmm: TypeAlias = Annotated["DiagGmm", Argument("in", "lidtools.io.gmm:read_gmm")]
KeyMap: TypeAlias = Annotated[dict[str, str], Argument("", "lidtools.io.text:read_map")]
"""`key value` lines, such as utt2lang."""
KeyLists: TypeAlias = Annotated[dict[str, list[str]], Argument("", "lidtools.io.text:read_lists")]
"""`key member...` lines, such as spk2utt."""
TextOutput: TypeAlias = Annotated[BinaryIO, Argument("out", "lidtools.io.text:open_text_output", is_output=True)]
"""A file, `-` or a pipe, open for bytes."""

InputName: TypeAlias = Annotated[str, Argument("in")]
OutputName: TypeAlias = Annotated[str, Argument("out", is_output=True)]
"""Names that the tool opens itself, as with `read_model` and `write_model`."""
