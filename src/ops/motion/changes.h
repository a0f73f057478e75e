/* A pixel of a changes node is a run of luma samples. Its inputs are the luma and the previous
 * frame's; its outputs are the luma again, as the next frame's state, and a byte that counts the
 * samples that changed. Its table holds each column's threshold: 255, which no difference exceeds,
 * for the columns of a last run that lie past the frame. */
#pragma once

enum { PX_RUN = 64 };
