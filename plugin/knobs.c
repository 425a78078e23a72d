/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A knob is the child object that holds a param's value. It lasts from graph to graph. */
#include "knobs.h"

#include <math.h>

#include "messages.h"

struct MsdagPanel {
  GMutex lock;
  atomic_uint changes;
};

struct MsdagKnob {
  GstObject object;
  MsdagPanel *panel;
  /* Under the panel's lock. */
  double value;
  gboolean is_set, warned;
};

typedef GstObjectClass MsdagKnobClass;
GType msdag_knob_get_type (void);
G_DEFINE_TYPE (MsdagKnob, msdag_knob, GST_TYPE_OBJECT)

static void
clear_panel (gpointer panel)
{
  g_mutex_clear (&((MsdagPanel *) panel)->lock);
}

static void
turn (MsdagKnob *knob, double value)
{
  knob->value = value;
  knob->is_set = TRUE;
  knob->warned = FALSE;
  knob->panel->changes++;
}

static void
set_value (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MsdagKnob *knob = (MsdagKnob *) object;

  g_mutex_lock (&knob->panel->lock);
  turn (knob, g_value_get_double (value));
  g_mutex_unlock (&knob->panel->lock);
}

static void
get_value (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  MsdagKnob *knob = (MsdagKnob *) object;

  g_mutex_lock (&knob->panel->lock);
  g_value_set_double (value, knob->value);
  g_mutex_unlock (&knob->panel->lock);
}

static void
finalize (GObject *object)
{
  g_atomic_rc_box_release_full (((MsdagKnob *) object)->panel, clear_panel);
  G_OBJECT_CLASS (msdag_knob_parent_class)->finalize (object);
}

static void
msdag_knob_class_init (MsdagKnobClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);

  object->set_property = set_value;
  object->get_property = get_value;
  object->finalize = finalize;
  g_object_class_install_property (object, 1,
      g_param_spec_double ("value", "Value", "The param's value", -G_MAXDOUBLE, G_MAXDOUBLE, 0,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_CONTROLLABLE |
              GST_PARAM_MUTABLE_PLAYING));
}

static void
msdag_knob_init (MsdagKnob *knob)
{
}

static MsdagKnob *
knob_new (MsdagPanel *panel, const char *name)
{
  MsdagKnob *knob = g_object_new (msdag_knob_get_type (), "name", name, NULL);

  knob->panel = g_atomic_rc_box_acquire (panel);
  return gst_object_ref_sink (knob);
}

void
msdag_knobs_init (MsdagKnobs *knobs, const MsdagGraph *graph, const MsdagKnobs *before)
{
  if (before) {
    knobs->panel = g_atomic_rc_box_acquire (before->panel);
  } else {
    knobs->panel = g_atomic_rc_box_new0 (MsdagPanel);
    g_mutex_init (&knobs->panel->lock);
  }
  knobs->params = msdag_graph_get_params (graph, &knobs->count);
  knobs->knobs = g_new (MsdagKnob *, knobs->count);
  for (guint i = 0; i < knobs->count; i++) {
    const char *name = knobs->params[i].name;
    MsdagKnob *old = before ? msdag_knobs_find (before, name) : NULL;
    knobs->knobs[i] = old ? gst_object_ref (old) : knob_new (knobs->panel, name);
  }
}

void
msdag_knobs_clear (MsdagKnobs *knobs)
{
  for (guint i = 0; i < knobs->count; i++)
    gst_object_unref (knobs->knobs[i]);
  g_free (knobs->knobs);
  g_atomic_rc_box_release_full (knobs->panel, clear_panel);
}

MsdagKnob *
msdag_knobs_find (const MsdagKnobs *knobs, const char *name)
{
  for (guint i = 0; i < knobs->count; i++)
    if (g_str_equal (knobs->params[i].name, name))
      return knobs->knobs[i];
  return NULL;
}

void
msdag_knobs_show_defaults (const MsdagKnobs *knobs)
{
  g_mutex_lock (&knobs->panel->lock);
  for (guint i = 0; i < knobs->count; i++)
    if (!knobs->knobs[i]->is_set)
      knobs->knobs[i]->value = knobs->params[i].value;
  g_mutex_unlock (&knobs->panel->lock);
}

gboolean
msdag_knobs_parse (
    const MsdagKnobs *knobs, const MsdagGraph *graph, const char *text, GError **error)
{
  g_autofree double *values = g_new (double, knobs->count + 1);

  for (guint i = 0; i < knobs->count; i++)
    values[i] = NAN;
  if (!msdag_graph_read_params (graph, text, values, error))
    return FALSE;
  g_mutex_lock (&knobs->panel->lock);
  for (guint i = 0; i < knobs->count; i++)
    if (!isnan (values[i]))
      turn (knobs->knobs[i], values[i]);
  g_mutex_unlock (&knobs->panel->lock);
  return TRUE;
}

static void
append_number (GString *text, double value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (number, sizeof number, "%.15g", value);
  if (g_ascii_strtod (number, NULL) != value)
    g_ascii_dtostr (number, sizeof number, value);
  g_string_append (text, number);
}

char *
msdag_knobs_to_string (const MsdagKnobs *knobs)
{
  GString *text = g_string_new (NULL);

  g_mutex_lock (&knobs->panel->lock);
  for (guint i = 0; i < knobs->count; i++) {
    const MsdagParam *param = &knobs->params[i];
    g_string_append_printf (text, "%s%s=", i > 0 ? ", " : "", param->name);
    append_number (text, CLAMP (knobs->knobs[i]->value, param->low, param->high));
  }
  g_mutex_unlock (&knobs->panel->lock);
  return g_string_free (text, FALSE);
}

/* Returns a param that has newly been set outside its range, or NULL. */
static const MsdagParam *
copy_values (const MsdagKnobs *knobs, MsdagReading *reading)
{
  const MsdagParam *outside = NULL;

  if (!reading->valid)
    reading->values = g_renew (double, reading->values, knobs->count);
  g_mutex_lock (&knobs->panel->lock);
  for (guint i = 0; i < knobs->count; i++) {
    const MsdagParam *param = &knobs->params[i];
    MsdagKnob *knob = knobs->knobs[i];
    double value = knob->is_set ? knob->value : param->value;
    reading->values[i] = CLAMP (value, param->low, param->high);
    if (reading->values[i] != value && !knob->warned && !outside) {
      knob->warned = TRUE;
      outside = param;
    }
  }
  reading->changes = knobs->panel->changes;
  reading->valid = TRUE;
  g_mutex_unlock (&knobs->panel->lock);
  return outside;
}

void
msdag_knobs_read (
    const MsdagKnobs *knobs, GstClockTime stream_time, MsdagReading *reading, gpointer element)
{
  for (guint i = 0; i < knobs->count && GST_CLOCK_TIME_IS_VALID (stream_time); i++)
    if (gst_object_has_active_control_bindings (&knobs->knobs[i]->object))
      gst_object_sync_values (&knobs->knobs[i]->object, stream_time);
  if (reading->valid && reading->changes == knobs->panel->changes)
    return;

  const MsdagParam *outside = copy_values (knobs, reading);
  if (outside &&
      !gst_object_has_active_control_bindings (&knobs->knobs[outside - knobs->params]->object))
    msdag_post_warning (element,
        "Param '%s' was set outside its range, %g .. %g, and is held at %g.", outside->name,
        outside->low, outside->high, reading->values[outside - knobs->params]);
}
