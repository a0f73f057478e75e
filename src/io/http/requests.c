/* No answer holds any text of the user's or of the request's, so nothing needs escaping. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "io/http/server.h"

enum { HTTP_FORBIDDEN_HOST = 403 };

static const uint8_t page[] = {
#include "page.inc"
};

void px_add_header(struct evhttp_request *request, const char *name, const char *value) {
    (void)evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static bool is_head(const struct evhttp_request *request) {
    return evhttp_request_get_command(request) == EVHTTP_REQ_HEAD;
}

void px_answer(PxClient *client, int code, const char *type) {
    struct evhttp_request *request = client->request;
    client->request = NULL;
    client->state = PX_CLIENT_ANSWERED;
    (void)event_del(client->deadline);
    if (is_head(request)) /* evhttp would send the body */
        (void)evbuffer_drain(evhttp_request_get_output_buffer(request), SIZE_MAX);
    px_add_header(request, "Content-Type", type);
    evhttp_send_reply(request, code, NULL, NULL);
    px_viewers_count(client->server);
}

void px_refuse(PxClient *client, int code, const char *why) {
    (void)evbuffer_add_printf(evhttp_request_get_output_buffer(client->request), "%s\n", why);
    px_answer(client, code, "text/plain");
}

static void send_page(PxClient *client) {
    px_add_header(client->request, "Content-Security-Policy",
                  "default-src 'self' 'unsafe-inline' blob: data:");
    (void)evbuffer_add(evhttp_request_get_output_buffer(client->request), page, sizeof page);
    px_answer(client, HTTP_OK, "text/html; charset=utf-8");
}

static void measure_rate(PxServer *server, uint64_t frames, int64_t now) {
    if (now - server->fps_ns < PX_NS_PER_SECOND)
        return;
    server->fps = (double)(frames - server->fps_frames) * 1e9 / (double)(now - server->fps_ns);
    server->fps_ns = now;
    server->fps_frames = frames;
}

static void send_status(PxClient *client) {
    PxServer *server = client->server;
    const PxJobNews *news = px_sink_owner(server->sink)->news;
    pxl_source_info source = {.frames = server->frames};
    pxl_source_get_info(px_sink_owner(server->sink)->source, &source);
    const int64_t now = px_now_ns();
    measure_rate(server, source.frames, now);
    /* In tenths, since %f would follow the program's locale. */
    const uint32_t fps = (uint32_t)(server->fps * 10 + 0.5);
    (void)evbuffer_add_printf(
        evhttp_request_get_output_buffer(client->request),
        "{\"uptime_s\": %" PRId64 ", \"frames_in\": %" PRIu64 ", \"dropped\": %" PRIu64
        ", \"fps\": %u.%u, \"camera_lost\": %s, \"motion\": %s, \"viewers\": %u, \"width\": %u, "
        "\"height\": %u, \"frames\": %" PRIu64 ", \"sent\": %" PRIu64 ", \"skipped\": %" PRIu64
        "}\n",
        (now - server->started_ns) / PX_NS_PER_SECOND, source.frames + source.dropped,
        source.dropped, fps / 10, fps % 10, news && news->camera_lost ? "true" : "false",
        news && news->motion ? "true" : "false", server->viewer_count, server->width,
        server->height, (uint64_t)server->frames, server->sent, server->skipped);
    px_answer(client, HTTP_OK, "application/json");
}

static void send_stream(PxClient *client) {
    static const char type[] = "multipart/x-mixed-replace; boundary=frame";
    if (client->server->viewer_count >= PX_MOST_VIEWERS) {
        px_refuse(client, HTTP_SERVUNAVAIL, "There are too many viewers.");
    } else if (is_head(client->request)) {
        px_answer(client, HTTP_OK, type);
    } else {
        px_add_header(client->request, "Content-Type", type);
        px_add_header(client->request, "X-Accel-Buffering", "no"); /* for nginx */
        px_viewer_start_stream(client);
    }
}

static void await_snapshot(PxClient *client) {
    client->state = PX_CLIENT_AWAITS_SNAPSHOT;
    px_client_set_deadline(client);
    px_viewers_count(client->server);
}

void px_answer_request(struct evhttp_request *request, void *context) {
    PxServer *server = context;
    PxClient *client = px_client_take_request(server, request);
    if (!client) {
        evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
        return;
    }
    px_add_header(request, "Cache-Control", "no-store");
    px_add_header(request, "X-Content-Type-Options", "nosniff");
    const char *host = evhttp_request_get_host(request);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    path = path ? path : "";
    /* A web site could point its own name at 127.0.0.1, and its scripts could then watch. */
    if (server->on_loopback && host && !px_host_is_loopback(host)) {
        px_refuse(client, HTTP_FORBIDDEN_HOST, "The Host header must be localhost or 127.0.0.1.");
    } else if (evhttp_request_get_command(request) != EVHTTP_REQ_GET && !is_head(request)) {
        px_add_header(request, "Allow", "GET, HEAD");
        px_refuse(client, HTTP_BADMETHOD, "The live view is read-only.");
    } else if (strcmp(path, "/") == 0) {
        send_page(client);
    } else if (strcmp(path, "/stream") == 0) {
        send_stream(client);
    } else if (strcmp(path, "/snapshot") == 0) {
        await_snapshot(client);
    } else if (strcmp(path, "/status") == 0) {
        send_status(client);
    } else {
        px_refuse(client, HTTP_NOTFOUND, "The paths are /, /stream, /snapshot and /status.");
    }
}
