/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's debug categories, and its errors and warnings on the bus. */
#include "common/messages.h"

#include "base/error.h"
#include "models/onnx.h"

GST_DEBUG_CATEGORY (msdag_debug);
GST_DEBUG_CATEGORY (msdag_plan_debug);
GST_DEBUG_CATEGORY (msdag_memory_debug);
GST_DEBUG_CATEGORY_STATIC (onnx_debug);

static void
log_models (MsdagLogLevel level, const char *text)
{
  /* The runtime's errors are also returned, and those that matter go on the bus. */
  GST_CAT_LEVEL_LOG (onnx_debug,
      level == MSDAG_LOG_VERBOSE    ? GST_LEVEL_DEBUG
          : level == MSDAG_LOG_INFO ? GST_LEVEL_INFO
                                    : GST_LEVEL_WARNING,
      NULL, "%s", text);
}

void
msdag_debug_init (void)
{
  GST_DEBUG_CATEGORY_INIT (msdag_debug, "msdagbin", 0, "Back end, caps, graph changes and flow");
  GST_DEBUG_CATEGORY_INIT (msdag_plan_debug, "msdagplan", 0, "The reasons for a plan's choices");
  GST_DEBUG_CATEGORY_INIT (msdag_memory_debug, "msdagmemory", 0, "Pools, and why input is staged");
  GST_DEBUG_CATEGORY_INIT (onnx_debug, "msdagonnx", 0, "Models, and ONNX Runtime's own log");
  msdag_onnx_set_log (log_models, gst_debug_category_get_threshold (onnx_debug) >= GST_LEVEL_DEBUG);
}

typedef struct {
  GQuark domain;
  int code;
} Kind;

static Kind
kind_of (const GError *error)
{
  if (error->domain != MSDAG_ERROR)
    return (Kind){ error->domain, error->code };
  switch (error->code) {
    case MSDAG_ERROR_GRAPH:
      return (Kind){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS };
    case MSDAG_ERROR_MEDIA:
    case MSDAG_ERROR_FORMAT:
      return (Kind){ GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT };
    case MSDAG_ERROR_FILE:
      return (Kind){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ };
    case MSDAG_ERROR_LIMIT:
    case MSDAG_ERROR_MEMORY:
      return (Kind){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT };
    case MSDAG_ERROR_UNAVAILABLE:
      return (Kind){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT };
    case MSDAG_ERROR_DEVICE:
      return (Kind){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED };
    default:
      return (Kind){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED };
  }
}

/* Takes `text`. */
static void
post (GstElement *element, GstMessageType type, Kind kind, char *text)
{
  GST_WARNING_OBJECT (element, "%s", text);
  gst_element_message_full (
      element, type, kind.domain, kind.code, text, NULL, __FILE__, GST_FUNCTION, __LINE__);
}

void
msdag_post_error (GstElement *element, const GError *error)
{
  post (element, GST_MESSAGE_ERROR, kind_of (error), g_strdup (error->message));
}

void
msdag_post_error_as_warning (GstElement *element, const GError *error, const char *outcome)
{
  post (element, GST_MESSAGE_WARNING, kind_of (error),
      g_strjoin ("\n", error->message, outcome, NULL));
}

void
msdag_post_warning (GstElement *element, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  post (element, GST_MESSAGE_WARNING, (Kind){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED }, text);
}

GstFlowReturn
msdag_stream_error_post (MsdagStreamError *stream_error, const GError *error)
{
  if (!atomic_exchange (&stream_error->posted, TRUE))
    msdag_post_error (stream_error->element, error);
  return error->domain == GST_CORE_ERROR ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}
