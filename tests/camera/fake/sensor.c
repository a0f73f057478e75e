/* A sensor whose frames follow its exposure and gain. One exists at a time. Its words:
 *
 *   sensor  one of SENSORS
 *   delay   EXPOSURE/GAIN: the frames that still show the old value of each; default 2/2
 *   light   FRAME:LIGHT with commas, counting frames through a replugging. With a light of 1000,
 *           a tenth of the longest exposure at the least gain gives a mean level of 0.2
 *   noise   in thousandths: of white for each sample / of the light for each frame
 *   black   in thousandths of white
 *   curve   1 for the square root of the light, as a camera's own tone curve would give
 *   even    1 for a blank wall; otherwise the scene's parts are 1 to 9 times as bright
 *   jpegs   for MJPG: a file of 256 frames of one length, one for each level
 *   refuse  FIRST/END: the frames during which controls cannot be set
 *   overlong  1 to allow an exposure that is longer than a frame
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake.h"

typedef enum Scale { SIXTEENTHS, RECIPROCAL, DECIBELS, DOUBLINGS, ONE_TO_EIGHT } Scale;
enum { EXPOSURE, GAIN, AUTO_EXPOSURE, AUTO_GAIN, BLANKING, CONTROLS, HISTORY = 16 };

typedef struct Control {
    uint32_t id; /* 0 if there is none */
    int32_t min, max, step, initial;
} Control;

typedef struct Sensor {
    const char *name;
    Control controls[CONTROLS];
    int32_t longest; /* the exposure that fills a frame; a longer one is a fault */
    Scale scale;
    int32_t ignored[2]; /* the low bits of the exposure and the gain that have no effect */
} Sensor;

#define LINES(least, most, initial) \
    { V4L2_CID_EXPOSURE, least, most, 1, initial }
#define ANALOGUE(least, most, step) \
    { V4L2_CID_ANALOGUE_GAIN, least, most, step, least }
static const Sensor SENSORS[] = {
    {"linear", {LINES(1, 1000, 500), ANALOGUE(16, 1023, 1)}, 1000, SIXTEENTHS},
    {"reciprocal", {LINES(4, 1763, 1600), ANALOGUE(0, 232, 1)}, 1763, RECIPROCAL},
    {"decibels", {LINES(1, 1123, 1123), ANALOGUE(0, 240, 1)}, 1123, DECIBELS},
    {"doublings", {LINES(1, 1000, 100), ANALOGUE(0, 5, 1)}, 1000, DOUBLINGS},
    {"stepped", {LINES(1, 1000, 100), ANALOGUE(16, 256, 16)}, 1000, SIXTEENTHS},
    {"truncating", {LINES(1, 1000, 100), ANALOGUE(16, 255, 1)}, 1000, SIXTEENTHS, {0, 7}},
    {"truncating-lines", {LINES(32, 1000, 100)}, 1000, DOUBLINGS, {31}},
    {"registers",
     {LINES(0, 65535, 0),
      {V4L2_CID_GAIN, 0, 1023, 1, 0},
      {V4L2_CID_EXPOSURE_AUTO, 0, 1, 1, V4L2_EXPOSURE_AUTO},
      {V4L2_CID_AUTOGAIN, 0, 1, 1, 1},
      {V4L2_CID_VBLANK, 4, 4000, 1, 952}},
     996,
     SIXTEENTHS},
    {"webcam",
     {{V4L2_CID_EXPOSURE_ABSOLUTE, 1, 5000, 1, 156},
      {V4L2_CID_GAIN, 0, 100, 1, 32},
      {V4L2_CID_EXPOSURE_AUTO, 0, 3, 1, V4L2_EXPOSURE_APERTURE_PRIORITY}},
     333,
     ONE_TO_EIGHT},
    {"exposure-only", {LINES(1, 1000, 500)}, 1000, DOUBLINGS},
    {"gain-only", {{0, .initial = 100}, ANALOGUE(16, 1023, 1)}, 1000, SIXTEENTHS},
    {"fixed", {{0, .initial = 100}}, 1000, DOUBLINGS},
};

