/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reach that a portable kernel gets from its body, or why it gets none. */
#include "common.h"

typedef struct {
  const char *option, *body;
  int reach;
} Case;

/* In the body, `s` is the input, `r` is 3, `list` is [1, 4] and `p` is a param. */
static MsdagIr *
lower_kernel (const char *option, const char *body, const char *input, GError **error)
{
  g_autofree char *text = g_strdup_printf ("param p = 1\nkernel k(s, r, list, p) %s {\nfloat v = "
                                           "0;\n%s;\nreturn v; }\nk(in, 3, [1, 4], p)",
      option, body);

  g_test_message ("%s %.100s", option, body);
  return lower_text (text, input, error);
}

static void
assert_reaches (const Case *cases, guint count, const char *input)
{
  for (const Case *c = cases; c < cases + count; c++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MsdagIr) ir = lower_kernel (c->option, c->body, input, &error);

    g_assert_no_error (error);
    const MsdagStage *stage = ((MsdagOutput *) ir->outputs->pdata[0])->value;
    while (!g_str_equal (stage->role, "kernel"))
      stage = stage->reads[0]->source;

    const MsdagRead *read = stage->reads[0];
    g_assert_cmpint (-(read->x.lo + read->t.lo), ==, c->reach);
  }
}

static void
test_images (void)
{
  static const Case cases[] = {
    { "", "v = s + s(0, 0, 2) + list(9, 9) /* s(7, 7) */ + sizeof (\"s(8, 8)\")", 0 },
    { "", "v = s(-1, 0)", 1 },
    { "", "v = s(0, -(1 + 2) * 2)", 6 },
    { "", "v = s(7 / 2, 1 << 1) + s(2.9f, 0x3 & ~1)", 3 },
    { "", "v = s(2 * r, 0)", 6 },
    { "", "v = s(list, 0)", 4 },
    { "", "v = s(c - 1, 0)", 1 },
    { "", "v = s(width / 4, 0)", 8 },
    { "", "v = s(width - 1 - 2 * x, 0)", 31 },
    { "", "int d = 2; d *= 4; { int d = 50; v = d; } v = s(d--, 0) + s(d, 0)", 8 },
    { "", "enum { A = 4, B }; const int R = (int) ceilf(1.5f * B); v = s(R, 0)", 8 },
    { "", "#define R 2\n#define AT(i) s((i) * R, \\\n 0)\nv = AT(R + 1)", 6 },
    { "", "for (int j = -2; j <= 2; j++) for (int i = -r; i < r; i += 2) v += s(i, j)", 3 },
    { "", "for (int k = 0; k < 25; k++) v += s(k % 5 - 2, k / 5 - 2)", 2 },
    { "", "for (int j = -300; j <= 300; j++) for (int i = -400; i < 500; i++) v += s(i, j)", 499 },
    { "", "int i = 1; while (i < 20) { v += s(i, 0); i *= 2; }", 16 },
    { "", "int i = 0; do v += s(0, --i); while (i != -5)", 5 },
    { "", "for (int i = -9; i <= 9; i++) { if (abs(i) > 4) continue; v += s(i, 0); }", 4 },
    { "", "for (int i = 0; i < 6 && s(i, 0) > 0; i++) v++", 5 },
    { "", "for (int i = 0;; i++) { if (i >= 7 || v > 1) break; v += s(i, 0); }", 6 },
    { "", "static const int d[][2] = { { -5, 1 }, { 2, 3 } }; v = s(d[c][0], d[c][1])", 5 },
    { "", "v = s(s > 0.5f ? 2 : -4, 0)", 4 },
    { "", "v = s(min(max((int) p, -6), 6), 0)", 6 },
    { "", "if (r > 5) v = s(2000, 0); else v = s(1, 0)", 1 },
    { "",
        "int d = 1; switch (c) { case 0: d = 3; case 1: d *= 2; break; case 7: d = 99; } v = s(d, "
        "0)",
        6 },
    { "", "struct { float a; } t = { s(0, 3) }; v = t.a", 3 },
    { "reach=1", "v = s(-4, 0)", 4 },
    { "reach=0", "for (int i = -2; i <= 2; i++) v += s(i, 0)", 2 },
    { "reach=9", "v = s(1, 0)", 9 },
    { "reach=2", "v = s(100 * s, x) + s(p, 0)", 2 },
    { "reach=2", "for (int i = -p; i <= p; i++) v += s(i, 0)", 2 },
    { "reach=2", "for (int i = 0; i < p; i++) v += s(i, 0)", 2 },
    { "reach=2", "int i = 0; while (1) { if (s(i, 0) > 0) return i; i++; }", 2 },
  };

  assert_reaches (cases, G_N_ELEMENTS (cases), VIDEO);
}

