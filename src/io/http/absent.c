/* The live view in a build without libevent. */
#include "io/http/http.h"

pxl_status px_http_require(void) {
    return px_fail(PXL_ERROR_USAGE, "this build cannot serve a URL; build with -DPIXLANE_HTTP=ON");
}

pxl_status px_http_open(pxl_sink *sink, const char *name, PxWriter **writer) {
    (void)sink, (void)name, (void)writer;
    return px_http_require();
}
