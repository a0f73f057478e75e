/* A slot's life, and the steps that need no pipeline. */
#include "cli/slot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

static bool init_slot(Slot *slot, const Session *session) {
    slot->lanes = calloc(session->branch_count, sizeof(Lane));
    for (uint32_t i = 0; slot->lanes && i < session->branch_count; i++) {
        if (!session->branches[i].measures)
            continue;
        slot->lanes[i].measures = calloc(1, sizeof(pxl_measures));
        if (!slot->lanes[i].measures)
            return false;
    }
    return slot->lanes != NULL;
}

Slot *slots_create(uint32_t count, const Session *session) {
    Slot *slots = calloc(count, sizeof *slots);
    for (uint32_t i = 0; slots && i < count; i++) {
        if (!init_slot(&slots[i], session)) {
            slots_free(slots, count, session);
            return NULL;
        }
    }
    return slots;
}

void lane_free_block(Lane *lane) {
    if (lane->block)
        pxl_fast_frames_free(lane->block, lane->room);
    free(lane->block);
    lane->block = NULL;
    lane->room = 0;
}

static void free_slot(Slot *slot, const Session *session) {
    slot_release(slot, session);
    for (uint32_t i = 0; slot->lanes && i < session->branch_count; i++) {
        Lane *lane = &slot->lanes[i];
        pxl_decoder_destroy(lane->decoder);
        pxl_encoder_destroy(lane->encoder);
        lane_free_block(lane);
        free(lane->measures);
    }
    free(slot->lanes);
    free(slot->reason);
}

void slots_free(Slot *slots, uint32_t count, const Session *session) {
    for (uint32_t i = 0; slots && i < count; i++)
        free_slot(&slots[i], session);
    free(slots);
}

/* `where` may be NULL. */
static void record_failure(Slot *slot, SlotState state, pxl_status status, const char *where) {
    char text[MESSAGE_BYTES];
    (void)snprintf(text, sizeof text, "%s%s%s", where ? where : "", where ? ": " : "",
                   pxl_reason());
    free(slot->reason);
    slot->reason = strdup(text);
    slot->state = status == PXL_ERROR_MEMORY ? SLOT_FAILED : state;
    slot->status = status;
}

bool slot_check(Slot *slot, const Session *session, uint32_t output, pxl_status status) {
    if (status == PXL_OK)
        return true;
    /* One picture that the stages do not suit is no reason to leave out the other files. */
    const bool this_file = session->several_inputs && slot->packet.lone &&
                           (status == PXL_ERROR_USAGE || status == PXL_ERROR_LIMIT);
    const char *where = session->branch_count > 1 ? session->branches[output].name : NULL;
    record_failure(slot, this_file ? SLOT_BAD_INPUT : SLOT_FAILED, status,
                   this_file ? slot->packet.name : where);
    return false;
}

void slot_fail_memory(Slot *slot) {
    free(slot->reason);
    slot->reason = NULL;
    slot->state = SLOT_FAILED;
    slot->status = PXL_ERROR_MEMORY;
}

int slot_say_failure(const Slot *slot) {
    if (slot->state != SLOT_BAD_INPUT && slot->state != SLOT_FAILED)
        return EXIT_DONE;
    return fail(exit_status_of(slot->status), "%s", slot->reason ? slot->reason : "out of memory");
}

void slot_read(Slot *slot, const Session *session) {
    const pxl_status status = pxl_source_next(session->source, &slot->packet);
    slot->held = status == PXL_OK;
    slot->state = slot->held ? SLOT_GOOD : SLOT_END;
    slot->status = status;
    slot->captured_ns = now_ns();
    if (status != PXL_OK && status != PXL_END && status != PXL_INTERRUPTED)
        record_failure(slot, SLOT_BAD_INPUT, status, NULL);

    /* A camera's own time counts if it is plainly on the same clock. */
    const int64_t age = slot->captured_ns - slot->packet.frame.timestamp_ns;
    if (slot->held && session->live && age > 0 && age < seconds_to_ns(3600))
        slot->captured_ns -= age;
}

void slot_release(Slot *slot, const Session *session) {
    if (slot->held)
        pxl_source_release(session->source, &slot->packet);
    slot->held = false;
}

