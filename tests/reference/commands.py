# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs command lines. They get the shipped plugin, unless a switch of the test plugin is set."""

import os
import re
import subprocess

from harness import BACKEND, PIPELINES, TIMEOUT
from rig import BUILD_DIR, TEST_PLUGIN

MSDAG = BUILD_DIR / "lib/cli/msdag"
SHIPPED_PLUGIN = BUILD_DIR / "plugin/libgstmsdag.so"
SWITCHES = [
    "MSDAG_CPU_SHUFFLE",
    "MSDAG_CHECK_NVRTC",
    "MSDAG_FAIL_CALL",
    "MSDAG_FAIL_PINNING_ABOVE",
    "MSDAG_FIRST_ITEM",
    "MSDAG_GPU_KERNELS",
    "MSDAG_INTEGRATED",
]


def _plugin_settings():
    if any(os.environ.get(name) for name in SWITCHES):
        return {"GST_PLUGIN_PATH": str(TEST_PLUGIN.parent)}
    settings = {"GST_PLUGIN_PATH": str(SHIPPED_PLUGIN.parent)}
    # The two plugins have one name, so each would push the other out of a shared registry.
    if "GST_REGISTRY" in os.environ:
        settings["GST_REGISTRY"] = os.environ["GST_REGISTRY"] + ".shipped"
    return settings


def shell(command, cwd=None, timeout=TIMEOUT):
    """Runs a command line with the built plugin and `msdag` in reach, and returns its output."""
    environment = {
        **os.environ,
        **_plugin_settings(),
        "PATH": f"{MSDAG.parent}:{os.environ['PATH']}",
    }
    done = subprocess.run(
        ["timeout", "-k", "5", str(timeout), "bash", "-e", "-o", "pipefail", "-c", command],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert done.returncode == 0, f"{command}\nexit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def has_element(name):
    return "Factory Details" in shell(f"gst-inspect-1.0 {name} || true")


def failed_launch(elements, setting=""):
    """All that gst-launch-1.0 prints when `elements` fail on a grey frame, as they must.

    That program hangs on an error that comes before its main loop has started. A live source
    without caps of its own sends nothing until the loop sets the pipeline playing.
    """
    source = (
        "fakesrc is-live=true num-buffers=1 sizetype=fixed sizemax=128 filltype=zero"
        " ! video/x-raw,format=GRAY8,width=16,height=8,framerate=30/1"
    )
    return shell(f"! ({setting} gst-launch-1.0 {source} ! {elements} ! fakesink) 2>&1")


def launch_line(path):
    """The first gst-launch-1.0 command in a file's comments, with continued lines joined."""
    comments = [line[1:] for line in path.read_text().splitlines() if line.startswith("#")]
    lines = re.sub(r"\s*\\\n\s*", " ", "\n".join(comments)).splitlines()
    return next(line.strip() for line in lines if "gst-launch-1.0 " in line)


def launch(name, folder, replace=None):
    """Runs the launch line of pipelines/NAME in `folder`, such as tmp_path; returns its output.

    `replace` maps pieces of the line, which must be there, to stand-ins: a file for a camera, say.
    Automatic sinks that are left become fakesink. The line may name pipelines/FILE or just FILE.
    """
    line = launch_line(PIPELINES / name)
    for old, new in (replace or {}).items():
        assert old in line, f"{old!r} is not in: {line}"
        line = line.replace(old, str(new))
    line = re.sub(r"\bauto(video|audio)sink\b", "fakesink", line)
    line = re.sub(r"(?<=\s)msdagbin(?=\s)", f"msdagbin backend={BACKEND}", line)
    for target in [PIPELINES, *PIPELINES.glob("*.msdag"), *PIPELINES.glob("*.npy")]:
        if not (folder / target.name).exists():
            (folder / target.name).symlink_to(target)
    return shell(line, folder)
