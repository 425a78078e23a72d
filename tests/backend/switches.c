/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end that wraps a real one, and obeys the switches that docs/testing.md lists. They are
 * read when a device opens. With none set, the device gets the real back end itself. */
#include "backends/backends.h"
#include "backends/list.h"
#include "check-cuda.h"
#include "shuffle.h"

#define MAX_NESTING 32

typedef struct {
  const MsdagBackendTable *table; /* of the wrapped back end */
  gpointer self;                  /* likewise */
  guint64 failing_call;           /* 0 when unset */
  guint64 pinning_bound;
  gboolean checks_nvrtc;
  _Atomic guint64 calls;
} Wrapper;

/* Most calls in the table name no device. They are for the one that the thread entered last. */
static _Thread_local struct {
  Wrapper *stack[MAX_NESTING];
  guint depth;
} entered;

static Wrapper *
current (void)
{
  g_assert (entered.depth > 0);
  return entered.stack[entered.depth - 1];
}

static const MsdagBackendTable *
inner (void)
{
  return current ()->table;
}

static void
enter (gpointer self)
{
  Wrapper *wrapper = self;

  g_assert (entered.depth < MAX_NESTING);
  entered.stack[entered.depth++] = wrapper;
  if (wrapper->table->enter)
    wrapper->table->enter (wrapper->self);
}

static void
leave (void)
{
  if (inner ()->leave)
    inner ()->leave ();
  entered.depth--;
}

/* Counts a call, and says whether it may succeed. `action` is like "Recording an event". */
static gboolean
count_call (Wrapper *wrapper, MsdagError code, const char *action, GError **error)
{
  if (!wrapper->failing_call || ++wrapper->calls != wrapper->failing_call)
    return TRUE;
  g_set_error (error, MSDAG_ERROR, code,
      "%s failed on purpose (MSDAG_FAIL_CALL=%" G_GUINT64_FORMAT ").", action,
      wrapper->failing_call);
  return FALSE;
}

static gboolean
admit (const char *action, GError **error)
{
  return count_call (current (), MSDAG_ERROR_DEVICE, action, error);
}

static gboolean
is_set (const char *name)
{
  const char *text = g_getenv (name);
  return text && *text;
}

static guint64
read_switch (const char *name, guint64 fallback)
{
  return is_set (name) ? g_ascii_strtoull (g_getenv (name), NULL, 10) : fallback;
}

static gpointer
open_wrapper (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  const gboolean is_cpu = options->backend == MSDAG_BACKEND_CPU;
  Wrapper wrapper = {
    .table = is_cpu && is_set ("MSDAG_CPU_SHUFFLE") ? &test_shuffled_backend
                                                    : msdag_backend_get_table (options->backend),
    .failing_call = read_switch ("MSDAG_FAIL_CALL", 0),
    .pinning_bound = read_switch ("MSDAG_FAIL_PINNING_ABOVE", G_MAXUINT64),
    .checks_nvrtc = is_cpu && read_switch ("MSDAG_CHECK_NVRTC", 0),
  };

  wrapper.self = wrapper.table->open (options, info, error);
  info->integrated |= read_switch ("MSDAG_INTEGRATED", 0) != 0;
  info->line_buffers &= !wrapper.checks_nvrtc && !read_switch ("MSDAG_GPU_KERNELS", 0);
  info->first_item = (gint64) read_switch ("MSDAG_FIRST_ITEM", 0);
  return wrapper.self ? g_memdup2 (&wrapper, sizeof wrapper) : NULL;
}

static void
close_wrapper (gpointer self)
{
  Wrapper *wrapper = self;

  wrapper->table->close (wrapper->self);
  g_free (wrapper);
}

static gpointer
alloc_memory (gpointer self, gsize size, gboolean pinned, GError **error)
{
  Wrapper *wrapper = self;
  const char *action = pinned ? "Pinning memory" : "Allocating device memory";

  if (pinned && msdag_device_get_memory_use ().pinned + size > wrapper->pinning_bound) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
        "Pinning %" G_GSIZE_FORMAT
        " bytes failed on purpose (MSDAG_FAIL_PINNING_ABOVE=%" G_GUINT64_FORMAT ").",
        size, wrapper->pinning_bound);
    return NULL;
  }
  return count_call (wrapper, MSDAG_ERROR_MEMORY, action, error)
      ? wrapper->table->alloc (wrapper->self, size, pinned, error)
      : NULL;
}

static void
free_memory (gpointer memory, gboolean pinned)
{
  inner ()->free (memory, pinned);
}

static gpointer
stream_new (gpointer self, GError **error)
{
  return admit ("Making a stream", error) ? inner ()->stream_new (current ()->self, error) : NULL;
}

static void
stream_free (gpointer stream)
{
  inner ()->stream_free (stream);
}

/* It waits before it fails, since callers rely on nothing running afterwards. */
static gboolean
finish (gpointer stream, GError **error)
{
  return inner ()->finish (stream, error) && admit ("Finishing a stream", error);
}

static gpointer
event_new (MsdagEventKind kind, GError **error)
{
  return admit ("Making an event", error) ? inner ()->event_new (kind, error) : NULL;
}

static void
event_free (gpointer event)
{
  inner ()->event_free (event);
}

static gboolean
record (gpointer stream, gpointer event, GError **error)
{
  return admit ("Recording an event", error) && inner ()->record (stream, event, error);
}

static gboolean
queue_wait (gpointer stream, gpointer event, GError **error)
{
  return admit ("Queueing a wait", error) && inner ()->wait (stream, event, error);
}

