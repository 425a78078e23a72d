/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Other libraries' names, and the error for an unknown operator. */
#include "language/synonyms.h"

/* Ours; then OpenCV, NumPy, SciPy, FFmpeg, and other words that people try. */
const MsdagSynonyms msdag_synonyms[] = {
  { "gaussian(x, 2)",
      { "GaussianBlur", "", "gaussian_filter", "gblur", "blur smooth gaussian_blur" } },
  { "box(x, 2)", { "blur boxFilter", "", "uniform_filter", "avgblur boxblur", "box_blur" } },
  { "median(x, 1)", { "medianBlur", "", "median_filter medfilt medfilt2d", "", "denoise" } },
  { "bilateral(x)", { "bilateralFilter", "", "", "", "denoise" } },
  { "unsharp(x, 2, 1)", { "", "", "", "", "sharpen" } },
  { "convolve(x, [[1, 2, 1]] / 4)",
      { "filter2D", "", "correlate correlate2d", "convolution", "conv conv2d" } },
  { "dilate(x, 1)", { "", "", "maximum_filter grey_dilation binary_dilation", "dilation", "" } },
  { "erode(x, 1)", { "", "", "minimum_filter grey_erosion binary_erosion", "erosion", "" } },
  { "dilate(erode(x))", { "morphologyEx", "", "grey_opening binary_opening", "", "open opening" } },
  { "erode(dilate(x))",
      { "morphologyEx", "", "grey_closing binary_closing", "", "close closing" } },
  { "sobel_x(x)", { "Sobel", "", "sobel", "", "gradient" } },
  { "hypot(sobel_x(x), sobel_y(x))", { "Canny", "", "", "sobel edgedetect", "edges" } },
  { "laplacian(x)", { "", "", "laplace", "", "" } },
  { "luma(x)", { "cvtColor", "", "", "", "gray grey grayscale greyscale rgb2gray luminance" } },
  { "demosaic(x, 'rggb')", { "demosaicing", "", "", "", "debayer" } },
  { "1 - x", { "bitwise_not", "", "", "negate", "invert" } },
  { "1.2 * (x - 0.5) + 0.6", { "convertScaleAbs", "", "", "eq", "brightness contrast" } },
  { "x ^ (1 / 2.2)", { "", "", "", "", "gamma" } },
  { "equalize(x)", { "equalizeHist", "", "", "histeq", "equalise" } },
  { "clahe(x)", { "createCLAHE", "", "", "", "" } },
  { "x > 0.5", { "compare", "greater", "", "", "binarize" } },
  { "x > box(x, 5) - 0.02", { "adaptiveThreshold", "", "", "", "" } },
  { "0.2 <= x <= 0.8", { "inRange", "", "", "", "between" } },
  { "colormap(x, 'jet')", { "applyColorMap", "", "", "pseudocolor", "colourmap" } },
  { "matrix(x, [[0, 0, 1], [0, 1, 0], [1, 0, 0]])",
      { "transform", "dot matmul", "", "colorchannelmixer", "" } },
  { "histogram(x)", { "calcHist", "", "", "", "hist" } },
  { "resize(x, 640)", { "pyrDown pyrUp", "", "zoom", "scale", "rescale downscale upscale" } },
  { "flip_x(x)", { "flip", "fliplr", "", "hflip", "mirror" } },
  { "flip_y(x)", { "flip", "flipud", "", "vflip", "" } },
  { "flip_y(transpose(x))", { "", "rot90", "", "", "" } },
  { "pad(x, 8, 8, 8, 8)", { "copyMakeBorder", "", "", "", "border" } },
  { "concat(x, y)", { "hconcat", "hstack concatenate", "", "hstack", "" } },
  { "concat(x, y, over='y')", { "vconcat", "vstack", "", "vstack", "" } },
  { "merge(x, y)", { "", "dstack stack", "", "amerge", "" } },
  { "x[0]", { "split extractChannel", "", "", "extractplanes channelsplit", "channel" } },
  { "warp(x, [[1, 0, 8], [0, 1, 8]])",
      { "warpAffine warpPerspective", "", "affine_transform", "perspective", "translate" } },
  { "sample(x, xpos(x) / 2, ypos(x))", { "remap", "", "map_coordinates", "remap", "" } },
  { "undistort(x, 900, 900, 640, 360, k1=-0.2)", { "", "", "", "lenscorrection", "" } },
  { "deinterlace(x)", { "", "", "", "yadif bwdif", "" } },
  { "blobs(x > 0.5)", { "connectedComponents findContours", "", "label find_objects", "", "" } },
  { "draw(x, blobs(x > 0.5))", { "rectangle", "", "", "drawbox", "" } },
  { "pixelate(x, 16)", { "", "", "", "pixelize", "" } },
  { "cumsum(x, over='yx')", { "integral", "", "", "", "" } },
  { "tensor(x, layout='chw')", { "blobFromImage", "astype", "", "", "to_tensor" } },
  { "mix(x, y, 0.5)", { "addWeighted", "", "", "blend amix", "lerp" } },
  { "abs(x - y)", { "absdiff", "", "", "", "difference" } },
  { "x - delay(x)", { "", "diff", "", "tblend", "" } },
  { "ema(x, 0.05)", { "accumulateWeighted", "", "", "", "" } },
  { "x > 0.5 ? x : y", { "", "where select", "", "", "if ifelse" } },
  { "clamp(x, 0, 1)", { "", "clip", "", "", "saturate" } },
  { "max(x, y)", { "", "maximum fmax", "", "", "" } },
  { "min(x, y)", { "", "minimum fmin", "", "", "" } },
  { "amax(x)", { "minMaxLoc", "nanmax", "", "", "peak" } },
  { "argmax(-x)", { "minMaxLoc", "argmin", "", "", "" } },
  { "rms(x - mean(x))", { "meanStdDev", "std", "", "", "stddev" } },
  { "rms(x - mean(x)) ^ 2", { "", "var", "", "", "variance" } },
  { "topk(x, 8, over='yx')", { "", "sort", "", "", "" } },
  { "argtopk(x, 8, over='yx')", { "", "argsort", "", "", "" } },
  { "x != x", { "", "isnan", "", "", "" } },
  { "x == x ? x : 0", { "patchNaNs", "nan_to_num", "", "", "" } },
  { "abs(x)", { "magnitude", "absolute fabs", "", "", "mag" } },
  { "x ^ 2", { "", "square", "", "", "" } },
  { "x % 0.25", { "", "fmod mod", "", "", "" } },
  { "log(x)", { "", "", "", "", "ln" } },
  { "log(1 + x)", { "", "log1p", "", "", "" } },
  { "asin(x)", { "", "arcsin", "", "", "" } },
  { "acos(x)", { "", "arccos", "", "", "" } },
  { "atan(x)", { "", "arctan", "", "", "" } },
  { "atan2(y, x)", { "phase", "arctan2", "", "", "" } },
  { "arg(x)", { "", "angle", "", "", "phase" } },
  { "conj(x)", { "", "conjugate", "", "", "" } },
  { "lut(x, [0, 0.8, 1])", { "", "interp", "", "curves", "" } },
  { "0.5 * x", { "", "multiply", "", "volume", "gain amplify mul" } },
  { "db20(x)", { "", "", "", "", "db decibels amplitude_to_db" } },
  { "db10(x)", { "", "", "", "", "db power_to_db" } },
  { "fir(x, [0.25, 0.5, 0.25])", { "", "", "lfilter fftconvolve oaconvolve", "afir", "filter" } },
  { "iir(x, [1, -1], [1, -0.999])", { "", "", "lfilter sosfilt", "aiir", "filter" } },
  { "lowpass(x, 800)", { "", "", "firwin", "", "lpf low_pass" } },
  { "highpass(x, 800)", { "", "", "firwin", "", "hpf high_pass" } },
  { "biquad(x, 'peak', 1000, gain=6)", { "", "", "iirpeak", "equalizer", "eq" } },
  { "biquad(x, 'notch', 50)", { "", "", "iirnotch", "bandreject", "notch bandstop" } },
  { "resample(x, 16000, rate(x))",
      { "", "", "resample_poly upfirdn", "aresample", "upsample downsample" } },
  { "fft(x)", { "dft", "fft2 fftn", "", "", "" } },
  { "window(frames(x, 1024), 'hann')",
      { "", "hanning hamming blackman", "get_window", "", "hann" } },
  { "psd(x, 1024)", { "", "", "welch periodogram spectrogram", "", "spectrum" } },
  { "waterfall(db10(psd(x, 1024)), 256, -100, -40)", { "", "", "", "showspectrum", "" } },
  { "agc(x)", { "", "", "", "dynaudnorm", "" } },
  { "limiter(x)", { "", "", "", "alimiter", "" } },
  { NULL },
};

static gboolean
has_name (const MsdagSynonyms *row, const char *name)
{
  for (guint i = 0; i < MSDAG_N_NAMES; i++) {
    g_auto (GStrv) words = g_strsplit (row->theirs[i], " ", -1);

    for (char **word = words; *word; word++)
      if (g_ascii_strcasecmp (*word, name) == 0)
        return TRUE;
  }
  return FALSE;
}

char *
msdag_describe_unknown_operator (const char *name, const char *nearest)
{
  g_autoptr (GString) ours = g_string_new (NULL);

  for (const MsdagSynonyms *row = msdag_synonyms; row->ours; row++)
    if (has_name (row, name))
      g_string_append_printf (ours, "%s%s", ours->len ? " or " : "", row->ours);
  if (ours->len > 0)
    return g_strdup_printf ("unknown operator '%s'; here that is written like %s", name, ours->str);
  if (nearest != NULL)
    return g_strdup_printf ("unknown operator '%s'; did you mean '%s'?", name, nearest);
  return g_strdup_printf ("unknown operator '%s'; 'msdag ops' lists them all", name);
}
