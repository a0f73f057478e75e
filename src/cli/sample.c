#include "cli/sample.h"

#include "cli/message.h"
#include "cli/tune.h"

static void describe(Sample *sample, const Session *session, const Slot *slot) {
    sample->output_count = session->branch_count;
    for (uint32_t i = 0; i < session->branch_count; i++) {
        const Branch *branch = &session->branches[i];
        sample->outputs[i] = (SampleOutput){.name = branch->name,
                                            .stages = branch->stages,
                                            .input = slot->lanes[i].input,
                                            .options = branch->options,
                                            .forwarded = slot->lanes[i].forwarded};
        if (branch->sink_info->takes_jpeg)
            sample->outputs[i].jpeg_quality = branch->sink_info->quality;
    }
}

int session_tune(const Session *session, const Slot *slot) {
    if (!session->job->tune)
        return EXIT_DONE;
    Sample sample = {0};
    describe(&sample, session, slot);
    return tune_job_if_needed(session->job, &sample);
}

int sample_open(Sample *sample, const Job *job) {
    *sample = (Sample){0};
    Session *session = &sample->session;
    TRY(session_open(session, job, 1, SESSION_PLANS));
    sample->slot = slots_create(1, session);
    if (!sample->slot)
        return fail_memory();
    TRY(slot_read_good(sample->slot, session));
    describe(sample, session, sample->slot);
    return EXIT_DONE;
}

void sample_close(Sample *sample) {
    slots_free(sample->slot, 1, &sample->session);
    session_close(&sample->session);
}