static struct {
    char words[sizeof((Fake){0}.words)];
    const Sensor *sensor; /* NULL if the device is no such sensor */
    uint32_t frame, random;
    int32_t values[CONTROLS];
    int32_t history[HISTORY][2]; /* the values as each of the latest frames began */
} now;

void fake_sensor_reset(const Fake *fake) {
    if (*fake_word(fake, "sensor", "") == '\0')
        return;
    if (strcmp(now.words, fake->words) != 0 || fake->played == 0)
        memset(&now, 0, sizeof now);
    memcpy(now.words, fake->words, sizeof now.words);
    for (now.sensor = SENSORS; strcmp(now.sensor->name, fake_word(fake, "sensor", "")) != 0;)
        now.sensor++;
    for (size_t i = 0; i < CONTROLS; i++)
        now.values[i] = now.sensor->controls[i].initial;
    for (size_t i = 0; i < HISTORY; i++)
        memcpy(now.history[i], now.values, sizeof now.history[i]);
}

static bool is_sensor(const Fake *fake) {
    return now.sensor && strcmp(now.words, fake->words) == 0;
}

static int set(const Fake *fake, size_t index, int32_t value) {
    const Control *control = &now.sensor->controls[index];
    const bool automatic = index == EXPOSURE ? now.sensor->controls[AUTO_EXPOSURE].id &&
                                                   now.values[AUTO_EXPOSURE] != V4L2_EXPOSURE_MANUAL
                                             : index == GAIN && now.values[AUTO_GAIN];
    if (automatic)
        return EACCES;
    if (now.frame >= fake_number(fake, "refuse", 0, 0) &&
        now.frame < fake_number(fake, "refuse", 1, 0))
        return EIO;
    if (value < control->min || value > control->max || (value - control->min) % control->step)
        abort();
    now.values[index] = value;
    fake_log(fake, "control %#x = %d", control->id, value);
    return 0;
}

int fake_sensor_ioctl(const Fake *fake, uint32_t request, void *argument) {
    if (!is_sensor(fake) ||
        (request != VIDIOC_QUERYCTRL && request != VIDIOC_G_CTRL && request != VIDIOC_S_CTRL))
        return ENOTTY;
    struct v4l2_control *asked = argument;
    const uint32_t id = asked->id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
    const Control *found = NULL, *controls = now.sensor->controls;
    for (const Control *each = controls; each < controls + CONTROLS; each++)
        if (id == asked->id ? each->id == id : each->id > id && (!found || each->id < found->id))
            found = each;
    if (!found)
        return EINVAL;
    const size_t index = (size_t)(found - controls);
    if (request == VIDIOC_S_CTRL)
        return set(fake, index, asked->value);
    if (request == VIDIOC_G_CTRL) {
        asked->value = now.values[index];
        return 0;
    }
    static const char *const names[] = {"Exposure", "Gain", "Auto Exposure", "Gain, Automatic",
                                        "Vertical Blanking"};
    struct v4l2_queryctrl *query = argument;
    *query = (struct v4l2_queryctrl){
        found->id, V4L2_CTRL_TYPE_INTEGER, "", found->min, found->max, found->step, found->initial};
    (void)snprintf((char *)query->name, sizeof query->name, "%s", names[index]);
    return 0;
}

void fake_sensor_begin_frame(const Fake *fake) {
    if (is_sensor(fake))
        memcpy(now.history[now.frame++ % HISTORY], now.values, sizeof now.history[0]);
}

static int32_t delayed(const Fake *fake, uint32_t index) {
    const uint32_t delay = fake_number(fake, "delay", index, fake_number(fake, "delay", 0, 2));
    return now.history[(now.frame - 1 + HISTORY - delay) % HISTORY][index] &
           ~now.sensor->ignored[index];
}

