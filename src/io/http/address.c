#include "io/http/address.h"

#include <arpa/inet.h>
#include <event2/http.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/status.h"

enum { DEFAULT_PORT = 80 };

static bool parse_host(const char *host, uint16_t port, PxAddress *address) {
    memset(address, 0, sizeof *address);
    const size_t length = strlen(host);
    if (host[0] == '[' && host[length - 1] == ']' && length - 2 < INET6_ADDRSTRLEN) {
        char bare[INET6_ADDRSTRLEN] = "";
        memcpy(bare, host + 1, length - 2);
        address->v6.sin6_family = AF_INET6;
        address->v6.sin6_port = htons(port);
        return inet_pton(AF_INET6, bare, &address->v6.sin6_addr) == 1;
    }
    address->v4.sin_family = AF_INET;
    address->v4.sin_port = htons(port);
    if (length == 0 || px_same_name(host, "localhost"))
        host = "127.0.0.1";
    return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
}

static pxl_status read_uri(const struct evhttp_uri *uri, PxAddress *address) {
    const char *host = uri ? evhttp_uri_get_host(uri) : NULL;
    if (!host)
        return px_fail(PXL_ERROR_USAGE, "write it as http://:8080, http://192.168.1.5:8080 or "
                                        "http://[::1]:8080, with a port up to 65535");
    if (evhttp_uri_get_userinfo(uri))
        return px_fail(PXL_ERROR_USAGE, "the live view has no log-in; use a reverse proxy");
    if (strlen(evhttp_uri_get_path(uri)) > 1 || evhttp_uri_get_query(uri) ||
        evhttp_uri_get_fragment(uri))
        return px_fail(PXL_ERROR_USAGE, "end it after the port; the paths are /, /stream, "
                                        "/snapshot and /status");
    const int port = evhttp_uri_get_port(uri);
    if (!parse_host(host, port < 0 ? DEFAULT_PORT : (uint16_t)port, address))
        return px_fail(PXL_ERROR_USAGE,
                       "'%s' is no IP address; write http://:8080 for this machine alone, or "
                       "http://0.0.0.0:8080 for all its networks",
                       host);
    return PXL_OK;
}

pxl_status px_address_parse(const char *url, PxAddress *address) {
    struct evhttp_uri *uri = evhttp_uri_parse(url);
    const pxl_status status = read_uri(uri, address);
    if (uri)
        evhttp_uri_free(uri);
    return status;
}

void px_address_format(const PxAddress *address, char url[PX_URL_BYTES]) {
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET6)
        (void)snprintf(url, PX_URL_BYTES, "http://[%s]:%u/",
                       inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                       ntohs(address->v6.sin6_port));
    else
        (void)snprintf(url, PX_URL_BYTES, "http://%s:%u/",
                       inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                       ntohs(address->v4.sin_port));
}

bool px_address_is_loopback(const PxAddress *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

bool px_host_is_loopback(const char *host) {
    PxAddress address;
    return parse_host(host, 0, &address) && px_address_is_loopback(&address);
}
