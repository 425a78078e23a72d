/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checked calls on streams and events, and the copies that go through them. */
#include "device/trace.h"

struct MsdagEvent {
  MsdagDevice *device;
  gpointer handle;
  gboolean for_host;
};

MsdagStream *
msdag_stream_new (MsdagDevice *device, const char *name, GError **error)
{
  msdag_device_enter (device);
  MsdagStream stream = { device, device->table->stream_new (device->self, error) };
  if (!msdag_device_end (device, stream.handle != NULL))
    return NULL;
  if (device->trace)
    stream.lane = msdag_trace_get_lane (device->trace, name);
  return g_memdup2 (&stream, sizeof stream);
}

void
msdag_stream_free (MsdagStream *stream)
{
  if (!stream)
    return;
  msdag_device_release (stream->device, stream->device->table->stream_free, stream->handle);
  g_free (stream);
}

gboolean
msdag_stream_finish (MsdagStream *stream, GError **error)
{
  MsdagDevice *device = stream->device;

  msdag_device_enter (device);
  return msdag_device_end (device, device->table->finish (stream->handle, error));
}

MsdagEvent *
msdag_event_new (MsdagDevice *device, gboolean for_host, GError **error)
{
  const MsdagEventKind kind = for_host ? MSDAG_EVENT_FOR_HOST : MSDAG_EVENT_PLAIN;

  msdag_device_enter (device);
  const MsdagEvent event = { device, device->table->event_new (kind, error), for_host };
  return msdag_device_end (device, event.handle != NULL) ? g_memdup2 (&event, sizeof event) : NULL;
}

void
msdag_event_free (MsdagEvent *event)
{
  if (!event)
    return;
  msdag_device_release (event->device, event->device->table->event_free, event->handle);
  g_free (event);
}

gboolean
msdag_stream_record (MsdagStream *stream, MsdagEvent *event, GError **error)
{
  MsdagDevice *device = stream->device;

  msdag_device_enter (device);
  return msdag_device_end (device, device->table->record (stream->handle, event->handle, error));
}

gboolean
msdag_stream_wait (MsdagStream *stream, MsdagEvent *event, GError **error)
{
  MsdagDevice *device = stream->device;

  if (!msdag_device_require (event->device == device ||
              (device->info.backend == MSDAG_BACKEND_CUDA &&
                  event->device->info.backend == MSDAG_BACKEND_CUDA),
          "an event is of another device", error))
    return FALSE;
  msdag_device_enter (device);
  return msdag_device_end (device, device->table->wait (stream->handle, event->handle, error));
}

gboolean
msdag_stream_wait_foreign (MsdagStream *stream, gpointer foreign, GError **error)
{
  MsdagDevice *device = stream->device;

  if (!msdag_device_require (
          device->table->wait_foreign != NULL, "only CUDA has foreign streams", error))
    return FALSE;
  msdag_device_enter (device);
  return msdag_device_end (device, device->table->wait_foreign (stream->handle, foreign, error));
}

gboolean
msdag_event_query (MsdagEvent *event, gboolean *done, GError **error)
{
  MsdagDevice *device = event->device;

  *done = FALSE;
  msdag_device_enter (device);
  return msdag_device_end (device, device->table->query (event->handle, done, error));
}

gboolean
msdag_event_await (MsdagEvent *event, GError **error)
{
  MsdagDevice *device = event->device;

  msdag_device_enter (device);
  return msdag_device_end (device, device->table->sleep (event->handle, error));
}

gboolean
msdag_event_sleep (MsdagEvent *event, GError **error)
{
  return msdag_device_require (event->for_host, "the host sleeps only on its own events", error) &&
      msdag_event_await (event, error);
}

gboolean
msdag_stream_copy (MsdagStream *stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  static const MsdagWorkKind works[] = {
    [MSDAG_COPY_UP] = MSDAG_WORK_UPLOAD,
    [MSDAG_COPY_DOWN] = MSDAG_WORK_DOWNLOAD,
    [MSDAG_COPY_ON_DEVICE] = MSDAG_WORK_COPY,
  };
  MsdagDevice *device = stream->device;
  gboolean queued;

  if (copy->bytes == 0 || copy->rows == 0)
    return TRUE;
  const MsdagCopy flat = msdag_copy_flatten (copy);
  if (!msdag_device_require (flat.to && flat.from && flat.to_stride >= flat.bytes &&
              flat.from_stride >= (gssize) flat.bytes,
          "a copy needs both ends, and strides as long as its rows", error))
    return FALSE;
  msdag_device_enter (device);
  MSDAG_OBSERVE (queued = device->table->copy (stream->handle, kind, &flat, error), device, stream,
      works[kind], NULL, flat.bytes * flat.rows);
  return msdag_device_end (device, queued);
}

gboolean
msdag_stream_zero (MsdagStream *stream, gpointer memory, gsize size, GError **error)
{
  MsdagDevice *device = stream->device;
  gboolean queued;

  if (size == 0)
    return TRUE;
  msdag_device_enter (device);
  MSDAG_OBSERVE (queued = device->table->zero (stream->handle, memory, size, error), device, stream,
      MSDAG_WORK_CLEAR, NULL, size);
  return msdag_device_end (device, queued);
}
