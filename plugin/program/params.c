/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The child objects that hold the values of a graph's params. */
#include "program/params.h"

#include <math.h>

#include "common/messages.h"

struct MsdagParamLock {
  GMutex lock;
  atomic_uint changes;
};

struct MsdagParamObject {
  GstObject object;
  MsdagParamLock *shared;
  /* Under the shared lock. */
  double value;
  gboolean is_set, warned;
};

typedef GstObjectClass MsdagParamObjectClass;
GType msdag_param_object_get_type (void);
G_DEFINE_TYPE (MsdagParamObject, msdag_param_object, GST_TYPE_OBJECT)

static void
clear_lock (gpointer shared)
{
  g_mutex_clear (&((MsdagParamLock *) shared)->lock);
}

static void
store_value (MsdagParamObject *child, double value)
{
  child->value = value;
  child->is_set = TRUE;
  child->warned = FALSE;
  child->shared->changes++;
}

static void
set_value (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MsdagParamObject *child = (MsdagParamObject *) object;

  g_mutex_lock (&child->shared->lock);
  store_value (child, g_value_get_double (value));
  g_mutex_unlock (&child->shared->lock);
}

static void
get_value (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  MsdagParamObject *child = (MsdagParamObject *) object;

  g_mutex_lock (&child->shared->lock);
  g_value_set_double (value, child->value);
  g_mutex_unlock (&child->shared->lock);
}

static void
finalize (GObject *object)
{
  g_atomic_rc_box_release_full (((MsdagParamObject *) object)->shared, clear_lock);
  G_OBJECT_CLASS (msdag_param_object_parent_class)->finalize (object);
}

static void
msdag_param_object_class_init (MsdagParamObjectClass *klass)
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
msdag_param_object_init (MsdagParamObject *child)
{
}

static MsdagParamObject *
child_new (MsdagParamLock *shared, const char *name)
{
  MsdagParamObject *child = g_object_new (msdag_param_object_get_type (), "name", name, NULL);

  child->shared = g_atomic_rc_box_acquire (shared);
  return gst_object_ref_sink (child);
}

void
msdag_param_set_init (MsdagParamSet *set, const MsdagGraph *graph, const MsdagParamSet *before)
{
  if (before) {
    set->shared = g_atomic_rc_box_acquire (before->shared);
  } else {
    set->shared = g_atomic_rc_box_new0 (MsdagParamLock);
    g_mutex_init (&set->shared->lock);
  }
  set->params = msdag_graph_get_params (graph, &set->count);
  set->objects = g_new (MsdagParamObject *, set->count);
  for (guint i = 0; i < set->count; i++) {
    const char *name = set->params[i].name;
    MsdagParamObject *old = before ? msdag_param_set_find (before, name) : NULL;
    set->objects[i] = old ? gst_object_ref (old) : child_new (set->shared, name);
  }
}

void
msdag_param_set_clear (MsdagParamSet *set)
{
  for (guint i = 0; i < set->count; i++)
    gst_object_unref (set->objects[i]);
  g_free (set->objects);
  g_atomic_rc_box_release_full (set->shared, clear_lock);
}

MsdagParamObject *
msdag_param_set_find (const MsdagParamSet *set, const char *name)
{
  for (guint i = 0; i < set->count; i++)
    if (g_str_equal (set->params[i].name, name))
      return set->objects[i];
  return NULL;
}

void
msdag_param_set_show_defaults (const MsdagParamSet *set)
{
  g_mutex_lock (&set->shared->lock);
  for (guint i = 0; i < set->count; i++)
    if (!set->objects[i]->is_set)
      set->objects[i]->value = set->params[i].value;
  g_mutex_unlock (&set->shared->lock);
}

gboolean
msdag_param_set_parse (
    const MsdagParamSet *set, const MsdagGraph *graph, const char *text, GError **error)
{
  g_autofree double *values = g_new (double, set->count + 1);

  for (guint i = 0; i < set->count; i++)
    values[i] = NAN;
  if (!msdag_graph_read_params (graph, text, values, error))
    return FALSE;
  g_mutex_lock (&set->shared->lock);
  for (guint i = 0; i < set->count; i++)
    if (!isnan (values[i]))
      store_value (set->objects[i], values[i]);
  g_mutex_unlock (&set->shared->lock);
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
msdag_param_set_to_string (const MsdagParamSet *set)
{
  GString *text = g_string_new (NULL);

  g_mutex_lock (&set->shared->lock);
  for (guint i = 0; i < set->count; i++) {
    const MsdagParam *param = &set->params[i];
    g_string_append_printf (text, "%s%s=", i > 0 ? ", " : "", param->name);
    append_number (text, CLAMP (set->objects[i]->value, param->low, param->high));
  }
  g_mutex_unlock (&set->shared->lock);
  return g_string_free (text, FALSE);
}

/* Returns a param that has newly been set outside its range, or NULL. */
static const MsdagParam *
copy_values (const MsdagParamSet *set, MsdagParamValues *current)
{
  const MsdagParam *outside = NULL;

  if (!current->valid)
    current->values = g_renew (double, current->values, set->count);
  g_mutex_lock (&set->shared->lock);
  for (guint i = 0; i < set->count; i++) {
    const MsdagParam *param = &set->params[i];
    MsdagParamObject *child = set->objects[i];
    double value = child->is_set ? child->value : param->value;
    current->values[i] = CLAMP (value, param->low, param->high);
    if (current->values[i] != value && !child->warned && !outside) {
      child->warned = TRUE;
      outside = param;
    }
  }
  current->changes = set->shared->changes;
  current->valid = TRUE;
  g_mutex_unlock (&set->shared->lock);
  return outside;
}

void
msdag_param_set_read (const MsdagParamSet *set, GstClockTime stream_time, MsdagParamValues *current,
    GstElement *element)
{
  for (guint i = 0; i < set->count && GST_CLOCK_TIME_IS_VALID (stream_time); i++)
    if (gst_object_has_active_control_bindings (&set->objects[i]->object))
      gst_object_sync_values (&set->objects[i]->object, stream_time);
  if (current->valid && current->changes == set->shared->changes)
    return;

  const MsdagParam *outside = copy_values (set, current);
  if (outside &&
      !gst_object_has_active_control_bindings (&set->objects[outside - set->params]->object))
    msdag_post_warning (element,
        "Param '%s' was set outside its range, %g .. %g, and is held at %g.", outside->name,
        outside->low, outside->high, current->values[outside - set->params]);
}
