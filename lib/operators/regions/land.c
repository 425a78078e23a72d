/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves regions into the pixels of another picture. */
#include "operators/regions/regions.h"

#include "picture/landing.h"

/* The rows of a table of RegionRoute. */
static const char *
write_routes (MsdagIr *ir, const MsdagLanding *landing)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (const MsdagRoute *route = landing->routes; route < landing->routes + landing->n_routes;
       route++) {
    const MsdagAffine map = route->map;
    const double numbers[] = { route->from.left, route->from.top, route->from.right,
      route->from.bottom, map.xx, map.xy, map.x0, map.yx, map.yy, map.y0 };

    for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
      g_string_append_printf (text, "%s%s", i == 0 ? "{ " : ", ",
          g_ascii_formatd (digits, sizeof digits, "%.17e", numbers[i]));
    g_string_append (text, " }, ");
  }
  return msdag_ir_printf (ir, "%s", text->str);
}

static MsdagStage *
land (const MsdagRegions *regions, MsdagStage *image, const MsdagLanding *landing, MsdagStage *grow)
{
  MsdagStage *stage = msdag_stage_map_from (
      msdag_regions_keep_pace_at (regions, image, landing->delay), MSDAG_REGIONS_FILE, "land");

  msdag_stage_read (stage, grow != NULL ? grow : msdag_stage_constant (image->ir, 0));
  msdag_regions_forget_sources (stage);
  stage->about.picture.delay = landing->delay;
  msdag_stage_define (stage, "ROUTES", write_routes (image->ir, landing));
  msdag_stage_define_int (stage, "N_ROUTES", landing->n_routes);
  msdag_stage_define_double (stage, "LEFT", landing->area.left);
  msdag_stage_define_double (stage, "TOP", landing->area.top);
  msdag_stage_define_double (stage, "RIGHT", landing->area.right);
  msdag_stage_define_double (stage, "BOTTOM", landing->area.bottom);
  stage->cost = 20 * landing->n_routes;
  return stage;
}

MsdagStage **
msdag_call_landed_regions (
    MsdagCall *call, MsdagStage *image, MsdagStage *grow, gboolean first_only)
{
  const MsdagRegions *regions = msdag_call_regions (call, "r");
  const char *why = NULL;

  if (call->error != NULL)
    return NULL;

  g_autoptr (GArray) landings = msdag_regions_list_landings (regions, image, first_only, &why);
  if (landings == NULL) {
    msdag_call_fail (call, "image", "the regions have no place on this picture: %s", why);
    return NULL;
  }
  if (grow != NULL && !msdag_stage_has_time (image) &&
      !msdag_call_check_rates (call, regions->stage, grow))
    return NULL;

  MsdagStage **stages = msdag_ir_alloc0 (call->ir, (landings->len + 1) * sizeof (MsdagStage *));
  for (guint i = 0; i < landings->len; i++)
    stages[i] = land (regions, image, &g_array_index (landings, MsdagLanding, i), grow);
  return stages;
}

const MsdagRegions *
msdag_regions_suit (const MsdagRegions *regions, MsdagStage *image, const char **why)
{
  g_autoptr (GArray) landings = msdag_regions_list_landings (regions, image, TRUE, why);

  if (landings == NULL)
    return NULL;
  if (regions->image->about.picture.join == image->about.picture.join)
    return regions;

  MsdagRegions landed = *regions;
  landed.stage = land (regions, image, &g_array_index (landings, MsdagLanding, 0), NULL);
  landed.image = image;
  return msdag_value_regions (landed)->regions;
}
