/* Where the live view listens, and which names lead to this machine alone. No name is looked up. */
#pragma once

#include <netinet/in.h>

#include "pixlane.h"

typedef union PxAddress {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} PxAddress;

enum { PX_URL_BYTES = 64 };

/* Reads http://HOST:PORT. HOST is 1.2.3.4, [::1], or for loopback "localhost" or nothing. */
pxl_status px_address_parse(const char *url, PxAddress *address);
void px_address_format(const PxAddress *address, char url[PX_URL_BYTES]);
bool px_address_is_loopback(const PxAddress *address);
/* `host` is a request's, without its port. */
bool px_host_is_loopback(const char *host);
