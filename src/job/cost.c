#include "job/cost.h"

#include "base/pace.h"
#include "job/coding.h"
#include "plan/planner.h"

/* Fitted to libjpeg-turbo's NEON code on photos. A byte is one of the input JPEG's. */
enum {
    CHECK_BYTE = 46,
    DECODE_BYTE = 70,
    ENCODE_BYTE = 45,
    DECODE_SAMPLE = 6, /* at full scale */
    ENCODE_SAMPLE = 14,
    LOSSLESS_READ_SAMPLE = 2,
    LOSSLESS_WRITE_SAMPLE = 7
};

/* For a byte that a kernel reads or writes. Kernels range from a third to over two. */
static const double STAGE_BYTE = 0.75;

static double pixels_of(const pxl_desc *desc) {
    return (double)desc->width * desc->height;
}

static double bytes_of(const pxl_desc *desc) {
    double bytes = 0;
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES; plane++)
        bytes += (double)pxl_plane_row_bytes(desc, plane) * pxl_plane_rows(desc, plane);
    return bytes;
}

/* The part of all frames that an output takes. */
static double share_of(const PxOutput *output, const pxl_packet *packet) {
    const double period_ns = (double)px_period_ns(
        px_ratio_is_known(packet->rate) ? packet->rate : (pxl_ratio){PX_DEFAULT_RATE, 1});
    return period_ns / PX_MAX(period_ns, (double)output->period_ns);
}

/* What a decoder usually gives. At a reduced scale it keeps the chroma of 4:2:0 at full size. */
static pxl_desc decoded_desc(const pxl_desc *stored, const pxl_decode_request *request) {
    pxl_desc desc = *stored;
    if (request->divisor > 1) {
        desc.reduced_from.divisor = request->divisor;
        desc.reduced_from.format = stored->format;
        desc.reduced_from.width = stored->width;
        desc.reduced_from.height = stored->height;
        desc.width = (stored->width + request->divisor - 1) / request->divisor;
        desc.height = (stored->height + request->divisor - 1) / request->divisor;
        desc.format = desc.format == PXL_FORMAT_I420 ? PXL_FORMAT_I444 : desc.format;
    }
    desc.format = request->luma_only ? PXL_FORMAT_GRAY : desc.format;
    return desc;
}

/* Adds an output's stages and its encoding. */
static pxl_status add_pipeline(const PxSetup *setup, const pxl_packet *packet,
                               const PxJobVariant *variant, uint32_t output, PxCost *cost) {
    const pxl_pipeline_options options = px_output_options(setup, output);
    const pxl_desc *stored = &packet->frame.desc;
    const char *stages = variant->ways[output].stages;
    pxl_decode_request *request = &cost->requests[output];
    if (packet->jpeg)
        PX_TRY(pxl_plan_decode(stages, stored, &options, request));
    request->divisor = variant->full_decode ? 1 : PX_MAX(request->divisor, 1U);
    const pxl_desc input = decoded_desc(stored, request);
    PxDraft draft;
    const pxl_status status = px_draft_graph(&draft, stages, PX_WHOLE_CHAIN, &input, &options);
    if (status == PXL_OK) {
        const pxl_desc *result = &draft.graph->output;
        const double share = share_of(&setup->outputs[output], packet);
        cost->stages[output] = share * STAGE_BYTE * (double)px_graph_work(draft.graph);
        cost->whole += cost->stages[output];
        if (px_output_encodes_on_cpu(&setup->outputs[output]))
            cost->whole += share * (ENCODE_SAMPLE * bytes_of(result) +
                                    ENCODE_BYTE * (double)packet->jpeg_bytes * pixels_of(result) /
                                        pixels_of(stored));
    }
    px_draft_free(&draft);
    return status;
}

/* An output pays for the frames that no other has decoded for it. */
static double cost_of_decode(const PxSetup *setup, const pxl_packet *packet,
                             const PxJobVariant *variant, uint32_t output, const PxCost *cost) {
    const pxl_decode_request *request = &cost->requests[output];
    const double share = share_of(&setup->outputs[output], packet);
    double unserved = share;
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (!variant->ways[i].forwarded && px_decode_serves(&cost->requests[i], request) &&
            (i < output || !px_decode_serves(request, &cost->requests[i])))
            unserved = PX_MIN(unserved, share - share_of(&setup->outputs[i], packet));
    const pxl_desc *stored = &packet->frame.desc;
    const double samples = request->luma_only ? pixels_of(stored) : bytes_of(stored);
    return PX_MAX(unserved, 0) *
           (DECODE_BYTE * (double)packet->jpeg_bytes + DECODE_SAMPLE * samples / request->divisor);
}

static double cost_of_move(const pxl_packet *packet, const PxMove *move) {
    const pxl_desc *stored = &packet->frame.desc;
    const double bytes = (double)packet->jpeg_bytes, samples = bytes_of(stored);
    const double kept = (double)move->length[0] * move->length[1] / pixels_of(stored);
    return DECODE_BYTE * bytes + LOSSLESS_READ_SAMPLE * samples +
           kept * (ENCODE_BYTE * bytes + LOSSLESS_WRITE_SAMPLE * samples);
}

pxl_status px_estimate_cost(const PxSetup *setup, const pxl_packet *packet,
                            const PxJobVariant *variant, PxCost *cost) {
    /* Reading a frame moves its bytes once. */
    *cost = (PxCost){packet->jpeg ? (double)packet->jpeg_bytes : bytes_of(&packet->frame.desc)};
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (!variant->ways[i].forwarded)
            PX_TRY(add_pipeline(setup, packet, variant, i, cost));
    double read_share = 0, forwarded_share = 0;
    for (uint32_t i = 0; i < setup->output_count && packet->jpeg; i++) {
        const PxWay *way = &variant->ways[i];
        const double share = share_of(&setup->outputs[i], packet);
        const bool as_it_is = way->forwarded && !px_move_is_set(&way->move);
        if (as_it_is)
            forwarded_share = PX_MAX(forwarded_share, share);
        else
            read_share = PX_MAX(read_share, share);
        if (!as_it_is)
            cost->whole += way->forwarded ? share * cost_of_move(packet, &way->move)
                                          : cost_of_decode(setup, packet, variant, i, cost);
    }
    if (!variant->no_scan_check && forwarded_share > read_share)
        cost->whole += (forwarded_share - read_share) * CHECK_BYTE * (double)packet->jpeg_bytes;
    return PXL_OK;
}
