"""Table codecs for lattices: Kaldi's text form, and HTK's standard lattice format (SLF)."""

import math
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lidtools.errors import InputError
from lidtools.io.codecs import Codec
from lidtools.io.streams import FAILURE_MARK, WRITER_FAILED, Input
from lidtools.io.text import shorten
from lidtools.tokens.lattice import EPSILON, Lattice, sorted_lattice

MAX_LINES = 2_000_000
MAX_LINE_BYTES = 1 << 20

_Arc = tuple[int, int, str, float, float]
_START, _END = -2, -1
_WEIGHT = re.compile(r",|\d\.\d")
_SLF_NULLS = {"!NULL", "!SENT_START", "!SENT_END", "!ENTER", "!EXIT"}
_SLF_SHORT_NAMES = {
    "NODES": "N",
    "LINKS": "L",
    "WORD": "W",
    "START": "S",
    "END": "E",
    "acoustic": "a",
    "language": "l",
}


def _lines(stream: Input) -> Iterator[str]:
    if stream.peek(1)[:1] in (b"\0", b"\xd6"):
        raise InputError("expected a text lattice, found a binary one: convert it with lattice-copy ark:IN ark,t:OUT")
    for _ in range(MAX_LINES):
        if not (line := stream.readline(MAX_LINE_BYTES)):
            return
        if len(line) == MAX_LINE_BYTES:
            raise InputError(f"a line of the lattice passes the limit of {MAX_LINE_BYTES:,} bytes")
        try:
            text = line.decode()
        except UnicodeDecodeError:
            raise InputError("expected a lattice in UTF-8 text; if it is compressed, read it through a pipe") from None
        if text.startswith(FAILURE_MARK):
            raise InputError(WRITER_FAILED)
        yield text
    raise InputError(f"the lattice passes the limit of {MAX_LINES:,} lines: prune it")


def _build(arcs: list[_Arc], start: int, end: int) -> Lattice:
    sources, targets, tokens, graph_costs, acoustic_costs = zip(*arcs, strict=True)
    try:
        states = np.array([sources, targets], dtype=np.int64)
    except OverflowError:
        raise InputError("malformed lattice: a state number is too large") from None
    columns = np.array(tokens, dtype=object), np.array(graph_costs), np.array(acoustic_costs)
    return sorted_lattice(Lattice(states[0], states[1], *columns), start, end)


def _kaldi_arc(fields: list[str]) -> _Arc:
    """Parse an arc of a compact or plain lattice. A final state becomes an arc to `_END`."""
    weighted = len(fields) in (2, 5) or (len(fields) == 4 and _WEIGHT.search(fields[3]))
    graph, acoustic = fields.pop().split(",", 2)[:2] if weighted else (0, 0)
    if len(fields) > 4 or not fields[0].isdecimal() or not (len(fields) == 1 or fields[1].isdecimal()):
        raise ValueError
    target, token = (int(fields[1]), fields[-1]) if len(fields) > 1 else (_END, EPSILON)
    return int(fields[0]), target, token, float(graph), float(acoustic)


def read_kaldi_lattice(stream: Input) -> Lattice:
    """Read one lattice, up to its blank line. Its words may be numbers, where 0 is no word, or spelled out."""
    arcs, closed = [], False
    for number, line in enumerate(_lines(stream)):
        if fields := line.split():
            try:
                arcs.append(_kaldi_arc(fields))
            except ValueError:
                expected = "'from to word graph-cost,acoustic-cost,' or a final state"
                raise InputError(f"malformed lattice: expected {expected}, found {shorten(line.strip())}") from None
        elif closed := number > 0:
            break
    if not arcs:
        raise InputError("the lattice is empty")
    if not closed and {arc[1] for arc in arcs} - {arc[0] for arc in arcs} != {_END}:
        raise InputError("truncated: the input ends inside the lattice")
    if not line.endswith("\n"):  # The start of an arc's line reads as a final state.
        raise InputError("truncated: the lattice's last line has no line end; if it is whole, add one")
    start = arcs[0][0]
    if all(arc[2].isdecimal() or arc[2] == EPSILON for arc in arcs):
        arcs = [(*arc[:2], EPSILON, *arc[3:]) if arc[2] == "0" else arc for arc in arcs]
    # Kaldi prints a dead end as a final state of infinite cost.
    possible = [arc for arc in arcs if math.inf not in arc[3:]]
    return _build(possible or arcs, start, _END)


def _arcs(lattice: Lattice) -> Iterator[_Arc]:
    return zip(*(column.tolist() for column in vars(lattice).values()), strict=True)


def write_kaldi_lattice(stream: BinaryIO, lattice: Lattice, binary: bool) -> None:
    """Write a compact lattice with its words spelled out, always as text."""
    lines = (f"{s} {t} {token} {graph:.7g},{acoustic:.7g},\n" for s, t, token, graph, acoustic in _arcs(lattice))
    stream.write(f"\n{''.join(lines)}{lattice.end}\n\n".encode())


