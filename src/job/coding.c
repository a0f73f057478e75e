#include "job/coding.h"

/* With no `pixels`, the JPEG is only checked. `outputs` are those that it is done for. */
static void run_decoder(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs,
                        pxl_frame *pixels) {
    PxFrameOutput *own = &frame->outputs[px_set_first(outputs)];
    pxl_status status = own->decoder ? PXL_OK : pxl_decoder_create(&own->decoder);
    if (status != PXL_OK)
        status = px_fail_in(status, frame->packet.name);
    else if (pixels)
        status = pxl_decoder_run(own->decoder, &frame->packet, &own->request, pixels);
    else
        status = pxl_decoder_check(own->decoder, &frame->packet);
    const bool damaged = status == PXL_ERROR_DATA && own->decoder;
    if (damaged && pxl_source_reject(setup->source, &frame->packet) == PXL_OK)
        frame->state = PX_FRAME_DROPPED;
    else if (!damaged && !(outputs & ~setup->optional))
        px_frame_check_step(frame, setup, outputs, status);
    else if (status != PXL_OK)
        px_frame_fail(frame, own->decoder ? PX_FRAME_BAD_INPUT : PX_FRAME_FAILED, status);
}

/* `decoded` are the earlier outputs that have pixels. */
static void decode_for(PxFrame *frame, const PxSetup *setup, uint32_t output, PxOutputSet decoded) {
    PxFrameOutput *own = &frame->outputs[output];
    for (uint32_t i = 0; i < output; i++) {
        if (px_set_has(decoded, i) && px_same_decode(&frame->outputs[i].request, &own->request)) {
            own->input = frame->outputs[i].input;
            return;
        }
    }
    run_decoder(frame, setup, 1U << output, &own->input);
}

void px_frame_decode(PxFrame *frame, const PxSetup *setup, bool always) {
    const pxl_packet *packet = &frame->packet;
    PxOutputSet decoded = 0;
    for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (!px_set_has(frame->due, i))
            continue;
        const bool forwarded = px_set_has(frame->forwarded, i);
        own->input = packet->frame;
        if (packet->jpeg && (always || !forwarded)) {
            decode_for(frame, setup, i, decoded);
            decoded |= frame->due & 1U << i;
        }
        if (forwarded) {
            own->pixels = own->input;
            own->mapping = (pxl_mapping){.xx = 1, .yy = 1};
        }
    }
    if (frame->state == PX_FRAME_GOOD && packet->jpeg && frame->due && !decoded)
        run_decoder(frame, setup, frame->due, NULL);
}

static pxl_status encode_for(PxFrameOutput *own, const PxOutput *output) {
    pxl_packet *packet = &own->packet;
    packet->frame = own->pixels;
    packet->jpeg = NULL;
    packet->jpeg_bytes = 0;
    const PxGeometry *geometry = px_block_geometry(own->block);
    if ((geometry ? px_geometry_without_warps(geometry) : own->mapping).xx ==
        0) /* a quarter turn */
        packet->aspect = (pxl_ratio){packet->aspect.denominator, packet->aspect.numerator};
    /* An optional output encodes on its own thread, and only the frames that it writes. */
    if (!output->info.takes_jpeg || (output->options.optional && !output->options.sink.dry_run))
        return PXL_OK;
    if (!own->encoder)
        PX_TRY(pxl_encoder_create(output->info.quality, &own->encoder));
    return pxl_encoder_run(own->encoder, &own->pixels, packet);
}

void px_frame_encode(PxFrame *frame, const PxSetup *setup) {
    for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (!px_set_has(frame->due, i))
            continue;
        if (setup->options.hashes)
            own->hash = pxl_frame_hash(&own->pixels);
        own->packet = frame->packet;
        own->packet.rate = own->rate;
        if (px_set_has(frame->triggered & ~frame->forwarded, i))
            px_frame_check_step(frame, setup, 1U << i, encode_for(own, &setup->outputs[i]));
    }
}
