# SPDX-License-Identifier: LGPL-2.1-or-later
"""Checks of what the element says about a mistake in a graph."""

import pytest
from harness import ElementError, image_input, random_images, run


def assert_refused(graph, words, caps, buffers):
    """The message has each of `words`."""
    with pytest.raises(ElementError) as failure:
        run(graph, caps, buffers)
    for word in words:
        assert word in str(failure.value)


def assert_refused_at_mark(graph, words):
    """On RGB of 5x4, the message has `words` and names the column that @ marks in the graph."""
    place = f":1:{graph.index('@') + 1}:"
    assert_refused(graph.replace("@", ""), [words, place], *image_input(random_images(1, 4, 5, 3)))
