#include "io/device/response.h"

#include <string.h>

#include "base/maths.h"

/* Gain is 1 / (1 - k * number) on Sony's phone sensors, counts decibels on their industrial ones,
 * and is proportional on most others. */
enum { RECIPROCAL, DECIBELS, LINEAR };
enum { LAWS = PX_GAIN_SCALES * PX_GAIN_SPANS };

/* The greatest gain of the candidates goes up by 14% at a time, to 72 dB. */
#define SPAN_STEP 0.13
/* A worse miss counts as no worse than this: the light may have changed meanwhile. */
#define WORST_ERROR 0.5

/* The level is black + light ^ (1 / gamma). Most sensors put black just below a sixteenth, which
 * shows where no stage has told of it. */
typedef struct PxToneCurve {
    double gamma, black;
} PxToneCurve;
static const PxToneCurve OF_MOSAICS[PX_CURVES] = {{1, 0},     {1, 0.0625}, {1, 0.058},
                                                  {1, 0.049}, {1, 0.033},  {1, 0.016}};
static const PxToneCurve OF_OTHERS[PX_CURVES] = {{1, 0},    {1, 0.06}, {1, 0.035},
                                                 {1.35, 0}, {1.75, 0}, {2.2, 0}};

/* The logarithm of the ratio of two levels above a curve's black. */
static double change_of(const PxToneCurve *curve, double from, double to) {
    const double black = curve->black;
    return px_log(PX_MAX(to - black, PX_DARKEST) / PX_MAX(from - black, PX_DARKEST));
}

/* `place` runs from 0 at the least gain to 1 at the greatest. */
static double gain_at(uint32_t law, double place) {
    const double span = SPAN_STEP * (law % PX_GAIN_SPANS + 1);
    if (law / PX_GAIN_SPANS == DECIBELS)
        return span * place;
    const double sign = law / PX_GAIN_SPANS == LINEAR ? 1 : -1;
    return sign * px_log(1 + place * (px_exp(sign * span) - 1));
}

static double light_of(const PxResponse *response, uint32_t law, PxExposureSetting setting) {
    const double least = response->gain.min;
    return px_log(setting.exposure) +
           gain_at(law, (setting.gain - least) / PX_MAX(response->gain.max - least, 1));
}

/* Of equally good candidates the first wins. Having seen low gains only, that one expects the most
 * of higher ones, so a step falls short and does not overshoot. */
static void choose(PxResponse *response) {
    const float tie = 2e-4F;
    float least = 0;
    for (uint32_t i = 0; i < PX_CURVES * LAWS; i++) {
        const uint32_t curve = i / LAWS, law = i % LAWS, rank = 4 * curve + law / PX_GAIN_SPANS;
        const float error =
            response->curve_errors[curve] + response->law_errors[curve][law] + tie * (float)rank;
        if (i == 0 || error < least) {
            least = error;
            response->curve = curve;
            response->law = law;
        }
    }
}

void px_response_init(PxResponse *response, PxControlRange gain, bool is_mosaic) {
    memset(response, 0, sizeof *response);
    response->gain = gain;
    response->curves = is_mosaic ? OF_MOSAICS : OF_OTHERS;
    /* A range that starts above 0 is usually proportional. Of any other a wide span is assumed,
     * which makes the first step a careful one. */
    const bool proportional = gain.min > 0;
    const double span = proportional ? px_log((double)gain.max / gain.min) : 7;
    for (uint32_t i = 0; i < PX_CURVES * LAWS; i++) {
        const uint32_t law = i % LAWS;
        const bool likely = law / PX_GAIN_SPANS == (proportional ? LINEAR : DECIBELS);
        const double miss = px_abs(gain_at(law, 1) - span);
        response->law_errors[i / LAWS][law] = (float)(1e-5 * miss + (likely         ? 0
                                                                     : proportional ? 4e-3
                                                                                    : 2.8e-4));
    }
    choose(response);
}

static void score(float *errors, double keep, double miss, const PxObservation *seen) {
    const bool excused = miss > 0 ? seen->maybe_more : seen->maybe_less;
    *errors = (float)(*errors * keep + (excused ? 0 : PX_MIN(miss * miss, WORST_ERROR)));
}

void px_response_learn(PxResponse *response, const PxObservation *seen) {
    if (seen->maybe_more && seen->maybe_less)
        return;
    double changes[PX_CURVES];
    for (uint32_t curve = 0; curve < PX_CURVES; curve++)
        changes[curve] = change_of(&response->curves[curve], seen->before, seen->after);
    /* A large step makes more of the past be forgotten, as it tells more itself. A mere bound
     * tells too little to take the past's place. */
    const double keep = seen->maybe_more || seen->maybe_less ? 1 : 1 / (1.1 + px_abs(changes[0]));
    const bool same_gain = seen->from.gain == seen->to.gain;
    for (uint32_t law = 0; law < (same_gain ? 1 : LAWS); law++) {
        const double light =
            light_of(response, law, seen->to) - light_of(response, law, seen->from);
        for (uint32_t curve = 0; curve < PX_CURVES; curve++)
            score(same_gain ? &response->curve_errors[curve] : &response->law_errors[curve][law],
                  keep, light / response->curves[curve].gamma - changes[curve], seen);
    }
    choose(response);
}

void px_response_learn_black(PxResponse *response, double level) {
    if (response->curves != OF_MOSAICS) /* no other candidate has both a black and a tone curve */
        return;
    for (uint32_t curve = 0; curve < PX_CURVES; curve++)
        score(&response->curve_errors[curve], 0.5, 10 * (level - OF_MOSAICS[curve].black),
              &(PxObservation){0});
    choose(response);
}

double px_response_need(const PxResponse *response, double from, double to) {
    /* A candidate is no guide to a level that it takes for black. */
    const PxToneCurve *best = &response->curves[response->curve];
    const PxToneCurve *curve = to > 1.2 * best->black ? best : response->curves;
    return curve->gamma * change_of(curve, from, to);
}

double px_response_light(const PxResponse *response, PxExposureSetting setting) {
    return light_of(response, response->law, setting);
}
