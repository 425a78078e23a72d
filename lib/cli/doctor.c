/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag doctor: tries all that the back ends need, and gives the remedy for what is missing. */
#include "cli/command.h"

#include "backends/backends.h"
#include "cpu/cpu.h"
#include "cuda/tools.h"
#include "device/host.h"
#include "models/session.h"

#define COPY_BYTES ((gsize) 16 << 20)
#define ROUNDS 8

typedef struct {
  MsdagDevice *device;
  MsdagStream *streams[2]; /* up, down */
  guint8 *host, *memory;   /* COPY_BYTES for each direction */
} Bus;

static const MsdagUsage usage = { NULL, "Check what the back ends need, and measure the bus.",
  "Tries the NVIDIA driver, NVRTC, cuFFT, each GPU, the C compiler, ONNX Runtime and the cache,\n"
  "and gives the remedy for whatever is missing. The status is 1 when no back end works, or not\n"
  "the one asked for." };

/* Adds a line with `found`, or else with the error, and frees both. Returns whether found. */
static gboolean
report (GString *text, const char *subject, char *found, GError **error)
{
  const gboolean ok = found != NULL;

  g_string_append_printf (
      text, "%-11s %-4s %s\n", subject, ok ? "ok" : "NO", ok ? found : (*error)->message);
  g_free (found);
  g_clear_error (error);
  return ok;
}

/* A compiler can be there yet lack its headers, its linker or a driver that takes its code. */
static gboolean
load_code (MsdagDevice *device, const char *source, GError **error)
{
  MsdagModule *module = msdag_module_new (device, source, NULL, error);
  const gboolean ok = module && msdag_module_get_function (module, "probe", error);

  msdag_module_free (module);
  return ok;
}

static char *
try_cpu (GError **error)
{
  g_autoptr (MsdagDevice) device =
      msdag_device_open (&(MsdagDeviceOptions){ MSDAG_BACKEND_CPU }, error);

  if (!device || !load_code (device, "#include <tgmath.h>\nvoid probe (void) {}\n", error))
    return NULL;
  const MsdagDeviceInfo *info = msdag_device_get_info (device);
  return g_strdup_printf ("%s, %u threads", info->name, info->multiprocessors);
}

static char *
try_compiler (GError **error)
{
  MsdagCompiler *compiler = msdag_cpu_compiler_new (error);

  if (!compiler)
    return NULL;
  char *description = g_strdup (msdag_cpu_compiler_describe (compiler));
  msdag_cpu_compiler_free (compiler);
  return description;
}

static char *
try_cache (GError **error)
{
  g_autofree char *folder = msdag_cache_get_folder ();
  return msdag_cache_check_folder (folder, error) ? g_steal_pointer (&folder) : NULL;
}

/* Gigabytes a second each way; bytes in a nanosecond are just that. */
static gboolean
time_copies (const Bus *bus, gboolean up, gboolean down, double *speed, GError **error)
{
  const MsdagCopy upload = { bus->memory, bus->host, COPY_BYTES, 1 };
  const MsdagCopy download = { bus->host + COPY_BYTES, bus->memory + COPY_BYTES, COPY_BYTES, 1 };
  const gint64 start = msdag_clock_now ();
  gboolean ok = TRUE;

  for (int round = 0; round < ROUNDS && ok; round++)
    ok = (!up || msdag_stream_copy (bus->streams[0], MSDAG_COPY_UP, &upload, error)) &&
        (!down || msdag_stream_copy (bus->streams[1], MSDAG_COPY_DOWN, &download, error));
  for (int i = 0; i < 2; i++)
    ok &= msdag_stream_finish (bus->streams[i], ok ? error : NULL);
  *speed = (double) (ROUNDS * COPY_BYTES) / (double) (msdag_clock_now () - start);
  return ok;
}

/* Every round but the first, which starts the threads, reads memory that is in no cache. */
static double
time_staging (const Bus *bus)
{
  g_autofree guint8 *pageable = memset (g_malloc (ROUNDS * COPY_BYTES), 1, ROUNDS * COPY_BYTES);
  gint64 start = 0;

  for (int round = 0; round < ROUNDS; round++) {
    if (round == 1)
      start = msdag_clock_now ();
    msdag_device_stage (
        bus->device, &(MsdagCopy){ bus->host, pageable + round * COPY_BYTES, COPY_BYTES, 1 }, 1);
  }
  return (double) ((ROUNDS - 1) * COPY_BYTES) / (double) (msdag_clock_now () - start);
}

