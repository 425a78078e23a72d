/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each mistake's message and caret. In a graph here, `@` stands just before the caret's place. */
#include "common.h"

#include <string.h>
#include <unistd.h>

typedef struct {
  const char *graph, *says;
  const char *input; /* NULL if the mistake shows without one */
} Mistake;

static const Mistake syntax[] = {
  { "@", "the graph is empty" },
  { "in +@", "expected a value, but found the end of the graph" },
  { "out = in\n  @* 2", "to continue the line above, put the '*' at its end" },
  { "out = in > 0.5\n@&& in < 0.8", "put the '&&' at its end" },
  { "in @in", "expected an operator, ';' or a new line, but found 'in'" },
  { "a = abs(in\n@out = a", "expected ')' to close the '(' at 1:8" },
  { "in * [1, 2@)", "expected ']' to close the '[' at 1:6" },
  { "in | @3", "expected an operator's name after '|'" },
  { "in @! luma", "the pipe is '|'" },
  { "in ? 1@; in", "expected ':'" },
  { "edges.@msdag", "a graph's file as location" },
  { "in.@q", "expected r, g, b or a" },
  { "in * 0@,5", "decimal comma" },
  { "gaussian(in, sigma=1,@5)", "decimal comma" },
  { "gaussian(in, 1,@05)", "decimal comma" },
  { "lowpass(in, @3kHz)", "no unit or suffix" },
  { "in * @1e999", "too large" },
  { "in @** 2", "a power is written with '^'" },
  { "in @// note", "a comment starts with '#'" },
  { "in @& in", "write '&&'" },
  { "1 @− in", "(U+2212); write a plain '-'" },
  { "gr@öße = in", "names are made of" },
  { "colormap(in, @'heat)", "no closing quote" },
  { "param a = 1, 0@; in", "'..' in a range" },
  { "input a@, b; in", "an input has only a name" },
  { "input a @= in; in", "comes from the pad sink_a" },
  { "def f(a) = { @input b; a }; in", "'input' cannot be inside a def" },
  { "def f(a, @a) = a; in", "already has an argument named 'a'" },
  { "def f(a) = { b = a @}; in", "the def's result" },
  { "def f(a) = { @param b = 1; a }; in", "'param' cannot be inside a def" },
};

static const Mistake names[] = {
  { "in | @gausian(1)", "unknown operator 'gausian'; did you mean 'gaussian'?" },
  { "input @in; in", "'in' is the main input" },
  { "input @out; in", "'out' is the main output" },
  { "input a; input @a; a", "there is already an input named 'a'" },
  { "out = @a\ninput a", "'a' is used before it is declared, on line 2" },
  { "input a; param p = @a; in", "cannot use 'a'" },
  { "in | @blur(2)", "like gaussian(x, 2) or box(x, 2)" },
  { "in | @grayscale", "like luma(x)" },
  { "@where(in > 0.5, 1, 0)", "like x > 0.5 ? x : y" },
  { "@clip(in, 0, 1)", "like clamp(x, 0, 1)" },
  { "@qqq(in)", "'msdag ops' lists them" },
  { "@_periodogram(in, 'hann', 1)", "unknown operator" },
  { "soft = in\n\tout = @sotf", "unknown name 'sotf'; did you mean 'soft'?" },
  { "gaussian(@picture, 2)", "write 'in' for the input" },
  { "colormap(in, @heat)", "single quotes" },
  { "@luma", "'luma' is an operator; call it" },
  { "a = in; @a(1)", "'a' is a value" },
  { "out = @a\na = in", "'a' is used before it is defined, on line 2" },
  { "gaussian(in, @sigam=1)", "has no argument 'sigam'; did you mean 'sigma'?" },
  { "clamp(in, @top=1)", "it is clamp(x, lo=0, hi=1)" },
  { "@threshold(in)", "needs its argument 'level'" },
  { "in | @threshold(1, 2)", "takes at most 2 arguments, but is given 3" },
  { "in | clamp(@x=1)", "'x' is given twice" },
  { "def f(x) = @f(x); f(in)", "recursion is not allowed" },
  { "def f(x) = @g(x); def g(x) = f(x); f(in)", "no recursion" },
  { "def f(x) = x; def @f(x) = x; in", "already a def or a kernel named 'f'" },
  { "output a = in\nreport @a = mean(in)", "already an output or a report named 'a', on line 1" },
  { "output @out = in", "'out' is the main output" },
  { "param a = 1; param @a = 2; in", "already a param named 'a'" },
  { "param a = @2, 0 .. 1; in", "must lie in 0 .. 1" },
  { "param a = 0, @1 .. -1; in", "lower end first" },
  { "param a = width(@in); in", "cannot use 'in'" },
  { "param a = @'x'; in", "finite numbers" },
  { "@a = in", "the graph has no result" },
};

