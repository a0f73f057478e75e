/* YAML, JSON, XML and ROS's INI all write a calibration as names that are followed by numbers, so
 * one reader takes them all. It ignores nesting: a value runs from its name to the next name that
 * is not a part of a matrix. */
#include "ops/warp/calibration.h"

#include <string.h>

#include "base/decimal.h"
#include "base/maths.h"
#include "base/status.h"

typedef enum Key {
    MATRIX,
    COEFFICIENTS,
    WIDTH,
    HEIGHT,
    SIZE,
    MODEL,
    OLD_MODEL, /* as some releases of ROS's calibrator name it */
    IS_FISHEYE,
    KEYS,
    /* The parts of a matrix. */
    SIDE = KEYS,
    LAYOUT, /* its type, and the sizes that OpenCV 5 gives a vector in place of sides */
    DATA,
    /* The part of a ROS message that has a width and a height of its own. */
    REGION,
    OTHER
} Key;

/* In lower case, without separators. */
static const char *const SPELLINGS[OTHER] = {
    [MATRIX] = " cameramatrix k mtx intrinsicmatrix ",
    [COEFFICIENTS] = (" distortioncoefficients distortioncoeffs distcoeffs distcoeff distcoefs "
                      "distortion dist d "),
    [WIDTH] = " imagewidth width ",
    [HEIGHT] = " imageheight height ",
    [SIZE] = " cameraresolution resolution imagesize dim ",
    [MODEL] = " distortionmodel ",
    [OLD_MODEL] = " cameramodel ",
    [IS_FISHEYE] = " fisheyemodel ",
    [SIDE] = " rows cols ",
    [LAYOUT] = " dt typeid sizes ",
    [DATA] = " data ",
    [REGION] = " roi ",
};

/* With a no-break space, as a copy from a web page has them. */
#define BLANKS " \t\r\n\xc2\xa0"

enum { MOST_NUMBERS = 14, WORD_BYTES = 40 };

typedef struct Value {
    bool found;
    char name[WORD_BYTES];
    char word[WORD_BYTES]; /* the first thing in it that is no number */
    uint32_t count;
    double number[MOST_NUMBERS];
    uint32_t sides;
    double elements; /* its rows times its columns */
} Value;

typedef struct Reader {
    Value values[KEYS];
    Value *value; /* the one that is being read, or NULL */
    Key part;
    uint32_t region_sides; /* that are still to come */
    int32_t open;          /* brackets and tags */
} Reader;

/* `spellings` is written as SPELLINGS are. */
static bool is_among(const char *spellings, const char *name, size_t length) {
    char plain[WORD_BYTES + 2] = " ";
    size_t used = 1;
    for (size_t i = 0; i < length && used < WORD_BYTES; i++)
        if (!strchr("_- ", name[i]))
            plain[used++] = (char)(name[i] | 0x20);
    plain[used] = ' ';
    return strstr(spellings, plain);
}

static Key find_key(const char *name, size_t length) {
    Key key = MATRIX;
    while (key < OTHER && !is_among(SPELLINGS[key], name, length))
        key++;
    return key;
}

static bool is_empty(const Value *value) {
    return value->count == 0 && value->word[0] == '\0';
}

static pxl_status take_name(Reader *reader, const char *name, size_t length) {
    const Key key = find_key(name, length);
    reader->part = key >= KEYS && key <= DATA ? key : DATA;
    if (reader->part == key)
        return PXL_OK;
    reader->value = NULL;
    const bool in_region = reader->region_sides > 0 && (key == WIDTH || key == HEIGHT);
    reader->region_sides = key == REGION ? 2 : reader->region_sides - in_region;
    if (key >= KEYS || in_region)
        return PXL_OK;
    Value *value = &reader->values[key];
    if (!is_empty(value) && key <= COEFFICIENTS)
        return px_fail(PXL_ERROR_DATA, "it has %s and then %.*s again; keep one camera's",
                       value->name, (int)PX_MIN(length, (size_t)WORD_BYTES), name);
    if (is_empty(value)) {
        *value = (Value){.found = true, .elements = 1};
        memcpy(value->name, name, PX_MIN(length, WORD_BYTES - 1U));
        reader->value = value;
    }
    return PXL_OK;
}

