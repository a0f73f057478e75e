#include "job/size_check.h"

#include <stdio.h>

#include "image/desc.h"
#include "io/path.h"
#include "io/read/inputs.h"

void px_size_check_free(PxSizeCheck *check) {
    pxl_decoder_destroy(check->decoder);
}

/* Whether a frame like this would end a job that took the one before it. */
static bool would_end_job(const PxSizeCheck *check, const pxl_desc *stored) {
    for (uint32_t i = 0; i < check->setup->output_count; i++) {
        pxl_desc before, now;
        if (!px_set_has(check->setup->optional, i) &&
            px_stages_result(check->stages, check->setup, i, &check->stored, &before) &&
            (!px_stages_result(check->stages, check->setup, i, stored, &now) ||
             (check->setup->outputs[i].info.uniform && !px_desc_same_size(&before, &now))))
            return true;
    }
    return false;
}

/* A header that claims too many pixels has too short a scan for them. That is found here, before
 * anything is planned or allocated for the size. */
static bool scan_is_damaged(PxSizeCheck *check, const pxl_packet *packet) {
    if (!check->decoder && pxl_decoder_create(&check->decoder) != PXL_OK)
        return false;
    const pxl_status status = pxl_decoder_check(check->decoder, packet);
    /* Even checking a progressive JPEG takes memory for the size that it claims. */
    const pxl_desc *stored = &packet->frame.desc;
    return status == PXL_ERROR_DATA ||
           (status == PXL_ERROR_MEMORY && packet->name == check->input &&
            (uint64_t)stored->width * stored->height >
                2 * (uint64_t)check->stored.width * check->stored.height);
}

/* A frame that is too small decodes well, so only the next one can tell. If that would end the job
 * too, the change is real. */
static bool holds_back(PxSizeCheck *check, const pxl_packet *packet) {
    const pxl_desc *stored = &packet->frame.desc;
    if (packet->name != check->input || !would_end_job(check, stored))
        return false;
    check->has_doubt = !check->has_doubt;
    (void)snprintf(
        check->doubt, sizeof check->doubt,
        "%.800s: a frame says that it is %ux%u among others of %ux%u, so its header is damaged",
        px_input_title(packet->name), stored->width, stored->height, check->stored.width,
        check->stored.height);
    return check->has_doubt;
}

static bool lets_through(PxSizeCheck *check, const pxl_packet *packet) {
    if (!packet->jpeg || packet->lone ||
        (packet->name == check->input && px_desc_same_size(&packet->frame.desc, &check->stored)))
        return true;
    if (scan_is_damaged(check, packet)) {
        (void)pxl_source_reject(check->setup->source, packet);
        return false;
    }
    if (holds_back(check, packet))
        return false;
    check->input = packet->name;
    check->stored = packet->frame.desc;
    return true;
}

pxl_status px_next_checked(PxSizeCheck *check, pxl_packet *packet) {
    pxl_source *source = check->setup->source;
    pxl_status status = PXL_OK;
    while ((status = pxl_source_next(source, packet)) == PXL_OK && !lets_through(check, packet))
        pxl_source_release(source, packet);
    if (check->has_doubt)
        px_source_count_as_damaged(source, check->doubt);
    check->has_doubt = false;
    return status;
}
