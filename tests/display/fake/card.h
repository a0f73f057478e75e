/* A stand-in KMS card behind open, ioctl, read and close, with the rules of the kernel and imx-drm.
 * Preload it before the stand-in cameras.
 *
 * It answers for all of /dev/dri. FAKE_card0 describes /dev/dri/card0 in words, key=value:
 *
 *   kind        display (default), render, held or denied
 *   connectors  a letter each: n for nothing connected, c for connected but off, o for on.
 *               Default o. All that are on share the second CRTC, in a mode of 40x20.
 *               The mode that each prefers is 48x24
 *   primary     that plane's FourCCs with commas; default XR24. "hidden" lists no planes
 *   overlay     the same; by default there is none
 *   colour      1 if the planes are set to BT.709 in full range
 *   scattered   1 if no import is contiguous
 *   memory      the most dumb buffers
 *   syncs       how many vertical syncs come; default all
 *   absent      how many opens find nothing connected
 *
 * Each request that changes the screen adds a line to display.log, and its picture, without
 * padding, to shown.raw. A sync comes whenever the program waits for one. The process aborts if a
 * picture changes or is removed between being sent and leaving the screen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *card_word(const char *key, const char *fallback);
uint32_t card_number(const char *key, uint32_t fallback);
void card_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `fd` is the memory file that holds its dumb buffers. */
void card_open(int fd);
void card_close(void);
/* Whether a flip was waiting, and is now done. */
bool card_sync(void);
/* Each gives 0, an error number, or ENOTTY for a request that is not its own. */
int card_query(uint32_t request, void *argument);
int card_change(uint32_t request, void *argument);

enum { CRTC = 10, ENCODER = 20, CONNECTOR = 30, CURSOR = 40, PRIMARY = 42, OVERLAY = 44 };
enum { TYPE = 50, COLOR_ENCODING, COLOR_RANGE, CONSOLE = 99 };

bool card_is_connected(uint32_t connector);
bool card_is_on(uint32_t connector);
