"""Kaldi's GMM files, binary and text: `<DiagGMM>` models, `<GMMACCS>` accumulators and Gaussian selections."""

import io
import re

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.gmm.em import Accumulators
from lidtools.gmm.model import DiagGmm
from lidtools.io.binary_arrays import read_exactly
from lidtools.io.codecs import Codec, object_codec
from lidtools.io.objects import MAX_TEXT_ARRAY_BYTES, ObjectReader, ObjectWriter, read_until
from lidtools.io.streams import describe, open_input, open_output

# Kaldi's bits are 1 for means, 2 for variances and 4 for weights. These are the sets of each order.
_FLAGS = (4, 5, 7)
_INTEGER = np.dtype([("size", "i1"), ("value", "<i4")])
_MAX_SELECTED = 1 << 16


def read_gmm(rxfilename: str) -> DiagGmm:
    """Load a diagonal GMM."""
    with open_input(rxfilename) as stream, located(describe(rxfilename)):
        reader = ObjectReader(stream)
        with located("not a GMM"):
            reader.expect("<DiagGMM>")
        if reader.expect("<GCONSTS>", "<WEIGHTS>") == "<GCONSTS>":
            reader.array()
            reader.expect("<WEIGHTS>")
        weights = reader.vector(np.float64)
        reader.expect("<MEANS_INVVARS>")
        scaled_means = reader.matrix(np.float64)
        reader.expect("<INV_VARS>")
        precisions = reader.matrix(np.float64)
        reader.expect("</DiagGMM>")
        if precisions.shape != scaled_means.shape or (precisions <= 0).any():
            raise InputError("expected a GMM with one positive inverse variance for each mean, found otherwise")
        return DiagGmm(weights, scaled_means / precisions, 1 / precisions)


def write_gmm(wxfilename: str, gmm: DiagGmm, binary: bool = True) -> None:
    """Store a diagonal GMM."""
    parts = {
        "<GCONSTS>": gmm.gconsts(),
        "<WEIGHTS>": gmm.weights,
        "<MEANS_INVVARS>": gmm.means / gmm.variances,
        "<INV_VARS>": 1 / gmm.variances,
    }
    writer = ObjectWriter(io.BytesIO(), binary)
    writer.token("<DiagGMM>")
    writer.newline()
    _finish(wxfilename, writer, parts, "</DiagGMM>")


def read_accumulators(rxfilename: str) -> Accumulators:
    """Load EM accumulators."""
    with open_input(rxfilename) as stream, located(describe(rxfilename)):
        reader = ObjectReader(stream)
        with located("not GMM accumulators"):
            reader.expect("<GMMACCS>")
        header = []
        for token in ("<VECSIZE>", "<NUMCOMPONENTS>", "<FLAGS>"):
            reader.expect(token)
            header.append(reader.integer())
        dim, num_gauss, flags = header
        reader.expect("<OCCUPANCY>")
        counts, sums = reader.vector(np.float64), []
        for token in ("<MEANACCS>", "<DIAGVARACCS>"):
            reader.expect(token)
            sums.append(reader.matrix(np.float64))
        reader.expect("</GMMACCS>")
        sums = sums[: 2 if flags & 2 else flags & 1]
        if min(dim, num_gauss) < 1 or len(counts) != num_gauss or any(part.shape != (num_gauss, dim) for part in sums):
            raise InputError(f"expected sums for {num_gauss} Gaussians in {dim} dimensions, found other sizes")
        return Accumulators(np.column_stack([counts, *sums]), dim)


def write_accumulators(wxfilename: str, accs: Accumulators, binary: bool = True) -> None:
    """Store EM accumulators."""
    absent = np.zeros((0, 0))
    parts = {
        "<OCCUPANCY>": accs.counts,
        "<MEANACCS>": accs.first_order if accs.order >= 1 else absent,
        "<DIAGVARACCS>": accs.second_order if accs.order == 2 else absent,
    }
    writer = ObjectWriter(io.BytesIO(), binary)
    writer.token("<GMMACCS>")
    for token, value in (("<VECSIZE>", accs.dim), ("<NUMCOMPONENTS>", len(accs.sums))):
        writer.token(token)
        writer.integer(value)
    writer.token("<FLAGS>")
    writer.integer(_FLAGS[accs.order], size=2, signed=False)
    _finish(wxfilename, writer, parts, "</GMMACCS>")


def _finish(wxfilename: str, writer: ObjectWriter, parts: dict[str, Array], end: str) -> None:
    """Add the arrays and write the object at once: a reader may close its pipe as soon as it has the last token."""
    for token, array in parts.items():
        writer.token(token)
        writer.array(array)
    writer.token(end)
    writer.newline()
    writer.stream.seek(0)
    with open_output(wxfilename) as stream:
        stream.write(writer.stream.read())


def _read_selection(reader: ObjectReader) -> Array:
    runs = _binary_runs(reader) if reader.binary else _text_runs(reader)
    selection = np.full((sum(map(len, runs)), max((run.shape[1] for run in runs), default=1)), -1, np.int32)
    start = 0
    for run in runs:
        if not run.size or run.min() < 0:
            raise InputError("expected one or more Gaussian indices for each frame, found none or a negative one")
        selection[start : start + len(run), : run.shape[1]] = run
        start += len(run)
    return selection


def _binary_runs(reader: ObjectReader) -> list[Array]:
    """Read the frames as runs of equally long rows. Each row is its length and then its indices."""
    runs, left = [], reader.integer()
    while left > 0:
        length = reader.integer()
        if not 0 < length <= _MAX_SELECTED:
            raise InputError(f"expected from 1 to {_MAX_SELECTED} Gaussian indices for a frame, found {length}")
        first = np.frombuffer(read_exactly(reader.stream, length * _INTEGER.itemsize), _INTEGER)
        ahead = reader.stream.peek(1) if left > 1 else b""
        count = min(len(ahead) // ((1 + length) * _INTEGER.itemsize), left - 1)
        rows = np.frombuffer(ahead, _INTEGER, count * (1 + length)).reshape(count, 1 + length)
        rows = rows[np.logical_and.accumulate(rows["value"][:, 0] == length)]
        reader.stream.read(rows.nbytes)
        if (first["size"] != 4).any() or (rows["size"] != 4).any():
            raise InputError("expected Gaussian indices, as gmm-gselect writes, found other binary data")
        runs.append(np.vstack([first["value"], rows["value"][:, 1:]]))
        left -= len(runs[-1])
    return runs


def _text_runs(reader: ObjectReader) -> list[Array]:
    *rows, rest = read_until(reader.stream, re.compile(rb"\n"), MAX_TEXT_ARRAY_BYTES, "a line").split(b";")
    try:
        if not rest.strip():
            return [np.array([row.split()], np.int32) for row in rows]
    except (ValueError, OverflowError):
        pass
    raise InputError("expected Gaussian indices with ';' after each frame's, as gmm-gselect writes, found other text")


def _write_selection(writer: ObjectWriter, selection: Array) -> None:
    if not writer.binary:
        for row in selection.tolist():
            writer.token(" ".join(str(index) for index in row if index >= 0) + " ;")
        writer.newline()
        return
    values = np.column_stack([np.count_nonzero(selection >= 0, axis=1), selection]).ravel()
    values = values[values >= 0]
    cells = np.empty(len(values), _INTEGER)
    cells["size"], cells["value"] = 4, values
    writer.integer(len(selection))
    writer.stream.write(cells.tobytes())


SELECTION: Codec[Array] = object_codec(_read_selection, _write_selection)
"""Each frame's Gaussians (T x n); -1 pads a shorter row."""
