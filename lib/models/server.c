/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queue before a shared model. */
#include "models/server.h"

#include "device/trace.h"
#include "models/spares.h"

#include <stdatomic.h>

/* A model counts as shared for this long after two elements have taken turns at it. */
#define SHARED_TIME (30 * G_TIME_SPAN_SECOND)

typedef struct {
  const MsdagFitting *fitting;
  MsdagBackend backend;
  guint n_clients; /* these two are under `servers_lock` */
  gint64 capacity;
  atomic_bool is_worth_keeping; /* it is a GPU's, and nothing has failed */
  MsdagRunnerPool *pool;

  GMutex lock;
  GQueue queue; /* MsdagModelClient */
  gint64 queued_items;
  gconstpointer last_device;
  gint64 shared_until;
  gboolean has_leader;

  /* Only the leader uses these. */
  MsdagEvent *ends[2]; /* of the newest batch, and of the one before */
  GPtrArray *batch;    /* MsdagModelClient */
} Server;

struct MsdagModelClient {
  Server *server;
  gint64 capacity;
  MsdagEvent *ready;
  GCond woken;

  /* Its request, of which the next `share` items are in the leader's batch. */
  MsdagStream *stream;
  const guint8 *items;
  guint8 *results;
  gint64 count;
  guint share;
  gboolean is_early; /* its input may not be complete until `ready` */
  GError *error;
};

static GMutex servers_lock;
static GSList *servers;

static void
free_ends (Server *server)
{
  g_clear_pointer (&server->ends[0], msdag_event_free);
  g_clear_pointer (&server->ends[1], msdag_event_free);
}

static void
server_free (Server *server)
{
  free_ends (server);
  g_clear_pointer (&server->pool, msdag_runner_pool_free);
  g_ptr_array_unref (server->batch);
  g_mutex_clear (&server->lock);
  g_free (server);
}

/* With `servers_lock` held. */
static Server *
find_server (
    const MsdagFitting *fitting, const MsdagDeviceInfo *info, gboolean as_graphs, GError **error)
{
  Server *server;

  for (GSList *link = servers; link != NULL; link = link->next) {
    server = link->data;
    if (msdag_runner_pool_suits (server->pool, fitting, info, as_graphs))
      return server;
  }
  server = g_new (Server, 1);
  *server = (Server){ fitting, info->backend, .is_worth_keeping = !info->shares_memory,
    .batch = g_ptr_array_new () };
  g_mutex_init (&server->lock);
  if ((server->pool = msdag_spares_take (fitting, info, as_graphs)) == NULL)
    server->pool = msdag_runner_pool_new (fitting, info, as_graphs, error);

  MsdagDevice *device = server->pool != NULL ? msdag_runner_pool_get_device (server->pool) : NULL;
  if (device == NULL || (server->ends[0] = msdag_event_new (device, TRUE, error)) == NULL ||
      (server->ends[1] = msdag_event_new (device, TRUE, error)) == NULL) {
    server_free (server);
    return NULL;
  }
  servers = g_slist_prepend (servers, server);
  return server;
}

MsdagModelClient *
msdag_model_client_new (const MsdagFitting *fitting, MsdagDevice *device, gint64 capacity,
    gboolean as_graph, GError **error)
{
  const MsdagDeviceInfo *info = msdag_device_get_info (device);
  gint64 wanted = 0;

  g_mutex_lock (&servers_lock);
  Server *server =
      find_server (fitting, info, as_graph && info->backend == MSDAG_BACKEND_CUDA, error);
  if (server != NULL) {
    server->n_clients++;
    wanted = server->capacity += capacity;
  }
  g_mutex_unlock (&servers_lock);
  if (server == NULL)
    return NULL;

  MsdagModelClient *client = g_new (MsdagModelClient, 1);
  *client = (MsdagModelClient){ server, capacity, msdag_event_new (device, TRUE, error) };
  g_cond_init (&client->woken);
  if (client->ready == NULL ||
      !msdag_runner_pool_grow (server->pool, wanted, msdag_spares_unload, error)) {
    server->is_worth_keeping = FALSE;
    g_clear_pointer (&client, msdag_model_client_free);
  }
  return client;
}

