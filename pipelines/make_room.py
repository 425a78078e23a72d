#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes room.wav for reverb.msdag: the echoes of a small room, without the direct sound."""

import wave
from pathlib import Path

import numpy as np

RATE = 48000
SECONDS = 0.3  # in which the echoes fall by 60 dB
FIRST_ECHO = 0.008

time = np.arange(round(SECONDS * RATE))[:, None] / RATE
noise = np.random.RandomState(0).standard_normal((len(time), 2))
echoes = noise * 10 ** (-3 * time / SECONDS) * (time >= FIRST_ECHO)
# With an energy of 1 in each channel, the echoes are about as loud as the sound that makes them.
echoes = echoes / np.linalg.norm(echoes, axis=0)

with wave.open(str(Path(__file__).with_name("room.wav")), "wb") as file:
    file.setnchannels(2)
    file.setsampwidth(2)
    file.setframerate(RATE)
    file.writeframes(np.rint(echoes * 32768).astype("<i2").tobytes())
