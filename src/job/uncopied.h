/* Which outputs get the camera's own frames, so that their devices can read them uncopied. */
#pragma once

#include "job/frame.h"
#include "job/stages.h"

/* Before the first frame: has the camera get more buffers for the outputs that will keep some. */
void px_reserve_for_uncopied(const PxSetup *setup, const PxStages *stages);

/* Whether the output is to get such packets as they are, with no pipeline. If its device could
 * import them and it is not, `reason` says why; otherwise that is NULL. */
bool px_goes_uncopied(const PxSetup *setup, const PxStages *stages, uint32_t output,
                      const pxl_packet *packet, const char **reason);

/* For a dry run: asks the devices whether they take the frame's buffer. */
void px_try_uncopied(const PxSetup *setup, PxFrame *frame);
