/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the type, rate and channels of a recording from its SigMF metadata. */
#include "formats/samples/sigmf.h"

#include "base/json.h"
#include "base/text.h"
#include "tables/table.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define MAX_BYTES ((gsize) 32 << 20)
#define NOT_SIGMF "SigMF metadata is a JSON object with \"global\" in it; name the .sigmf-meta file"

#define REFUSE(error, ...) (g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, __VA_ARGS__), FALSE)

/* NULL if `object` is none, or has no such member, or has null for it. */
static JsonNode *
get_member (JsonNode *object, const char *name)
{
  JsonNode *member = object != NULL && JSON_NODE_HOLDS_OBJECT (object)
      ? json_object_get_member (json_node_get_object (object), name)
      : NULL;

  return member != NULL && !JSON_NODE_HOLDS_NULL (member) ? member : NULL;
}

/* NaN for anything but a number. */
static double
get_number (JsonNode *object, const char *name, double if_absent)
{
  JsonNode *member = get_member (object, name);
  if (member == NULL)
    return if_absent;

  const GType type = json_node_get_value_type (member);
  return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? json_node_get_double (member) : NAN;
}

static gboolean
read_global (MsdagSigmf *meta, JsonNode *global, GError **error)
{
  JsonNode *type = get_member (global, "core:datatype");
  const double channels = get_number (global, "core:num_channels", 1);
  g_autoptr (GError) unknown = NULL;

  if (type == NULL || json_node_get_value_type (type) != G_TYPE_STRING)
    return REFUSE (error, "\"global\" needs a \"core:datatype\", such as \"ci16_le\"");
  if (!msdag_encoding_parse (
          &meta->encoding, MSDAG_MEDIA_BYTES, json_node_get_string (type), &unknown))
    return REFUSE (error, "\"core:datatype\" is an %s", unknown->message);
  meta->rate = get_number (global, "core:sample_rate", 0);
  if (meta->rate != 0 && !(meta->rate >= MSDAG_MIN_RATE && meta->rate <= MSDAG_MAX_RATE))
    return REFUSE (
        error, "\"core:sample_rate\" must be a number from 1e-6 to 1e12, with no quotes or unit");
  if (!(channels >= 1 && channels <= MSDAG_MAX_CHANNELS) || channels != floor (channels))
    return REFUSE (error,
        "\"core:num_channels\" must be a whole number from 1 to %d, with no quotes",
        MSDAG_MAX_CHANNELS);
  meta->channels = (int) channels;
  return TRUE;
}

/* Such bytes would be read as samples, and might swap I and Q in all that follows. */
static gboolean
check_only_samples (JsonNode *root, GError **error)
{
  JsonNode *captures = get_member (root, "captures");
  JsonArray *list =
      captures != NULL && JSON_NODE_HOLDS_ARRAY (captures) ? json_node_get_array (captures) : NULL;
  const char *field = "core:trailing_bytes";
  gboolean found = get_number (get_member (root, "global"), field, 0) != 0;

  for (guint i = 0; !found && list != NULL && i < json_array_get_length (list); i++) {
    field = "core:header_bytes";
    found = get_number (json_array_get_element (list, i), field, 0) != 0;
  }
  return !found ||
      REFUSE (error,
          "\"%s\" says that the data has bytes that are not samples; cut those off, and give "
          "unpack the type and the rate in place of meta",
          field);
}

static void
note_line (JsonParser *parser, gpointer error, gpointer line)
{
  *(guint *) line = json_parser_get_current_line (parser);
}

static gboolean
parse_json (JsonParser *parser, char *text, GError **error)
{
  g_autoptr (GError) problem = NULL;
  guint line;

  if (!msdag_json_screen (text, NOT_SIGMF, &line, &problem))
    return REFUSE (error, "line %u: %s", line, problem->message);
  if (line > 0)
    return REFUSE (error, "line %u: the file ends, but a bracket is open", line);
  g_signal_connect (parser, "error", G_CALLBACK (note_line), &line);
  return json_parser_load_from_data (parser, text, -1, &problem) ||
      REFUSE (error, "line %u: %s", line, msdag_json_explain (problem));
}

gboolean
msdag_sigmf_parse (MsdagSigmf *meta, const guint8 *bytes, gsize size, GError **error)
{
  if (size > MAX_BYTES) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "SigMF metadata is limited to 32 MiB; name the .sigmf-meta file, and not the data");
    return FALSE;
  }

  g_autoptr (GError) binary = NULL;
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autofree char *text = msdag_text_decode (bytes, size, &binary);
  if (text == NULL)
    return REFUSE (error,
        "%s; name the .sigmf-meta file, and extract it first if it is in an archive",
        binary->message);
  if (!parse_json (parser, text, error))
    return FALSE;

  JsonNode *root = json_parser_get_root (parser), *global = get_member (root, "global");
  if (global == NULL)
    return REFUSE (error, NOT_SIGMF);
  return read_global (meta, global, error) && check_only_samples (root, error);
}

gboolean
msdag_sigmf_load (MsdagSigmf *meta, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GMappedFile) file = msdag_table_map_file (path, error);

  if (file != NULL &&
      msdag_sigmf_parse (meta, (const guint8 *) g_mapped_file_get_contents (file),
          g_mapped_file_get_length (file), error))
    return TRUE;
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}
