/* What the table of a user's kernel means. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/probe.h"

static const double WORTH_A_CHANGE = 1.1;

static void print_drivers_choice(const pxl_kernel_findings *kernel, const pxl_size_timing *best) {
    const pxl_size_timing *drivers = find_timing(kernel->sweep, (Extent){{0}});
    if (!drivers)
        return;
    (void)fputs("    The driver's own choice", stdout);
    if (kernel->drivers_choice[0] > 0)
        (void)printf(", probably %s,", name_extent(extent_at(kernel->drivers_choice)).text);
    if (drivers->ties_with_best)
        (void)puts(" does as well as the best.");
    else
        (void)printf(" takes %.2f times as long as the best.\n",
                     drivers->median_us / best->median_us);
}

static void print_bandwidth(const pxl_probed_device *device, bool launch_bound) {
    const pxl_kernel_findings *kernel = device->kernel;
    const double rate = kernel->sweep->bytes_per_second, copy = device->copy_bytes_per_second;
    (void)printf("    Bandwidth: %.2f GB/s at best, counting %" PRIu64 " bytes a launch.",
                 rate / 1e9, kernel->bytes_moved);
    if (copy > 0)
        (void)printf(" The device copies %.2f GB/s.", copy / 1e9);
    (void)putchar('\n');
    if (copy > 0 && rate > copy)
        (void)puts("    It beats the copy, so its data fits in a cache or it skips part of it.");
    else if (copy > 0 && rate > copy / 2 && !launch_bound)
        (void)puts("    That is near the limit: only moving fewer bytes can gain much.");
}

static void print_padding(const pxl_kernel_findings *kernel) {
    const pxl_sweep *sweep = kernel->sweep;
    const Extent global = extent_of(sweep->global_size, sweep->global_z);
    (void)printf("    %s has few divisors. A local size must divide the global size, so a prime "
                 "side allows only 1 or itself.\n",
                 name_extent(global).text);
    if (kernel->trimmed_speedup > 0)
        (void)printf(
            "    On %s with groups of %s, a work-item runs %.2f times as fast%s.\n",
            name_extent(extent_at(kernel->trimmed_global)).text,
            name_extent(extent_at(kernel->trimmed_best)).text, kernel->trimmed_speedup,
            kernel->trimmed_speedup < WORTH_A_CHANGE ? ", so padding would gain little here" : "");
    (void)printf("    To pad: pass the true size as arguments, begin the kernel with 'if (%s) "
                 "return;',\n    round the global size up to a multiple of the local size, and "
                 "probe again with --pad.\n",
                 global.side[2]   ? "x >= width || y >= height || z >= depth"
                 : global.side[1] ? "x >= width || y >= height"
                                  : "x >= width");
}

static void print_padded_launch(const pxl_sweep *sweep, Extent best) {
    const Extent global = extent_of(sweep->global_size, sweep->global_z);
    Extent padded = global;
    for (size_t axis = 0; axis < 3 && best.side[axis] > 0; axis++)
        padded.side[axis] +=
            (best.side[axis] - global.side[axis] % best.side[axis]) % best.side[axis];
    if (!same_extent(padded, global))
        (void)printf("    With groups of %s, round the global size up to %s.\n",
                     name_extent(best).text, name_extent(padded).text);
}

/* No guard can follow local memory, and a CPU does not notice an overrun there. */
static void print_local_memory(const pxl_kernel_findings *kernel) {
    const pxl_sweep *sweep = kernel->sweep;
    const pxl_size_timing *largest = &sweep->sizes[sweep->size_count - 1];
    const Extent size = extent_of(largest->asked, largest->asked_z);
    uint64_t items = 1;
    for (size_t axis = 0; axis < 3 && size.side[axis] > 0; axis++)
        items *= size.side[axis];
    if (kernel->local_elements > 0 && kernel->local_elements < items)
        (void)printf("    A local argument holds %u elements. If each work-item needs one, larger "
                     "groups overrun it: give it more.\n",
                     kernel->local_elements);
}

void print_kernel_advice(const pxl_probed_device *device) {
    const pxl_kernel_findings *kernel = device->kernel;
    const Extent best_size = extent_of(kernel->sweep->best, kernel->sweep->best_z);
    const pxl_size_timing *best = find_timing(kernel->sweep, best_size);
    if (best) {
        print_drivers_choice(kernel, best);
        const bool launch_bound = best->median_us < device->launch_us;
        print_bandwidth(device, launch_bound);
        if (launch_bound)
            (void)puts(
                "    It takes less than the smallest launch does, so giving each launch more "
                "work gains most.");
        print_padded_launch(kernel->sweep, best_size);
    }
    print_local_memory(kernel);
    if (kernel->trimmed_global[0] > 0)
        print_padding(kernel);
}

void print_kernel_warnings(const pxl_kernel_findings *kernel) {
    if (kernel->trimmed_speedup >= WORTH_A_CHANGE)
        (void)printf("  Padding the global size would make it about %.1f times as fast as any of "
                     "these.\n",
                     kernel->trimmed_speedup);
    if (kernel->output_depends_on_size)
        (void)puts(
            "\n  WARNING: THE OUTPUT CHANGES WITH THE LOCAL SIZE, so the fastest size may be "
            "giving wrong results.\n"
            "  Unless the kernel writes one result for each group, look for get_group_id, "
            "get_local_id or get_local_size\n"
            "  where the image's width or get_global_id was meant, a tile of fixed size, "
            "or a missing barrier or bounds check.");
    if (kernel->faults_at_some_sizes)
        (void)puts("\n  WARNING: THE KERNEL FAILS AT SOME LOCAL SIZES, so it may be wrong at the "
                   "others too. The table says how.\n"
                   "  Look for an index that depends on the group's size, or a missing bounds "
                   "check.");
    if (kernel->output_varies)
        (void)puts("\n  WARNING: the output changes between two launches at the same size. "
                   "Work-items may be racing for one\n"
                   "  address, or reading memory that was never written.");
    if (!kernel->writes_output)
        (void)puts("\n  WARNING: the kernel changed no buffer, so it may not be doing its work. "
                   "Check its arguments.");
}
