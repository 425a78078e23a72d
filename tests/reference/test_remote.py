# SPDX-License-Identifier: LGPL-2.1-or-later
"""pipelines/remote.sh, against an sshd of the test's own."""

import shlex
import shutil
import wave

import numpy as np
import pytest
import ssh_host
from commands import shell
from harness import BACKEND, PIPELINES

FRAMES = np.random.default_rng(0).integers(0, 256, (40, 240, 320), np.uint8)
PARSE = "rawvideoparse format=gray8 width=320 height=240"
ENDLESS = "videotestsrc ! video/x-raw,format=GRAY8,width=160,height=120"
# These have the host use the same GStreamer, plugin and CUDA as the other tests.
VARIABLES = """
    for name in PATH LD_LIBRARY_PATH "${!GST_@}" "${!MSDAG_@}" "${!CUDA_@}"; do
      if [[ -v $name ]]; then variables+=(-e "$name=${!name}"); fi
    done
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    if not ssh_host.SSHD or not shutil.which("ssh"):
        pytest.skip("needs ssh and sshd, from ./install-deps sshd")
    with ssh_host.serve(tmp_path_factory.mktemp("ssh")) as path:
        yield path


@pytest.fixture
def remote(config, tmp_path):
    """Runs the script, and gives its status and all that it printed."""

    def call(source, sink, *properties, options=(), meanwhile=""):
        words = ["-F", str(config), *options, "gpu-host", source, sink, f"backend={BACKEND}"]
        script = f"""{VARIABLES}
            set -m
            '{PIPELINES}/remote.sh' "${{variables[@]}}" {shlex.join([*words, *properties])} 2>&1 &
            trap 'kill $! 2>/dev/null || true' EXIT
            {meanwhile}
            wait $! && echo 0 || echo $?"""
        *printed, status = shell(script, tmp_path).splitlines()
        return int(status), "\n".join(printed)

    return call


def test_every_frame_returns_and_every_argument_survives(remote, tmp_path):
    FRAMES.tofile(tmp_path / "sent  'one'.raw")
    graph = tmp_path / "it's  $HOME; `true` & (a *).msdag"
    graph.write_text("param top = 0; top - in")
    status, printed = remote(
        f"filesrc location=\"sent  'one'.raw\" ! {PARSE}",
        'filesink location="came  back.raw"',
        f'location="{graph}"',
        "params=top = 1",
    )
    assert status == 0, printed
    assert (tmp_path / "came  back.raw").read_bytes() == (255 - FRAMES).tobytes()


def test_a_mistake_on_the_host_ends_a_source_that_sends_nothing(remote):
    status, printed = remote("appsrc", "fakesink", "dag=in | gausian(1)")
    assert status != 0 and "gausian" in printed


def test_the_status_is_the_hosts(remote, tmp_path):
    """The host takes and returns the whole stream, so only its status shows that it failed."""
    failing = tmp_path / "gst-launch-1.0"
    failing.write_text("#!/bin/sh\n/bin/cat >&3\nexit 42\n")
    failing.chmod(0o700)
    options = ["-e", f"PATH={tmp_path}"]
    assert remote("videotestsrc num-buffers=2", "fakesink", options=options)[0] == 42


@pytest.mark.parametrize(
    ("source", "sink", "fails"),
    [
        (f"{ENDLESS} ! identity error-after=3", "fakesink", True),
        (ENDLESS, "identity error-after=3 ! fakesink", True),
        (ENDLESS, "fakesink num-buffers=3", False),
    ],
    ids=["source-fails", "sink-fails", "sink-has-enough"],
)
def test_either_end_stops_the_stream(remote, source, sink, fails):
    status, printed = remote(source, sink, "dag=1 - in")
    assert (status != 0, "Failed after iterations" in printed) == (fails, fails), printed


def test_an_interrupt_leaves_a_whole_file(remote, tmp_path):
    status, printed = remote(
        "audiotestsrc is-live=true wave=square ! audio/x-raw,format=S16LE,channels=1",
        "wavenc ! filesink location=heard.wav buffer-mode=unbuffered",
        "dag=abs(in)",
        meanwhile="until [[ -s heard.wav ]]; do kill -0 $!; sleep 0.05; done; kill -INT -- -$!",
    )
    assert status == 0, printed
    with wave.open(str(tmp_path / "heard.wav")) as heard:
        samples = np.frombuffer(heard.readframes(heard.getnframes()), "<i2")
        assert len(samples) == heard.getnframes() > 0
    np.testing.assert_allclose(samples, 0.8 * 32767, atol=1)


def test_a_host_with_another_key_is_refused(remote, tmp_path):
    (tmp_path / "known").write_text(f"gpu-host {ssh_host.make_key(tmp_path / 'other')}")
    options = ["-o", f"UserKnownHostsFile={tmp_path}/known"]
    status, printed = remote(ENDLESS, "fakesink", "dag=in", options=options)
    assert status == 255 and "Host key verification failed" in printed
