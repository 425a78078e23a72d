/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of the benchmark that hold `scheduler=msdag` against `scheduler=serial`. */
#pragma once

#include "bench.h"

void schedulers_run (Bench *bench, const Job *job);
/* For each graph in pipelines/, with the first of `feeds` that it takes. */
void schedulers_run_all (Bench *bench, const Job *job);
