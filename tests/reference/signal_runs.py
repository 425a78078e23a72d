# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs many expressions of one signal as one graph, and compares them with their answers."""

import numpy as np
from harness import assert_close, audio_caps, chunks, run
from signals import RATE


def run_many(source, expressions, caps, buffers, **options):
    """Runs `x = source` and each expression as one graph; returns a tensor's or bytes' Output."""
    names = [f"o{i}" for i in range(1, len(expressions))]
    lines = [f"output {name} = {text}" for name, text in zip(names, expressions[1:], strict=True)]
    graph = "\n".join([f"x = {source}", *lines, f"out = {expressions[0]}"])
    result = run(graph, caps, buffers, outputs=names, **options)
    return [result.outputs[name] for name in ["out", *names]]


def evaluate(expressions, x, chunk=None, header="", **options):
    """The bytes that each expression gives, where the graph's `x` is the samples `x`.

    `header` is further statements, such as params.
    """
    if np.iscomplexobj(x):
        source, caps, stored = f"unpack(in, 'cf32', {RATE}, {x.shape[1]})", None, "<c8"
    else:
        source, caps, stored = "in", audio_caps("F32LE", RATE, x.shape[1]), "<f4"
    buffers = chunks(x.astype(stored), chunk)
    outputs = run_many(f"{source}\n{header}", expressions, caps, buffers, **options)
    return [output.data for output in outputs]


def packed(cases):
    return [f"({text}) | pack('{'cf32' if np.iscomplexobj(y) else 'rf32'}')" for text, y in cases]


def compare(cases, results, tolerance=1e-5):
    for (text, expected), data in zip(cases, results, strict=True):
        actual = np.frombuffer(data, "<c8" if np.iscomplexobj(expected) else "<f4")
        interleaved = expected.swapaxes(1, 2) if expected.ndim == 3 else expected
        try:
            assert_close(actual, interleaved.ravel(), tolerance)
        except AssertionError as error:
            raise AssertionError(f"{text[:200]}: {error}") from None


def check(cases, x, tolerance=1e-5, **options):
    """`cases` maps expressions in `x` to their answers, of shape (items, channels[, n])."""
    cases = list(cases.items())
    results = evaluate(packed(cases), x, **options)
    compare(cases, results, tolerance)
    return results


def check_buffers(source, cases, caps, buffers, **options):
    """check() for an `x` that the expression `source` makes of these buffers."""
    cases = list(cases.items())
    results = [output.data for output in run_many(source, packed(cases), caps, buffers, **options)]
    compare(cases, results)
    return results
