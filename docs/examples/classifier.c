/* classifier SOURCE OUTPUT: finds things in each frame, crops each for a classifier, and writes the
 * frame with a box around those that the classifier keeps. The frames must be of one size. */
#include <stdio.h>

#include <pixlane.h>

enum { MOST_FOUND = 16, BOX_TEXT = 32 };

static const char FIND[] = "resize=320x320:fit=pad,tensor=u8";
static const char CROP[] = "crop=%dx%d%+d%+d:fill=727272,resize=96x96,tensor=u8";
static const char DRAW[] = "box=%s:line=3:color=00ff00";

typedef struct Found {
    double left, top, right, bottom;
} Found;

/* A network would read tensor->data. This finds up to two things, one of them at the edge. */
static int detect(const pxl_frame *tensor, Found found[MOST_FOUND]) {
    const double step = (double)(tensor->sequence % 50);
    found[0] = (Found){100 + step, 120, 140 + 2 * step, 180};
    found[1] = (Found){290, 100, 320, 160 + step};
    return (int)(tensor->sequence % 3);
}

static bool classify(const pxl_frame *tensor) {
    return tensor->data[0] != NULL;
}

/* A pipeline with the frame that it fills. */
typedef struct Step {
    pxl_pipeline_options options;
    pxl_pipeline *pipeline;
    pxl_frame result;
} Step;

/* The first call creates the pipeline. Later ones update it, which takes microseconds. */
static pxl_status run(Step *step, const char *stages, const pxl_frame *frame) {
    pxl_status status =
        step->pipeline ? pxl_pipeline_update(step->pipeline, stages)
                       : pxl_pipeline_create(stages, &frame->desc, &step->options, &step->pipeline);
    if (status == PXL_OK && !step->result.data[0])
        status = pxl_frame_alloc(&step->result, pxl_pipeline_output(step->pipeline));
    return status == PXL_OK ? pxl_pipeline_run(step->pipeline, frame, &step->result) : status;
}

typedef struct Steps {
    Step find, crop, draw;
} Steps;

static pxl_status look_at(Steps *steps, const pxl_frame *frame) {
    char boxes[MOST_FOUND * BOX_TEXT] = "", stages[sizeof boxes + sizeof CROP];
    size_t used = 0;
    Found found[MOST_FOUND];
    pxl_status status = run(&steps->find, FIND, frame);
    const int count = status == PXL_OK ? detect(&steps->find.result, found) : 0;
    for (Found *thing = found; thing < found + count && status == PXL_OK; thing++) {
        if (!pxl_pipeline_to_input(steps->find.pipeline, &thing->left, &thing->top) ||
            !pxl_pipeline_to_input(steps->find.pipeline, &thing->right, &thing->bottom))
            continue;
        const int x = (int)thing->left, y = (int)thing->top;
        const int width = (int)thing->right - x + 1, height = (int)thing->bottom - y + 1;
        /* A square around it, which may overhang the frame. */
        const int side = width > height ? width : height;
        (void)snprintf(stages, sizeof stages, CROP, side, side, x - (side - width) / 2,
                       y - (side - height) / 2);
        status = run(&steps->crop, stages, frame);
        if (status == PXL_OK && classify(&steps->crop.result))
            used += (size_t)snprintf(boxes + used, BOX_TEXT, "%dx%d%+d%+d/", width, height, x, y);
    }
    (void)snprintf(stages, sizeof stages, DRAW, boxes);
    printf("frame %d: %s\n", (int)frame->sequence, stages);
    return status == PXL_OK ? run(&steps->draw, stages, frame) : status;
}

static void free_step(Step *step) {
    pxl_frame_free(&step->result);
    pxl_pipeline_destroy(step->pipeline);
}

int main(int count, char **arguments) {
    pxl_source *source = NULL;
    pxl_sink *sink = NULL;
    Steps steps = {0};
    pxl_frame frame = {0};
    pxl_status status = pxl_source_open(count > 1 ? arguments[1] : "/dev/video0", NULL, &source);
    if (status == PXL_OK)
        status = pxl_sink_open(count > 2 ? arguments[2] : "/dev/fb0", NULL, &sink);
    if (status == PXL_OK)
        steps.draw.options.accept = pxl_sink_get_info(sink)->accept;

    while (status == PXL_OK && (status = pxl_source_read(source, &frame)) == PXL_OK) {
        status = look_at(&steps, &frame);
        if (status == PXL_OK)
            status = pxl_sink_write(sink, &steps.draw.result);
    }

    if (status == PXL_END)
        status = pxl_sink_close(sink);
    else
        pxl_sink_abandon(sink);
    if (status != PXL_OK)
        (void)fprintf(stderr, "%s\n", pxl_reason());
    free_step(&steps.find);
    free_step(&steps.crop);
    free_step(&steps.draw);
    pxl_source_close(source);
    return status != PXL_OK;
}
