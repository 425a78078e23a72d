/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each stated limit is refused by name, and what is within it works, all on a small stack. */
#include "common.h"

#include <pthread.h>

/* ThreadSanitizer keeps most of a megabyte of its own on each thread's stack. */
#ifdef __SANITIZE_THREAD__
#define STACK_BYTES ((size_t) 2 << 20)
#else
#define STACK_BYTES ((size_t) 512 << 10)
#endif

/* The graph is `first`, then `piece` so many times, then `last`, then `closing` as many times. In
 * `piece`, `@` stands for its number and `$` for the one before. */
typedef struct {
  const char *name;
  const char *first, *piece;
  guint times;
  const char *last, *closing;
  const char *limit; /* NULL if it must work */
  const char *input; /* NULL for VIDEO */
} Case;

static const Case cases[] = {
  { "text", "in", " ", (1 << 20) - 1, "", "", "1 MiB" },
  { "most-text", "in", " ", (1 << 20) - 2, "", "" },
  { "brackets", "", "(", 201, "in", ")", "nesting 200 deep" },
  { "most-brackets", "", "1||1&&1==1<1+1*abs(", 200, "in", ")" },
  { "open-lists", "", "[", 500000, "", "", "nesting 200 deep" },
  { "signs", "", "-", 500000, "in", "", "nesting 200 deep" },
  { "powers", "", "in^", 100000, "in", "", "nesting 200 deep" },
  { "choices", "", "1?1:", 100000, "in", "", "nesting 200 deep" },
  { "defs", "def f0(x) = x;", "def f@(x) = f$(x);", 20000, "f20000(in)", "", "nesting 200 deep" },
  { "most-defs", "def f0(x) = -x;", "def f@(x) = f$(x);", 199, "f199(in)", "" },
  { "defaults", "def f0() = in;", "def f@(x=f$()) = x;", 300, "f300()", "", "nesting 200 deep" },
  { "doubling", "def f0(x) = -x;", "def f@(x) = f$(f$(x));", 40, "f40(in)", "", "10,000 nodes" },
  { "doubling-constants", "def f0(x) = x;", "def f@(x) = f$(x) + f$(x);", 80, "in * f80(1)", "",
      "10,000 nodes" },
  { "doubling-a-little", "def f0(x) = -x;", "def f@(x) = f$(f$(x));", 14, "f14(in)", "",
      "10,000 nodes" },
  { "most-pipes", "in", " | abs", 10000, "", "" },
  { "most-statements", "a0 = in;", "a@ = a$ + 1;", 10000, "a10000", "" },
  { "long-cycle", "a0 = in + previous(a9000);", "a@ = a$ + 1;", 9000, "a9000", "" },
  { "chain-of-previous", "", "a$ = previous(a@);", 3000, "a3000 = in; a0", "", "10,000 nodes" },
  { "cycles-in-cycles", "def f0(x) = x;", "def f@(x) = { y = f$(x + previous(y)); y };", 40,
      "f40(in)", "", "10,000 nodes" },
  { "terms", "in", "+in", 10001, "", "", "10,000 nodes" },
  { "repeated-moves", "x = in; s = 0;", "x = flip_x(x); s = s + luma(x);", 3000, "s", "",
      "10,000 nodes", "NV12:32x24" },
  { "long-list", "in * ([", "-1/3,", 65535, "])[0]", "" },
  { "lists", "a = [1, 1]; a = [a, a]; a = a * 2; a = [", "a,", 100000, "]; a", "+a",
      "16 million numbers" },
  { "wide-filters", "in", "|box(3000)", 3000, "", "", "16 million numbers", "GRAY8:32x24" },
  { "arguments", "def f(", "a@,", 50000, ") = 1; in", "", "250 arguments" },
  { "kernel-code", "kernel k(a) { return a", "+a", 5000, "; }; in", "|k", "16 MiB of code" },
  { "frame", "mean(in) * [", "[1],", 16385, "]", "", "16,384" },
};

static char *
write_graph (const Case *limit)
{
  GString *text = g_string_new (limit->first);

  for (guint i = 1; i <= limit->times; i++) {
    for (const char *c = limit->piece; *c != '\0'; c++) {
      if (*c == '@' || *c == '$')
        g_string_append_printf (text, "%u", i - (*c == '$'));
      else
        g_string_append_c (text, *c);
    }
  }
  g_string_append (text, limit->last);
  for (guint i = 0; i < limit->times; i++)
    g_string_append (text, limit->closing);
  return g_string_free (text, FALSE);
}

static gpointer
run_case (gpointer data)
{
  const Case *limit = data;
  g_autofree char *text = write_graph (limit);
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagIr) ir = lower_text (text, limit->input ? limit->input : VIDEO, &error);

  if (limit->limit == NULL) {
    g_assert_no_error (error);
    g_assert_cmpuint (ir->outputs->len, ==, 1);
  } else {
    g_assert_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT);
    assert_mentions (error->message, limit->limit);
  }
  return NULL;
}

static void
test_on_small_stack (gconstpointer limit)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  g_assert_cmpint (pthread_attr_setstacksize (&attributes, STACK_BYTES), ==, 0);
  g_assert_cmpint (pthread_create (&thread, &attributes, run_case, (gpointer) limit), ==, 0);
  pthread_join (thread, NULL);
  pthread_attr_destroy (&attributes);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *name = g_strconcat ("/limits/", cases[i].name, NULL);
    g_test_add_data_func (name, &cases[i], test_on_small_stack);
  }
  return g_test_run ();
}
