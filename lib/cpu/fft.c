/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transforms of any length over KissFFT, whose real transform takes only even lengths, and whose
 * time grows with a length's largest prime factor. Bluestein's method turns such a length into a
 * convolution of a quick one. */
#include "cpu/cpu.h"
#include "device/workers.h"

#include <kiss_fftr.h>

#define LARGEST_DIRECT_PRIME 23
#define MAX_SIZE (1 << 28)
#define MAX_SCRATCH_POINTS (1 << 22)
#define MIN_PART_POINTS 8192

typedef kiss_fft_cpx Complex;

/* What one thread writes to. */
typedef struct {
  kiss_fftr_cfg real;
  Complex *a, *b;
} Scratch;

typedef struct {
  MsdagFftShape shape;
  int length; /* of `complex`: the size, or that of Bluestein's convolution */
  kiss_fft_cfg complex;
  Complex *chirp, *filter; /* Bluestein only */
  guint n_scratches;
  Scratch scratches[];
} Fft;

static gboolean
is_direct (int size)
{
  for (int factor = 2; factor <= LARGEST_DIRECT_PRIME; factor++)
    while (size % factor == 0)
      size /= factor;
  return size == 1;
}

static Complex
multiply (Complex a, Complex b)
{
  return (Complex){ a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r };
}

static Complex
conjugate (Complex a)
{
  return (Complex){ a.r, -a.i };
}

static gboolean
plan_bluestein (Fft *fft)
{
  const int size = fft->shape.size, length = fft->length;
  const double sign = fft->shape.kind == MSDAG_FFT_INVERSE ? 1 : -1;
  Complex *taps = fft->scratches[0].a;

  fft->chirp = g_try_new (Complex, size);
  fft->filter = g_try_new (Complex, length);
  if (!fft->chirp || !fft->filter)
    return FALSE;
  memset (taps, 0, length * sizeof (Complex));
  for (gint64 i = 0; i < size; i++) {
    const double angle = sign * G_PI * (double) (i * i % (2 * (gint64) size)) / size;
    fft->chirp[i] = (Complex){ (float) cos (angle), (float) sin (angle) };
    taps[i] = taps[(length - i) % length] =
        (Complex){ (float) (cos (angle) / length), (float) (-sin (angle) / length) };
  }
  kiss_fft (fft->complex, taps, fft->filter);
  return TRUE;
}

static gboolean
plan (Fft *fft)
{
  const int size = fft->shape.size;
  const gboolean direct = is_direct (size);
  const gboolean halved = direct && fft->shape.kind == MSDAG_FFT_REAL && size % 2 == 0;

  fft->length = direct ? size : kiss_fft_next_fast_size (2 * size - 1);
  for (guint i = 0; i < fft->n_scratches; i++) {
    Scratch *scratch = &fft->scratches[i];
    if (halved)
      scratch->real = kiss_fftr_alloc (size, FALSE, NULL, NULL);
    else if ((scratch->a = g_try_new (Complex, 2 * (gsize) fft->length)))
      scratch->b = scratch->a + fft->length;
    if (!scratch->real && !scratch->a)
      return FALSE;
  }
  if (halved)
    return TRUE;
  fft->complex =
      kiss_fft_alloc (fft->length, direct && fft->shape.kind == MSDAG_FFT_INVERSE, NULL, NULL);
  return fft->complex && (direct || plan_bluestein (fft));
}

gpointer
msdag_cpu_fft_new (gpointer self, const MsdagFftShape *shape, GError **error)
{
  const guint threads =
      CLAMP ((guint) (MAX_SCRATCH_POINTS / shape->size), 1, ((MsdagCpu *) self)->threads);
  Fft *fft = g_malloc0 (sizeof (Fft) + threads * sizeof (Scratch));

  fft->shape = *shape;
  fft->n_scratches = threads;
  if (shape->size <= MAX_SIZE && plan (fft))
    return fft;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
      "There is not enough memory for a transform of %d points.", shape->size);
  msdag_cpu_fft_free (fft);
  return NULL;
}

void
msdag_cpu_fft_free (gpointer handle)
{
  Fft *fft = handle;

  for (guint i = 0; i < fft->n_scratches; i++) {
    kiss_fftr_free (fft->scratches[i].real);
    g_free (fft->scratches[i].a);
  }
  kiss_fft_free (fft->complex);
  g_free (fft->chirp);
  g_free (fft->filter);
  g_free (fft);
}

/* From `a` to `b`. The convolution's inverse is a forward transform between two conjugations. */
static void
run_bluestein (const Fft *fft, Complex *a, Complex *b)
{
  const int size = fft->shape.size;

  for (int i = 0; i < size; i++)
    a[i] = multiply (a[i], fft->chirp[i]);
  memset (a + size, 0, (fft->length - size) * sizeof (Complex));
  kiss_fft (fft->complex, a, b);
  for (int i = 0; i < fft->length; i++)
    a[i] = conjugate (multiply (b[i], fft->filter[i]));
  kiss_fft (fft->complex, a, b);
  for (int i = 0; i < size; i++)
    b[i] = multiply (conjugate (b[i]), fft->chirp[i]);
}

static void
run_one (const Fft *fft, const Scratch *scratch, const float *from, Complex *to, gsize bins)
{
  const gboolean real = fft->shape.kind == MSDAG_FFT_REAL;

  if (scratch->real) {
    kiss_fftr (scratch->real, from, to);
  } else if (!real && !fft->chirp) {
    kiss_fft (fft->complex, (const Complex *) from, to);
  } else {
    for (int i = 0; i < fft->shape.size; i++)
      scratch->a[i] = real ? (Complex){ from[i], 0 } : ((const Complex *) from)[i];
    if (fft->chirp)
      run_bluestein (fft, scratch->a, scratch->b);
    else
      kiss_fft (fft->complex, scratch->a, scratch->b);
    memcpy (to, scratch->b, bins * sizeof (Complex));
  }
}

static void
run_part (gpointer data, guint part, guint parts)
{
  const MsdagCpuTask *task = data;
  const Fft *fft = task->fft.plan;
  const gboolean real = fft->shape.kind == MSDAG_FFT_REAL;
  const gsize size = fft->shape.size, floats = real ? size : 2 * size;
  const gsize bins = real ? size / 2 + 1 : size, total = task->fft.count * fft->shape.group;
  const guint64 mode = msdag_cpu_enter_kernel_mode ();

  for (gsize i = total * part / parts; i < total * (part + 1) / parts; i++)
    run_one (fft, &fft->scratches[part], (const float *) task->fft.from + i * floats,
        (Complex *) task->fft.to + i * bins, bins);
  msdag_cpu_exchange_mode (mode);
}

static void
run_fft (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  const Fft *fft = task->fft.plan;
  const gint64 total = task->fft.count * fft->shape.group;
  const gint64 worthwhile = CLAMP (total * fft->length / MIN_PART_POINTS, 1, total);

  msdag_workers_run (run_part, (gpointer) task, MIN (worthwhile, fft->n_scratches), cpu->threads);
}

gboolean
msdag_cpu_fft (
    gpointer stream, gpointer fft, gconstpointer from, gpointer to, gint64 count, GError **error)
{
  return msdag_cpu_enqueue (
      stream, &(MsdagCpuTask){ run_fft, TRUE, .fft = { fft, from, to, count } }, error);
}
