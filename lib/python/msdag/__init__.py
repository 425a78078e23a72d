# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs graphs of kernels on NumPy arrays, through the GStreamer element msdagbin.

    soft = msdag.run("gaussian(in, 2)", picture)
    bass = msdag.run("lowpass(in, 200)", samples, rate=48000)

A Stream takes arrays one by one, keeps the graph's state, and gives its outputs and reports.
"""

from ._results import Error, GraphWarning, Region, Report, Result
from ._run import run
from ._stream import Stream

__all__ = ["Error", "GraphWarning", "Region", "Report", "Result", "Stream", "run"]
