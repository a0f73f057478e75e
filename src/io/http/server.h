/* What the parts of the live view share. The writer's thread only hands pictures over, and all else
 * happens on the server's, so libevent needs no locks.
 *
 *     server.c     listening, the thread, and the handover
 *     clients.c    connections, and their limits
 *     requests.c   what each path answers
 *     viewers.c    sending pictures to those who wait for them
 */
#pragma once

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <pthread.h>

#include "io/http/address.h"
#include "io/writer.h"

/* The manual states these. */
enum {
    PX_MOST_CLIENTS = 32,
    PX_MOST_VIEWERS = 16, /* which leaves connections for the page and the status */
    PX_MOST_REQUEST_BYTES = 8192,
    PX_IDLE_SECONDS = 10
};

#define PX_BOUNDARY "--frame"

/* A JPEG that all clients send from, and that the last to finish frees. */
typedef struct PxServedJpeg {
    uint32_t references;
    uint64_t number; /* counts the JPEGs that were handed over, from 1 */
    uint64_t sequence;
    int64_t wall_clock_ns;
    uint32_t width, height;
    size_t bytes;
    uint8_t data[];
} PxServedJpeg;

typedef struct PxServer PxServer;

typedef enum PxClientState {
    PX_CLIENT_NEW = 0, /* evhttp has yet to set its connection up */
    PX_CLIENT_ASKING,
    PX_CLIENT_AWAITS_SNAPSHOT,
    PX_CLIENT_AWAITS_FRAME,
    PX_CLIENT_TAKES_FRAME,
    PX_CLIENT_ANSWERED /* the connection closes when the answer has gone */
} PxClientState;

/* One connection, which makes one request. */
typedef struct PxClient {
    PxServer *server;
    struct PxClient *next;
    PxClientState state;
    struct bufferevent *socket;
    struct evhttp_connection *connection;
    struct evhttp_request *request; /* from its arrival until it is answered in full */
    struct event *deadline;
    size_t received_bytes;
    uint64_t last_number; /* of the latest JPEG that it was given, or 0 */
} PxClient;

struct PxServer {
    PxWriter writer;
    pxl_sink *sink;
    char url[PX_URL_BYTES];
    bool on_loopback;
    int64_t started_ns;
    pthread_t thread;

    int wake_fd; /* an eventfd, written after each change of these two */
    PxServedJpeg *_Atomic handed;
    _Atomic bool closed;
    _Atomic uint64_t frames; /* handed over so far */

    /* These belong to the server's thread. */
    struct event_base *base;
    struct event *wake;
    struct evhttp *http;
    struct evconnlistener *listener;
    PxClient *clients;
    uint32_t client_count, viewer_count;
    PxServedJpeg *latest; /* NULL while nobody watches, so that it never grows stale */
    bool ending;
    uint32_t width, height;
    uint64_t sent, skipped;
    /* The input's rate, as measured up to this time and this many frames. */
    double fps;
    int64_t fps_ns;
    uint64_t fps_frames;
};

/* evhttp's callback for a new connection. Its context is the server, as is that for a request. */
struct bufferevent *px_client_accept(struct event_base *base, void *context);
/* The client that made the request, which now waits for its answer; NULL if memory ran out. */
PxClient *px_client_take_request(PxServer *server, struct evhttp_request *request);
/* Starts the time that the client has in its present state. */
void px_client_set_deadline(PxClient *client);
/* After evhttp_free: frees the clients that never got a connection. */
void px_clients_free(PxServer *server);

/* evhttp's callback for a request. */
void px_answer_request(struct evhttp_request *request, void *context);
void px_add_header(struct evhttp_request *request, const char *name, const char *value);
/* Sends what the request's output buffer holds, as the whole answer. */
void px_answer(PxClient *client, int code, const char *type);
void px_refuse(PxClient *client, int code, const char *why);

/* NULL is accepted. */
void px_served_jpeg_release(PxServedJpeg *jpeg);
void px_viewer_start_stream(PxClient *client);
/* Takes the caller's reference to `jpeg`, if there is one, and serves all who wait. */
void px_viewers_serve(PxServer *server, PxServedJpeg *jpeg);
/* After a client has changed its state or left: tells the sink whether frames are wanted. */
void px_viewers_count(PxServer *server);
