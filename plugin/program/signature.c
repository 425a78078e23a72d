/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a graph makes of each kind of input, as far as that is known before there are caps. */
#include "program/signature.h"

#include "base/error.h"

#define N_INPUT_MEDIA (MSDAG_MEDIA_BYTES + 1)

struct MsdagSignature {
  guint taken;                        /* a bit for each MsdagMedia */
  GHashTable *outputs[N_INPUT_MEDIA]; /* MsdagOutputKind by name */
};

/* No two of a kind have the same size or rate, so an output that agrees with two follows its input.
 * The later ones are for graphs that need a large frame, a high rate or certain channels. */
static const struct {
  const char *spec;
  int frame_rate;
} samples[] = {
  { "NV12:1920x1080", 30 },
  { "GRAY8:1283x727", 25 },
  { "RGBA:8192x4320", 60 },
  { "rggb:640x480", 15 },
  { "F32LE:2:48000" },
  { "F32LE:1:44100" },
  { "F32LE:3:25600" },
  { "F32LE:6:96000" },
  { "F32LE:8:192000" },
  { "bytes" },
};

static void
note_output (GHashTable *outputs, const MsdagOutput *output, const MsdagSpec *input)
{
  MsdagOutputKind *kind = g_hash_table_lookup (outputs, output->name);
  const MsdagSpec *spec = &output->spec;

  /* It may share its name with an output. */
  if (output->is_meta)
    return;
  if (!kind) {
    kind = g_new (MsdagOutputKind, 1);
    kind->media = spec->media;
    kind->keeps_size = kind->keeps_rate = spec->media == input->media;
    g_hash_table_insert (outputs, g_strdup (output->name), kind);
  }
  kind->keeps_size &= spec->width == input->width && spec->height == input->height &&
      spec->channels == input->channels;
  kind->keeps_rate &= msdag_ratio_equal (spec->rate, input->rate);
}

static void
forget_what_is_kept (gpointer name, gpointer value, gpointer unused)
{
  MsdagOutputKind *kind = value;

  kind->keeps_size = kind->keeps_rate = FALSE;
}

/* It may be that of a further input, which was only taken to be like the sample. */
static void
forget_size (gpointer name, gpointer value, gpointer unused)
{
  ((MsdagOutputKind *) value)->keeps_size = FALSE;
}

/* Returns FALSE if a sample shows that no input of this kind could suit. */
static gboolean
try_samples (const MsdagGraph *graph, MsdagMedia media, GHashTable *outputs)
{
  guint suited = 0;

  for (guint i = 0; i < G_N_ELEMENTS (samples) && suited < 2; i++) {
    g_autoptr (GError) error = NULL;
    MsdagSpec input;

    if (!msdag_spec_parse (&input, samples[i].spec, NULL) || input.media != media)
      continue;
    if (media == MSDAG_MEDIA_VIDEO)
      input.rate = msdag_ratio (samples[i].frame_rate, 1);

    g_autoptr (MsdagIr) ir = msdag_graph_lower (graph, &input, &error);
    if (suited == 0 && g_error_matches (error, MSDAG_ERROR, MSDAG_ERROR_MEDIA))
      return FALSE;
    for (guint j = 0; ir && j < ir->outputs->len; j++)
      note_output (outputs, g_ptr_array_index (ir->outputs, j), &input);
    suited += ir != NULL;
  }
  if (msdag_graph_count_further (graph) > 0)
    g_hash_table_foreach (outputs, forget_size, NULL);
  if (suited < 2)
    g_hash_table_foreach (outputs, forget_what_is_kept, NULL);
  return TRUE;
}

MsdagSignature *
msdag_signature_new (const MsdagGraph *graph)
{
  MsdagSignature *signature = g_new0 (MsdagSignature, 1);
  const guint kinds = msdag_graph_accepts (graph, MSDAG_MEDIA_BYTES)
      ? 1u << MSDAG_MEDIA_BYTES
      : 1u << MSDAG_MEDIA_VIDEO | 1u << MSDAG_MEDIA_AUDIO;

  for (MsdagMedia media = 0; media < N_INPUT_MEDIA; media++) {
    signature->outputs[media] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
    if (kinds >> media & 1 && try_samples (graph, media, signature->outputs[media]))
      signature->taken |= 1u << media;
  }
  if (signature->taken == 0)
    signature->taken = kinds;
  return signature;
}

void
msdag_signature_free (MsdagSignature *signature)
{
  for (int i = 0; i < N_INPUT_MEDIA; i++)
    g_hash_table_unref (signature->outputs[i]);
  g_free (signature);
}

gboolean
msdag_signature_takes (const MsdagSignature *signature, MsdagMedia input)
{
  return (signature->taken >> input & 1) != 0;
}

const MsdagOutputKind *
msdag_signature_find_output (const MsdagSignature *signature, MsdagMedia input, const char *name)
{
  const MsdagOutputKind *kind = g_hash_table_lookup (signature->outputs[input], name);

  return kind && kind->media != MSDAG_MEDIA_REPORT ? kind : NULL;
}

guint
msdag_signature_list_media (const MsdagSignature *signature, MsdagMedia input, const char *name)
{
  const MsdagOutputKind *kind = msdag_signature_find_output (signature, input, name);
  const MsdagOutputKind *of_video =
      msdag_signature_find_output (signature, MSDAG_MEDIA_VIDEO, name);
  const guint audio = 1u << MSDAG_MEDIA_AUDIO, tensor = 1u << MSDAG_MEDIA_TENSOR;
  const guint video = 1u << MSDAG_MEDIA_VIDEO;

  if (kind)
    return 1u << kind->media;
  if (input == MSDAG_MEDIA_VIDEO)
    return video | tensor;
  /* A graph that works on video has none of the operators that make pictures or bytes of sound. */
  if (of_video)
    return of_video->media == MSDAG_MEDIA_TENSOR ? audio | tensor : audio;
  return video | audio | tensor | 1u << MSDAG_MEDIA_BYTES;
}
