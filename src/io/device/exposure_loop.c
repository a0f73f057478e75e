/* Errors and steps are natural logarithms, so 0.04 is 4%. */
#include "io/device/exposure_loop.h"

#include "base/maths.h"

#define TOLERANCE 0.04
/* A smaller error may be noise or flicker, and must last a few frames. */
#define PLAIN_ERROR 0.2
#define LONGEST_STEP 3.5
/* The gain falls only if that leaves the exposure this much room, or it would rise again. */
#define GAIN_HYSTERESIS 0.1
#define COARSE_GAIN_HYSTERESIS 0.7
/* Up to this level, a frame may be nothing but a black that no stage has told of. */
#define HIGHEST_BLACK 0.1

enum { FRAMES_TO_BE_SURE = 3, MOST_REVERSALS = 4, REACH_GROWTH = 6 };

static double error_of(const PxExposureLoop *loop, PxReading reading) {
    return px_log(loop->target / PX_MAX(reading.level, PX_DARKEST));
}

/* The least gain that gives so much light at this exposure, or else the greatest. */
static int32_t gain_for(const PxResponse *response, int32_t exposure, double light) {
    const PxControlRange *range = &response->gain;
    int32_t low = 0, high = (range->max - range->min) / range->step;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        const PxExposureSetting tried = {exposure, range->min + middle * range->step};
        if (px_response_light(response, tried) < light)
            low = middle + 1;
        else
            high = middle;
    }
    return range->min + low * range->step;
}

/* Exposure first, then gain. Whichever has the finer steps makes up for the other's. */
static PxExposureSetting setting_for(const PxExposureLoop *loop, double light) {
    const PxResponse *response = &loop->response;
    const PxControlRange *range = &loop->exposure;
    const double room = loop->coarse_gain ? COARSE_GAIN_HYSTERESIS : GAIN_HYSTERESIS;
    const int32_t ample = gain_for(response, range->max, light + room);
    const int32_t needed = gain_for(response, range->max, light - TOLERANCE / 4);
    PxExposureSetting setting = {1, px_clamp(loop->setting.gain, needed, ample)};
    /* A short step that did little says nothing of the far end of the range. */
    const int64_t last = (int64_t)loop->setting.gain - loop->earlier.gain;
    if (last > 0 && loop->in_pursuit)
        setting.gain = (int32_t)PX_MIN(setting.gain, loop->setting.gain + REACH_GROWTH * last);
    const double exposure = px_exp(light - px_response_light(response, setting));
    const double steps =
        (PX_MIN(PX_MAX(exposure, range->min), range->max) - range->min) / range->step;
    setting.exposure = range->min + px_round(steps) * range->step;
    const double miss = px_abs(px_response_light(response, setting) - light);
    if (miss <= TOLERANCE || setting.exposure == range->max)
        return setting;
    PxExposureSetting shorter = {range->min + px_floor(steps) * range->step};
    shorter.gain = gain_for(response, shorter.exposure, light - TOLERANCE / 2);
    return px_abs(px_response_light(response, shorter) - light) < miss ? shorter : setting;
}

static double light_since(const PxExposureLoop *loop, PxExposureSetting earlier) {
    return px_response_light(&loop->response, loop->setting) -
           px_response_light(&loop->response, earlier);
}

/* A lamp that is clipped in both frames hides nothing of the step. */
static bool hides_light(PxReading reading, PxReading other) {
    return reading.clipped > PX_MIN(other.clipped + 0.03, 0.6);
}

/* False while the camera may yet follow. */
static bool judge_step(PxExposureLoop *loop, PxReading after, uint64_t age) {
    const PxReading before = loop->before;
    const double was = error_of(loop, before), is = error_of(loop, after);
    const PxObservation seen = {loop->earlier,
                                loop->setting,
                                before.level,
                                after.level,
                                hides_light(after, before) || before.level < PX_DARKEST,
                                hides_light(before, after) || after.level < PX_DARKEST};
    const bool is_long = px_abs(light_since(loop, loop->earlier)) > 2 * PLAIN_ERROR;
    if (age < PX_MOST_SETTLING_FRAMES && px_abs(was - is) < TOLERANCE / 2 && !seen.maybe_more &&
        is_long)
        return false;
    /* Darkness would teach that the gain does nothing. */
    if (after.level > HIGHEST_BLACK || px_abs(was - is) > TOLERANCE)
        px_response_learn(&loop->response, &seen);
    else if (is_long)
        px_response_learn_black(&loop->response, after.level);
    loop->stepping = false;
    /* Drivers may ignore a number's low bits. Then the exposure must make up for the gain, and if
     * no setting is right, the nearer one stays. */
    if (was * is < 0 && px_abs(is) > TOLERANCE && px_abs(was - is) < 0.8) {
        loop->reversals++;
        loop->coarse_gain |= loop->reversals >= 2 && loop->earlier.gain != loop->setting.gain;
        if (loop->reversals >= MOST_REVERSALS && px_abs(is) <= px_abs(was))
            loop->slack = px_abs(is);
    }
    return true;
}

bool px_exposure_decide(PxExposureLoop *loop, PxReading reading, uint64_t age) {
    if (loop->stepping && !judge_step(loop, reading, age))
        return false;
    const double error = error_of(loop, reading), size = px_abs(error);
    const bool right = size <= TOLERANCE + loop->slack;
    loop->frames_off = right ? 0 : loop->frames_off + 1;
    if (right) {
        loop->reversals = 0;
        loop->in_pursuit = false;
    }
    /* The first step is always taken, since the camera may have more gain than it needs. */
    if (loop->has_acted && (right || (size < PLAIN_ERROR && loop->frames_off < FRAMES_TO_BE_SURE)))
        return false;
    loop->frames_off = FRAMES_TO_BE_SURE;
    loop->slack = 0;

    /* A frame that is mostly clipped is brighter than it reads. */
    const double hidden = error < 0 ? 1.2 * reading.clipped * reading.clipped : 0;
    const double need =
        px_response_need(&loop->response, reading.level * (1 + hidden), loop->target);
    const double step = PX_MIN(PX_MAX(need, -LONGEST_STEP), LONGEST_STEP);
    const PxExposureSetting earlier = loop->setting;
    loop->setting = setting_for(loop, px_response_light(&loop->response, earlier) + step);
    const double progress = light_since(loop, earlier) * step;
    if (loop->has_acted && (progress <= 0 || progress > 1.7 * step * step)) {
        loop->setting = earlier; /* it is at a limit, or no nearer setting exists */
        return false;
    }
    loop->has_acted = loop->stepping = loop->in_pursuit = true;
    loop->earlier = earlier;
    loop->before = reading;
    return true;
}
