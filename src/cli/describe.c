/* Frames and parts of jobs, for people and for scripts. */
#include "cli/describe.h"

static const char *const field_names[] = {"none", "top", "bottom", "seq-top", "seq-bottom"};

static const char *matrix_name(const pxl_desc *desc) {
    return desc->matrix == PXL_MATRIX_709 ? "709" : "601";
}

static const char *range_name(const pxl_desc *desc) {
    const bool yuv = pxl_format_get(desc->format)->family == PXL_FAMILY_YUV;
    return desc->range == PXL_RANGE_LIMITED || (!desc->range && yuv) ? "limited" : "full";
}

void print_desc(FILE *file, const pxl_desc *desc) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    (void)fprintf(file, "%ux%u %s", desc->width, desc->height, info->name);
    if (info->family == PXL_FAMILY_YUV)
        (void)fprintf(file, ", %s %s range", matrix_name(desc), range_name(desc));
    else if (info->family == PXL_FAMILY_GRAY)
        (void)fprintf(file, ", %s range", range_name(desc));
    if (desc->max_value && desc->max_value != (1ULL << info->depth) - 1)
        (void)fprintf(file, ", white at %u", desc->max_value);
    if (desc->field)
        (void)fprintf(file, ", interlaced (%s)", field_names[desc->field]);
    if (desc->orientation > 1)
        (void)fprintf(file, ", EXIF orientation %u", desc->orientation);
    if (desc->orientation >= 5)
        (void)fprintf(file, " (%ux%u upright)", desc->height, desc->width);
}

void json_desc(Json *json, const pxl_desc *desc) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    json_integer(json, "width", desc->width);
    json_integer(json, "height", desc->height);
    json_string(json, "format", info->name);
    if (info->family == PXL_FAMILY_YUV)
        json_string(json, "matrix", matrix_name(desc));
    if (info->family == PXL_FAMILY_YUV || info->family == PXL_FAMILY_GRAY)
        json_string(json, "range", range_name(desc));
    if (desc->max_value)
        json_integer(json, "max_value", desc->max_value);
    if (desc->field)
        json_string(json, "field", field_names[desc->field]);
    if (desc->orientation > 1)
        json_integer(json, "orientation", desc->orientation);
}

void json_mapping(Json *json, const char *key, pxl_mapping mapping) {
    if (!pxl_mapping_is_valid(mapping)) {
        json_string(json, key, NULL);
        return;
    }
    json_object(json, key);
    json_number(json, "xx", mapping.xx);
    json_number(json, "xy", mapping.xy);
    json_number(json, "x0", mapping.x0);
    json_number(json, "yx", mapping.yx);
    json_number(json, "yy", mapping.yy);
    json_number(json, "y0", mapping.y0);
    json_close(json);
}

void print_part_title(FILE *file, const pxl_job_part *part) {
    if (part->stage_count == 0)
        (void)fputs("the final conversion", file);
    else if (part->stage_count == 1)
        (void)fprintf(file, "stage %u", part->first_stage + 1);
    else
        (void)fprintf(file, "stages %u to %u", part->first_stage + 1,
                      part->first_stage + part->stage_count);
    const char *separator = ", for outputs ";
    for (uint32_t left = part->outputs; left && (part->outputs & (part->outputs - 1));) {
        (void)fprintf(file, "%s%d", separator, __builtin_ctz(left) + 1);
        left &= left - 1;
        separator = left & (left - 1) ? ", " : " and ";
    }
}

void json_part(Json *json, const pxl_job_part *part) {
    json_integer(json, "first_stage", part->first_stage);
    json_integer(json, "stage_count", part->stage_count);
    json_array(json, "serves");
    for (uint32_t i = 0; i < PXL_MAX_OUTPUTS; i++)
        if (part->outputs >> i & 1)
            json_integer(json, NULL, i);
    json_close(json);
}