void
msdag_model_client_free (MsdagModelClient *client)
{
  Server *server = client->server;

  g_mutex_lock (&servers_lock);
  server->capacity -= client->capacity;
  const gboolean is_last = --server->n_clients == 0;
  if (is_last)
    servers = g_slist_remove (servers, server);
  if (is_last && server->is_worth_keeping) {
    /* They need the pool's device, which another thread may close as soon as it is a spare. */
    free_ends (server);
    msdag_spares_keep (g_steal_pointer (&server->pool));
  }
  g_mutex_unlock (&servers_lock);
  if (is_last)
    server_free (server);
  msdag_event_free (client->ready);
  g_cond_clear (&client->woken);
  g_free (client);
}

/* The leader's work, without the lock */

/* Makes the clients' streams wait for the batch. The CPU's devices cannot wait for each other. */
static gboolean
end_batch (
    Server *server, MsdagStream *stream, MsdagModelClient **clients, guint count, GError **error)
{
  MsdagEvent *end = server->ends[1];

  if (server->backend == MSDAG_BACKEND_CPU)
    return msdag_stream_finish (stream, error);
  server->ends[1] = server->ends[0];
  server->ends[0] = end;

  gboolean ok = msdag_stream_record (stream, end, error);
  for (guint i = 0; ok && i < count; i++)
    ok = msdag_stream_wait (clients[i]->stream, end, error);
  return ok;
}

static gboolean
launch (Server *server, MsdagModelClient **clients, guint count, GError **error)
{
  guint items = 0;
  gboolean ok = TRUE;

  for (guint i = 0; i < count; i++)
    items += clients[i]->share;

  MsdagRunner *runner = msdag_runner_pool_pick (server->pool, items);
  MsdagStream *stream = msdag_runner_get_stream (runner);
  msdag_onnx_log (MSDAG_LOG_VERBOSE, "%s: a batch of %u, from %u graph%s",
      server->fitting->model->name, items, count, count == 1 ? "" : "s");
  for (guint i = 0, place = 0; ok && i < count; place += clients[i++]->share)
    ok = (!clients[i]->is_early || msdag_stream_wait (stream, clients[i]->ready, error)) &&
        msdag_runner_put (runner, place, clients[i]->items, clients[i]->share, error);
  ok = ok && msdag_runner_run (runner, items, error);
  for (guint i = 0, place = 0; ok && i < count; place += clients[i++]->share)
    ok = msdag_runner_get (runner, place, clients[i]->results, clients[i]->share, error);
  if (ok && end_batch (server, stream, clients, count, error))
    return TRUE;
  server->is_worth_keeping = FALSE;
  /* The clients are about to free the memory that its copies use. */
  msdag_stream_finish (stream, NULL);
  return FALSE;
}

/* One client's input may be what the model fails on, and must not stop the others. */
static void
launch_batch (Server *server)
{
  MsdagModelClient **clients = (MsdagModelClient **) server->batch->pdata;
  MsdagDevice *device = msdag_runner_pool_get_device (server->pool);
  const guint count = server->batch->len;

  msdag_device_enter (device);
  if (count == 1 || !launch (server, clients, count, NULL))
    for (guint i = 0; i < count; i++)
      launch (server, &clients[i], 1, &clients[i]->error);
  msdag_device_leave (device);
}

/* From here on the lock is held, unless a function says that it lets go. */

static guint
count_most_items (Server *server)
{
  return msdag_runner_get_size (msdag_runner_pool_pick (server->pool, G_MAXINT64));
}

static void
sleep_unlocked (Server *server, MsdagEvent *event)
{
  g_mutex_unlock (&server->lock);
  /* A fault on the device also fails the launch that follows. */
  msdag_event_sleep (event, NULL);
  g_mutex_lock (&server->lock);
}

