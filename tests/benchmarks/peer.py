# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python peers' side of the pipes to msdag-benchmark."""

import re
import sys


def answer(measure, request):
    fields = dict(re.findall(r"(\w+)=\(\w+\)([\w.+-]+)", request))
    try:
        return f"reply, value=(double){measure(fields['job'], float(fields['seconds']))};"
    except ModuleNotFoundError as error:
        print(f"no peer for {fields['job']}: {error}", file=sys.stderr)
        return "reply;"
    except Exception as error:
        words = re.sub(r"[^\w .:,()-]", " ", repr(error), flags=re.ASCII)
        return f'reply, error=(string)"{words}";'


def serve(measure):
    """`measure(job, seconds)` returns the figure."""
    for line in sys.stdin:
        print(answer(measure, line), flush=True)
