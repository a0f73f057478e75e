#include "pipeline/tuned.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tune/profile.h"

static void keep_options(const PxChoice *asked, PxChoice *tuned) {
    PxCpuOptions *cpu = &tuned->cpu;
    PxClOptions *cl = &tuned->cl;
    cpu->bands = asked->cpu.bands ? asked->cpu.bands : cpu->bands;
    cpu->strip_rows = asked->cpu.strip_rows ? asked->cpu.strip_rows : cpu->strip_rows;
    cpu->copy_input |= asked->cpu.copy_input;
    cl->transfer = asked->cl.transfer ? asked->cl.transfer : cl->transfer;
    if (asked->cl.local.x != 0)
        cl->local = asked->cl.local;
    /* Sizes go by the kernels' places, which fusion changes. */
    if (asked->cl.local.x != 0 || (asked->cl.no_fusion && !cl->no_fusion))
        memset(cl->kernel_local, 0, sizeof cl->kernel_local);
    cl->no_fusion |= asked->cl.no_fusion;
}

static const char *find_objection(void *choice, PxEntry *entry) {
    const PxChoice *asked = choice;
    if (!pxl_cpu_supports(entry->choice.cpu.backend))
        return "this processor lacks its instructions";
    if (!entry->choice.opencl)
        return NULL;
    if (!px_entry_find_device(entry))
        return "its OpenCL device has gone or has another driver";
    if (asked->cl.device != 0 && asked->cl.device != entry->choice.cl.device)
        return "it is for another OpenCL device than the one named";
    return NULL;
}

/* A span of a chain that has no entry of its own follows that of the whole chain, which may have
 * been tuned for an output alone. Its local sizes do not carry over, as they go by kernel. */
static pxl_status look_up(const char *path, const PxRequest *request, PxChoice *asked,
                          PxLookup *found) {
    const PxEntryJudge judge = {find_objection, asked};
    PX_TRY(px_profile_look_up(path, PX_SYSTEM_PROFILE, request, &judge, found));
    if (found->path || (request->span.begin == 0 && request->span.end == 0))
        return PXL_OK;
    PxRequest whole = *request;
    whole.span = PX_WHOLE_CHAIN;
    PX_TRY(px_profile_look_up(path, PX_SYSTEM_PROFILE, &whole, &judge, found));
    memset(found->entry.choice.cl.kernel_local, 0, sizeof found->entry.choice.cl.kernel_local);
    return PXL_OK;
}

pxl_status px_follow_profile(const PxRequest *request, PxChoice *choice, PxTuned *tuned) {
    *tuned = (PxTuned){.evidence = "this job has not been tuned here, so the best CPU path runs"};
    PxPath path;
    px_profile_path(request->options.profile, path);
    if (request->options.profile && path[0] == '\0')
        return PXL_OK;
    if (request->options.tune)
        PX_TRY(pxl_tune(request->stages, &(pxl_frame){.desc = request->input}, &request->options,
                        &(pxl_tune_options){.if_missing = true}, NULL));

    PxLookup found;
    PX_TRY(look_up(path, request, choice, &found));
    (void)snprintf(tuned->note, sizeof tuned->note, "%s", found.note);
    /* The default profile is missing until the first tuning, but a named one may be mistyped. */
    if (!found.path && request->options.profile && access(path, F_OK) != 0 && errno == ENOENT) {
        px_set_reason("%s: there is no such profile, so the job runs untuned; tune makes it", path);
        (void)snprintf(tuned->note, sizeof tuned->note, "%s", pxl_reason());
    }
    if (!found.path)
        return PXL_OK;
    keep_options(choice, &found.entry.choice);
    *choice = found.entry.choice;
    tuned->followed = true;
    (void)snprintf(tuned->evidence, sizeof tuned->evidence, "%s (%.300s)", found.entry.evidence,
                   found.path);
    return PXL_OK;
}
