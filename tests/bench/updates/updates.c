/* updates [BACKEND [FORMAT]]: what it costs to update a pipeline between frames, as a detector does
 * for each thing that it finds. Frames are 1920x1080, and the CPU uses one thread.
 *
 * XDG_CACHE_HOME must name an empty folder: OpenCL programs are counted as they arrive there. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <pixlane.h>

enum { WIDTH = 1920, HEIGHT = 1080, WARM_UP = 200, UPDATES = 1000, TEXT_BYTES = 512 };

typedef void Writer(char text[TEXT_BYTES]);

static int between(int low, int high) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (int)((state >> 33) % (uint64_t)(high - low + 1));
}

/* Sides of 32 to 400 pixels, at most `overhang` outside the frame. */
static int write_box(char *text, int overhang) {
    const int width = between(32, 400), height = between(32, 400);
    const int x = between(-overhang, WIDTH - width + overhang);
    return sprintf(text, "%dx%d%+d%+d", width, height, x,
                   between(-overhang, HEIGHT - height + overhang));
}

static void write_crop(char text[TEXT_BYTES]) {
    text += sprintf(text, "crop=");
    text += write_box(text, 0);
    (void)sprintf(text, ",resize=96x96,tensor=u8");
}

static void write_overhanging_crop(char text[TEXT_BYTES]) {
    text += sprintf(text, "crop=");
    text += write_box(text, 100);
    (void)sprintf(text, ":fill=727272,resize=96x96,tensor=u8");
}

static void write_boxes(char *text, const char *style) {
    text += sprintf(text, "box=");
    for (int left = between(0, 10); left > 0; left--) {
        text += write_box(text, 0);
        text += sprintf(text, "/");
    }
    (void)sprintf(text, "%s", style);
}

static void write_outlines(char text[TEXT_BYTES]) {
    write_boxes(text, ":line=3:color=00ff00");
}

static void write_pixelated(char text[TEXT_BYTES]) {
    write_boxes(text, ":pixelate=16");
}

static void check(pxl_status status) {
    if (status == PXL_OK)
        return;
    (void)fprintf(stderr, "%s\n", pxl_reason());
    exit(1);
}

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int count_programs(void) {
    char path[4096];
    const char *cache = getenv("XDG_CACHE_HOME");
    (void)snprintf(path, sizeof path, "%s/pixlane/programs", cache ? cache : "");
    DIR *folder = opendir(path);
    int count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

static void measure(const char *name, Writer *write, const pxl_frame *input, pxl_backend backend) {
    char text[TEXT_BYTES];
    static double updates[UPDATES], runs[UPDATES];
    const int at_first = count_programs();
    int when_warm = 0;
    pxl_pipeline *pipeline = NULL;
    pxl_frame output = {0};
    write(text);
    check(pxl_pipeline_create(
        text, &input->desc, &(pxl_pipeline_options){.backend = backend, .threads = 1}, &pipeline));
    check(pxl_frame_alloc(&output, pxl_pipeline_output(pipeline)));
    for (int i = -WARM_UP; i < UPDATES; i++) {
        if (i == 0)
            when_warm = count_programs();
        write(text);
        const double start = now_us();
        check(pxl_pipeline_update(pipeline, text));
        const double updated = now_us();
        check(pxl_pipeline_run(pipeline, input, &output));
        runs[i < 0 ? 0 : i] = now_us() - updated;
        updates[i < 0 ? 0 : i] = updated - start;
    }
    qsort(updates, UPDATES, sizeof *updates, by_value);
    qsort(runs, UPDATES, sizeof *runs, by_value);
    printf("%-22s %-6s %-7s update %7.1f us (99%%: %7.1f)  run %7.1f us", name,
           pxl_format_get(input->desc.format)->name, pxl_backend_name(backend),
           updates[UPDATES / 2], updates[UPDATES * 99 / 100], runs[UPDATES / 2]);
    if (backend == PXL_BACKEND_OPENCL)
        printf("  programs: %d in %d updates, %d in %d more", when_warm - at_first, WARM_UP,
               count_programs() - when_warm, UPDATES);
    printf("\n");
    pxl_frame_free(&output);
    pxl_pipeline_destroy(pipeline);
}

int main(int count, char **arguments) {
    pxl_backend backend = PXL_BACKEND_CPU;
    pxl_source_options options = {.width = WIDTH, .height = HEIGHT};
    check(pxl_backend_parse(count > 1 ? arguments[1] : "cpu", &backend));
    check(pxl_format_parse(count > 2 ? arguments[2] : "nv12", &options.format, NULL));
    pxl_source *source = NULL;
    pxl_frame input = {0};
    check(pxl_source_open("test:scene", &options, &source));
    check(pxl_source_read(source, &input));
    measure("crop", write_crop, &input, backend);
    measure("overhanging crop", write_overhanging_crop, &input, backend);
    measure("0 to 10 outlines", write_outlines, &input, backend);
    measure("0 to 10 pixelated", write_pixelated, &input, backend);
    pxl_source_close(source);
    return 0;
}