static double gain_of(int32_t number) {
    double gain = 1;
    switch (now.sensor->scale) {
    case SIXTEENTHS:
        return number / 16.0;
    case RECIPROCAL:
        return 256.0 / (256 - number);
    case ONE_TO_EIGHT:
        return 1 + number * 0.07;
    default:
        while (number-- > 0)
            gain *= now.sensor->scale == DOUBLINGS ? 2 : 1.03514; /* 0.3 dB */
        return gain;
    }
}

/* From -1 to 1. */
static double any_error(void) {
    now.random = now.random * 1664525 + 1013904223;
    return (now.random >> 8) / 8388608.0 - 1;
}

static double mean_light(const Fake *fake) {
    uint32_t light = 1000;
    for (uint32_t i = 0; fake_number(fake, "light", i, UINT32_MAX) < now.frame; i += 2)
        light = fake_number(fake, "light", i + 1, 0);
    const double exposure = (double)delayed(fake, EXPOSURE) / now.sensor->longest;
    if (exposure > 1 && fake_number(fake, "overlong", 0, 0) == 0)
        abort();
    return light / 500.0 * exposure * gain_of(delayed(fake, GAIN)) *
           (1 + any_error() * fake_number(fake, "noise", 1, 0) / 1000);
}

static double square_root(double value) {
    double root = 1;
    for (int step = 0; step < 16; step++)
        root = (root + value / root) / 2;
    return root;
}

static double clip(double level) {
    return level < 0 ? 0 : level > 1 ? 1 : level;
}

static void put(uint8_t *row, size_t x, uint32_t fourcc, double level) {
    const uint32_t ten_bits = (uint32_t)(level * 1023 + 0.5);
    if (fourcc == V4L2_PIX_FMT_YUYV) {
        row[2 * x] = (uint8_t)(16.5 + 219 * level);
        row[2 * x + 1] = 128;
    } else if (fourcc == V4L2_PIX_FMT_SRGGB10) {
        row[2 * x] = (uint8_t)ten_bits;
        row[2 * x + 1] = (uint8_t)(ten_bits >> 8);
    } else if (fourcc == v4l2_fourcc('p', 'R', 'A', 'A')) {
        row[x + x / 4] = (uint8_t)(ten_bits >> 2);
        row[x / 4 * 5 + 4] = (uint8_t)(row[x / 4 * 5 + 4] >> 2 | ten_bits << 6);
    } else {
        row[x] = (uint8_t)(level * 255 + 0.5);
    }
}

static void paint_jpeg(const Fake *fake, uint8_t *pixels, double level) {
    const size_t size = fake->open.image_bytes;
    FILE *file = fopen(fake_word(fake, "jpegs", ""), "rb");
    if (!file || fseek(file, (long)size * (long)(level * 255 + 0.5), SEEK_SET) ||
        fread(pixels, 1, size, file) != size || fclose(file))
        abort();
}

void fake_sensor_paint(const Fake *fake, uint8_t *pixels) {
    if (!is_sensor(fake))
        return;
    const FakeMode *mode = &fake->open.current;
    const bool even = fake_number(fake, "even", 0, 0), curve = fake_number(fake, "curve", 0, 0);
    const double mean = mean_light(fake), black = fake_number(fake, "black", 0, 0) / 1000.0;
    const double noise = fake_number(fake, "noise", 0, 0) / 1000.0;
    double parts[9];
    for (int i = 0; i < 9; i++) {
        const double light = clip(even ? mean : mean * (i + 1) / 5);
        parts[i] = black + (1 - black) * (curve ? square_root(light) : light);
    }
    if (mode->fourcc == V4L2_PIX_FMT_MJPEG) {
        paint_jpeg(fake, pixels, parts[4]);
        return;
    }
    for (size_t y = 0; y < mode->height; y++)
        for (size_t x = 0; x < mode->width; x++)
            put(pixels + y * fake->open.stride, x, mode->fourcc,
                clip(parts[(x / 2 + y / 2 * 4) % 9] + noise * any_error()));
}
