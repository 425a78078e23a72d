/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Long filters by overlap-save. A group of 256 threads transforms 4,096 points in three steps of
 * radix 16. Before and after, thread i holds points i, i + 256 and so on. */

/* Reads 1 to 3 are the taps, the spectra of their PIECES pieces of LENGTH taps, and the twiddle
 * factors. Output m is the sum over k of tap k times sample m STEP + AHEAD - k.
 *
 * A group makes TILES tiles of TILE outputs, for one of the item's c and n. Real taps filter two
 * tiles of a real signal at once, as the parts of a complex one. Each piece meets its own stretch
 * of the signal, and the products are added before the one inverse transform. That is the forward
 * transform again, with the two parts swapped before and after. */
STAGE (fir_fft)
{
  SHARED float line[2][FFT_POINTS + FFT_THREADS];
  float own[2][FFT_RADIX][FFT_OWNERS], sum[2][FFT_RADIX][FFT_OWNERS];

  EACH_GROUP (g, (int) ((COUNT + TILES * TILE - 1) / (TILES * TILE)) * SIZE_C * SIZE_N) {
    const int c = g % (SIZE_C * SIZE_N) / SIZE_N, n = g % SIZE_N;
    const int done = g / (SIZE_C * SIZE_N) * TILES * TILE;
    const int outputs = min_int (TILES * TILE, (int) COUNT - done);
    /* The outputs need the samples from `origin` on, of which `known` are before the end. */
    const i64 origin = (FIRST + done) * STEP + AHEAD - (TAPS - 1);
    const int needed = (outputs - 1) * STEP + TAPS;
    const int known = PASSES_END && in0_end - origin < needed ? (int) (in0_end - origin) : needed;

    FFT_EACH_POINT (j, i)
      sum[0][j][FFT_OWN (i)] = sum[1][j][FFT_OWN (i)] = 0;

    _Pragma ("unroll 1") for (int piece = 0; piece <= PIECES; piece++)
    {
      FFT_EACH (part, 2) {
        const int start = TAPS - (piece + 1) * LENGTH + (TILES - 1) * part * TILE * STEP;

        if (piece == PIECES) {
          FFT_EACH_POINT (j, i)
            own[part][j][FFT_OWN (i)] = sum[1 - part][j][FFT_OWN (i)];
        } else {
          FFT_EACH_POINT (j, i) {
            const int place = start + j * FFT_THREADS + i;
            const float sample = in0 (t = origin + place, z = part);
            own[part][j][FFT_OWN (i)] =
                place >= 0 && place < known && part < TILES * in0_SIZE_Z ? sample : 0.0f;
          }
        }
      }

      FFT_UNROLL
      for (int step = 0; step < 3; step++) {
        FFT_EACH_THREAD (i) {
          FftPoint p[FFT_RADIX];
          FFT_EACH (j, FFT_RADIX)
            p[j].re = own[0][j][FFT_OWN (i)], p[j].im = own[1][j][FFT_OWN (i)];
          fft_of_16 (p);
          FFT_EACH (k, FFT_RADIX) {
            own[0][k][FFT_OWN (i)] = p[fft_find_bin (k, 16)].re;
            own[1][k][FFT_OWN (i)] = p[fft_find_bin (k, 16)].im;
          }
        }
        if (step == 2)
          break;

        FFT_EACH_POINT (k, i) {
          const int point = k * FFT_THREADS + i;
          const u32 to = step == 0 ? i * 16 + k : (u32) i / 16 * 256 + k * 16 + (u32) i % 16;
          FftPoint p = { own[0][k][FFT_OWN (i)], own[1][k][FFT_OWN (i)] };

          if (k > 0)
            p = fft_times (p, in3 (c = 2 * step, n = point), in3 (c = 2 * step + 1, n = point));
          line[0][FFT_SPREAD (to, step ? 256 : 32, step ? 16 : 1)] = p.re;
          line[1][FFT_SPREAD (to, step ? 256 : 32, step ? 16 : 1)] = p.im;
        }
        BARRIER ();
        FFT_EACH_POINT (j, i) {
          const u32 from = j * FFT_THREADS + i;
          own[0][j][FFT_OWN (i)] = line[0][FFT_SPREAD (from, step ? 256 : 32, step ? 16 : 1)];
          own[1][j][FFT_OWN (i)] = line[1][FFT_SPREAD (from, step ? 256 : 32, step ? 16 : 1)];
        }
        BARRIER ();
      }

      if (piece < PIECES) {
        FFT_EACH_POINT (j, i) {
          const int bin = j * FFT_THREADS + i;
          const FftPoint p = { own[0][j][FFT_OWN (i)], own[1][j][FFT_OWN (i)] };
          const FftPoint product = fft_times (
              p, in2 (y = c, c = 2 * piece, n = bin), in2 (y = c, c = 2 * piece + 1, n = bin));

          sum[0][j][FFT_OWN (i)] += product.re;
          sum[1][j][FFT_OWN (i)] += product.im;
        }
      }
    }

    FFT_EACH_POINT (j, i) {
      line[0][j * FFT_THREADS + i] = own[1][j][FFT_OWN (i)];
      line[1][j * FFT_THREADS + i] = own[0][j][FFT_OWN (i)];
    }
    BARRIER ();

    EACH_THREAD (i, outputs * SIZE_Z) {
      const int m = (u32) i / SIZE_Z, z = (u32) i % SIZE_Z, tile = m >= TILE;
      float value = line[z + tile][LENGTH - 1 + (m - tile * TILE) * STEP];

      /* One sample that is not finite spoils a whole transform. The plain sum keeps it to the
       * outputs that it belongs to. */
      if (!(fabsf (value) < INFINITY)) {
        value = 0;
        for (int k = max_int (m * STEP + TAPS - known, 0); k < TAPS && value == value; k++) {
          FFT_EACH (part, in1_SIZE_Z) {
            const float tap = in1 (y = c, x = k, c = k, n = k, z = part);
            const float sample = in0 (t = origin + m * STEP + TAPS - 1 - k, z = z ^ part);
            if ((z ^ part) < in0_SIZE_Z)
              value = fmaf (part > z ? -tap : tap, sample, value);
          }
        }
      }
      out (t = FIRST + done + m) = value;
    }
    BARRIER ();
  }
}
