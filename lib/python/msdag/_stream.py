# SPDX-License-Identifier: LGPL-2.1-or-later
"""A graph that takes arrays one by one, and keeps its state between them."""

import contextlib
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike

from . import _gst, _inputs
from ._element import Element
from ._results import Array, Error, Result

Graph = str | os.PathLike[str]
Property = str | int | bool | os.PathLike[str] | None

# One array each is being uploaded, computed and downloaded, and one is ready to follow.
_IN_FLIGHT = 4


def _write_params(params: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={float(value)!r}" for name, value in params.items())


class Stream:
    """Runs `graph`, which is text or a file, on one array after another.

    Arrays are pictures at `fps` frames a second or, with `rate`, pieces of a signal. Other keyword
    arguments set the element's properties, as in backend="cuda" or cuda_device_id=1.
    One thread at a time may use a stream.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        rate: float | None = None,
        fps: float | Fraction = 30,
        params: Mapping[str, float] | None = None,
        **properties: Property,
    ) -> None:
        if rate is not None and not (1 <= rate < 2**31 and rate == int(rate)):
            raise ValueError(f"rate must be a whole number of samples a second, not {rate}")
        if not 0.001 <= fps <= 10**6:
            raise ValueError(f"fps must be from 0.001 to 1000000, not {fps}")
        text = os.fspath(graph)
        is_file = not isinstance(graph, str) or (text.endswith(".msdag") and "#" not in text)
        settings = {n.replace("_", "-"): str(v) for n, v in properties.items() if v is not None}
        settings |= {"location" if is_file else "dag": text, "params": _write_params(params or {})}

        self._rate = Fraction(float(rate or fps)).limit_denominator(1001)
        self._formats: dict[str, _inputs.Format] = {}
        self._items = self._in_flight = 0
        self._stats: dict[str, Any] = {}
        self._element = Element()
        self._close = weakref.finalize(self, self._element.close)
        with self._closing_on_failure():
            self._element.start(settings)
            unpacked = [feeder.takes_bytes() for feeder in self._element.feeders.values()]
            if any(unpacked) and len(unpacked) > 1:
                raise Error(
                    "In Python, a graph with several inputs cannot unpack them. Pass arrays of "
                    "real or complex samples with rate=, and leave unpack out."
                )
            if any(unpacked) and rate is not None:
                raise ValueError("this graph calls unpack, which sets the rate; leave rate= out")
            self._element.warn()
        self._takes_bytes = any(unpacked)
        self._takes_pictures = rate is None and not self._takes_bytes

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def outputs(self) -> list[str]:
        """The names of the graph's outputs. The main one is "out"."""
        return list(self._element.outputs)

    @property
    def stats(self) -> dict[str, Any]:
        """The element's property `stats`. It can still be read when the stream is closed."""
        return dict(self._element.get("stats") if self._close.alive else self._stats)

    def set_params(self, params: Mapping[str, float] | None = None, /, **more: float) -> None:
        """Changes params from the next array on. If one of them is wrong, none changes."""
        self._check_open()
        self._element.set_params(_write_params({**(params or {}), **more}))

    def push(self, array: ArrayLike, /, **inputs: ArrayLike) -> Result:
        """Runs one array, and waits for all that it completes. Keywords are further inputs."""
        self._check_idle()
        self._send({**inputs, "in": array})
        return self._receive()

    def map(
        self, arrays: Iterable[ArrayLike], /, **inputs: Iterable[ArrayLike]
    ) -> Iterator[Result]:
        """Gives what push() would for each array, but reads a few ahead to keep a GPU busy."""
        self._check_idle()
        for name, given in {**inputs, "in": arrays}.items():
            _inputs.check_series(given, name, self._takes_pictures)
        further = {name: iter(given) for name, given in inputs.items()}
        try:
            for array in arrays:
                self._send(
                    {name: a for name, it in further.items() if (a := next(it, None)) is not None}
                    | {"in": array}
                )
                if self._in_flight == _IN_FLIGHT:
                    yield self._receive()
            while self._in_flight:
                yield self._receive()
        except Exception:
            # The arrays before a bad one have run, so their results come before its error.
            yield from self._receive_rest()
            raise
        finally:
            list(self._receive_rest())

    def finish(self) -> Result:
        """Ends and closes the stream, and gives the pending output, such as a filter's end."""
        self._check_idle()
        with contextlib.closing(self):
            if not self._formats:
                return Result({}, [])
            for feeder in reversed(self._element.feeders.values()):
                feeder.send_end()
            return self._receive()

    def close(self) -> None:
        """Frees the element and its memory, and discards any pending output."""
        if self._close.alive:
            self._stats = self._element.get("stats") if self._element.feeders else {}
            self._close()

    @contextlib.contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _check_open(self) -> None:
        if not self._close.alive:
            raise Error("The stream is closed.")
        if _gst.is_forked():
            raise Error("The stream belongs to the process that this one was forked from.")
        # A daemon thread runs on while the program exits, so its element must not be freed then.
        self._close.atexit = not threading.current_thread().daemon

    def _check_idle(self) -> None:
        self._check_open()
        if self._in_flight:
            raise Error("An earlier map() still has results. Take them, or close that iterator.")

    def _to_array(self, given: ArrayLike) -> Array:
        return _inputs.to_array(given, self._takes_bytes, self._takes_pictures)

    def _describe(self, array: Array) -> _inputs.Format:
        if self._takes_bytes:
            return _inputs.BYTES
        if self._takes_pictures:
            return _inputs.describe_picture(array, self._rate)
        return _inputs.describe_signal(array, int(self._rate))

    def _check(self, arrays: dict[str, Array]) -> dict[str, _inputs.Format]:
        """Nothing has been sent if this raises, so the stream can go on."""
        names = self._element.feeders.keys()
        for name in arrays.keys() - names:
            raise TypeError(f"the graph has no statement 'input {name}'")
        for name in names - arrays.keys() - self._formats.keys():
            raise TypeError(f"the graph has 'input {name}', but no array was given for it")
        formats = {name: self._describe(array) for name, array in arrays.items()}
        for name, now in formats.items():
            first = self._formats.get(name, now)
            if now != first:
                raise ValueError(
                    f"each {'picture' if self._takes_pictures else 'sample'} of '{name}' must be "
                    f"{first.dtype} of shape {first.shape} as the first was, not {now.dtype} of "
                    f"shape {now.shape}; start another Stream for it"
                )
            if not self._takes_pictures and len(arrays[name]) != len(arrays["in"]):
                raise ValueError(
                    f"'{name}' has {len(arrays[name])} samples, but 'in' has {len(arrays['in'])}"
                )
        return formats

    def _send(self, given: Mapping[str, ArrayLike]) -> None:
        self._check_open()
        arrays = {name: self._to_array(a) for name, a in given.items()}
        formats = self._check(arrays)
        count = 1 if self._takes_pictures else len(arrays["in"])
        span = range(*(n * _gst.SECOND // self._rate for n in (self._items, self._items + count)))
        # `in` goes last, so that it never waits for the others.
        feeders = list(reversed(self._element.feeders.items()))
        with self._closing_on_failure():
            if not self._formats:
                self._formats = formats
                for name, feeder in feeders:
                    feeder.start(formats[name].caps, not self._takes_bytes)
                if not count:
                    self._element.feeders["in"].drain()
            for name, feeder in feeders if count else []:
                if name not in arrays:
                    feeder.send_gap(span)
                elif not feeder.send(
                    arrays[name], formats[name], None if self._takes_bytes else span
                ):
                    self._element.read_bus(_gst.SECOND)
                    raise Error(f"The element refused '{name}' as {formats[name].caps}")
            self._element.feeders["in"].send_mark()
            self._items += count
            self._in_flight += 1

    def _receive_rest(self) -> Iterator[Result]:
        while self._in_flight and self._close.alive:
            yield self._receive()

    def _receive(self) -> Result:
        """What the oldest array in flight has completed, or with none, what the end has."""
        self._check_open()
        element, shape = self._element, self._formats["in"].shape
        keeps_channel = shape[2 * self._takes_pictures :] == (1,)
        with self._closing_on_failure():
            outputs, reports = element.take(keeps_channel, at_end=not self._in_flight)
            self._in_flight = max(self._in_flight - 1, 0)
        element.warn()
        if self._takes_pictures:
            outputs = {n: a[0] if len(a) == 1 else a for n, a in outputs.items() if len(a)}
        return Result(outputs, reports)
