#include "job/live_view.h"

#include "base/clock.h"
#include "io/read/inputs.h"
#include "io/reader.h"

PxOutputSet px_find_unwatched(const PxSetup *setup) {
    PxOutputSet unwatched = 0;
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (px_set_has(setup->live_views, i) && !px_sink_is_watched(setup->outputs[i].sink))
            unwatched |= 1U << i;
    return unwatched;
}

void px_play_in_time(PxPlayback *playback, const PxSetup *setup, int64_t timestamp_ns) {
    if (setup->live_views != px_all_outputs(setup) || setup->options.dry_run ||
        !px_source_is_repeatable(setup->source))
        return;
    const int64_t now = px_now_ns(), early_ns = timestamp_ns + playback->offset_ns - now;
    /* After a hold-up it goes on from there, and does not race to catch up. */
    if (!playback->has_begun || early_ns < -PX_NS_PER_SECOND)
        *playback = (PxPlayback){true, now - timestamp_ns};
    else if (early_ns > 0)
        (void)px_source_wait(setup->source, -1, 0, early_ns);
}
