# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the code blocks of a page of the manual, and runs its commands."""

import re

from commands import shell
from harness import BACKEND, ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def run_page(page, folder):
    """Returns what each block printed. Windows and speakers become files, numbered by block."""
    printed = []
    for number, block in enumerate(blocks(page, "sh")):
        block = re.sub(r"auto(video|audio)sink", f"filesink location=played-{number}", block)
        block = block.replace("msdag run ", f"msdag run --set backend={BACKEND} ")
        printed.append(shell(block.replace("! msdagbin", f"! msdagbin backend={BACKEND}"), folder))
    return printed
