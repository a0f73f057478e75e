/* The live view as a sink of the caller's, with no job. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

static int ask(const pxl_sink *sink, const char *request) {
    const long port = strtol(strrchr(pxl_sink_path(sink), ':') + 1, NULL, 10);
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_ge(fd, 0);
    ck_assert_int_eq(connect(fd, (const struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(write(fd, request, strlen(request)), (ssize_t)strlen(request));
    return fd;
}

/* Reads until the bytes hold `awaited`. */
static void receive(int fd, const char *awaited) {
    char data[4096];
    for (size_t bytes = 0; !memmem(data, bytes, awaited, strlen(awaited));) {
        const ssize_t got = read(fd, data + bytes, sizeof data - bytes);
        ck_assert_int_gt(got, 0);
        bytes += (size_t)got;
    }
}

START_TEST(a_sink_serves_frames_while_it_is_watched) {
    pxl_sink *sink = NULL, *second = NULL;
    ck_assert_int_eq(pxl_sink_open("http://127.0.0.1:0", NULL, &sink), PXL_OK);
    ck_assert_int_eq(pxl_sink_open(pxl_sink_path(sink), NULL, &second), PXL_ERROR_IO);
    ck_assert_ptr_nonnull(strstr(pxl_reason(), "in use"));

    uint8_t pixels[64] = {0};
    pxl_frame frame = {.desc = {PXL_FORMAT_GRAY, 8, 8}, .data = {pixels}, .stride = {8}};
    ck_assert_int_eq(pxl_sink_write(sink, &frame), PXL_OK);
    const int viewer = ask(sink, "GET /stream HTTP/1.0\r\n\r\n");
    receive(viewer, "\r\n\r\n");
    frame.sequence = 7;
    frame.wall_clock_ns = INT64_C(5000000000012345678);
    ck_assert_int_eq(pxl_sink_write(sink, &frame), PXL_OK);
    receive(viewer, "X-Sequence: 7\r\nX-Timestamp: 5000000000.012345\r\n\r\n\xFF\xD8");
    const int status = ask(sink, "GET /status HTTP/1.0\r\n\r\n");
    receive(status, "\"frames\": 1, \"sent\": 1");

    /* Closing frees clients in every state. */
    const int others[] = {status, ask(sink, "GET /snapshot HTTP/1.1\r\n\r\n"), ask(sink, "GET /")};
    ck_assert_int_eq(pxl_sink_close(sink), PXL_OK);
    receive(viewer, "--\r\n");
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        close(others[i]);
    close(viewer);
}
END_TEST

SUITE(a_sink_serves_frames_while_it_is_watched)
