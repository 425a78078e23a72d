/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compares two elements that are nearly as fast as each other. They take short turns, so that
 * whatever else slows the machine down hits both alike. */
#include "measure.h"

#include <math.h>

/* Where an element's memory happens to lie can change its rate, so each round makes both anew. */
#define PAIRS_IN_A_ROUND 6
#define LEAST_PAIRS (4 * PAIRS_IN_A_ROUND)
#define MOST_PAIRS (16 * PAIRS_IN_A_ROUND)
/* No further round begins after this many times the request's `seconds`. */
#define PATIENCE 16

/* Buffers a second, from an idle element until it is idle again. */
static double
take_turn (Stream *stream, double seconds)
{
  const guint64 before = stream_get_pushed (stream);
  const gint64 start = stream_now ();
  gboolean flowing;
  do
    flowing = stream_push (stream);
  while (flowing && stream_now () - start < seconds * GST_SECOND);
  stream_drain (stream);
  return (stream_get_pushed (stream) - before) * 1e9 / (stream_now () - start);
}

/* Fills in each pair's two rates, the rival's second. Stream `first` is made first. */
static gboolean
run_round (const GstStructure *request, int first, double (*rates)[2], GError **error)
{
  const char *const fields[] = { "elements", "rival" };
  const double seconds = measure_get (request, "seconds") / LEAST_PAIRS;
  g_autoptr (Stream) one = measure_open (request, fields[first], 0, error);
  g_autoptr (Stream) other = one ? measure_open (request, fields[!first], 0, error) : NULL;
  if (!other)
    return FALSE;

  Stream *streams[] = { first ? other : one, first ? one : other };
  take_turn (one, seconds);
  take_turn (other, seconds);
  for (int pair = 0; pair < PAIRS_IN_A_ROUND; pair++)
    for (int turn = 0; turn < 2; turn++) {
      const int which = (first + pair + turn) % 2;
      rates[pair][which] = take_turn (streams[which], seconds);
    }
  return stream_finish (one, error) && stream_finish (other, error);
}

/* The interval has the ranks that lie two standard deviations from the median's. */
static void
summarise (double (*rates)[2], int count, GstStructure *reply)
{
  double ours[MOST_PAIRS], ratios[MOST_PAIRS];
  for (int pair = 0; pair < count; pair++) {
    ours[pair] = rates[pair][0];
    ratios[pair] = rates[pair][0] / rates[pair][1];
  }
  measure_set (reply, "value", measure_quantile (ours, count, 0.5));
  measure_set (reply, "lower", measure_quantile (ratios, count, 0.5 - 1 / sqrt (count)));
  measure_set (reply, "upper", measure_quantile (ratios, count, 0.5 + 1 / sqrt (count)));
  /* The ratios are now sorted, and of an even count. */
  measure_set (reply, "ratio", (ratios[count / 2 - 1] + ratios[count / 2]) / 2);
}

gboolean
measure_turns (const GstStructure *request, GstStructure *reply, GError **error)
{
  const double bound = measure_get (request, "bound");
  const gint64 end = stream_now () + PATIENCE * measure_get (request, "seconds") * GST_SECOND;
  double rates[MOST_PAIRS][2];
  int count = 0;
  gboolean in_doubt;
  do {
    for (int first = 0; first < 2; first++, count += PAIRS_IN_A_ROUND)
      if (!run_round (request, first, rates + count, error))
        return FALSE;
    summarise (rates, count, reply);
    in_doubt = measure_get (reply, "lower") < bound && measure_get (reply, "upper") > bound;
  } while (count < LEAST_PAIRS || (in_doubt && count < MOST_PAIRS && stream_now () < end));
  return TRUE;
}
