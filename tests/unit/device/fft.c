/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transforms against the definition, summed in double precision. */
#include "common.h"

#include <complex.h>
#include <math.h>

#define GROUP 3
#define CAPACITY 6
#define GUARD 64

typedef struct {
  MsdagFftKind kind;
  gsize size, floats, bins; /* of one transform */
} Shape;

static double complex
sum_bin (const Shape *shape, const float *input, gsize bin)
{
  const double turn = (shape->kind == MSDAG_FFT_INVERSE ? 2 : -2) * G_PI / (double) shape->size;
  double complex sum = 0;

  for (gsize i = 0; i < shape->size; i++)
    sum += (shape->kind == MSDAG_FFT_REAL ? input[i] : input[2 * i] + I * input[2 * i + 1]) *
        cexp (I * turn * (double) (i * bin % shape->size));
  return sum;
}

/* Every bin of a short transform; of a long one, some from the last down. */
static void
check_bins (const Shape *shape, const float *input, const float complex *output)
{
  const gssize step = shape->size < 100 ? 1 : (gssize) shape->bins / 3 - 1;

  for (gssize bin = (gssize) shape->bins - 1; bin >= 0; bin -= step)
    g_assert_cmpfloat (
        cabs (output[bin] - sum_bin (shape, input, bin)), <, 4e-6 * sqrt ((double) shape->size));
}

static void
check_transform (MsdagDevice *device, MsdagFftKind kind, gsize size, gint64 count)
{
  const gboolean real = kind == MSDAG_FFT_REAL;
  const Shape shape = { kind, size, real ? size : 2 * size, real ? size / 2 + 1 : size };
  const gsize floats = shape.floats * GROUP * CAPACITY, in_bytes = floats * sizeof (float);
  const gsize used = shape.floats * GROUP * count;
  const gsize out_bytes = shape.bins * GROUP * CAPACITY * sizeof (float complex) + GUARD;
  MsdagStream *stream = new_stream (device, "compute");
  MsdagFft *fft =
      keep (msdag_fft_new (device, kind, (int) size, GROUP, CAPACITY, &failure), msdag_fft_free);
  float *input = new_pinned (device, in_bytes), *input_after = new_pinned (device, in_bytes);
  float complex *output = memset (new_pinned (device, out_bytes), 0xa5, out_bytes);
  gpointer from = new_memory (device, in_bytes), to = new_memory (device, out_bytes);

  /* What lies past the count must reach no result. */
  for (gsize i = 0; i < floats; i++)
    input[i] = i < used ? (float) g_test_rand_double_range (-1, 1) : NAN;
  copy_bytes (stream, MSDAG_COPY_UP, from, input, in_bytes);
  copy_bytes (stream, MSDAG_COPY_UP, to, output, out_bytes);
  OK (msdag_stream_fft (stream, fft, "fft", from, to, count, &failure));
  copy_bytes (stream, MSDAG_COPY_DOWN, input_after, from, in_bytes);
  copy_bytes (stream, MSDAG_COPY_DOWN, output, to, out_bytes);
  OK (msdag_stream_finish (stream, &failure));

  for (gsize i = 0; i < (gsize) count * GROUP; i++)
    check_bins (&shape, input + i * shape.floats, output + i * shape.bins);
  g_assert_cmpmem (input_after, used * sizeof *input, input, used * sizeof *input);
  for (gsize i = out_bytes - GUARD; i < out_bytes; i++)
    g_assert_cmpint (((guint8 *) output)[i], ==, 0xa5);
  FAILS (msdag_stream_fft (stream, fft, "fft", from, to, CAPACITY + 1, &failure),
      MSDAG_ERROR_INTERNAL, "*capacity*");
}

static void
test_sizes (void)
{
  static const gsize sizes[] = { 20480, 10007, 1, 2, 3, 15, 23, 29, 58, 64, 960, 1024 };
  MsdagDevice *device = open_device ();

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (MsdagFftKind kind = MSDAG_FFT_FORWARD; kind <= MSDAG_FFT_REAL; kind++)
      check_transform (device, kind, sizes[i], (gint64) (i + kind) % CAPACITY + 1);
}

void
add_fft_tests (void)
{
  add_test ("/fft/matches-the-definition", test_sizes);
}