static const Mistake cycles[] = {
  { "y = in + @y; y", "in a cycle write previous(y)" },
  { "a = in + @b; b = a; a", "in a cycle write previous(b)" },
  { "y = in + previous(2 * @y); y", "previous(y), around the name alone" },
  { "def f(x) = x + previous(@y); y = f(in); y", "pass y as an argument" },
  { "def previous(x) = x; y = in + previous(@y); y", "'y' is used before it is defined" },
  { "y = in; y = y + previous(@y); y", "'y' is defined more than once" },
  { "def f(x) = { x = x + previous(@x); x }; f(in)", "'x' is defined more than once" },
  { "in + previous(@3)", "must be a stream", AUDIO },
  { "a = @previous(b); b = 'text'; a", "'b' is the string 'text'", AUDIO },
  { "y = in + @previous(y, [1, 2, 3]); y", "do not line up along c", AUDIO },
  { "y = resize(in @+ previous(y), 8, 8); y", "(y=8 x=8 c=3) do not line up", VIDEO },
  { "y = merge(in, @previous(y)); y", "a cycle must come back to its own shape", AUDIO },
  { "y = in @+ decimate(previous(y), 2); y", "the operands have different rates", AUDIO },
  { "y = decimate(in @+ previous(y), 2); y", "a cycle must come back to both", AUDIO },
  { "y = decimate(@previous(y), 2); y", "change the rate before the cycle", AUDIO },
  { "y = in + @lowpass(previous(y), 100); y", "waits for later items", AUDIO },
  { "y = in + @ema(previous(y), 0.1); y", "write it with previous, delay and arithmetic", AUDIO },
  { "y = frames(in, 16) + @fft(previous(y)); y", "use a hop of at least 64", AUDIO },
  { "limiter(in, @-6)", "in 'limiter': level is an amplitude", AUDIO },
  { "agc(in, @[1, 0])", "in 'agc': level is an amplitude", AUDIO },
  { "agc(in, release=@-1)", "release is in seconds", AUDIO },
  { "agc(in, most=@0)", "most is a gain", AUDIO },
  { "pll(in, 1000, @0)", "bandwidth is in Hz", AUDIO },
  { "pll(in, 1000, 10, @-5)", "pull is in Hz", AUDIO },
  { "y = in + gaussian(previous(y), @-1); y", "'sigma' of 'gaussian'", VIDEO },
  { "y = gaussian(previous(y), 1) + box(in, @-1); y", "'radius' of 'box'", VIDEO },
};

