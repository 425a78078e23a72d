/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The picture tools and the mosaic. */
#pragma once

#include "bench.h"

void pictures_run_tool (Bench *bench, const Job *job);
/* The same with a table that it writes first. */
void pictures_run_lut3d (Bench *bench, const Job *job);
void pictures_run_mosaic (Bench *bench, const Job *job);
void pictures_run_cuda_mosaic (Bench *bench, const Job *job);
