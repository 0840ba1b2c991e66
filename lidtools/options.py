"""Option dataclasses: the one home of each setting's default, range and help."""

import math
from dataclasses import dataclass, field, fields
from typing import TypeVar

from lidtools.errors import UsageError

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    choices: tuple[str, ...] = (),
    minimum: float | None = None,
    above: float | None = None,
    maximum: float | None = None,
    metavar: str | None = None,
) -> T:
    """Declare a field of an `Options` class. `minimum` and `maximum` are inclusive, `above` is not."""
    limits = {"choices": choices, "minimum": minimum, "above": above, "maximum": maximum}
    return field(default=default, metadata={"help": help, "metavar": metavar, **limits})


def flag_name(field_name: str) -> str:
    """Spell a field as the command line does."""
    return "--" + field_name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    """Settings that check their own ranges. A field that holds another `Options` adds that one's flags."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value, limits = getattr(self, item.name), item.metadata
            if value is None or not limits:
                continue
            if isinstance(value, float) and not math.isfinite(value):
                expected = "finite"
            elif limits["choices"] and value not in limits["choices"]:
                expected = "one of " + ", ".join(limits["choices"])
            elif limits["minimum"] is not None and value < limits["minimum"]:
                expected = f"at least {limits['minimum']}"
            elif limits["above"] is not None and value <= limits["above"]:
                expected = f"above {limits['above']}"
            elif limits["maximum"] is not None and value > limits["maximum"]:
                expected = f"at most {limits['maximum']}"
            else:
                continue
            raise UsageError(f"{flag_name(item.name)} must be {expected}, not {value!r}")
