/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fourier transforms, and what surrounds those of a back end. */

/* Cuts or pads a frame to the transform's length, and makes it complex if that is. */
STAGE (fft_input)
{
  if (n >= in0_SIZE_N || z >= in0_SIZE_Z)
    return 0.0f;
  return in0 ();
}

/* The Hartley transform of a real frame, from the bins of its one-sided spectrum: the real part
 * less the imaginary one. As in NumPy's irfft, missing bins are 0, and so is the imaginary part of
 * a bin that is its own mirror image. */
STAGE (hartley)
{
  const int bin = min_int (n, SIZE_N - n);
  if (bin >= in0_SIZE_N)
    return 0.0f;

  const float re = in0 (n = bin, z = 0), im = in0 (n = bin, z = 1);
  if (in0_SIZE_Z == 1 || bin == 0 || 2 * bin == SIZE_N)
    return re * SCALE;
  return (n == bin ? re - im : re + im) * SCALE;
}

/* A group transforms as many frames of POINTS complex numbers as make up FFT_POINTS, in shared
 * memory. Stockham's algorithm takes steps of radix 16, and a smaller last one. The inverse is the
 * same with both parts swapped before and after. Read 1 has the twiddle factors: from `sorted`
 * times `radix` on those of a step, and from 2 POINTS on those of fft_untangle(). */
STAGE (fft)
{
  SHARED FftPoint line[FFT_POINTS + FFT_POINTS / 16];
  FftPoint own[FFT_RADIX][FFT_OWNERS];
  const int most = FFT_POINTS / POINTS, all = COUNT * SIZE_Y * SIZE_X * SIZE_C;
  /* A thread takes both a bin of a real frame and its mirror image. */
  const int pairs = POINTS / 2 + 1, threads = POINTS / FFT_RADIX;

  EACH_GROUP (g, (all + most - 1) / most) {
    const int frames = min_int (most, all - g * most);

    IN_TURNS (i, frames * (REAL && INVERSE ? pairs : POINTS), FFT_THREADS)
    {
      FFT_DECLARE_INDICES (g * most, i, REAL && INVERSE ? pairs : POINTS, SIZE_Y, SIZE_X, SIZE_C);
      const int at[] = { REAL && !INVERSE ? 2 * k : k, REAL && !INVERSE ? 2 * k + 1 : POINTS - k };
      FftPoint p[2];

      FFT_EACH (j, 1 + REAL) {
        const int n = min_int (at[j], in0_SIZE_N - 1), has_parts = !REAL || (INVERSE && k > 0);
        const float re = in0 (z = 0), im = in0_SIZE_Z > 1 ? in0 (z = 1) : 0.0f;

        p[j].re = at[j] < in0_SIZE_N ? re : 0.0f;
        p[j].im = at[j] < in0_SIZE_N && has_parts ? im : 0.0f;
      }
      if (REAL && INVERSE)
        fft_untangle (p, p + 1, -in1 (n = 2 * POINTS + k, z = 0), in1 (n = 2 * POINTS + k, z = 1));
      else if (REAL)
        p[0].im = p[1].re;
      FFT_EACH (j, 1 + (REAL && INVERSE)) {
        const FftPoint swapped = { p[j].im, p[j].re };
        if (j == 0 || k > 0)
          line[FFT_SPREAD ((u32) (frame * POINTS + (j ? POINTS - k : k)), 16, 1)] =
              INVERSE ? swapped : p[j];
      }
    }
    BARRIER ();

    UNROLL
    for (int sorted = 1; sorted < POINTS; sorted *= FFT_RADIX) {
      const int radix = min_int (FFT_RADIX, POINTS / sorted), each = FFT_RADIX / radix;

      FFT_EACH_POINT (j, i) {
        const u32 start = (u32) i / threads * POINTS + (u32) i % threads;
        if (i < frames * threads)
          own[j][FFT_OWN (i)] = line[FFT_SPREAD (start, 16, 1) + FFT_SPREAD (j * threads, 16, 1)];
      }
      /* The last step stores where it loaded. */
      if (sorted * radix < POINTS)
        BARRIER ();
      FFT_EACH_THREAD (i) {
        FFT_EACH (q, each) {
          const u32 butterfly = (u32) i % threads + q * threads, turn = butterfly % sorted;
          const u32 start = (u32) i / threads * POINTS + (butterfly - turn) * radix + turn;
          FftPoint p[FFT_RADIX];

          if (i >= frames * threads)
            break;
          FFT_EACH (r, radix) {
            const int n = (radix + r) * sorted + (int) turn;

            p[r] = own[q + r * each][FFT_OWN (i)];
            if (sorted > 1 && r > 0)
              p[r] = fft_times (p[r], in1 (z = 0), in1 (z = 1));
          }
          fft_of (p, radix);
          FFT_EACH (k, radix)
            line[FFT_SPREAD (start, 16, 1) + FFT_SPREAD (k * sorted, 16, 1)] =
                p[fft_find_bin (k, radix)];
        }
      }
      BARRIER ();
    }

    IN_TURNS (i, frames * (REAL && !INVERSE ? pairs : POINTS), FFT_THREADS)
    {
      FFT_DECLARE_INDICES (g * most, i, REAL && !INVERSE ? pairs : POINTS, SIZE_Y, SIZE_X, SIZE_C);
      FftPoint p = line[FFT_SPREAD ((u32) (frame * POINTS + k), 16, 1)];

      if (REAL && !INVERSE) {
        FftPoint mirror = line[FFT_SPREAD (frame * POINTS + (u32) (POINTS - k) % POINTS, 16, 1)];

        fft_untangle (
            &p, &mirror, in1 (n = 2 * POINTS + k, z = 0), in1 (n = 2 * POINTS + k, z = 1));
        out (n = POINTS - k, z = 0) = mirror.re * SCALE;
        out (n = POINTS - k, z = 1) = (k > 0 ? mirror.im : 0.0f) * SCALE;
      }
      out (n = REAL && INVERSE ? 2 * k : k, z = 0) = (INVERSE ? p.im : p.re) * SCALE;
      out (n = REAL && INVERSE ? 2 * k + 1 : k, z = 1) = (INVERSE ? p.re : p.im) * SCALE;
    }
    BARRIER ();
  }
}
