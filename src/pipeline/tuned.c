#include "pipeline/tuned.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "engine/turns.h"
#include "tune/tune.h"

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

static void set_note(PxTuned *tuned, PxTunedNote kind, const char *text) {
    (void)snprintf(tuned->notes[kind], sizeof(PxNote), "%s", text);
}

typedef struct Follower {
    const PxRequest *request;
    const PxChoice *asked;
    PxTuned *tuned;
    PxPath path;
    PxLookup found;
    bool crashed;     /* the found entry's driver has ended an earlier run */
    bool takes_turns; /* it says so, and the request allows it */
} Follower;

static pxl_status find_device(void *entry) {
    return px_entry_find_device(entry) ? PXL_OK : PXL_ERROR_UNAVAILABLE;
}

static const char *object_to_device(const Follower *follower, PxEntry *entry) {
    const PxGuardOptions guard = {follower->request->guard.timeout_s,
                                  px_record_trace(follower->tuned->record)};
    /* After a hang, or with no thread to spare, the engine says why the CPU takes over. */
    if (px_guard_once(guard, find_device, entry) == PXL_ERROR_UNAVAILABLE)
        return "its OpenCL device has gone or has another driver";
    if (follower->asked->cl.device != 0 && follower->asked->cl.device != entry->choice.cl.device)
        return "it is for another OpenCL device than the one named";
    return NULL;
}

/* The key does not say whether the stages remember, as that can depend on their values. */
static bool can_take_turns(const PxRequest *request) {
    if (!request->is_stream)
        return false;
    PxDraft draft;
    const bool can = px_draft_graph(&draft, request->stages, request->span, &request->input,
                                    &request->options) == PXL_OK &&
                     px_graph_can_take_turns(draft.graph);
    px_draft_free(&draft);
    return can;
}

/* The record is opened first, since merely loading a driver can end the process. */
static const char *find_objection(void *context, PxEntry *entry) {
    Follower *follower = context;
    PxTuned *tuned = follower->tuned;
    if (!pxl_cpu_supports(entry->choice.cpu.backend))
        return "this processor lacks its instructions";
    follower->takes_turns = entry->choice.together && can_take_turns(follower->request);
    if (entry->choice.together == PX_TOGETHER_CPU_FIRST && !follower->takes_turns)
        entry->choice = (PxChoice){.cpu = entry->choice.cpu};
    if (!entry->choice.opencl)
        return NULL;
    const char *profile = follower->found.path;
    const pxl_status recording =
        profile ? px_record_open(profile, entry, follower->request->options.notes_crashes,
                                 &tuned->record, &follower->crashed)
                : PXL_OK;
    if (follower->crashed) {
        px_set_reason("%s: the OpenCL driver crashed or ended the process in an earlier run, so "
                      "this job runs on the CPU until it is tuned again",
                      profile);
        entry->choice = (PxChoice){.cpu = entry->choice.cpu};
    }
    if (follower->crashed || recording != PXL_OK)
        set_note(tuned, PX_NOTE_OF_DRIVER, pxl_reason());
    const char *objection = follower->crashed ? NULL : object_to_device(follower, entry);
    if (objection) {
        px_record_close(tuned->record);
        tuned->record = NULL;
        set_note(tuned, PX_NOTE_OF_DRIVER, "");
    }
    return objection;
}

typedef pxl_status Search(const char *path, const char *system_path, const PxRequest *request,
                          const PxEntryJudge *judge, PxLookup *found);

/* A span of a chain that has no entry of its own follows that of the whole chain, which may have
 * been tuned for an output alone. Its local sizes do not carry over, as they go by kernel. */
static pxl_status look_up(Follower *follower, Search *search) {
    const PxEntryJudge judge = {find_objection, follower};
    PxLookup *found = &follower->found;
    PxRequest request = *follower->request;
    PX_TRY(search(follower->path, PX_SYSTEM_PROFILE, &request, &judge, found));
    if (!found->path && (request.span.begin != 0 || request.span.end != 0)) {
        request.span = PX_WHOLE_CHAIN;
        PX_TRY(search(follower->path, PX_SYSTEM_PROFILE, &request, &judge, found));
        memset(found->entry.choice.cl.kernel_local, 0, sizeof found->entry.choice.cl.kernel_local);
    }
    if (found->path || found->note[0] != '\0')
        set_note(follower->tuned, PX_NOTE_OF_ENTRY, found->note);
    return PXL_OK;
}

