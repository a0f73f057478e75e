/* A viewer has one JPEG on its way at most, by reference. When that has gone it gets the newest, so
 * a slow one skips frames and holds nobody up. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "io/http/server.h"

void px_served_jpeg_release(PxServedJpeg *jpeg) {
    if (jpeg && --jpeg->references == 0)
        free(jpeg);
}

static void release_sent(const void *data, size_t bytes, void *jpeg) {
    (void)data, (void)bytes;
    px_served_jpeg_release(jpeg);
}

static bool add_jpeg(struct evbuffer *body, PxServedJpeg *jpeg) {
    if (evbuffer_add_reference(body, jpeg->data, jpeg->bytes, release_sent, jpeg) != 0)
        return false;
    jpeg->references++;
    return true;
}

/* The values of a JPEG's X-Sequence and X-Timestamp headers. */
typedef struct Labels {
    char sequence[24], timestamp[32];
} Labels;

static Labels label(const PxServedJpeg *jpeg) {
    Labels labels;
    (void)snprintf(labels.sequence, sizeof labels.sequence, "%" PRIu64, jpeg->sequence);
    (void)snprintf(labels.timestamp, sizeof labels.timestamp, "%" PRId64 ".%06d",
                   jpeg->wall_clock_ns / PX_NS_PER_SECOND,
                   (int)(jpeg->wall_clock_ns % PX_NS_PER_SECOND / 1000));
    return labels;
}

static void send_snapshot(PxClient *client, PxServedJpeg *jpeg) {
    if (!add_jpeg(evhttp_request_get_output_buffer(client->request), jpeg))
        return;
    const Labels labels = label(jpeg);
    px_add_header(client->request, "X-Sequence", labels.sequence);
    px_add_header(client->request, "X-Timestamp", labels.timestamp);
    px_answer(client, HTTP_OK, "image/jpeg");
}

static void go_on(struct evhttp_connection *connection, void *context);

/* The boundary follows each part at once, for readers that know a part's end only by it. */
static void send_part(PxClient *client, PxServedJpeg *jpeg) {
    struct evbuffer *part = evhttp_request_get_output_buffer(client->request);
    const Labels labels = label(jpeg);
    if (evbuffer_add_printf(part,
                            "%s\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n"
                            "X-Sequence: %s\r\nX-Timestamp: %s\r\n\r\n",
                            client->last_number ? "" : PX_BOUNDARY, jpeg->bytes, labels.sequence,
                            labels.timestamp) < 0 ||
        !add_jpeg(part, jpeg) || evbuffer_add_printf(part, "\r\n" PX_BOUNDARY) < 0) {
        (void)evbuffer_drain(part, SIZE_MAX);
        return;
    }
    client->server->sent++;
    if (client->last_number)
        client->server->skipped += jpeg->number - client->last_number - 1;
    client->last_number = jpeg->number;
    client->state = PX_CLIENT_TAKES_FRAME;
    evhttp_send_reply_chunk_with_cb(client->request, part, go_on, client);
}

/* The client may be freed at once. */
static void end_stream(PxClient *client) {
    struct evhttp_request *request = client->request;
    struct evbuffer *ending = evhttp_request_get_output_buffer(request);
    client->request = NULL;
    client->state = PX_CLIENT_ANSWERED;
    (void)evbuffer_add_printf(ending, "%s--\r\n", client->last_number ? "" : PX_BOUNDARY);
    evhttp_send_reply_chunk(request, ending);
    evhttp_send_reply_end(request);
}

static void serve_viewer(PxClient *client) {
    PxServer *server = client->server;
    if (server->latest && server->latest->number != client->last_number)
        send_part(client, server->latest);
    else if (server->ending)
        end_stream(client);
}

static void go_on(struct evhttp_connection *connection, void *context) {
    PxClient *client = context;
    (void)connection;
    client->state = PX_CLIENT_AWAITS_FRAME;
    serve_viewer(client);
}

void px_viewer_start_stream(PxClient *client) {
    client->state = PX_CLIENT_AWAITS_FRAME;
    evhttp_send_reply_start(client->request, HTTP_OK, NULL);
    (void)bufferevent_enable(client->socket, EV_READ); /* only to see it leave */
    px_viewers_count(client->server);
    serve_viewer(client);
}

void px_viewers_serve(PxServer *server, PxServedJpeg *jpeg) {
    if (jpeg) {
        px_served_jpeg_release(server->latest);
        server->latest = jpeg;
        server->width = jpeg->width;
        server->height = jpeg->height;
    }
    for (PxClient *client = server->clients, *next; client; client = next) {
        next = client->next;
        if (client->state == PX_CLIENT_AWAITS_FRAME)
            serve_viewer(client);
        else if (client->state == PX_CLIENT_AWAITS_SNAPSHOT && jpeg)
            send_snapshot(client, jpeg);
    }
    px_viewers_count(server);
}

void px_viewers_count(PxServer *server) {
    uint32_t counts[PX_CLIENT_ANSWERED + 1] = {0};
    for (const PxClient *client = server->clients; client; client = client->next)
        counts[client->state]++;
    server->viewer_count = counts[PX_CLIENT_AWAITS_FRAME] + counts[PX_CLIENT_TAKES_FRAME];
    const bool watched = server->viewer_count + counts[PX_CLIENT_AWAITS_SNAPSHOT] > 0;
    px_sink_set_watched(server->sink, watched);
    if (!watched) {
        px_served_jpeg_release(server->latest);
        server->latest = NULL;
    }
    if (server->ending && server->viewer_count + counts[PX_CLIENT_ANSWERED] == 0)
        (void)event_base_loopbreak(server->base);
}