static gboolean
wait_foreign (gpointer stream, gpointer foreign, GError **error)
{
  g_assert (inner ()->wait_foreign != NULL);
  return admit ("Queueing a wait for another element", error) &&
      inner ()->wait_foreign (stream, foreign, error);
}

/* How often a caller polls is chance, so only the query that finds the event done is counted. */
static gboolean
query (gpointer event, gboolean *done, GError **error)
{
  return inner ()->query (event, done, error) &&
      (!*done || (*done = admit ("Querying an event", error)));
}

static gboolean
sleep_on (gpointer event, GError **error)
{
  return admit ("Waiting for an event", error) && inner ()->sleep (event, error);
}

static gboolean
event_time (gpointer self, gpointer event, gint64 *time, GError **error)
{
  return inner ()->event_time (current ()->self, event, time, error);
}

static gboolean
queue_copy (gpointer stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  return admit ("Queueing a copy", error) && inner ()->copy (stream, kind, copy, error);
}

static gboolean
queue_zero (gpointer stream, gpointer memory, gsize size, GError **error)
{
  return admit ("Clearing memory", error) && inner ()->zero (stream, memory, size, error);
}

static gboolean
check_cuda (gpointer self, const MsdagSource *source, GError **error)
{
  return !((Wrapper *) self)->checks_nvrtc || test_compile_with_nvrtc (source, error);
}

static GBytes *
compile (gpointer self, const MsdagSource *source, gboolean *compiled, GError **error)
{
  Wrapper *wrapper = self;

  if (!count_call (wrapper, MSDAG_ERROR_DEVICE, "Compiling", error))
    return NULL;
  g_autoptr (GBytes) code = wrapper->table->compile (wrapper->self, source, compiled, error);
  return code && check_cuda (wrapper, source, error) ? g_steal_pointer (&code) : NULL;
}

/* Not counted: with compile(), it makes one call of msdag_module_new(). */
static gpointer
module_new (gpointer self, GBytes *code, GError **error)
{
  return inner ()->module_new (current ()->self, code, error);
}

static void
module_free (gpointer module)
{
  inner ()->module_free (module);
}

static gpointer
get_function (gpointer module, const char *name, GError **error)
{
  return admit ("Loading a kernel", error) ? inner ()->get_function (module, name, error) : NULL;
}

static MsdagFunctionLimits
get_limits (gpointer self, gpointer function)
{
  return inner ()->get_limits ? inner ()->get_limits (current ()->self, function) : MSDAG_NO_LIMITS;
}

static gboolean
queue_launch (gpointer stream, const MsdagLaunch *launch, GError **error)
{
  return admit ("Launching a kernel", error) && inner ()->launch (stream, launch, error);
}

static gpointer
graph_new (gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  return admit ("Making a launch graph", error)
      ? inner ()->graph_new (current ()->self, nodes, n_nodes, error)
      : NULL;
}

static void
graph_free (gpointer graph)
{
  inner ()->graph_free (graph);
}

static gboolean
queue_graph (gpointer stream, gpointer graph, GError **error)
{
  return admit ("Launching a graph", error) && inner ()->launch_graph (stream, graph, error);
}

static gpointer
fft_new (gpointer self, const MsdagFftShape *shape, GError **error)
{
  return admit ("Planning a transform", error) ? inner ()->fft_new (current ()->self, shape, error)
                                               : NULL;
}

static void
fft_free (gpointer fft)
{
  inner ()->fft_free (fft);
}

static gboolean
queue_fft (
    gpointer stream, gpointer fft, gconstpointer from, gpointer to, gint64 count, GError **error)
{
  return admit ("Queueing a transform", error) &&
      inner ()->fft (stream, fft, from, to, count, error);
}

static const MsdagBackendTable wrapper_table = {
  .open = open_wrapper,
  .close = close_wrapper,
  .enter = enter,
  .leave = leave,
  .alloc = alloc_memory,
  .free = free_memory,
  .stream_new = stream_new,
  .stream_free = stream_free,
  .finish = finish,
  .event_new = event_new,
  .event_free = event_free,
  .record = record,
  .wait = queue_wait,
  .wait_foreign = wait_foreign,
  .query = query,
  .sleep = sleep_on,
  .event_time = event_time,
  .copy = queue_copy,
  .zero = queue_zero,
  .compile = compile,
  .check_cuda = check_cuda,
  .module_new = module_new,
  .module_free = module_free,
  .get_function = get_function,
  .get_limits = get_limits,
  .launch = queue_launch,
  .graph_new = graph_new,
  .graph_free = graph_free,
  .launch_graph = queue_graph,
  .fft_new = fft_new,
  .fft_free = fft_free,
  .fft = queue_fft,
};

/* Takes the place of the one in lib/backends/open.c. */
MsdagDevice *
msdag_device_open (const MsdagDeviceOptions *options, GError **error)
{
  static const char *const switches[] = { "MSDAG_CPU_SHUFFLE", "MSDAG_CHECK_NVRTC",
    "MSDAG_GPU_KERNELS", "MSDAG_FAIL_CALL", "MSDAG_FAIL_PINNING_ABOVE", "MSDAG_FIRST_ITEM",
    "MSDAG_INTEGRATED" };

  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    if (is_set (switches[i]))
      return msdag_device_new (&wrapper_table, options, error);
  return msdag_device_new (msdag_backend_get_table (options->backend), options, error);
}