static void take_unsaved(Follower *follower, const PxEntry *entry) {
    follower->found = (PxLookup){.entry = *entry};
    if (!find_objection(follower, &follower->found.entry))
        follower->found.path = "not saved";
}

static pxl_status look_in_unsaved(Follower *follower, const PxText *unsaved) {
    PxProfileKey key;
    PxEntry entry;
    PxLine why;
    PX_TRY(px_profile_key(follower->request, &key));
    if (px_profile_search(unsaved, &key, &entry, why))
        take_unsaved(follower, &entry);
    return PXL_OK;
}

/* This replaces any entry that was found, which is for another aim. */
static pxl_status tune_now(Follower *follower) {
    PxTuned *tuned = follower->tuned;
    const PxRequest *asked = follower->request;
    const PxRequest request = {asked->stages, asked->input, asked->options, .span = asked->span};
    PxUnsaved unsaved = {0};
    px_record_close(tuned->record);
    tuned->record = NULL;
    memset(tuned->notes, 0, sizeof tuned->notes);
    PX_TRY(px_tune(&request, &(pxl_frame){.desc = request.input}, &(pxl_tune_options){0}, &unsaved,
                   NULL));
    if (!unsaved.has_entry)
        return look_up(follower, px_profile_look_up);
    px_set_reason(PX_UNSAVED_NOTE, unsaved.why);
    set_note(tuned, PX_NOTE_OF_TUNING, pxl_reason());
    take_unsaved(follower, &unsaved.entry);
    return PXL_OK;
}

static pxl_status find_entry(Follower *follower, const PxText *unsaved) {
    const PxLookup *found = &follower->found;
    if (unsaved && unsaved->bytes > 0)
        PX_TRY(look_in_unsaved(follower, unsaved));
    if (!found->path)
        PX_TRY(look_up(follower, px_profile_look_up));
    if (follower->request->options.tune && !follower->crashed &&
        !(found->path && pxl_opencl_has_hung()) &&
        (!found->path || found->entry.optimize != PXL_OPTIMIZE_TIME))
        PX_TRY(tune_now(follower));
    return found->path ? PXL_OK : look_up(follower, px_profile_look_near);
}

pxl_status px_follow_profile(const PxRequest *request, const PxText *unsaved, PxChoice *choice,
                             PxTuned *tuned) {
    *tuned = (PxTuned){.evidence = "this job has not been tuned here, so the best CPU path runs"};
    Follower follower = {request, choice, tuned};
    const char *path = follower.path;
    px_profile_path(request->options.profile, follower.path);
    if (request->options.profile && path[0] == '\0')
        return PXL_OK;
    PX_TRY(find_entry(&follower, unsaved));

    PxLookup *found = &follower.found;
    /* The default profile is missing until the first tuning, but a named one may be mistyped. */
    if (!found->path && request->options.profile && access(path, F_OK) != 0 && errno == ENOENT) {
        px_set_reason("%s: there is no such profile, so the job runs untuned; tune makes it", path);
        set_note(tuned, PX_NOTE_OF_ENTRY, pxl_reason());
    }
    if (!found->path)
        return PXL_OK;
    keep_options(choice, &found->entry.choice);
    *choice = found->entry.choice;
    if (!follower.takes_turns)
        choice->together = PX_TOGETHER_NO;
    tuned->followed = !follower.crashed;
    (void)snprintf(tuned->evidence, sizeof tuned->evidence, "%s (%.300s)",
                   follower.crashed ? "the tuned device's driver crashed" : found->entry.evidence,
                   found->path);
    return PXL_OK;
}

pxl_status px_entry_driver_is_lost(const PxRequest *request, bool *lost) {
    PxRequest guarded = *request;
    guarded.is_stream = true; /* the tuner looks for the device of any entry that has one */
    PxTuned tuned = {0};
    const PxChoice asked = {.opencl = false};
    Follower follower = {.request = &guarded, .asked = &asked, .tuned = &tuned};
    PX_TRY(px_guard_of_options(&request->options, &guarded.guard));
    px_profile_path(request->options.profile, follower.path);
    const pxl_status status = look_up(&follower, px_profile_look_up);
    px_record_close(tuned.record);
    *lost = follower.crashed || (follower.found.path && pxl_opencl_has_hung());
    return status;
}