static const Mistake values[] = {
  { "out = @1 + 2", "must be a stream that comes from 'in', but is the number 3", VIDEO },
  { "in @+ [1, 2]", "(y=24 x=32 c=3) and (c=2) do not line up along c", VIDEO },
  { "in @+ decimate(in, 2)", "48000 items a second and 24000 items a second", AUDIO },
  { "in + @'a'", "the string 'a'", VIDEO },
  { "convolve(in, [[1, 2], @[3]])", "the first has 2 and this has 1", VIDEO },
  { "convolve(in, [[1, 2], @3])", "must be alike", VIDEO },
  { "in * [@[[[1]]]]", "at most three deep", VIDEO },
  { "box(in, @1 + 0.5)", "'radius' of 'box' must be a whole number", VIDEO },
  { "param s = 1; gaussian(in, @s)", "must be a constant number", VIDEO },
  { "resize(in, 8, 8, @'best')", "must be one of '", VIDEO },
  { "gaussian(@in, 1)", "must be an image, but is a signal (c=2)", AUDIO },
  { "2 * @in", "unpack", "bytes" },
  { "@in", "unpack", "bytes" },
  { "report m = mean(in) when @mean(in) > 0", "one number for each item", VIDEO },
  { "m = mean(luma(in)); report a = m when @decimate(m, 2)", "another rate", VIDEO },
  { "unsharp(in, @-1, 1)", "in 'unsharp': ", VIDEO },
  { "in | psd(64, window=@'nope')", "in 'psd': ", AUDIO },
  { "in | @normalize([1, 2], 1)", "in 'normalize': the shapes", VIDEO },
  { "def f(x) = box(x, @-1)\nf(in)", "in 'f', called at <graph>:2:1", VIDEO },
};

static const Mistake kernels[] = {
  { "kernel k(a) @{ return 1; /* } */\nin", "no matching '}'" },
  { "kernel k(a) @{ a(0, 0); }; in", "must return" },
  { "kernel @k() { return 1; }; in", "needs an argument" },
  { "kernel k(a) @raech=1 { return 1; }; in", "unknown or repeated option 'raech'" },
  { "kernel k(a) reach=@-1 { return 1; }; k(in)", "whole number from 0 to 1024", VIDEO },
  { "kernel k(a) { return 1 + @a(-1); }; k(in)", "has not come yet", AUDIO },
  { "param k = 1; matrix(in, [[k, 0, 0], @[0, 1]])", "rows must be equally long", VIDEO },
  { "param k = 1; matrix(in, [[k, 0, 0], @k])", "must be alike", VIDEO },
  { "convolve(in, @[1, mean(luma(in))])", "constants and params", VIDEO },
  { "matrix(in, @complex([1, 2], [3, 4]))", "real constants", AUDIO },
  { "in * [[1, 2], [3, 4]][@2]", "there is no row 2", AUDIO },
  { "kernel k(a, b) { return 1; }; k(in, @resize(in, 8))", "does not line up", VIDEO },
  { "kernel k(a) { return 1; }; k(@iq(in))", "takes real values", AUDIO },
  { "cuda @'absent.cu' k(a: update f32); in", "cannot read" },
  { "cuda @k(a: update f32); in", "file in quotes" },
  { "cuda 'k.cu' k(a: update @float); in", "an element type" },
  { "cuda 'k.cu' k(a: @f32); in", "unknown type 'f32'" },
  { "cuda 'k.cu' k(a: write f32@); in", "the array's shape" },
  { "cuda 'k.cu' @k(a: read f32); in", "has no result" },
  { "cuda 'k.cu' k(a: write u8 [n=1], @b: write u8 [n=1]); in", "only one array" },
  { "cuda 'k.cu' k(a: update u8, @pitch(b): int); in", "no array named 'b'" },
  { "cuda 'k.cu' k(a: read u8, b: write u8 [@w=1]); in", "no argument 'w'" },
  { "cuda 'k.cu' k(a: update u8, v: float); k(in, @mean(in))", "a number or a param", VIDEO },
  { "cuda 'k.cu' k(a: update u8) block=@[64, 64]; k(in)", "at most 1024 threads", VIDEO },
  { "cuda 'k.cu' k(a: update u8) block=@[1, 1, 65]; k(in)",
      "65 along z, and CUDA allows at most 64", VIDEO },
  { "cuda 'k.cu' k(a: update u8) grid=@[1, 65536]; k(in)", "at most 65535", VIDEO },
  { "cuda 'k.cu' k(a: update u8) grid=@[1, 1, 65536]; k(in)", "65536 along z", VIDEO },
  { "cuda 'k.cu' k(a: read u8, b: write u8 [y=131071, x=1]) block=[1, 2]; @k(in)",
      "65536 blocks along y", VIDEO },
  { "cuda 'k.cu' k(a: update u8) grid=@[width(a) / 5]; k(in)", "with ceil", VIDEO },
  { "cuda 'k.cu' k(a: update u8, b: update u8); k(in, @in)", "same value twice", VIDEO },
};

