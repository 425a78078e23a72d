/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the groups of tests that are named on the command line, or all. GST_CHECKS picks tests. */
#include <stdio.h>

#include "support.h"

static const struct {
  const char *name;
  void (*add) (TCase *tests);
} groups[] = {
  { "duties", add_duties },
  { "field-cases", add_field_cases },
  { "formats", add_formats },
  { "queries", add_queries },
  { "interlacing", add_interlacing },
  { "orientation", add_orientation },
  { "regions", add_regions },
  { "found", add_found },
  { "given", add_given },
  { "timing", add_timing },
  { "breaks", add_breaks },
  { "pieces", add_pieces },
  { "packets", add_packets },
  { "relinking", add_relinking },
  { "toggling", add_toggling },
  { "reports", add_reports },
  { "control", add_control },
  { "outputs", add_outputs },
  { "inputs", add_inputs },
  { "live-inputs", add_live_inputs },
  { "input-races", add_input_races },
  { "messages", add_messages },
  { "races", add_races },
  { "faults", add_faults },
  { "limits", add_limits },
  { "soak", add_soak },
  { "models", add_models },
  { "cuda", add_cuda },
};

/* GLib's first table of quarks and the scan for plugins leak on purpose, so LeakSanitizer passes
 * over all that is allocated from before the libraries start until GStreamer is ready. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
__attribute__ ((used, section (".preinit_array"))) static void (*const early) (
    void) = __lsan_disable;
#define watch_leaks __lsan_enable
#else
#define watch_leaks()
#endif

int
main (int argc, char **argv)
{
  /* CUDA does not survive a fork. */
  g_setenv ("CK_FORK", "no", FALSE);
  gst_check_init (&argc, &argv);
  watch_leaks ();

  Suite *suite = suite_create ("msdagbin");
  int chosen = 0;
  for (guint i = 0; i < G_N_ELEMENTS (groups); i++) {
    if (argc > 1 && !g_strv_contains ((const char *const *) argv + 1, groups[i].name))
      continue;
    TCase *tests = tcase_create (groups[i].name);
    tcase_set_timeout (tests, 300);
    groups[i].add (tests);
    suite_add_tcase (suite, tests);
    chosen++;
  }
  if (chosen < argc - 1) {
    g_printerr ("There is no such group of tests.\n");
    return 2;
  }
  if (gst_check_run_suite (suite, "msdagbin", __FILE__) == 0)
    return 0;
  /* A test that failed has left its tasks running, and GStreamer's exit handler would wait. */
  fflush (NULL);
  _Exit (1);
}
