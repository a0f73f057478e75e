#include "noise.h"

#include <stdio.h>
#include <stdlib.h>

enum { OTHERS_SLICE_NS = 4000000, LOOK_AHEAD = 64 };

static double uniform(NoisyMachine *machine) {
    return px_random_next(&machine->random) / 4294967296.0;
}

static bool is_in_spell(NoisyMachine *machine, double now_ns) {
    while (machine->spell_end_ns <= now_ns) {
        machine->in_spell = !machine->in_spell;
        machine->spell_end_ns +=
            machine->noise == PERIODIC ? machine->period_ns / 2 : 2e6 + 78e6 * uniform(machine);
    }
    return machine->in_spell;
}

double noisy_duration(NoisyMachine *machine, double now_ns, double work_ns) {
    const double up = uniform(machine), down = uniform(machine);
    const double ns = work_ns * (1 + 0.05 * (up - down));
    if (machine->noise == BIMODAL)
        return uniform(machine) < 0.5 ? 3 * ns : ns;
    if (machine->noise == BURSTY || machine->noise == PERIODIC)
        return is_in_spell(machine, now_ns) ? 2.5 * ns : ns;
    if (machine->noise == TIME_SLICED) {
        const uint32_t waits = (uint32_t)(ns / SLICE_NS) + (uniform(machine) < 0.25);
        return ns + (double)waits * OTHERS_SLICE_NS;
    }
    return ns;
}

void recording_read(Recording *recording, const char *name) {
    char text[1024];
    (void)snprintf(text, sizeof text, "%s/%s.txt", RECORDED_FOLDER, name);
    recording->count = recording->next = 0;
    FILE *file = fopen(text, "r");
    if (!file)
        return;
    while (recording->count < MOST_RECORDED && fgets(text, sizeof text, file)) {
        char *rest = text;
        RecordedTiming *timing = &recording->timings[recording->count];
        timing->launches = (uint32_t)strtoul(rest, &rest, 10);
        timing->event_ns = 1e3 * strtod(rest, &rest);
        timing->wall_ns = 1e3 * strtod(rest, &rest);
        recording->count += timing->launches > 0;
    }
    (void)fclose(file);
}

RecordedTiming recording_next(Recording *recording, uint32_t launches) {
    for (uint32_t ahead = 0; ahead < LOOK_AHEAD; ahead++) {
        if (recording->timings[(recording->next + ahead) % recording->count].launches == launches) {
            recording->next += ahead;
            break;
        }
    }
    const RecordedTiming found = recording->timings[recording->next++ % recording->count];
    const double scale = (double)launches / found.launches;
    return (RecordedTiming){launches, scale * found.event_ns, scale * found.wall_ns};
}
