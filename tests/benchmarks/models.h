/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The jobs that run a model. Without its file, a job has no figure. */
#pragma once

#include "bench.h"

/* Many cameras that find faces, against the bus, the model alone and a Python loop. */
void models_run_faces (Bench *bench, const Job *unused);
/* Two models on one camera, a frame at a time, under both schedulers. */
void models_run_two (Bench *bench, const Job *unused);
