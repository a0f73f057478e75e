#include "on_standin.h"

#include <dlfcn.h>

#include "tune/profile.h"

const pxl_pipeline_options ON_DEVICE = {.backend = PXL_BACKEND_OPENCL, .driver_timeout_s = 600};
const pxl_pipeline_options ON_SCALAR = {.backend = PXL_BACKEND_SCALAR};

static const char path[] = PIXLANE_BUILD_DIR "/libvivante_standin.so";

Path name_standin(void) {
    set("PIXLANE_OPENCL_LIBRARY", path);
    const Path cache = temp_folder();
    set("XDG_CACHE_HOME", cache.text);
    return cache;
}

StandinCounts *standin_controls(void) {
    return dlsym(dlopen(path, RTLD_NOW), "standin_counts");
}

const StandinCounts *open_standin(void) {
    name_standin();
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW) ? dlopen(path, RTLD_NOW) : NULL;
    int32_t (*count_platforms)(uint32_t, void *, uint32_t *) = NULL;
    *(void **)&count_platforms = library ? dlsym(library, "clGetPlatformIDs") : NULL;
    uint32_t platforms = 0;
    if (!count_platforms || count_platforms(0, NULL, &platforms) != 0)
        return NULL;
    return dlsym(library, "standin_counts");
}

pxl_status create_chosen(const char *stages, pxl_desc input, pxl_pipeline_options options,
                         PxChoice choice, bool survive, pxl_pipeline **pipeline) {
    PxEngine *engine = NULL;
    choice.opencl = true;
    PX_TRY(px_engine_create(&(PxRequest){stages, input, options, survive}, &choice, &engine));
    *pipeline = calloc(1, sizeof **pipeline);
    REQUIRE(*pipeline, "out of memory");
    (*pipeline)->engine = engine;
    (*pipeline)->input = px_engine_graph(engine)->input;
    (*pipeline)->output = px_engine_graph(engine)->output;
    return PXL_OK;
}

const char *save_standin_entry(const char *stages, pxl_desc input, PxChoice choice) {
    static Path profile;
    choice.opencl = true;
    PxEntry entry = {.choice = choice,
                     .device = "Vivante OpenCL Device",
                     .driver = "OpenCL 1.1 (Vivante OpenCL Platform)"};
    PxNote note;
    if (profile.text[0] == '\0') {
        const Path folder = temp_folder();
        profile = path_in(&folder, "profile");
    }
    REQUIRE_OK(px_profile_key(&(PxRequest){stages, input}, &entry.key));
    REQUIRE_OK(px_profile_save(profile.text, &entry, note));
    return profile.text;
}

void require_scalar_result(const char *stages, const pxl_frame *input, const pxl_frame *got) {
    pxl_frame expected = run_chain(stages, input, &ON_SCALAR);
    require_same_frames(&expected, got, stages);
    frame_free(&expected);
}

void require_right_frame(pxl_pipeline *pipeline, const char *stages, uint64_t seed) {
    pxl_frame input = frame_random(*pxl_pipeline_input(pipeline), seed);
    pxl_frame output = run_pipeline(pipeline, &input);
    require_scalar_result(stages, &input, &output);
    frame_free(&input);
    frame_free(&output);
}

pxl_plan plan_of(const pxl_pipeline *pipeline) {
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    return plan;
}

pxl_step step_of(const pxl_pipeline *pipeline, uint32_t index) {
    pxl_step step;
    REQUIRE(pxl_pipeline_step(pipeline, index, &step), "there is no step %u", index);
    return step;
}
