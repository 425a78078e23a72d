/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this process holds. */
#include "usage.h"

#include <gmodule.h>
#include <malloc.h>
#include <unistd.h>

/* A sanitizer keeps freed memory back, and finds leaks for itself. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define RESIDENT_SLACK G_MAXINT64
#else
#define RESIDENT_SLACK (64 * MIB)
#endif
#define GPU_SLACK (16 * MIB)
/* GLib keeps a few idle threads for a while. */
#define THREAD_SLACK 4
#define MOST_PROCESSES 256

static gint64
count_entries (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gint64 count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

static gint64
read_resident (void)
{
  g_autofree char *text = NULL;

  malloc_trim (0);
  fail_unless (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL));
  return g_ascii_strtoll (strchr (text, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
}

/* NVML's nvmlProcessInfo_t. */
typedef struct {
  unsigned pid;
  guint64 bytes;
  unsigned instances[2];
} GpuProcess;

/* In a container the driver may list the host's process numbers, and then ours is not there. */
static gint64
ask_driver (void)
{
  GModule *nvml = g_module_open ("libnvidia-ml.so.1", G_MODULE_BIND_LOCAL);
  int (*init) (void), (*find) (unsigned, gpointer *), (*list) (gpointer, unsigned *, GpuProcess *);
  GpuProcess processes[MOST_PROCESSES];
  unsigned count = MOST_PROCESSES;
  gpointer device;

  if (!nvml || !g_module_symbol (nvml, "nvmlInit_v2", (gpointer *) &init) ||
      !g_module_symbol (nvml, "nvmlDeviceGetHandleByIndex_v2", (gpointer *) &find) ||
      !g_module_symbol (nvml, "nvmlDeviceGetComputeRunningProcesses_v3", (gpointer *) &list) ||
      init () != 0 || find (0, &device) != 0 || list (device, &count, processes) != 0)
    return 0;
  for (unsigned i = 0; i < count; i++)
    if (processes[i].pid == (unsigned) getpid () && processes[i].bytes != G_MAXUINT64)
      return (gint64) processes[i].bytes;
  return 0;
}

TestUsage
test_usage (void)
{
  g_autoptr (GstElement) idle = gst_object_ref_sink (gst_element_factory_make ("msdagbin", NULL));
  TestUsage usage = { .on_gpu = test_on_gpu () ? ask_driver () : 0 };
  struct mallinfo2 heap = mallinfo2 ();

  usage.device = (gint64) test_stat (idle, "process-device-bytes");
  usage.pinned = (gint64) test_stat (idle, "process-pinned-bytes");
  usage.heap = (gint64) (heap.uordblks + heap.hblkhd);
  if (!test_on_gpu ())
    usage.heap = MAX (usage.heap - usage.device - usage.pinned, 0);
  usage.resident = read_resident ();
  usage.descriptors = count_entries ("/proc/self/fd");
  usage.threads = count_entries ("/proc/self/task");
  return usage;
}

void
test_print_usage (const char *when, const TestUsage *usage)
{
  g_print ("%s: KiB of heap %d, resident %d, pinned %d, device %d, by the driver %d; "
           "%d descriptors, %d threads\n",
      when, (int) (usage->heap >> 10), (int) (usage->resident >> 10), (int) (usage->pinned >> 10),
      (int) (usage->device >> 10), (int) (usage->on_gpu >> 10), (int) usage->descriptors,
      (int) usage->threads);
}

void
test_check_flat (const TestUsage *before, gint64 slack)
{
  TestUsage now = test_usage ();

  if (now.device <= before->device && now.pinned <= before->pinned &&
      now.heap - before->heap <= slack && now.resident - before->resident <= RESIDENT_SLACK &&
      now.on_gpu - before->on_gpu <= GPU_SLACK && now.descriptors <= before->descriptors &&
      now.threads - before->threads <= THREAD_SLACK)
    return;
  test_print_usage ("before", before);
  test_print_usage ("now", &now);
  ck_abort_msg ("the process holds more than before");
}
