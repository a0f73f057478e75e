/* The input is an output's URL, and also a request's host. */
#include <stdlib.h>
#include <string.h>

#include "io/http/address.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    /* A name that someone else could own never passes for this machine. */
    if (px_host_is_loopback(text) && text[0] != '[' && strcasecmp(text, "localhost") != 0 &&
        text[0] != '\0' && (strncmp(text, "127.", 4) != 0 || text[strspn(text, "0123456789.")]))
        abort();

    PxAddress address, again;
    if (px_address_parse(text, &address) == PXL_OK) {
        char url[PX_URL_BYTES];
        px_address_format(&address, url);
        if (px_address_parse(url, &again) != PXL_OK ||
            again.any.sa_family != address.any.sa_family ||
            memcmp(&again.v6, &address.v6, sizeof again.v6) != 0)
            abort();
        /* The page's own address must pass as its host. */
        *strrchr(url, ':') = '\0';
        if (px_host_is_loopback(url + strlen("http://")) != px_address_is_loopback(&address))
            abort();
    }
    free(text);
    return 0;
}