static void
assert_mistake (const Mistake *mistake)
{
  g_auto (GStrv) halves = g_strsplit (mistake->graph, "@", 2);
  g_autofree char *text = g_strjoinv ("", halves);
  const char *line = strrchr (halves[0], '\n');
  int column = (int) g_utf8_strlen (line ? line + 1 : halves[0], -1) + 1;
  g_autofree char *place = g_strdup_printf ("<graph>:%d:%d: ", line ? 2 : 1, column);
  g_autofree char *caret = g_strdup_printf ("\n %*s^", column, "");
  g_autoptr (GError) error = NULL;

  if (mistake->input != NULL)
    g_assert_null (lower_text (text, mistake->input, &error));
  else
    g_assert_null (msdag_graph_parse (text, TRUE, &error));
  assert_mentions (error->message, place);
  assert_mentions (error->message, mistake->says);
  assert_mentions (error->message, caret);
}

static void
test_mistake (gconstpointer mistake)
{
  g_autofree char *before = g_get_current_dir ();

  g_free (write_file ("k.cu", "", 0));
  g_assert_no_errno (chdir (g_get_user_data_dir ()));
  assert_mistake (mistake);
  g_assert_no_errno (chdir (before));
}

static void
add_mistakes (const char *group, const Mistake *mistakes, guint count)
{
  for (guint i = 0; i < count; i++) {
    g_autofree char *name = g_strdup_printf ("/errors/%s/%u", group, i);
    g_test_add_data_func (name, &mistakes[i], test_mistake);
  }
}

static void
test_whole_message (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (msdag_graph_parse ("# é\na = 'é';\tb = lumma(in) # é\n", TRUE, &error));
  g_assert_cmpstr (error->message, ==,
      "<graph>:2:14: unknown operator 'lumma'; did you mean 'luma'?\n"
      "  a = 'é'; b = lumma(in) # é\n"
      "               ^");
}

static void
test_long_line_is_trimmed (void)
{
  g_autofree char *blanks = g_strnfill (5000, ' ');
  g_autofree char *text = g_strdup_printf ("in%s+ $%s+ 1", blanks, blanks);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_null (msdag_graph_parse (text, TRUE, &error));
  lines = g_strsplit (error->message, "\n", -1);
  assert_mentions (lines[0], ":1:5005: ");
  g_assert_cmpuint (strlen (lines[1]), <, 140);
  g_assert_true (lines[1][strlen (lines[2]) - 1] == '$');
}

static void
test_code_can_be_refused (void)
{
  static const char *const graphs[] = { "kernel k(a) { return 1; }; in",
    "cuda 'absent.cu' k(a: update f32); in", "def f() = load('absent.txt'); in",
    "param p = load('absent.txt')[0]; in" };

  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_null (msdag_graph_parse (graphs[i], FALSE, &error));
    assert_mentions (error->message, "allow-code=false");
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  add_mistakes ("syntax", syntax, G_N_ELEMENTS (syntax));
  add_mistakes ("names", names, G_N_ELEMENTS (names));
  add_mistakes ("values", values, G_N_ELEMENTS (values));
  add_mistakes ("cycles", cycles, G_N_ELEMENTS (cycles));
  add_mistakes ("kernels", kernels, G_N_ELEMENTS (kernels));
  g_test_add_func ("/errors/whole-message", test_whole_message);
  g_test_add_func ("/errors/long-line-is-trimmed", test_long_line_is_trimmed);
  g_test_add_func ("/errors/code-can-be-refused", test_code_can_be_refused);
  return g_test_run ();
}
