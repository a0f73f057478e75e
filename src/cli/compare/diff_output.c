/* Where the difference picture goes. */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/compare/compare.h"
#include "cli/job.h"
#include "cli/message.h"

/* A glob for every name that a pattern could give, and a few more. */
static void widen_to_glob(const char *name, char *glob, size_t bytes) {
    size_t used = 0;
    for (; *name != '\0' && used + 1 < bytes; name++) {
        const char *end = *name == '{' ? strchr(name, '}') : NULL;
        if (*name == '%')
            end = name + 1 + strspn(name + 1, "0123456789");
        const bool is_field = end && *end != '\0';
        glob[used++] = (char)(is_field ? '*' : strchr("[\\", *name) ? '?' : *name);
        name = is_field ? end : name;
    }
    glob[used] = '\0';
}

static int find_files_at_risk(DiffOutput *diff) {
    char pattern[PATH_MAX];
    glob_t found = {0};
    widen_to_glob(diff->name, pattern, sizeof pattern);
    (void)glob(pattern, GLOB_NOSORT, NULL, &found);
    diff->at_risk = calloc(found.gl_pathc + 1, sizeof *diff->at_risk);
    for (size_t i = 0; diff->at_risk && i < found.gl_pathc; i++)
        diff->at_risk_count += stat(found.gl_pathv[i], &diff->at_risk[diff->at_risk_count]) == 0;
    globfree(&found);
    return diff->at_risk ? EXIT_DONE : fail_memory();
}

int diff_open(DiffOutput *diff, const Arguments *args) {
    const pxl_job_output output = job_output_of(args, args->outputs);
    diff->name = output.name;
    TRY(find_files_at_risk(diff));
    return check(pxl_sink_open(diff->name, &output.sink, &diff->sink), NULL);
}

int diff_spare_input(const DiffOutput *diff, const char *name) {
    struct stat input;
    if (diff->at_risk_count == 0 || stat(name, &input) != 0)
        return EXIT_DONE;
    for (size_t i = 0; i < diff->at_risk_count; i++)
        if (diff->at_risk[i].st_ino == input.st_ino && diff->at_risk[i].st_dev == input.st_dev)
            return fail(EXIT_USAGE, "%s could overwrite the input %s; give it another name",
                        diff->name, name);
    return EXIT_DONE;
}

int diff_prepare(DiffOutput *diff, const pxl_desc *desc) {
    if (diff->picture.desc.width == desc->width && diff->picture.desc.height == desc->height)
        return EXIT_DONE;
    pxl_frame_free(&diff->picture);
    const pxl_desc gray = {PXL_FORMAT_GRAY, desc->width, desc->height};
    return check(pxl_frame_alloc(&diff->picture, &gray), NULL);
}

static bool is_still(const char *name) {
    return has_extension(name, ".png .pgm .ppm .pnm .jpg .jpeg ");
}

int diff_write(DiffOutput *diff, const pxl_packet *input, double error) {
    if (diff->keeps_one && error <= diff->worst)
        return EXIT_DONE;
    const pxl_pipeline_options options = {PXL_BACKEND_CPU,
                                          .accept = pxl_sink_get_info(diff->sink)->accept};
    pxl_packet packet = {diff->picture, .name = input->name, .rate = input->rate};
    packet.frame.timestamp_ns = input->frame.timestamp_ns;
    TRY(convert(&diff->converter, NULL, &options, &packet.frame));
    TRY(check(pxl_sink_write_packet(diff->sink, &packet), NULL));
    diff->keeps_one = is_still(diff->name) && strcmp(pxl_sink_path(diff->sink), diff->name) == 0;
    diff->worst = error;
    return EXIT_DONE;
}

int diff_close(DiffOutput *diff, int status) {
    if (status == EXIT_DONE)
        status = check(pxl_sink_close(diff->sink), NULL);
    else
        pxl_sink_abandon(diff->sink);
    converter_free(&diff->converter);
    pxl_frame_free(&diff->picture);
    free(diff->at_risk);
    return status;
}
