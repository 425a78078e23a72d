/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a device on one of the back ends that this build has. */
#pragma once

#include "device/device.h"

MsdagDevice *msdag_device_open (const MsdagDeviceOptions *options, GError **error);
