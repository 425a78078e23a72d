# SPDX-License-Identifier: LGPL-2.1-or-later
"""One call that takes an array through a graph."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from . import _inputs
from ._results import Array, Error
from ._stream import Graph, Property, Stream

# A long signal goes in pieces of this size, so that little memory is pinned.
_PIECE_BYTES = 16 << 20


def _cut(array: Array, length: int) -> list[Array]:
    return [array[start : start + length] for start in range(0, max(len(array), 1), length)]


def run(
    graph: Graph,
    array: ArrayLike,
    *,
    rate: float | None = None,
    fps: float | Fraction = 30,
    params: Mapping[str, float] | None = None,
    inputs: Mapping[str, ArrayLike] | None = None,
    **properties: Property,
) -> Array:
    """Returns the `out` of `graph`, which is text or a file, for one array.

    A 2-D or 3-D array is a picture: (height, width) or (height, width, channels). With `rate`, the
    array is a signal: (samples,) or (samples, channels). `inputs` has the arrays of the graph's
    further inputs. Other keyword arguments set the element's properties, as in backend="cuda".
    """
    with Stream(graph, rate=rate, fps=fps, params=params, **properties) as stream:
        if "out" not in stream.outputs:
            raise Error("The graph has no 'out'. Use a Stream for its reports and other outputs.")
        main = stream._to_array(array)
        further = {name: stream._to_array(given) for name, given in (inputs or {}).items()}
        if stream._takes_pictures:
            for picture in (main, *further.values()):
                _inputs.check_picture(picture)
            for result in (stream.push(main, **further), stream.finish()):
                if "out" in result.outputs:
                    return result.out
            raise Error("The graph needs more than one picture for a result. Use a Stream.")

        stream._check({**further, "in": main})
        _inputs.check_whole_signal(main)
        length = max(_PIECE_BYTES // max(a[:1].nbytes or 1 for a in (main, *further.values())), 1)
        results = stream.map(_cut(main, length), **{n: _cut(a, length) for n, a in further.items()})
        return np.concatenate([*(result.out for result in results), stream.finish().out])
