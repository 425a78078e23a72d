/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties, and its child objects. */
#pragma once

#include <gst/gst.h>

void msdag_bin_install_properties (GObjectClass *klass);
void msdag_bin_init_child_proxy (gpointer interface, gpointer data);
