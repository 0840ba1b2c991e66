"""Trained models other than GMMs: any dataclass with a `KIND`, stored as an ark of named matrices.

The first entry is `lidtools:<kind>:<version>`. Its one row holds the bytes of a JSON text with the model's plain
fields, and the shape, type and checksum of each array. The arrays follow, each under its field's name.
"""

import json
import types
import typing
import zlib
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.io.codecs import ARRAY
from lidtools.io.objects import read_token
from lidtools.io.streams import Input, describe, open_input, open_output
from lidtools.io.text import list_source, list_target, shorten

if TYPE_CHECKING:
    from lidtools.gmm.model import DiagGmm

M = TypeVar("M")

_UBM_ENTRY = "lidtools:ubm"
_UBM_TOLERANCE = 1e-4
"""Far above the rounding of a GMM copied as text, and far below the effect of one more EM iteration."""


def write_model(wxfilename: str, model: Any, ubm: "DiagGmm | None" = None) -> None:
    """Store a model, with a signature of the UBM that it belongs to."""
    arrays: dict[str, Array] = {}
    header = {"model": _flatten(model, "", arrays)}
    if ubm is not None:
        header["ubm"] = _flatten(_signature(ubm), _UBM_ENTRY, arrays)
    text = json.dumps(header).encode()
    text = b"%08x%s" % (zlib.crc32(text), text)
    entries = {f"lidtools:{model.KIND}:{_version(type(model))}": np.frombuffer(text, np.uint8)[None].astype("f4")}
    with open_output(list_target(wxfilename)) as stream:
        for name, matrix in (entries | arrays).items():
            stream.write(f"{name} ".encode())
            with located(f"the trained model's {name}"):
                ARRAY.write(stream, matrix, True)


def read_model(rxfilename: str, kind: type[M] | tuple[type[M], ...], ubm: "DiagGmm | None" = None) -> M:
    """Load a model of the given class, or of one of several. Another kind, or another UBM's model, is refused."""
    with open_input(list_source(rxfilename)) as stream, located(describe(rxfilename)):
        found = _read_kind(stream, kind if isinstance(kind, tuple) else (kind,))
        text = np.clip(np.nan_to_num(ARRAY.read(stream)), 0, 255).astype(np.uint8).tobytes()
        if text[:8] != b"%08x" % zlib.crc32(text[8:]):
            raise InputError("the model's header is damaged")
        arrays = {name: ARRAY.read(stream) for name in iter(lambda: read_token(stream), "")}
        try:
            header = json.loads(text[8:])
            if ubm is not None and "ubm" in header:
                _check_ubm(_restore_array(header["ubm"], arrays), ubm)
            return _restore(header["model"], found, arrays)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise InputError(f"its header does not describe a {found.KIND}") from None


def _version(kind: type) -> int:
    return getattr(kind, "VERSION", 1)


def _read_kind(stream: Input, kinds: tuple[Any, ...]) -> Any:
    expected = "a model of kind " + " or ".join(kind.KIND for kind in kinds)
    key = read_token(stream)
    if not key.startswith("lidtools:") or key.count(":") != 2:
        found = "a GMM" if "<DiagGMM>" in key else f"a file that starts with {shorten(key)}" if key else "an empty file"
        raise InputError(f"expected {expected}, found {found}")
    _, name, version = key.split(":")
    for kind in kinds:
        if name == kind.KIND:
            if version != str(_version(kind)):
                raise InputError(f"this {name} has format version {version}; this lidtools reads {_version(kind)}")
            return kind
    raise InputError(f"expected {expected}, found one of kind {name}")


def _signature(ubm: "DiagGmm") -> Array:
    """Return (C, 4): three summaries of each Gaussian, and the dimension."""
    means, variances = np.asarray(ubm.means, np.float64), np.asarray(ubm.variances, np.float64)
    dim = np.full(len(means), means.shape[1])
    return np.column_stack([np.sqrt(ubm.weights), (means / np.sqrt(variances)).mean(1), np.log(variances).mean(1), dim])


def _check_ubm(stored: Array, ubm: "DiagGmm") -> None:
    given = _signature(ubm)
    if stored.shape != given.shape or not np.allclose(stored, given, rtol=1e-5, atol=_UBM_TOLERANCE):
        sizes = [f"{len(signature)} x {int(signature[0, -1])}" for signature in (stored, given)]
        raise InputError(f"it was trained with a different UBM ({sizes[0]}) from the one given ({sizes[1]})")


def _flatten(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    """Describe `value` in JSON terms, moving its arrays into `arrays`."""
    prefix = f"{name}." if name else ""
    if isinstance(value, np.ndarray):
        rows = len(value) if value.ndim > 1 else 1
        matrix = value.reshape(rows, -1) if value.size else np.zeros((0, 0), np.float32)
        exact_in_float32 = np.can_cast(matrix.dtype, np.float32)
        matrix = arrays[name] = np.ascontiguousarray(matrix, np.float32 if exact_in_float32 else np.float64)
        return {"array": name, "shape": value.shape, "dtype": value.dtype.name, "crc32": zlib.crc32(matrix.data)}
    if is_dataclass(value):
        parts = {item.name: getattr(value, item.name) for item in fields(value) if item.init}
        described = {key: _flatten(part, prefix + key, arrays) for key, part in parts.items()}
        return {"class": type(value).__name__, "fields": described}
    if isinstance(value, tuple | list):
        return [_flatten(part, f"{prefix}{index}", arrays) for index, part in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _restore(node: Any, hint: Any, arrays: dict[str, Array]) -> Any:
    """Undo `_flatten`. Classes come from the type hints, never from the file."""
    is_union = typing.get_origin(hint) in (types.UnionType, typing.Union)
    choices = typing.get_args(hint) if is_union else (hint,)
    if isinstance(node, list):
        container = next((choice for choice in choices if typing.get_origin(choice) in (tuple, list)), tuple)
        hints = [item for item in typing.get_args(container) if item is not Ellipsis] or [Any]
        parts = (_restore(part, hints[index % len(hints)], arrays) for index, part in enumerate(node))
        return (typing.get_origin(container) or tuple)(parts)
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return _restore_array(node, arrays)
    classes: list[Any] = [choice for choice in choices if is_dataclass(choice)]
    kind = next((choice for choice in classes if len(classes) == 1 or choice.__name__ == node["class"]), None)
    if kind is None or set(node["fields"]) != {item.name for item in fields(kind) if item.init}:
        raise InputError(f"its {node['class']} has other fields than this lidtools expects")
    field_hints = typing.get_type_hints(kind)
    return kind(**{key: _restore(part, field_hints[key], arrays) for key, part in node["fields"].items()})


def _restore_array(node: dict[str, Any], arrays: dict[str, Array]) -> Array:
    name = node["array"]
    if name not in arrays:
        raise InputError(f"truncated: the array {name} is missing")
    if zlib.crc32(np.ascontiguousarray(arrays[name]).data) != node["crc32"] or arrays[name].size != np.prod(
        node["shape"]
    ):
        raise InputError(f"the array {name} is damaged")
    return arrays[name].reshape(node["shape"]).astype(node["dtype"], copy=False)
