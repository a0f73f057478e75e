#include "job/coding.h"

#include "image/aspect.h"
#include "image/desc.h"
#include "io/jpeg/describe.h"
#include "io/path.h"

static void reject_damaged(PxFrame *frame, const PxSetup *setup) {
    if (pxl_source_reject(setup->source, &frame->packet) == PXL_OK)
        frame->state = PX_FRAME_DROPPED;
    else
        px_frame_fail(frame, PX_FRAME_BAD_INPUT, PXL_ERROR_DATA);
}

/* With no `pixels`, the JPEG is only checked. `outputs` are those that it is done for. */
static void run_decoder(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs,
                        const pxl_packet *packet, pxl_frame *pixels) {
    PxFrameOutput *own = &frame->outputs[px_set_first(outputs)];
    pxl_status status = own->decoder ? PXL_OK : pxl_decoder_create(&own->decoder);
    if (status != PXL_OK)
        status = px_fail_in(status, packet->name);
    else if (pixels)
        status = pxl_decoder_run(own->decoder, packet, &own->request, pixels);
    else
        status = pxl_decoder_check(own->decoder, packet);
    if (status == PXL_ERROR_DATA && own->decoder)
        reject_damaged(frame, setup);
    else if (!(outputs & ~setup->optional))
        px_frame_check_step(frame, setup, outputs, status);
    else if (status != PXL_OK)
        px_frame_fail(frame, own->decoder ? PX_FRAME_BAD_INPUT : PX_FRAME_FAILED, status);
}

/* `decoded` are the outputs that have pixels. Luma alone is the first plane of a whole decode. */
static void decode_for(PxFrame *frame, const PxSetup *setup, uint32_t output, PxOutputSet decoded) {
    PxFrameOutput *own = &frame->outputs[output];
    for (uint32_t i = 0; i < setup->output_count; i++) {
        if (px_set_has(decoded, i) && px_decode_serves(&frame->outputs[i].request, &own->request)) {
            own->input = frame->outputs[i].input;
            if (own->request.luma_only)
                own->input.desc.format = PXL_FORMAT_GRAY;
            return;
        }
    }
    run_decoder(frame, setup, 1U << output, &frame->packet, &own->input);
}

/* Returns the outputs that have got pixels. Those that need colour go first. */
static PxOutputSet decode_all(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs) {
    PxOutputSet decoded = 0;
    for (uint32_t luma_only = 0; luma_only <= 1; luma_only++)
        for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++)
            if (px_set_has(outputs, i) && frame->outputs[i].request.luma_only == luma_only) {
                decode_for(frame, setup, i, decoded);
                decoded |= frame->due & 1U << i;
            }
    return decoded;
}

static void move_for(PxFrame *frame, const PxSetup *setup, uint32_t output, bool hashed) {
    PxFrameOutput *own = &frame->outputs[output];
    const pxl_status status =
        px_lossless_run(&own->lossless, &frame->packet, &own->move, &own->moved);
    own->pixels = own->moved.frame;
    if (status == PXL_ERROR_DATA) {
        (void)px_fail_in(status, px_input_title(frame->packet.name));
        reject_damaged(frame, setup);
    } else if (px_frame_check_step(frame, setup, 1U << output, status) && hashed) {
        run_decoder(frame, setup, 1U << output, &own->moved, &own->pixels);
    }
}

/* It is copied, since the packet may go back to the source before the frame is written. */
static void take_metadata(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs) {
    px_metadata_clear(&frame->metadata);
    PxOutputSet holders = 0;
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (setup->outputs[i].info.takes_jpeg || setup->outputs[i].info.type == PXL_SINK_PNG)
            holders |= outputs & 1U << i;
    if (holders)
        px_frame_check_step(frame, setup, holders,
                            px_source_metadata(setup->source, &frame->packet, &frame->metadata));
}

