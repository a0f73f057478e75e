#include "io/http/server.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "io/http/http.h"

enum {
    STACK_BYTES = 256 << 10,
    /* Left alone, the kernel would hold megabytes for a slow viewer, who would see the past. */
    SOCKET_BUFFER_BYTES = 128 << 10,
    LAST_FRAME_US = 250000 /* for viewers to take the last frame */
};

static pxl_status hand_over(PxWriter *writer, const pxl_packet *packet) {
    PxServer *server = (PxServer *)writer;
    const pxl_frame *frame = &packet->frame;
    PxServedJpeg *jpeg = malloc(sizeof *jpeg + packet->jpeg_bytes);
    if (!jpeg)
        return px_out_of_memory();
    *jpeg = (PxServedJpeg){
        .references = 1,
        .number = ++server->frames,
        .sequence = frame->sequence,
        .wall_clock_ns = frame->wall_clock_ns ? frame->wall_clock_ns : px_wall_clock_ns(),
        .width = frame->desc.width,
        .height = frame->desc.height,
        .bytes = packet->jpeg_bytes,
    };
    memcpy(jpeg->data, packet->jpeg, packet->jpeg_bytes);
    free(atomic_exchange(&server->handed, jpeg));
    (void)eventfd_write(server->wake_fd, 1);
    return PXL_OK;
}

static void take_over(evutil_socket_t fd, short what, void *context) {
    PxServer *server = context;
    (void)what;
    eventfd_t wakes;
    (void)eventfd_read(fd, &wakes);
    server->ending = server->closed;
    if (server->ending)
        (void)event_base_loopexit(server->base, &(struct timeval){0, LAST_FRAME_US});
    px_viewers_serve(server, atomic_exchange(&server->handed, NULL));
}

/* The thread blocks all signals, so a viewer that leaves raises no SIGPIPE. */
static void *serve(void *base) {
    (void)event_base_dispatch(base);
    return NULL;
}

static void destroy(PxServer *server) {
    if (server->http)
        evhttp_free(server->http);
    px_clients_free(server);
    if (server->wake)
        event_free(server->wake);
    if (server->base)
        event_base_free(server->base);
    if (server->wake_fd >= 0)
        (void)close(server->wake_fd);
    px_served_jpeg_release(server->latest);
    free(server->handed);
    px_sink_set_watched(server->sink, true); /* a frame makes the sink open it again */
    free(server);
}

static pxl_status close_server(PxWriter *writer, bool complete) {
    PxServer *server = (PxServer *)writer;
    (void)complete;
    server->closed = true;
    (void)eventfd_write(server->wake_fd, 1);
    pthread_join(server->thread, NULL);
    destroy(server);
    return PXL_OK;
}

static void accept_again(evutil_socket_t fd, short what, void *listener) {
    (void)fd, (void)what;
    (void)evconnlistener_enable(listener);
}

/* When descriptors or memory have run out, trying again at once would only spin. */
static void pause_accepting(struct evconnlistener *listener, void *unused) {
    (void)unused;
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, accept_again, listener,
                        &(struct timeval){1, 0}) == 0)
        (void)evconnlistener_disable(listener);
}

static pxl_status fail_to_listen(int error) {
    if (error == EADDRINUSE)
        return px_fail(PXL_ERROR_IO,
                       "the port is in use; stop what listens there, or choose another");
    if (error == EADDRNOTAVAIL)
        return px_fail(PXL_ERROR_IO, "this machine has no such address; 'ip address' lists them");
    return px_fail(PXL_ERROR_IO, "cannot listen there: %s%s", strerror(error),
                   error == EACCES ? "; choose a port above 1023" : "");
}

static pxl_status listen_at(PxServer *server, PxAddress address) {
    socklen_t bytes = sizeof address;
    server->listener = evconnlistener_new_bind(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        -1, &address.any, (int)bytes);
    if (!server->listener)
        return fail_to_listen(errno);
    if (!evhttp_bind_listener(server->http, server->listener)) {
        evconnlistener_free(server->listener);
        return px_out_of_memory();
    }
    evconnlistener_set_error_cb(server->listener, pause_accepting);
    /* Connections inherit these. */
    const int fd = evconnlistener_get_fd(server->listener);
    (void)setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    (void)getsockname(fd, &address.any, &bytes); /* for port 0 */
    px_address_format(&address, server->url);
    return PXL_OK;
}

static pxl_status start(PxServer *server, PxAddress address) {
    server->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->wake_fd < 0 || !(server->base = event_base_new()))
        return fail_to_listen(errno);
    server->http = evhttp_new(server->base);
    server->wake =
        event_new(server->base, server->wake_fd, EV_READ | EV_PERSIST, take_over, server);
    if (!server->http || !server->wake || event_add(server->wake, NULL) != 0)
        return px_out_of_memory();
    evhttp_set_max_headers_size(server->http, PX_MOST_REQUEST_BYTES);
    evhttp_set_timeout(server->http, PX_IDLE_SECONDS);
    evhttp_set_max_body_size(server->http, 0);
    evhttp_set_allowed_methods(server->http, UINT16_MAX); /* so that we refuse them, with Allow */
    evhttp_set_bevcb(server->http, px_client_accept, server);
    evhttp_set_gencb(server->http, px_answer_request, server);
    PX_TRY(listen_at(server, address));
    px_sink_set_watched(server->sink, false);
    if (!px_thread_start(&server->thread, STACK_BYTES, serve, server->base))
        return px_fail(PXL_ERROR_MEMORY, "cannot start its thread");
    return PXL_OK;
}

static void tell_if_public(const pxl_sink *sink, const PxAddress *address) {
    if (!px_address_is_loopback(address))
        px_sink_note(sink, "anyone who can reach this address can watch, with no password");
}

pxl_status px_http_require(void) {
    return PXL_OK;
}

pxl_status px_http_open(pxl_sink *sink, const char *name, PxWriter **writer) {
    PxAddress address;
    PX_TRY(px_address_parse(name, &address));
    if (px_sink_options(sink)->dry_run) {
        tell_if_public(sink, &address);
        return PXL_OK;
    }
    PxServer *server = calloc(1, sizeof *server);
    if (!server)
        return px_out_of_memory();
    server->writer = (PxWriter){.write = hand_over, .close = close_server, .path = server->url};
    server->sink = sink;
    server->on_loopback = px_address_is_loopback(&address);
    server->started_ns = server->fps_ns = px_now_ns();
    const pxl_status status = start(server, address);
    if (status != PXL_OK) {
        destroy(server);
        return status;
    }
    px_sink_note(sink, "watch at %s", server->url);
    tell_if_public(sink, &address);
    *writer = &server->writer;
    return PXL_OK;
}
