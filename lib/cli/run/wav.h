/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* WAV files of more than 4 GiB, whose lengths wavenc cuts to 32 bits. */
#pragma once

#include <glib.h>

/* Turns such a finished file into RF64, and leaves any other alone. A failure sets errno. */
gboolean msdag_wav_widen (int descriptor);
