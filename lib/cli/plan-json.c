/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan for scripts to read. Kernels and arrays refer to each other by their places. */
#include "cli/print-json.h"
#include "cli/views.h"

static void
take_string (JsonBuilder *json, const char *key, char *value)
{
  msdag_json_add_string (json, key, value);
  g_free (value);
}

static void
add_shape (JsonBuilder *json, MsdagShape shape)
{
  msdag_json_begin_object (json, "shape");
  for (int axis = 0; axis < MSDAG_N_AXES; axis++)
    if (shape.size[axis] > 0)
      msdag_json_add_number (json, (char[]){ MSDAG_AXIS_NAMES[axis], 0 }, shape.size[axis]);
  json_builder_end_object (json);
}

static void
add_spec (JsonBuilder *json, const MsdagSpec *spec)
{
  take_string (json, "spec", msdag_spec_to_string (spec));
  msdag_json_add_number (json, "item_bytes", spec->item_size);
  msdag_json_add_number (json, "rate", msdag_ratio_value (spec->rate));
}

static void
add_input (JsonBuilder *json, const char *key, const MsdagPlan *plan, const MsdagGraphInput *input)
{
  msdag_json_begin_object (json, key);
  msdag_json_add_string (json, "name", input->name);
  add_spec (json, &input->spec);
  msdag_json_begin_array (json, "uploaded_planes");
  for (int plane = 0; plane < input->spec.n_planes; plane++)
    if (plan->inputs[input->index].uploads[plane])
      msdag_json_add_number (json, NULL, plane);
  json_builder_end_object (json_builder_end_array (json));
}

static void
add_ports (JsonBuilder *json, const MsdagPlan *plan)
{
  add_input (json, "input", plan, msdag_ir_input (plan->ir, 0));
  msdag_json_begin_array (json, "further_inputs");
  for (guint i = 1; i < plan->ir->inputs->len; i++)
    add_input (json, NULL, plan, msdag_ir_input (plan->ir, i));
  json_builder_end_array (json);

  msdag_json_begin_array (json, "outputs");
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);

    msdag_json_begin_object (json, NULL);
    msdag_json_add_string (json, "name", output->name);
    add_spec (json, &output->spec);
    add_shape (json, output->value->shape);
    msdag_json_add_number (json, "lookahead", msdag_plan_get_lookahead (plan, i));
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
}

static void
add_settings (JsonBuilder *json, const MsdagPlanOptions *options)
{
  msdag_json_begin_object (json, "settings");
  msdag_json_add_string (json, "backend", msdag_backend_names[options->backend]);
  msdag_json_add_string (json, "scheduler", msdag_scheduler_names[options->scheduler]);
  msdag_json_add_number (json, "streams", options->streams);
  msdag_json_add_number (json, "batch_size", options->batch_size);
  msdag_json_add_number (json, "depth", options->depth);
  msdag_json_add_number (json, "slices", options->slices);
  msdag_json_add_boolean (json, "fuse", options->fuse);
  msdag_json_add_number (json, "memory_limit", options->memory_limit);
  json_builder_end_object (json);
}

static void
add_array_numbers (JsonBuilder *json, const char *key, const GPtrArray *arrays)
{
  msdag_json_begin_array (json, key);
  for (guint i = 0; i < arrays->len; i++)
    msdag_json_add_number (json, NULL, ((const MsdagArray *) g_ptr_array_index (arrays, i))->id);
  json_builder_end_array (json);
}

static void
add_kernel (JsonBuilder *json, const MsdagKernel *kernel, const MsdagPlacement *place)
{
  msdag_json_begin_object (json, NULL);
  msdag_json_add_string (json, "name", kernel->label);
  add_shape (json, kernel->stage->shape);
  msdag_json_begin_array (json, "fused");
  for (guint i = 0; i < kernel->fused->len; i++)
    take_string (json, NULL, msdag_view_stage_label (g_ptr_array_index (kernel->fused, i)));
  json_builder_end_array (json);
  add_array_numbers (json, "reads", kernel->reads);
  add_array_numbers (json, "writes", kernel->writes);
  msdag_json_add_placement (json, place);
  json_builder_end_object (json);
}

static void
add_dependences (JsonBuilder *json, const MsdagPlan *plan)
{
  guint n_edges;
  const MsdagEdge *edges = msdag_task_graph_get_edges (plan->tasks, &n_edges);

  msdag_json_begin_array (json, "dependences");
  for (guint i = 0; i < n_edges; i++) {
    msdag_json_begin_object (json, NULL);
    msdag_json_add_number (json, "from", edges[i].from);
    msdag_json_add_number (json, "to", edges[i].to);
    msdag_json_add_string (json, "kind", msdag_relation_names[edges[i].relation]);
    if (edges[i].array < plan->arrays->len)
      msdag_json_add_number (json, "array", edges[i].array);
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
}

static void
add_array (JsonBuilder *json, const MsdagArray *array)
{
  msdag_json_begin_object (json, NULL);
  take_string (json, "name", msdag_view_stage_label (array->stage));
  msdag_json_add_string (json, "kind", msdag_view_array_kind (array));
  msdag_json_add_string (json, "type", msdag_type_name (array->stage->type));
  add_shape (json, array->stage->shape);
  msdag_json_add_number (json, "items", array->items);
  if (array->kind != MSDAG_ARRAY_INPUT && array->kind != MSDAG_ARRAY_OUTPUT) {
    msdag_json_add_number (json, "offset", array->offset);
    msdag_json_add_number (json, "bytes", array->size);
  }
  json_builder_end_object (json);
}

static void
add_memory (JsonBuilder *json, const MsdagPlan *plan)
{
  msdag_json_begin_object (json, "memory");
  msdag_json_add_number (json, "arena", plan->arena_size);
  msdag_json_add_number (json, "slot", plan->slot_size);
  msdag_json_add_number (json, "device", plan->device_bytes);
  msdag_json_add_number (json, "pinned", plan->pinned_bytes);
  json_builder_end_object (json);
}

static void
add_strings (JsonBuilder *json, const char *key, const char *const *strings, guint count)
{
  msdag_json_begin_array (json, key);
  for (guint i = 0; i < count; i++)
    msdag_json_add_string (json, NULL, strings[i]);
  json_builder_end_array (json);
}

void
msdag_view_plan_json (GString *out, const MsdagPlan *plan, const char *const *warnings)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  msdag_json_begin_object (json, NULL);
  add_ports (json, plan);
  add_settings (json, &plan->options);
  msdag_json_add_number (json, "makespan", plan->schedule->makespan);
  msdag_json_add_number (json, "streams", plan->schedule->n_streams);

  msdag_json_begin_array (json, "kernels");
  for (guint k = 0; k < plan->kernels->len; k++)
    add_kernel (json, msdag_plan_get_kernel (plan, k), &plan->schedule->tasks[k]);
  json_builder_end_array (json);
  add_dependences (json, plan);

  msdag_json_begin_array (json, "arrays");
  for (guint i = 0; i < plan->arrays->len; i++)
    add_array (json, g_ptr_array_index (plan->arrays, i));
  json_builder_end_array (json);
  add_memory (json, plan);

  add_strings (json, "notes", (const char *const *) plan->notes->pdata, plan->notes->len);
  add_strings (json, "warnings", warnings, g_strv_length ((char **) warnings));
  msdag_print_json (out, json_builder_end_object (json));
}
