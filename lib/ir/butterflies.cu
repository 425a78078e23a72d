/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of Fourier transforms in which a group of 256 threads holds 4,096 points. */

#define FFT_THREADS 256
#define FFT_RADIX 16
#define FFT_POINTS (FFT_THREADS * FFT_RADIX)

/* What a thread keeps from one FFT_EACH_THREAD to the next is an array with FFT_OWN (i) as its last
 * index: registers on a GPU, and rows that vectorise on the CPU. */
#ifdef __CUDACC__
#define FFT_OWNERS 1
#define FFT_OWN(i) 0
#define FFT_EACH_THREAD(i) for (int i = threadIdx.x, once_ = 1; once_; once_ = 0)
#define FFT_UNROLL UNROLL
#define FFT_GAPS 1
#else
#define FFT_OWNERS (FFT_THREADS + 16)
#define FFT_OWN(i) (i)
#define FFT_EACH_THREAD(i) EACH_THREAD (i, FFT_THREADS)
#define FFT_UNROLL _Pragma ("GCC unroll 1")
#define FFT_GAPS 0
#endif

#define FFT_EACH(j, count) UNROLL for (int j = 0; j < (count); j++)
#define FFT_EACH_POINT(j, i) FFT_UNROLL for (int j = 0; j < FFT_RADIX; j++) FFT_EACH_THREAD (i)

/* Place `i` of frames of that `length` is place k of `frame`. They count on from the `first`. */
#define FFT_DECLARE_INDICES(first, i, length, size_y, size_x, size_c)                              \
  const int frame = (u32) (i) / (length), k = (u32) (i) % (length);                                \
  const u32 row = (first) + frame;                                                                 \
  const int c = row % (size_c), x = row / (size_c) % (size_x),                                     \
            y = row / ((size_c) * (size_x)) % (size_y);                                            \
  const i64 t = FIRST + row / ((size_c) * (size_x) * (size_y))

/* Gaps in shared memory give the threads of a warp different banks. */
#define FFT_SPREAD(point, run, gap) ((point) + FFT_GAPS * ((point) / (run) * (gap)))

typedef struct __attribute__ ((aligned (8))) {
  float re, im;
} FftPoint;

DEVICE FftPoint
fft_times (FftPoint a, float re, float im)
{
  const FftPoint product = { fmaf (a.re, re, -a.im * im), fmaf (a.re, im, a.im * re) };
  return product;
}

/* Transforms four points that lie `apart`, in place. */
DEVICE void
fft_of_4 (FftPoint *p, int apart)
{
  const FftPoint a = p[0], b = p[apart], c = p[2 * apart], d = p[3 * apart];
  const FftPoint even = { a.re + c.re, a.im + c.im }, odd = { b.re + d.re, b.im + d.im };
  const FftPoint rest = { a.re - c.re, a.im - c.im }, turned = { b.im - d.im, d.re - b.re };

  p[0].re = even.re + odd.re, p[0].im = even.im + odd.im;
  p[apart].re = rest.re + turned.re, p[apart].im = rest.im + turned.im;
  p[2 * apart].re = even.re - odd.re, p[2 * apart].im = even.im - odd.im;
  p[3 * apart].re = rest.re - turned.re, p[3 * apart].im = rest.im - turned.im;
}

/* Bin k ends up at 4 (k % 4) + k / 4. */
DEVICE void
fft_of_16 (FftPoint *p)
{
  const float cos1 = 0.92387953251f, cos2 = 0.70710678119f, cos3 = 0.38268343237f;

  FFT_EACH (j, 4)
    fft_of_4 (p + j, 4);
  p[5] = fft_times (p[5], cos1, -cos3);
  p[6] = fft_times (p[6], cos2, -cos2);
  p[7] = fft_times (p[7], cos3, -cos1);
  p[9] = fft_times (p[9], cos2, -cos2);
  const FftPoint turned = { p[10].im, -p[10].re };
  p[10] = turned;
  p[11] = fft_times (p[11], -cos2, -cos2);
  p[13] = fft_times (p[13], cos3, -cos1);
  p[14] = fft_times (p[14], -cos2, -cos2);
  p[15] = fft_times (p[15], -cos1, cos3);
  FFT_EACH (j, 4)
    fft_of_4 (p + 4 * j, 1);
}

/* Transforms `radix` points, which is 2, 4, 8 or 16. Bin k ends up at fft_find_bin (k, radix). */
DEVICE void
fft_of (FftPoint *p, int radix)
{
  const float root = 0.70710678119f;

  if (radix == 16) {
    fft_of_16 (p);
    return;
  }
  FFT_EACH (j, radix == 4 ? 0 : radix / 2) {
    const FftPoint a = p[j], b = p[j + radix / 2];

    p[j].re = a.re + b.re, p[j].im = a.im + b.im;
    p[j + radix / 2].re = a.re - b.re, p[j + radix / 2].im = a.im - b.im;
  }
  if (radix == 8) {
    const FftPoint turned = { p[6].im, -p[6].re };

    p[5] = fft_times (p[5], root, -root);
    p[6] = turned;
    p[7] = fft_times (p[7], -root, -root);
  }
  FFT_EACH (j, radix / 4)
    fft_of_4 (p + 4 * j, 1);
}

DEVICE int
fft_find_bin (int k, int radix)
{
  return radix == 16 ? k % 4 * 4 + k / 4 : radix == 8 ? k % 2 * 4 + k / 2 : k;
}

/* A real frame is transformed as a complex one of half the length, with the odd samples as its
 * imaginary parts. This turns bins k and length - k of that into twice those of the real frame,
 * given the twiddle factor of k. With the factor's real part negated, it goes the other way. */
DEVICE void
fft_untangle (FftPoint *low, FftPoint *high, float re, float im)
{
  const FftPoint even = { low->re + high->re, low->im - high->im };
  const FftPoint rest = { low->im + high->im, high->re - low->re }, odd = fft_times (rest, re, im);

  low->re = even.re + odd.re, low->im = even.im + odd.im;
  high->re = even.re - odd.re, high->im = odd.im - even.im;
}