static pxl_status plan_decode(Lane *lane, const Branch *branch, const pxl_desc *stored, bool full) {
    if (memcmp(&lane->stored, stored, sizeof *stored) == 0)
        return PXL_OK;
    const pxl_status status =
        pxl_plan_decode(branch->stages, stored, &branch->options, &lane->request);
    if (full || lane->request.divisor == 0)
        lane->request.divisor = 1;
    lane->stored = status == PXL_OK ? *stored : (pxl_desc){0};
    return status;
}

/* With no `frame`, the JPEG is only checked. */
static void run_decoder(Slot *slot, const Session *session, Lane *lane, pxl_frame *frame) {
    pxl_status status = lane->decoder ? PXL_OK : pxl_decoder_create(&lane->decoder);
    if (status != PXL_OK) {
        record_failure(slot, SLOT_FAILED, status, slot->packet.name);
        return;
    }
    status = frame ? pxl_decoder_run(lane->decoder, &slot->packet, &lane->request, frame)
                   : pxl_decoder_check(lane->decoder, &slot->packet);
    if (status == PXL_ERROR_DATA && pxl_source_reject(session->source, &slot->packet) == PXL_OK)
        slot->state = SLOT_DROPPED;
    else if (status != PXL_OK)
        record_failure(slot, SLOT_BAD_INPUT, status, NULL);
}

/* `decoded` has a bit for each earlier lane that holds pixels. */
static void decode_lane(Slot *slot, const Session *session, uint32_t index, uint32_t decoded) {
    Lane *lane = &slot->lanes[index];
    if (lane->forwarded) {
        lane->stored = (pxl_desc){0};
        lane->request = (pxl_decode_request){.divisor = 1};
    } else if (!slot_check(slot, session, index,
                           plan_decode(lane, &session->branches[index], &slot->packet.frame.desc,
                                       session->job->full_decode))) {
        return;
    }
    for (uint32_t i = 0; i < index; i++) {
        const Lane *other = &slot->lanes[i];
        if (decoded >> i & 1 && other->request.divisor == lane->request.divisor &&
            other->request.luma_only == lane->request.luma_only) {
            lane->input = other->input;
            return;
        }
    }
    run_decoder(slot, session, lane, &lane->input);
}

void slot_decode(Slot *slot, const Session *session, bool need_pixels) {
    const pxl_packet *packet = &slot->packet;
    uint32_t decoded = 0;
    for (uint32_t i = 0; i < session->branch_count && slot->state == SLOT_GOOD; i++) {
        const Branch *branch = &session->branches[i];
        Lane *lane = &slot->lanes[i];
        lane->forwarded =
            packet->jpeg && *branch->stages == '\0' && pxl_sink_forwards(branch->sink, packet);
        lane->input = packet->frame;
        if (packet->jpeg && (need_pixels || !lane->forwarded)) {
            decode_lane(slot, session, i, decoded);
            decoded |= 1U << i;
        }
    }
    if (slot->state == SLOT_GOOD && packet->jpeg && !decoded)
        run_decoder(slot, session, slot->lanes, NULL);
}

int slot_read_good(Slot *slot, const Session *session) {
    do {
        slot_release(slot, session);
        slot_read(slot, session);
        slot_decode(slot, session, true);
    } while (slot->state == SLOT_DROPPED);
    return slot->state == SLOT_END ? fail_no_frame(session->job, session->source)
                                   : slot_say_failure(slot);
}

void slot_encode(Slot *slot, const Session *session) {
    for (uint32_t i = 0; i < session->branch_count && slot->state == SLOT_GOOD; i++) {
        const pxl_sink_info *sink = session->branches[i].sink_info;
        Lane *lane = &slot->lanes[i];
        if (session->job->log)
            lane->hash = pxl_frame_hash(&lane->output);
        lane->result = slot->packet;
        if (lane->forwarded || !lane->wanted)
            continue;
        lane->result.frame = lane->output;
        const pxl_ratio aspect = slot->packet.aspect;
        if (lane->mapping.xx == 0) /* a quarter turn */
            lane->result.aspect = (pxl_ratio){aspect.denominator, aspect.numerator};
        lane->result.jpeg = NULL;
        lane->result.jpeg_bytes = 0;
        if (!sink->takes_jpeg)
            continue;
        pxl_status status =
            lane->encoder ? PXL_OK : pxl_encoder_create(sink->quality, &lane->encoder);
        if (status == PXL_OK)
            status = pxl_encoder_run(lane->encoder, &lane->output, &lane->result);
        slot_check(slot, session, i, status);
    }
}
