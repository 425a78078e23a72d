/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tries whether a model's free batch axis can be trusted. Many models reshape to a batch of 1
 * inside, and some take a mean or a maximum over the whole batch. */
#pragma once

#include "models/runner.h"

/* Fails unless the runner takes two items, and the first one's results do not depend on the second.
 */
gboolean msdag_batching_try (MsdagRunner *runner, const MsdagRunnerSetup *setup, GError **error);