static char *
measure_bus (MsdagDevice *device, GError **error)
{
  Bus bus = { device };
  double up, down, both;
  char *speeds = NULL;

  /* The first run only wakes the bus. */
  if ((bus.streams[0] = msdag_stream_new (device, "upload", error)) &&
      (bus.streams[1] = msdag_stream_new (device, "download", error)) &&
      (bus.host = msdag_device_alloc_pinned (device, 2 * COPY_BYTES, error)) &&
      (bus.memory = msdag_device_alloc (device, 2 * COPY_BYTES, error)) &&
      time_copies (&bus, TRUE, TRUE, &both, error) && time_copies (&bus, TRUE, FALSE, &up, error) &&
      time_copies (&bus, FALSE, TRUE, &down, error) && time_copies (&bus, TRUE, TRUE, &both, error))
    speeds = g_strdup_printf ("GB/s: %.1f up, %.1f down, %.1f each way at once, %.1f staging", up,
        down, both, time_staging (&bus));
  msdag_device_free (device, bus.memory);
  msdag_device_free_pinned (device, bus.host);
  msdag_stream_free (bus.streams[1]);
  msdag_stream_free (bus.streams[0]);
  return speeds;
}

static gboolean
check_gpu (GString *text, int id)
{
  g_autofree char *subject = g_strdup_printf ("GPU %d", id), *bus = g_strdup_printf ("Bus %d", id);
  GError *error = NULL;
  g_autoptr (MsdagDevice) device =
      msdag_device_open (&(MsdagDeviceOptions){ MSDAG_BACKEND_CUDA, id }, &error);

  if (!device || !load_code (device, "extern \"C\" __global__ void probe () {}\n", &error))
    return report (text, subject, NULL, &error);
  const MsdagDeviceInfo *info = msdag_device_get_info (device);
  report (text, subject,
      g_strdup_printf ("%s, %u multiprocessors, %.1f GiB", info->name, info->multiprocessors,
          (double) info->memory / (1 << 30)),
      &error);
  return report (text, bus, measure_bus (device, &error), &error);
}

static char *
check_libraries (int id)
{
  GString *text = g_string_new (NULL);
  GError *error = NULL;

  if (report (text, "NVRTC", msdag_cuda_describe_nvrtc (id, &error), &error))
    report (text, "Headers", msdag_cuda_describe_headers (id, &error), &error);
  report (text, "cuFFT", msdag_cuda_describe_cufft (id, &error), &error);
  return g_string_free (text, FALSE);
}

/* The libraries come again before a GPU that needs others than the last. */
static gboolean
check_cuda (GString *text)
{
  GError *error = NULL;
  gboolean works = FALSE;
  int n_devices = 0;

  report (text, "Driver", msdag_cuda_describe_driver (&n_devices, &error), &error);
  g_autofree char *last = check_libraries (0);
  g_string_append (text, last);
  for (int id = 0; id < n_devices; id++) {
    char *libraries = check_libraries (id);

    if (!g_str_equal (libraries, last))
      g_string_append (text, libraries);
    g_free (last);
    last = libraries;
    works |= check_gpu (text, id);
  }
  return works;
}

static gboolean
check_cpu (GString *text)
{
  GError *error = NULL;

  return report (text, "C compiler", try_compiler (&error), &error) &&
      report (text, "CPU", try_cpu (&error), &error);
}

/* Only `infer` needs it, so it has no say in the status. */
static void
check_onnx (GString *text, gboolean has_gpu)
{
  GError *error = NULL;
  char *found = msdag_onnx_load (&error)
      ? g_strdup_printf ("ONNX Runtime %s, %s", msdag_ort.version, msdag_ort.path)
      : NULL;

  g_prefix_error (&error, "Only infer needs this. ");
  if (report (text, "Models", found, &error) && has_gpu)
    report (text, "GPU models",
        msdag_session_check_cuda (&error) ? g_strdup ("its CUDA provider loads") : NULL, &error);
}

int
msdag_command_doctor (int argc, char **argv)
{
  enum {
    AUTO,
    CUDA,
    CPU
  };
  g_autofree char *backend = NULL;
  const GOptionEntry entries[] = {
    { "backend", 'b', 0, G_OPTION_ARG_STRING, &backend, "Check only cuda or cpu; auto checks both",
        "NAME" },
    { NULL },
  };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  guint asked = AUTO;

  if (!msdag_command_parse (&usage, entries, argc, argv, NULL, &error) ||
      !msdag_option_choose (
          "backend", backend, (const char *[]){ "auto", "cuda", "cpu", NULL }, &asked, &error))
    return msdag_command_fail (error);

  const gboolean cuda = asked != CPU && check_cuda (text), cpu = asked != CUDA && check_cpu (text);
  check_onnx (text, cuda);
  report (text, "Cache", try_cache (&error), &error);
  g_string_append_printf (text, "\n%s\n",
      cuda && cpu         ? "Both back ends work."
          : cuda          ? "The CUDA back end works."
          : cpu           ? "The CPU back end works."
          : asked == AUTO ? "No back end works."
                          : "That back end does not work.");
  const int status = msdag_command_print (text->str);
  return status != MSDAG_EXIT_OK || cuda || cpu ? status : MSDAG_EXIT_REFUSED;
}