static void take_word(Reader *reader, const char *word, size_t length) {
    Value *value = reader->value;
    /* A dash starts an item of a YAML list, and ! a type. */
    if (!value || reader->part == LAYOUT || strspn(word, "-.") >= length || *word == '!')
        return;
    const char *end = word;
    double number = 0;
    if (!px_read_decimal(&end, &number) || end != word + length) {
        if (value->word[0] == '\0')
            memcpy(value->word, word, PX_MIN(length, WORD_BYTES - 1U));
    } else if (reader->part == SIDE) {
        value->elements *= number;
        value->sides++;
    } else if (value->count++ < MOST_NUMBERS) {
        value->number[value->count - 1] = number;
    }
}

static const char *past(const char *text, const char *end) {
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static pxl_status read_tag(Reader *reader, const char **text) {
    const char *tag = *text + 1;
    *text = past(tag, strncmp(tag, "!--", 3) == 0 ? "-->" : ">");
    if (*tag == '\0' || *tag == '!' || *tag == '?' || (*text)[-2] == '/')
        return PXL_OK;
    reader->open += *tag == '/' ? -1 : 1;
    return *tag == '/' ? PXL_OK : take_name(reader, tag, strcspn(tag, " \t\r\n>"));
}

/* A word or a quoted string. It is a name if a colon follows. In ROS's INI, a name is a line that
 * starts with a letter. */
static pxl_status read_word(Reader *reader, const char **text, bool is_ini) {
    const char *word = *text;
    size_t length = 0;
    const bool is_title = is_ini && (*word | 0x20) >= 'a' && (*word | 0x20) <= 'z';
    if (*word == '"' || *word == '\'') {
        length = strcspn(++word, **text == '"' ? "\"\n" : "'\n");
        *text = word + length + (word[length] != '\0');
    } else {
        length = strcspn(word, is_title ? "\r\n]" : BLANKS ",:[]{}<");
        *text = word + length;
    }
    if (is_title || (*text)[strspn(*text, " \t")] == ':')
        return take_name(reader, word, length);
    take_word(reader, word, length);
    return PXL_OK;
}

static pxl_status read_values(Reader *reader, const char *text) {
    const bool is_ini = strstr(text, "[image]") && strstr(text, "camera matrix");
    const bool is_xml = text[strspn(text, " \t\r\n")] == '<';
    while (*(text += strspn(text, is_xml ? BLANKS ",:" : BLANKS ",:<")) != '\0') {
        if (*text == '#' || strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\r\n");
        } else if (strchr("[]{}", *text)) {
            reader->open += *text == '[' || *text == '{' ? 1 : -1;
            text++;
        } else {
            PX_TRY(*text == '<' ? read_tag(reader, &text) : read_word(reader, &text, is_ini));
        }
    }
    return reader->open > 0 ? px_fail(PXL_ERROR_DATA, "it ends inside a list; it may be cut short")
                            : PXL_OK;
}

static pxl_status check_numbers(const Value *value, const char *usual_name) {
    if (!value->found)
        return px_fail(PXL_ERROR_DATA, "it has no %s", usual_name);
    if (value->word[0] != '\0')
        return px_fail(PXL_ERROR_DATA, "%s holds '%s' where a number should be", value->name,
                       value->word);
    if (value->sides == 2 && value->elements != value->count)
        return px_fail(PXL_ERROR_DATA, "%s has %u numbers, which is not its rows times its cols",
                       value->name, value->count);
    return PXL_OK;
}

static pxl_status take_matrix(const Value *matrix, PxLens *lens) {
    PX_TRY(check_numbers(matrix, "camera_matrix"));
    const double *m = matrix->number;
    if (matrix->count != 9)
        return px_fail(PXL_ERROR_DATA, "%s has %u numbers, not 9", matrix->name, matrix->count);
    if (m[0] == 0)
        return px_fail(PXL_ERROR_DATA, "%s has a focal length of 0: the camera is not calibrated",
                       matrix->name);
    if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
        return px_fail(PXL_ERROR_DATA, "%s is not FX, skew, CX, 0, FY, CY, 0, 0, 1, row by row",
                       matrix->name);
    *lens = (PxLens){.focal = {m[0], m[4]}, .centre = {m[2] + 0.5, m[5] + 0.5}, .skew = m[1]};
    return PXL_OK;
}

static pxl_status take_coefficients(const Value *value, PxCalibration *calibration) {
    PX_TRY(check_numbers(value, "distortion_coefficients"));
    const uint32_t count = calibration->terms = value->count;
    if (count != 4 && count != 5 && count != 8 && count != 12 && count != MOST_NUMBERS)
        return px_fail(PXL_ERROR_DATA, "%s has %u numbers, not 4, 5, 8, 12 or 14", value->name,
                       count);
    if (value->number[PX_LENS_TERMS] != 0 || value->number[PX_LENS_TERMS + 1] != 0)
        return px_fail(PXL_ERROR_DATA, "the tilted sensor model is not supported; save OpenCV's "
                                       "map and give it to warp");
    memcpy(calibration->lens.k, value->number, sizeof calibration->lens.k);
    return PXL_OK;
}

static pxl_status take_model(const Value *values, PxCalibration *calibration) {
    const char *model = values[values[MODEL].found ? MODEL : OLD_MODEL].word;
    const Value *flag = &values[IS_FISHEYE];
    const bool fisheye = is_among(" equidistant fisheye ", model, strlen(model));
    if (*model != '\0' && !fisheye &&
        !is_among(" plumbbob rationalpolynomial radtan pinhole ", model, strlen(model)))
        return px_fail(PXL_ERROR_DATA,
                       "the lens model '%s' is not known; plumb_bob, rational_polynomial and "
                       "equidistant are",
                       model);
    calibration->names_model = *model != '\0' || flag->found;
    calibration->lens.fisheye = fisheye || flag->number[0] != 0 || (flag->word[0] | 0x20) == 't';
    return PXL_OK;
}

static pxl_status take_size(const Value *values, PxCalibration *calibration) {
    const bool has_sides = values[WIDTH].found || values[HEIGHT].found;
    const double width = has_sides ? values[WIDTH].number[0] : values[SIZE].number[0];
    const double height = has_sides ? values[HEIGHT].number[0] : values[SIZE].number[1];
    if (!has_sides && values[SIZE].count != 2)
        return PXL_OK;
    if (PX_MIN(width, height) < 1 || PX_MAX(width, height) > PXL_MAX_SIDE)
        return px_fail(PXL_ERROR_DATA, "it needs both a width and a height, of 1 to %d",
                       PXL_MAX_SIDE);
    calibration->width = (uint32_t)width;
    calibration->height = (uint32_t)height;
    return PXL_OK;
}

pxl_status px_parse_calibration(const char *text, size_t bytes, PxCalibration *calibration) {
    *calibration = (PxCalibration){0};
    if (strlen(text) != bytes)
        return px_fail(PXL_ERROR_DATA, "it is not plain text; save it as YAML, XML or JSON in "
                                       "UTF-8, not UTF-16, compressed or pickled");
    if (strstr(text, "!!binary") || strstr(text, "$base64$") || strstr(text, "type_id=\"binary\""))
        return px_fail(PXL_ERROR_DATA, "its numbers are in base64; save them as text");
    Reader reader = {0};
    PX_TRY(read_values(&reader, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0)));
    PX_TRY(take_matrix(&reader.values[MATRIX], &calibration->lens));
    PX_TRY(take_model(reader.values, calibration));
    PX_TRY(take_coefficients(&reader.values[COEFFICIENTS], calibration));
    return take_size(reader.values, calibration);
}
