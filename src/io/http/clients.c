/* libevent 2.1 limits neither the number of connections nor the time that a whole request takes, so
 * each connection is followed here from its start. */
#include <stdlib.h>

#include "io/http/server.h"

enum { MOST_WRITE_BYTES = 1 << 20, CROWD = 24 };

static const struct timeval idle_time = {PX_IDLE_SECONDS, 0};

static void count_input(struct evbuffer *input, const struct evbuffer_cb_info *change,
                        void *context) {
    PxClient *client = context;
    (void)input;
    /* evhttp refuses long headers itself, but keeps whatever follows them. */
    client->received_bytes += change->n_added;
    if (client->received_bytes > (size_t)2 * PX_MOST_REQUEST_BYTES)
        event_active(client->deadline, EV_READ, 0);
}

static void free_client(PxClient *client) {
    PxServer *server = client->server;
    PxClient **link = &server->clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    server->client_count--;
    (void)evbuffer_remove_cb(bufferevent_get_input(client->socket), count_input, client);
    (void)bufferevent_decref(client->socket);
    event_free(client->deadline);
    free(client);
}

static void forget(struct evhttp_connection *connection, void *context) {
    PxClient *client = context;
    PxServer *server = client->server;
    (void)connection;
    /* A connection that breaks leaves its unanswered request to us. */
    if (client->request && !evhttp_request_get_connection(client->request))
        evhttp_request_free(client->request);
    free_client(client);
    px_viewers_count(server);
    if (!server->ending) /* evhttp_free frees the listener first */
        (void)evconnlistener_enable(server->listener);
}

/* evhttp has no callback for a connection, but makes it the context of the socket's. */
static void adopt(PxClient *client) {
    void *connection = NULL;
    bufferevent_getcb(client->socket, NULL, NULL, NULL, &connection);
    if (!connection) { /* evhttp ran out of memory */
        forget(NULL, client);
        return;
    }
    client->connection = connection;
    client->state = PX_CLIENT_ASKING;
    evhttp_connection_set_closecb(connection, forget, client);
    px_client_set_deadline(client);
}

static void meet_deadline(evutil_socket_t fd, short what, void *context) {
    PxClient *client = context;
    (void)fd;
    if (client->state == PX_CLIENT_NEW)
        adopt(client);
    else if (client->state == PX_CLIENT_AWAITS_SNAPSHOT && what == EV_TIMEOUT)
        px_refuse(client, HTTP_SERVUNAVAIL, "No frame came.");
    else
        evhttp_connection_free(client->connection);
}

void px_client_set_deadline(PxClient *client) {
    /* One that has given up on a snapshot looks like one that has only closed its sending side, and
     * is kept too. While no frames come, those must not hold every connection for long. */
    uint32_t watching = client->server->viewer_count;
    for (const PxClient *each = client->server->clients; each; each = each->next)
        watching += each->state == PX_CLIENT_AWAITS_SNAPSHOT;
    const bool crowds = client->state == PX_CLIENT_AWAITS_SNAPSHOT && watching > CROWD;
    (void)event_add(client->deadline, &(struct timeval){crowds ? 1 : PX_IDLE_SECONDS, 0});
}

struct bufferevent *px_client_accept(struct event_base *base, void *context) {
    PxServer *server = context;
    PxClient *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->deadline = evtimer_new(base, meet_deadline, client);
    if (client->deadline)
        client->socket = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!client->socket) {
        if (client->deadline)
            event_free(client->deadline);
        free(client);
        return NULL;
    }
    client->server = server;
    client->next = server->clients;
    server->clients = client;
    bufferevent_incref(client->socket);
    (void)bufferevent_set_max_single_write(client->socket, MOST_WRITE_BYTES);
    (void)evbuffer_add_cb(bufferevent_get_input(client->socket), count_input, client);
    event_active(client->deadline, EV_TIMEOUT, 0); /* it runs before any byte is read */
    /* Later ones wait in the kernel's queue. */
    if (++server->client_count >= PX_MOST_CLIENTS)
        (void)evconnlistener_disable(server->listener);
    return client->socket;
}

/* evhttp would keep some connections, such as one that asked for CONNECT. */
static void hang_up(struct evhttp_request *request, void *context) {
    PxClient *client = context;
    (void)request;
    event_active(client->deadline, EV_WRITE, 0);
}

PxClient *px_client_take_request(PxServer *server, struct evhttp_request *request) {
    PxClient *client = server->clients;
    while (client && client->connection != evhttp_request_get_connection(request))
        client = client->next;
    if (!client)
        return NULL;
    client->request = request;
    evhttp_request_set_on_complete_cb(request, hang_up, client);
    /* Without this, evhttp would offer an HTTP/1.0 client to keep the connection. */
    (void)evhttp_remove_header(evhttp_request_get_input_headers(request), "Connection");
    px_add_header(request, "Connection", "close");
    /* From here on, its time runs only while it takes nothing of what is being sent. */
    (void)event_del(client->deadline);
    (void)bufferevent_disable(client->socket, EV_READ);
    (void)bufferevent_set_timeouts(client->socket, NULL, &idle_time);
    return client;
}

void px_clients_free(PxServer *server) {
    for (PxClient *client = server->clients, *next; client; client = next) {
        next = client->next;
        free_client(client);
    }
}
