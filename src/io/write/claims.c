#include "io/write/claims.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/write/own_names.h"

static pxl_status fail_twice(const char *path) {
    return px_fail(PXL_ERROR_USAGE, "%s would be written twice; give each its own name",
                   px_names_standard_output(path) ? "standard output" : path);
}

static bool is_discarded(const char *name) {
    return strcmp(name, "null:") == 0 || strcmp(name, "/dev/null") == 0;
}

/* Refuses `other` if the --keep of `keeper` would delete its first file. */
static pxl_status check_spared(const PxClaim *keeper, const PxClaim *other, PxNameValues values) {
    const PxPattern *pattern = &keeper->pattern;
    char path[PX_PATH_BYTES], own[PX_PATH_BYTES];
    values.number = other->first;
    if (!keeper->deletes || px_pattern_expand(&other->pattern, &values, path) != PXL_OK)
        return PXL_OK;
    /* The folder in which the fields begin may be spelled in another way, so each tail is tried. */
    const char *slash = memrchr(pattern->text, '/', pattern->fixed_length);
    const int root = slash ? (int)(slash + 1 - pattern->text) : 0;
    const PxPattern below = px_pattern_parse(pattern->text + root, pattern->dated);
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
        tail += *tail == '/';
        if (px_is_own_name(&below, tail, below.counts ? PX_OWN_FILE : PX_OWN_STREAM,
                           &(uint64_t){0}) &&
            snprintf(own, sizeof own, "%.*s%s", root, pattern->text, tail) < PX_PATH_BYTES &&
            px_same_target(own, path))
            return px_fail(PXL_ERROR_USAGE,
                           "the --keep of %s would delete %s; give each output its own folder",
                           pattern->text, path);
    }
    return PXL_OK;
}

pxl_status px_claims_add(PxClaims *claims, uint32_t output, const char *name,
                         const pxl_sink_options *options, const char *input) {
    if (is_discarded(name))
        return PXL_OK;
    const uint64_t first = options->numbering == PXL_NUMBER_FROM_START ? options->start_number : 1;
    PxClaim *own = &claims->outputs[output];
    *own = (PxClaim){px_pattern_parse(name, options->dated), .first = first, .last = first};
    own->deletes = options->keep_bytes && px_own_names_check(&own->pattern) == PXL_OK;
    const PxNameValues values = {first, input, px_wall_clock_ns()};
    char path[PX_PATH_BYTES];
    if (px_pattern_expand(&own->pattern, &values, path) != PXL_OK)
        return PXL_OK; /* the sink reports a name that is too long */
    for (const PxClaim *other = claims->outputs; other < own; other++) {
        if (!other->pattern.text)
            continue;
        if (strcmp(other->pattern.text, name) == 0 ||
            px_pattern_names(&other->pattern, values, other->first, other->first, path))
            return fail_twice(path);
        PX_TRY(check_spared(other, own, values));
        PX_TRY(check_spared(own, other, values));
    }
    return PXL_OK;
}

pxl_status px_claims_take(PxClaims *claims, uint32_t output, const char *path,
                          const PxNameValues *values) {
    PxClaim *own = &claims->outputs[output];
    pthread_mutex_lock(&claims->lock);
    if (!own->has_written)
        own->first = values->number;
    own->last = values->number;
    own->has_written = true;
    PxClaim outputs[PXL_MAX_OUTPUTS];
    memcpy(outputs, claims->outputs, sizeof outputs);
    pthread_mutex_unlock(&claims->lock);

    /* A file that is not there yet is nobody's. */
    if (!outputs[output].pattern.text || access(path, F_OK) != 0)
        return PXL_OK;
    for (uint32_t i = 0; i < PXL_MAX_OUTPUTS; i++)
        if (i != output && outputs[i].pattern.text && outputs[i].has_written &&
            px_pattern_names(&outputs[i].pattern, *values, outputs[i].first, outputs[i].last, path))
            return px_fail(PXL_ERROR_USAGE,
                           "it would be written twice; give each output its own name");
    return PXL_OK;
}

pxl_status px_claims_check(const PxClaims *claims, const char *path, const char *input,
                           uint64_t frames) {
    const PxNameValues values = {.input = input, .wall_clock_ns = px_wall_clock_ns()};
    for (const PxClaim *claim = claims->outputs; claim < claims->outputs + PXL_MAX_OUTPUTS; claim++)
        if (claim->pattern.text &&
            px_pattern_names(&claim->pattern, values, claim->first,
                             frames ? claim->first + frames - 1 : UINT64_MAX, path))
            return fail_twice(path);
    return PXL_OK;
}