def _slf_fields(line: str) -> dict[str, str]:
    pairs = [field.partition("=") for field in line.split()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(f"malformed lattice: expected fields 'name=value', found {shorten(line)}")
    return {_SLF_SHORT_NAMES.get(name, name): value for name, _, value in pairs}


def _slf_token(word: str) -> str:
    """Undo HTK's quotes, its backslashes and its octal escapes of bytes."""
    if len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1]
    if "\\" in word:
        escape = rb"\\(?:([0-3][0-7]{2})|(.))"
        word = re.sub(escape, lambda found: found[2] or bytes([int(found[1], 8)]), word.encode()).decode()
        if word.split() != [word]:
            raise InputError(f"malformed lattice: expected one word, found {shorten(word)}")
    return EPSILON if word in _SLF_NULLS or not word else word


def _slf_terminal(header: dict[str, str], name: str, candidates: set[int]) -> int:
    if name in header:
        return int(header[name])
    if len(candidates) != 1:
        fault = "malformed" if candidates else "cyclic"
        raise InputError(f"the lattice is {fault}: expected one {name} node, found {len(candidates)}")
    return candidates.pop()


def _slf_lattice(header: dict[str, str], nodes: list[dict[str, str]], links: list[dict[str, str]]) -> Lattice:
    words = {int(node["I"]): node.get("W", "!NULL") for node in nodes}
    sizes = len(words), len({int(link["J"]) for link in links})
    if (int(header["N"]), int(header["L"])) != sizes or sizes != (len(nodes), len(links)):
        found = f"{sizes[0]} distinct nodes and {sizes[1]} distinct links in {len(nodes) + len(links)} lines"
        raise InputError(f"truncated or malformed lattice: expected N={header['N']} L={header['L']}, found {found}")
    base = float(header.get("base", math.e))
    unit = math.log(base) if base else 0.0
    penalty = float(header.get("wdpenalty", 0)) * (unit or 1) / (float(header.get("lmscale", 1)) or 1)

    def cost(link: dict[str, str], name: str) -> float:
        if name not in link:
            return 0.0
        return -unit * float(link[name]) if base else -math.log(float(link[name]))

    arcs = []
    for link in links:
        source, target = int(link["S"]), int(link["E"])
        if source not in words or target not in words or min(source, target) < 0:
            raise InputError(f"malformed lattice: link {link['J']} names a node that is not defined")
        token = _slf_token(link.get("W", words[target]))
        graph = cost(link, "l") + cost(link, "r") - (penalty if token != EPSILON else 0)
        arcs.append((source, target, token, graph, cost(link, "a")))
    start = _slf_terminal(header, "start", words.keys() - {arc[1] for arc in arcs})
    end = _slf_terminal(header, "end", words.keys() - {arc[0] for arc in arcs})
    return _build([(_START, start, _slf_token(words.get(start, "")), 0.0, 0.0), *arcs], _START, end)


def read_slf(stream: Input) -> Lattice:
    """Read one lattice, with its words on nodes or on links, up to a line with a full stop or the end of the file."""
    header: dict[str, str] = {}
    nodes, links = [], []
    for line in _lines(stream):
        if (line := line.lstrip("\ufeff").strip()) == ".":
            break
        if not line or line.startswith("#"):
            continue
        fields = _slf_fields(line)
        if "J" in fields:
            links.append(fields)
        elif "SUBLAT" in fields or fields.keys() >= {"I", "L"}:
            raise InputError("sub-lattices are not read: expand them first")
        elif "I" in fields:
            nodes.append(fields)
        else:
            header |= fields
    if not nodes:
        raise InputError("the lattice is empty")
    try:
        return _slf_lattice(header, nodes, links)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"malformed lattice: the field {error.args[0]}= is missing") from None
    except ValueError as error:
        raise InputError(f"malformed lattice: {str(error)[:80]}") from None


def write_slf(stream: BinaryIO, lattice: Lattice, binary: bool) -> None:
    """Write a lattice with its words on the links, always as text."""
    lines = ["VERSION=1.0", f"N={lattice.end + 1} L={len(lattice.tokens)}"]
    lines += (f"I={node}" for node in range(lattice.end + 1))
    for number, (source, target, token, graph, acoustic) in enumerate(_arcs(lattice)):
        word = "!NULL" if token == EPSILON else re.sub(r"""^['"]|\\""", r"\\\g<0>", token)
        lines.append(f"J={number} S={source} E={target} W={word} a={-acoustic:.7g} l={-graph:.7g}")
    stream.write("\n".join([*lines, ".\n"]).encode())


LATTICE_CODECS = {"kaldi": Codec(read_kaldi_lattice, write_kaldi_lattice), "slf": Codec(read_slf, write_slf)}
