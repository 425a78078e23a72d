# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a graph gives back: results, reports, errors and warnings."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Error(Exception):
    """The element has failed. For a mistake in a graph, the text has the line and a caret."""


class GraphWarning(UserWarning):
    """The element has posted a warning."""


@dataclass(frozen=True)
class Region:
    """A box in the input's pixels. `class_id` counts from 0."""

    x: float
    y: float
    width: float
    height: float
    score: float
    class_id: int
    label: str


@dataclass(frozen=True)
class Report:
    """One message of a `report` statement. Times are seconds from the start of the stream."""

    name: str
    time: float
    duration: float
    value: Any
    """A float, a complex number, an array, or a list of Region."""
    skipped: int
    """How many items since the last report met the condition, but got no report of their own."""


@dataclass(frozen=True)
class Result:
    """All that one array has completed."""

    outputs: dict[str, Array]
    """By name. With pictures as input, an output that has nothing yet is left out."""
    reports: list[Report]

    @property
    def out(self) -> Array:
        """The graph's main output."""
        if "out" not in self.outputs:
            raise Error(
                "This result has no 'out': the graph has none, or it waits for more pictures. "
                "Test for that with: 'out' in result.outputs"
            )
        return self.outputs["out"]
