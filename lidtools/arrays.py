"""The array type of every signature. Docstrings give the shapes."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Subset: TypeAlias = Array | slice
"""The indices of some rows, such as the models to score."""
ALL = slice(None)

# Freeing one large untouched block teaches glibc to keep freed memory. Otherwise each utterance's temporaries go back
# to the kernel and are faulted in again, which triples the time of the front end.
bytes(30 << 20)
