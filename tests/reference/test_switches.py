# SPDX-License-Identifier: LGPL-2.1-or-later
"""The switches work in the test plugin, and are absent from what is shipped."""

import pytest
from commands import MSDAG, SHIPPED_PLUGIN, SWITCHES, failed_launch, shell
from harness import BACKEND, ElementError, random_images, run_images
from rig import TEST_PLUGIN

ELEMENT = f"msdagbin backend={BACKEND} dag=1-in"


@pytest.fixture(autouse=True)
def no_switch(monkeypatch):
    for name in SWITCHES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("word", [*SWITCHES, "failed on purpose"])
def test_only_the_test_plugin_names_a_switch(word):
    paths = [SHIPPED_PLUGIN, MSDAG, TEST_PLUGIN]
    assert [path for path in paths if word.encode() in path.read_bytes()] == [TEST_PLUGIN]


def test_commands_get_the_shipped_plugin_which_ignores_a_switch():
    assert str(SHIPPED_PLUGIN) in shell("gst-inspect-1.0 msdagbin")
    shell(f"MSDAG_FAIL_CALL=1 gst-launch-1.0 videotestsrc num-buffers=2 ! {ELEMENT} ! fakesink")


def test_a_switch_reaches_this_process_and_its_commands(monkeypatch):
    monkeypatch.setenv("MSDAG_FAIL_CALL", "1")
    with pytest.raises(ElementError, match="on purpose"):
        run_images("1 - in", random_images(1, 2, 2))
    assert "on purpose" in failed_launch(ELEMENT)