void px_frame_decode(PxFrame *frame, const PxSetup *setup, bool always) {
    if (frame->state != PX_FRAME_GOOD)
        return;
    PxOutputSet moved = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        frame->outputs[i].input = frame->packet.frame;
        if (px_set_has(frame->forwarded, i) && !frame->packet.jpeg) {
            frame->outputs[i].pixels = frame->packet.frame;
            frame->outputs[i].pixels.desc = px_desc_resolve(&frame->packet.frame.desc);
            frame->outputs[i].mapping = (pxl_mapping){.xx = 1, .yy = 1};
        }
        moved |= px_move_is_set(&frame->outputs[i].move) ? 1U << i : 0;
    }
    take_metadata(frame, setup, frame->due & (moved | ~frame->forwarded));
    if (!frame->packet.jpeg || frame->state != PX_FRAME_GOOD)
        return;
    /* A dry run looks at the input's pixels, and a hash is of the result's. */
    const bool hashed = always && !setup->options.dry_run;
    const PxOutputSet undecoded = always ? (hashed ? moved : 0) : frame->forwarded;
    PxOutputSet scanned = decode_all(frame, setup, frame->due & ~undecoded);
    for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (px_set_has(frame->due & moved, i) &&
            (always || setup->outputs[i].options.when == PXL_WHEN_ALWAYS)) {
            move_for(frame, setup, i, hashed);
            scanned |= frame->due & 1U << i;
        } else if (px_set_has(frame->due & moved, i)) {
            own->moved = px_jpeg_describe_moved(&frame->packet, &own->move);
            own->pixels = own->moved.frame;
        } else if (px_set_has(frame->due & frame->forwarded, i)) {
            own->pixels = own->input;
            own->mapping = (pxl_mapping){.xx = 1, .yy = 1};
        }
    }
    if (frame->state == PX_FRAME_GOOD && frame->due && !scanned && !setup->options.no_scan_check)
        run_decoder(frame, setup, frame->due, &frame->packet, NULL);
}

static pxl_status encode_for(PxFrameOutput *own, const PxOutput *output) {
    pxl_packet *packet = &own->packet;
    const uint32_t orientation = packet->frame.desc.orientation;
    packet->frame = own->pixels;
    packet->jpeg = NULL;
    packet->jpeg_bytes = 0;
    const PxGeometry *geometry = px_block_geometry(own->block);
    const pxl_mapping mapping = geometry ? px_geometry_without_warps(geometry) : own->mapping;
    packet->aspect = px_aspect_after(packet->aspect, orientation, &mapping, &own->pixels.desc);
    /* An optional output encodes on its own thread, and only the frames that it writes. A hardware
     * encoder gets its frames from the sink, in order. */
    if (!px_output_encodes_on_cpu(output) ||
        (output->options.optional && !output->options.sink.dry_run))
        return PXL_OK;
    if (!own->encoder)
        PX_TRY(pxl_encoder_create(output->info.quality, &own->encoder));
    return pxl_encoder_run(own->encoder, &own->pixels, packet);
}

/* An output with a trigger moves only the frames that it keeps. Damage that shows this late costs
 * it alone the frame. */
static void move_late(PxFrame *frame, const PxSetup *setup, uint32_t output) {
    PxFrameOutput *own = &frame->outputs[output];
    const pxl_status status =
        px_lossless_run(&own->lossless, &frame->packet, &own->move, &own->moved);
    if (status == PXL_ERROR_DATA) {
        frame->due &= ~(1U << output);
        frame->withheld |= 1U << output;
    } else {
        px_frame_check_step(frame, setup, 1U << output, status);
    }
}

void px_frame_encode(PxFrame *frame, const PxSetup *setup) {
    for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (!px_set_has(frame->due, i))
            continue;
        if (setup->options.hashes)
            own->hash = pxl_frame_hash(&own->pixels);
        if (px_move_is_set(&own->move) && !own->moved.jpeg && px_set_has(frame->kept, i))
            move_late(frame, setup, i);
        own->packet = px_move_is_set(&own->move) ? own->moved : frame->packet;
        own->packet.rate = own->rate;
        if (px_set_has(frame->kept & ~frame->forwarded, i))
            px_frame_check_step(frame, setup, 1U << i, encode_for(own, &setup->outputs[i]));
    }
}