static void
test_signals (void)
{
  static const Case cases[] = {
    { "", "v = s(0, 1) + list(5)", 0 },
    { "", "v = s(4800, 1 - c)", 4800 },
    { "reach=2", "v = s(r + 2)", 5 },
    { "", "for (int k = 99999; k >= 0; k--) v += s(k)", 99999 },
    { "", "for (int k = 0; k < 4; k++) v += k > 0 ? s(k - 1) : 0", 2 },
    { "", "v = c == 0 ? s : s(c - 1)", 0 },
    { "reach=10", "v = s(p - 5)", 10 },
    { "reach=128", "for (int i = 0; i < 128; i++) for (int j = 0; j <= i; j++) v += s(i - j)",
        128 },
    { "reach=4", "int o[2][2] = { { 1, -1 }, { 2, 1 } }; v = o[c][1] * s(o[c][0])", 4 },
    { "reach=1",
        "float h[4] = { 1 }; for (int i = 0; i < sizeof (h) / sizeof (h[0]); i++) v += s(i)", 3 },
    { "", "float h[] = { 1, 2, 3 }; v = s(sizeof h / sizeof *h + sizeof (h) / sizeof (float))", 6 },
  };

  assert_reaches (cases, G_N_ELEMENTS (cases), AUDIO);
}

static void
test_refusals (void)
{
  static const char *const cases[][4] = {
    { "", "v = s(p, 0)", VIDEO, "4:5: cannot tell how far" },
    { "", "v = s(0, 5 * s)", VIDEO, "reach=" },
    { "", "for (int i = 0; i < p; i++) v += s(i, 0)", VIDEO, "reach=" },
    { "", "int d = 0, *to = &d; *to = 5; v = s(d, 0)", VIDEO, "reach=" },
    { "", "int d = 0; again: v += s(d, 0); if (++d < 3) goto again", VIDEO, "reach=" },
    { "", "#if 1\n#define R 5\n#else\n#define R 1\n#endif\nv = s(R, 0)", VIDEO, "reach=" },
    { "reach=4", "v = s(0, -1025)", VIDEO,
        "1025 pixels away, and a kernel's reach is at most 1024" },
    { "reach=4", "v = s(1 << 21)", AUDIO, "2097152 items back" },
    { "", "v = s(-1)", AUDIO, "reads at -1, an item that has not come yet" },
    { "reach=2", "for (int k = -2; k <= 2; k++) v += s(k)", AUDIO, "reads at -2" },
    { "reach=2", "const int d[] = { -1, 1 }; v = s(d[c])", AUDIO, "may read at -1" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MsdagIr) ir = lower_kernel (cases[i][0], cases[i][1], cases[i][2], &error);

    g_assert_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH);
    assert_mentions (error->message, cases[i][3]);
  }
}

/* Whatever the body, the search ends, and keeps the reads that it has seen. */
static void
test_large_bodies (void)
{
  static const char *const parts[][3] = { { "(", "v", ")" }, { "{", "", "}" }, { "v + ", "v", "" },
    { "- ", "v", "" }, { "for (int i = 0; i < 999; i++) ", "v++", "" }, { "TWICE (", "v", ")" } };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++) {
    for (int count = 40; count <= 4000; count *= 100) {
      g_autoptr (GString) body = g_string_new ("#define TWICE(a) a + a\nv = s(3, 0);");

      for (int k = 0; k <= 2 * count; k++)
        g_string_append (body, parts[i][(k >= count) + (k > count)]);
      assert_reaches (&(Case){ "reach=1", body->str, 3 }, 1, VIDEO);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reach/images", test_images);
  g_test_add_func ("/reach/signals", test_signals);
  g_test_add_func ("/reach/refusals", test_refusals);
  g_test_add_func ("/reach/large-bodies", test_large_bodies);
  return g_test_run ();
}
