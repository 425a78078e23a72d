/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between a format's words and its samples. */
#include "formats/video/planes.h"

#define CODE "formats/video/planes.cu"

static int
word_bits (const MsdagVideoPlane *plane)
{
  return 8 * (int) msdag_type_size (plane->word);
}

static int
words_in_x (const MsdagVideoPlane *plane)
{
  return msdag_video_plane_has_triples (plane) ? 1 : plane->words;
}

/* Whether the whole group is one big-endian number, and so its words come last first. */
static gboolean
is_backwards (const MsdagVideoFormat *format, const MsdagVideoPlane *plane)
{
  return 8 * format->big_endian > word_bits (plane);
}

static void
define_words (MsdagStage *stage, const MsdagVideoFormat *format, const MsdagVideoPlane *plane)
{
  msdag_stage_define (stage, "WORD", plane->word == MSDAG_TYPE_U64 ? "u64" : "u32");
  msdag_stage_define_int (stage, "SWAPPED", is_backwards (format, plane) ? 0 : format->big_endian);
}

/* The lowest bit of sample x. */
static const char *
write_bit (MsdagIr *ir, const MsdagComponent *component)
{
  const char *bit = msdag_ir_printf (ir, "%d", component->at[component->samples - 1]);
  const char *place = component->samples == 2
      ? "(x & 1)"
      : msdag_ir_printf (ir, "(u32) x %% %d", component->samples);

  for (int i = component->samples - 2; i >= 0; i--)
    bit = msdag_ir_printf (ir, "%s == %d ? %d : %s", place, i, component->at[i], bit);
  return bit;
}

/* How many of a row's samples have a place in its `words`. A short row may lack its last V. */
static int
count_stored (const MsdagComponent *component, const MsdagVideoPlane *plane, int words)
{
  int count = words / words_in_x (plane) * component->samples;

  for (int i = 0; i < component->samples; i++)
    count += component->at[i] < words % words_in_x (plane) * word_bits (plane);
  return count;
}

MsdagStage *
msdag_planes_read (MsdagGraphInput *input, int index)
{
  const MsdagVideoFormat *format = msdag_video_format_of (&input->spec);
  const MsdagComponent *component = &format->components[index];
  const MsdagVideoPlane *plane = &format->planes[component->plane];
  MsdagStage *port = input->ports[component->plane];
  MsdagStage *stage = msdag_stage_map_from (
      port, CODE, component->bits > word_bits (plane) ? "split_samples" : "samples");
  const int width = msdag_divide_up (input->spec.width, plane->pixels / component->samples);
  const int words = words_in_x (plane), slack = words > 1 ? words : 0;

  stage->type = MSDAG_TYPE_S32;
  stage->shape = (MsdagShape){ .y = port->shape.y,
    .x = MIN (width, count_stored (component, plane, port->shape.x)) };
  stage->reads[0]->x = MSDAG_SCALED (words, component->samples, -slack, slack);
  stage->as.map.period = 1;
  define_words (stage, format, plane);
  msdag_stage_define (stage, "BIT", write_bit (input->ir, component));
  msdag_stage_define (stage, "GROUP",
      component->samples == 1 ? "x"
          : component->samples == 2
          ? "HALVED (x, 1)"
          : msdag_ir_printf (input->ir, "(int) ((u32) x / %d)", component->samples));
  msdag_stage_define_int (stage, "WORDS", plane->words);
  msdag_stage_define_int (stage, "WORDS_IN_X", words);
  msdag_stage_define_int (stage, "WORD_BITS", word_bits (plane));
  msdag_stage_define_int (stage, "BACKWARDS", is_backwards (format, plane));
  msdag_stage_define_int (stage, "BITS", component->bits);
  msdag_stage_define_int (stage, "TOP", (1 << component->bits) - 1);
  return stage;
}

typedef struct {
  const MsdagVideoFormat *format;
  const MsdagVideoPlane *plane;
  const MsdagSamples *samples;
  MsdagStage *stage;
  int reads[4]; /* for each component, its read of `stage`, or -1 */
  GString *code;
} Writer;

static void
add_read (Writer *self, int component)
{
  const int samples = self->format->components[component].samples, words = words_in_x (self->plane);
  MsdagRead *read = msdag_stage_read (self->stage, self->samples[component].stage);

  self->reads[component] = (int) self->stage->n_reads - 1;
  read->x = words > 1 ? MSDAG_SCALED (samples, words, -samples, samples)
                      : MSDAG_SCALED (samples, 1, 0, samples - 1);
  read->runs = 1.0 / self->plane->words;
}

/* The line for sample i of a component, if any of it lies in the word that starts at bit `first`.
 */
static void
write_field (Writer *self, int index, int i, int first)
{
  const MsdagComponent *component = &self->format->components[index];
  const int shift = component->at[i] - first, words = words_in_x (self->plane);

  if (shift <= -component->bits || shift >= word_bits (self->plane))
    return;
  g_string_append_printf (self->code,
      "word |= (WORD) round_level (in%d (c = %d, x = ", self->reads[index],
      self->samples[index].channel);
  g_string_append_printf (self->code, words > 1 ? "(int) ((u32) x / %d)" : "x", words);
  if (component->samples > 1)
    g_string_append_printf (self->code, " * %d + %d", component->samples, i);
  g_string_append_printf (self->code, ")) %s %d;\n  ", shift < 0 ? ">>" : "<<", ABS (shift));
}

static void
write_word (Writer *self, int word)
{
  const int words = self->plane->words;
  const int place = is_backwards (self->format, self->plane) ? words - 1 - word : word;

  if (msdag_video_plane_has_triples (self->plane))
    g_string_append_printf (self->code, "if (c == %d) {\n  ", word);
  else if (words > 1)
    g_string_append_printf (self->code, "if ((u32) x %% %d == %d) {\n  ", words, word);
  for (int index = 0; index <= MSDAG_ALPHA; index++)
    for (int i = 0; self->reads[index] >= 0 && i < self->format->components[index].samples; i++)
      write_field (self, index, i, place * word_bits (self->plane));
  if (words > 1)
    g_string_append (self->code, "}\n  ");
}

MsdagStage *
msdag_planes_write (const MsdagSpec *spec, int index, const MsdagSamples *samples, MsdagStage *like)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  g_autoptr (GString) code = g_string_new (NULL);
  MsdagStage *stage = msdag_stage_new (like->ir, MSDAG_STAGE_MAP, "pack", like);
  Writer self = { format, &format->planes[index], samples, stage, { -1, -1, -1, -1 }, code };

  stage->type = self.plane->word;
  stage->shape = msdag_video_plane_shape (spec, index);
  for (int component = 0; component <= MSDAG_ALPHA; component++)
    if (format->components[component].bits > 0 && format->components[component].plane == index)
      add_read (&self, component);
  for (int word = 0; word < self.plane->words; word++)
    write_word (&self, word);

  stage->cost = 3.0 * stage->n_reads / self.plane->words;
  stage->as.map.period = 1;
  msdag_stage_use (stage, CODE, "pack");
  define_words (stage, format, self.plane);
  msdag_stage_define (stage, "FIELDS", code->str);
  msdag_stage_define (
      stage, "ONES", msdag_ir_printf (like->ir, "%" G_GUINT64_FORMAT "u", self.plane->ones));
  return stage;
}
