#include "io/device/exposure.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/maths.h"
#include "io/device/exposure_loop.h"
#include "io/reader.h"

enum {
    /* A range of lines that is this long is the width of a register, and no frame's length. */
    REGISTER_LINES = 32767,
    SPARE_LINES = 8, /* sensors want a few between the exposure and the frame's end */
    JPEG_INTERVAL = 4
};

/* The camera's own automatic controls, with the values that turn them off. */
static const PxSetting MANUAL[] = {{V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL},
                                   {V4L2_CID_AUTOGAIN, 0}};

struct PxAutoExposure {
    pxl_source *source;
    pxl_camera *camera;
    uint32_t exposure_id, gain_id;     /* 0 if it has none */
    PxSetting found[PX_COUNT(MANUAL)]; /* as the camera had them; an id of 0 if it has none */
    PxExposureLoop loop;
    int64_t set_ns;       /* when the controls were last set */
    uint32_t old_frames;  /* that were captured before then and read since */
    bool counting;        /* a later one has come: */
    uint64_t first_new;   /* its sequence number */
    uint64_t next_jpeg;   /* the first that is worth decoding */
    pxl_decoder *decoder; /* NULL until a JPEG comes */
    bool told_of_refusal;
};

/* The first of two controls that can be driven, or 0. `value` keeps what it holds if there is none.
 */
static uint32_t find_control(const PxDeviceNode *node, uint32_t id, uint32_t other_id,
                             struct v4l2_queryctrl *query, int32_t *value) {
    const uint32_t unusable = V4L2_CTRL_FLAG_DISABLED | V4L2_CTRL_FLAG_READ_ONLY;
    *query = (struct v4l2_queryctrl){id};
    if (!px_ioctl(node->fd, VIDIOC_QUERYCTRL, query) && query->type == V4L2_CTRL_TYPE_INTEGER &&
        !(query->flags & unusable) && query->maximum > PX_MAX(query->minimum, 0) &&
        (int64_t)query->maximum - query->minimum <= INT32_MAX) {
        (void)px_control_read(node, id, value);
        return id;
    }
    *query = (struct v4l2_queryctrl){0};
    return other_id ? find_control(node, other_id, 0, query, value) : 0;
}

/* The control's values from `least` to `most`, or the one that is nearest. */
static PxControlRange range_within(const struct v4l2_queryctrl *query, int32_t least,
                                   int32_t most) {
    PxControlRange range = {query->minimum, 0, PX_MAX(query->step, 1)};
    if (range.min < least)
        range.min += ((least - range.min - 1) / range.step + 1) * range.step;
    const int32_t top = PX_MAX(PX_MIN(query->maximum, most), range.min);
    range.max = top - (top - range.min) % range.step;
    return range;
}

/* The longest exposure that fits a frame. A longer one that the user has set is allowed too. */
static int32_t longest_exposure(const pxl_camera *camera, const struct v4l2_queryctrl *query,
                                const PxGrant *grant) {
    const pxl_ratio rate = grant->rate;
    int32_t longest = query->maximum, blanking = 0;
    if (query->id == V4L2_CID_EXPOSURE_ABSOLUTE) { /* in units of 100 us */
        const double seconds =
            rate.numerator ? (double)rate.denominator / rate.numerator : 1.0 / 30;
        longest = (int32_t)PX_MIN(10000 * seconds, longest);
    } else if (px_control_read(&camera->node, V4L2_CID_VBLANK, &blanking) ||
               longest >= REGISTER_LINES) {
        const int64_t lines = (int64_t)grant->layout.desc.height + blanking - SPARE_LINES;
        longest = PX_MAX((int32_t)PX_MIN(lines, longest), query->default_value);
    }
    for (uint32_t i = 0; i < camera->setting_count; i++)
        if (camera->settings[i].id == query->id)
            longest = PX_MAX(longest, camera->settings[i].value);
    return longest;
}

/* Sets both controls even if one is unchanged, since another program may have moved it. */
static pxl_status apply(PxAutoExposure *state) {
    const PxSetting settings[] = {{state->exposure_id, state->loop.setting.exposure},
                                  {state->gain_id, state->loop.setting.gain}};
    int error = 0;
    for (size_t i = 0; i < PX_COUNT(settings) && !error; i++)
        error = settings[i].id ? px_control_write(&state->camera->node, settings[i]) : 0;
    state->set_ns = px_now_ns();
    state->old_frames = 0;
    state->counting = false;
    return error ? px_fail(PXL_ERROR_IO, "the camera refused an exposure or gain: %s",
                           strerror(error))
                 : PXL_OK;
}

static void turn_automatic_off(PxAutoExposure *state) {
    const PxDeviceNode *node = &state->camera->node;
    for (size_t i = 0; i < PX_COUNT(MANUAL); i++) {
        PxSetting *found = &state->found[i];
        /* A camera that was only silent still has our value. */
        if (!found->id && px_control_read(node, MANUAL[i].id, &found->value))
            found->id = MANUAL[i].id;
        if (found->id)
            (void)px_control_write(node, MANUAL[i]); /* if it matters, `apply` is refused too */
    }
}

