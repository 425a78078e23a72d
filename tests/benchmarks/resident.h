/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of the benchmark that time kernels, with no bus in the way. */
#pragma once

#include "bench.h"

void resident_run (Bench *bench, const Job *job);
/* The geometric mean of the jobs that have run. It measures nothing itself. */
void resident_run_mean (Bench *bench, const Job *job);