/* A batch gathers for as long as the one before it runs. If it is large already, it goes behind
 * that one, so that the GPU does not stand idle while the host wakes up. */
static void
wait_for_turn (Server *server)
{
  sleep_unlocked (server, server->ends[1]);
  if (4 * server->queued_items < 3 * (gint64) count_most_items (server))
    sleep_unlocked (server, server->ends[0]);
}

static void
take_batch (Server *server)
{
  g_ptr_array_set_size (server->batch, 0);
  for (guint room = count_most_items (server); room > 0 && server->queue.length > 0;) {
    MsdagModelClient *client = g_queue_pop_head (&server->queue);

    client->share = (guint) MIN (client->count, room);
    room -= client->share;
    server->queued_items -= client->share;
    g_ptr_array_add (server->batch, client);
  }
}

/* What is left of a long request goes to the back, so that it holds up no other. */
static void
settle (Server *server, MsdagModelClient *client)
{
  client->count -= client->share;
  client->items += client->share * server->fitting->input_bytes;
  client->results += client->share * server->fitting->result_bytes;
  if (client->error != NULL) {
    server->queued_items -= client->count;
    client->count = 0;
  }
  if (client->count > 0)
    g_queue_push_tail (&server->queue, client);
  else
    g_cond_signal (&client->woken);
}

/* Launches one batch, and lets go of the lock meanwhile. */
static void
lead (Server *server, gboolean at_once)
{
  server->has_leader = TRUE;
  if (!at_once && server->backend == MSDAG_BACKEND_CUDA)
    wait_for_turn (server);
  take_batch (server);
  g_mutex_unlock (&server->lock);
  launch_batch (server);
  g_mutex_lock (&server->lock);
  for (guint i = 0; i < server->batch->len; i++)
    settle (server, g_ptr_array_index (server->batch, i));
  server->has_leader = FALSE;
}

/* An element that has a GPU's model to itself can delay no other, so it need not wait for its
 * input. Its streams then keep the order, and the host runs ahead as for any other kernel. */
static gboolean
is_alone (Server *server, const MsdagDevice *device)
{
  const gint64 now = g_get_monotonic_time ();

  if (server->last_device != NULL && server->last_device != device)
    server->shared_until = now + SHARED_TIME;
  server->last_device = device;
  return server->backend == MSDAG_BACKEND_CUDA && now >= server->shared_until;
}

/* Takes the lock itself. */
static gboolean
serve (MsdagModelClient *client, GError **error)
{
  Server *server = client->server;

  g_mutex_lock (&server->lock);
  client->is_early = is_alone (server, client->stream->device);
  g_mutex_unlock (&server->lock);
  if (!msdag_stream_record (client->stream, client->ready, error) ||
      (!client->is_early && !msdag_event_sleep (client->ready, error)))
    return FALSE;

  g_mutex_lock (&server->lock);
  g_queue_push_tail (&server->queue, client);
  server->queued_items += client->count;
  while (client->count > 0) {
    if (server->has_leader)
      g_cond_wait (&client->woken, &server->lock);
    else
      lead (server, client->is_early);
  }
  if (!server->has_leader && server->queue.length > 0)
    g_cond_signal (&((MsdagModelClient *) g_queue_peek_head (&server->queue))->woken);
  g_mutex_unlock (&server->lock);

  if (client->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&client->error));
  return FALSE;
}

gboolean
msdag_model_client_run (MsdagModelClient *client, MsdagStream *stream, const guint8 *items,
    guint8 *results, gint64 count, GError **error)
{
  gboolean ok;

  client->stream = stream;
  client->items = items;
  client->results = results;
  client->count = count;
  msdag_device_enter (stream->device);
  MSDAG_OBSERVE (ok = serve (client, error), stream->device, stream, MSDAG_WORK_KERNEL, "infer");
  return msdag_device_end (stream->device, ok);
}