pxl_status px_exposure_connect(PxAutoExposure **made, pxl_source *source, pxl_camera *camera,
                               const PxGrant *grant) {
    if (!*made && !(*made = calloc(1, sizeof **made)))
        return px_out_of_memory();
    PxAutoExposure *state = *made;
    PxExposureLoop *loop = &state->loop;
    state->source = source;
    state->camera = camera;
    /* Analogue gain comes first, as it adds less noise. */
    struct v4l2_queryctrl exposure, gain;
    PxExposureSetting current = {1, 0};
    state->exposure_id = find_control(&camera->node, V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_EXPOSURE,
                                      &exposure, &current.exposure);
    state->gain_id =
        find_control(&camera->node, V4L2_CID_ANALOGUE_GAIN, V4L2_CID_GAIN, &gain, &current.gain);
    if (!state->exposure_id && !state->gain_id)
        return px_fail(PXL_ERROR_USAGE,
                       "--auto-exposure needs an exposure or gain control, and this camera has "
                       "neither; its driver may offer them only on the sensor's /dev/v4l-subdev");
    turn_automatic_off(state);

    loop->exposure = range_within(&exposure, 1, longest_exposure(camera, &exposure, grant));
    /* OmniVision's drivers offer a whole register, in which 16 is a gain of 1. */
    const bool sixteenths = gain.minimum == 0 && (gain.maximum == 1023 || gain.maximum == 2047);
    const PxControlRange gains = range_within(&gain, sixteenths ? 16 : gain.minimum, INT32_MAX);
    if (memcmp(&gains, &loop->response.gain, sizeof gains) != 0) {
        const pxl_format_info *format = pxl_format_get(grant->layout.desc.format);
        px_response_init(&loop->response, gains, format && format->family == PXL_FAMILY_BAYER);
        loop->target = px_source_options(source)->camera.auto_exposure;
        loop->setting = current;
        loop->has_acted = false;
    }
    loop->setting.exposure =
        px_clamp(loop->setting.exposure, loop->exposure.min, loop->exposure.max);
    loop->setting.gain = px_clamp(loop->setting.gain, gains.min, gains.max);
    loop->stepping = false;
    return apply(state);
}

/* How many frames the camera has begun since the controls were set, up to this one. */
static uint64_t age_of(PxAutoExposure *state, const pxl_frame *frame, uint32_t buffers) {
    if (!state->counting) {
        if (frame->timestamp_ns < state->set_ns && state->old_frames++ < buffers)
            return 0;
        state->counting = true;
        state->first_new = frame->sequence;
    }
    return frame->sequence - state->first_new + 1;
}

/* Even at an eighth of the size a decode is dear, so most JPEGs are passed over. */
static bool decode(PxAutoExposure *state, const pxl_packet *packet, pxl_frame *frame) {
    if (packet->frame.sequence < state->next_jpeg)
        return false;
    state->next_jpeg = packet->frame.sequence + JPEG_INTERVAL;
    if (!state->decoder) {
        if (pxl_decoder_create(&state->decoder) != PXL_OK)
            return false;
        px_source_note(state->source,
                       "--auto-exposure meters MJPEG by decoding one frame in %d, at "
                       "an eighth of its size",
                       JPEG_INTERVAL);
    }
    const pxl_decode_request request = {.divisor = 8, .luma_only = true};
    return pxl_decoder_run(state->decoder, packet, &request, frame) == PXL_OK;
}

void px_exposure_see(PxAutoExposure *state, pxl_packet *packet, uint32_t buffers) {
    const pxl_source_options *options = px_source_options(state->source);
    PxExposureLoop *loop = &state->loop;
    const PxExposureSetting setting = loop->setting;
    packet->exposure = (pxl_exposure){.exposure = setting.exposure,
                                      .gain = setting.gain,
                                      .has_exposure = state->exposure_id != 0,
                                      .has_gain = state->gain_id != 0};
    const uint64_t age = age_of(state, &packet->frame, buffers);
    pxl_frame frame = packet->frame;
    frame.desc.range = options->range ? options->range : frame.desc.range;
    if (packet->jpeg && (age < PX_SETTLING_FRAMES || !decode(state, packet, &frame)))
        return;
    const PxReading reading = px_meter_frame(&frame, options->camera.black_level);
    packet->exposure.level = reading.level;
    packet->exposure.has_level = true;
    if (age < PX_SETTLING_FRAMES || !px_exposure_decide(loop, reading, age) ||
        apply(state) == PXL_OK)
        return;
    /* The step is tried again after the usual wait. */
    loop->setting = setting;
    loop->stepping = false;
    if (!state->told_of_refusal)
        px_source_note(state->source, "%s", pxl_reason());
    state->told_of_refusal = true;
}

void px_exposure_close(PxAutoExposure *state) {
    if (!state)
        return;
    for (size_t i = 0; i < PX_COUNT(state->found); i++)
        if (state->found[i].id)
            (void)px_control_write(&state->camera->node, state->found[i]);
    pxl_decoder_destroy(state->decoder);
    free(state);
}
