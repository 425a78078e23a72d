/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad, with its queue and its task. */
#pragma once

#include "output/deliver.h"

#define MSDAG_SRC_PAD_PREFIX "src_"

/* The events that have been queued for a pad so far. Under the sink pad's stream lock. */
typedef struct {
  gboolean has_stream_start;
  gboolean opened;         /* it has had its format, and the sticky events that follow caps */
  gboolean passes_through; /* that format is the input's own */
  gboolean upright;        /* its frames have been turned, so orientation tags are reset */
  gboolean warned;         /* the user has been told that the graph has no output for it */
  GstCaps *caps;
} MsdagRouted;

typedef struct {
  GstPad pad;
  MsdagOutputSide *side;
  char *name; /* of its output in the graph */
  MsdagQueue queue;
  atomic_bool restarted; /* the pad has been activated, so it has no sticky events */
  MsdagRouted routed;
  MsdagDelivery delivery;
} MsdagSrcPad;

/* Adds a pad for the output of this name to the element. NULL if there is one already. */
GstPad *msdag_src_pad_add (MsdagOutputSide *side, GstPadTemplate *template, const char *name);
/* Any thread may call this, the pad's own task too. It does not wait for downstream. */
void msdag_src_pad_remove (GstPad *pad);
/* Asks each pad's peer what it takes. Returns a table from an output's name to those caps. */
GHashTable *msdag_src_pads_query_downstream (MsdagOutputSide *side);
