/* Buffers, transfers and launches, within the GC2000's limits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inside.h"

enum { MEMORY_BYTES = 96 << 20, LOCAL_BYTES = 1024, ARGUMENT_BYTES = 256, MAX_GLOBAL = 65536 };

/* Since the thread's latest launch. */
static _Thread_local size_t local_bytes, argument_bytes;
static _Thread_local bool spoil_next_read, garble_next_read, stall_next_read, fail_next_wait;
static _Thread_local bool was_reset;

static cl_int count_event(cl_int code, const cl_event *event) {
    COUNT(live_events, code == CL_SUCCESS && event);
    return code;
}

cl_int clReleaseEvent(cl_event event) {
    COUNT(live_events, -1);
    return REAL(clReleaseEvent)(event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *code) {
    cl_mem buffer = NULL;
    if (COUNT(live_bytes, bytes) > MEMORY_BYTES)
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    else if ((uintptr_t)host % 64 != 0)
        *code = CL_INVALID_HOST_PTR;
    else
        buffer = REAL(clCreateBuffer)(context, flags, bytes, host, code);
    if (buffer && (flags & CL_MEM_USE_HOST_PTR))
        note_lent(buffer, host, bytes);
    if (buffer)
        COUNT(buffers, 1);
    else
        COUNT(live_bytes, -(int64_t)bytes);
    return buffer;
}

cl_int clReleaseMemObject(cl_mem buffer) {
    size_t bytes = 0;
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    COUNT(live_bytes, -(int64_t)bytes);
    note_released(buffer);
    return REAL(clReleaseMemObject)(buffer);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    if (index == 0)
        local_bytes = argument_bytes = 0;
    local_bytes += value ? 0 : bytes;
    argument_bytes += 4; /* pointers too */
    if (argument_bytes > ARGUMENT_BYTES)
        return CL_OUT_OF_RESOURCES;
    return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

static bool fault_is_due(cl_kernel kernel, const size_t *local) {
    static _Atomic int64_t matches;
    char name[256] = "", size[48] = "";
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (local)
        (void)snprintf(size, sizeof size, "%zux%zu", local[0], local[1]);
    return getenv("STANDIN_FAULT") && !getenv("STANDIN_FAULT_AT") && fault_names(name) &&
           (!getenv("STANDIN_FAULT_LOCAL") || setting_is("STANDIN_FAULT_LOCAL", size)) &&
           ++matches > setting("STANDIN_FAULT_AFTER", 0);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waits, const cl_event *wait_list, cl_event *event) {
    size_t items = 1, group = 1;
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        if (global[axis] > MAX_GLOBAL)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (local && global[axis] % local[axis] != 0)
            return CL_INVALID_WORK_GROUP_SIZE;
        items *= global[axis];
        group *= local ? local[axis] : 1;
    }
    if (group > group_limit())
        return CL_INVALID_WORK_GROUP_SIZE;
    const bool too_much_local = local_bytes > LOCAL_BYTES;
    local_bytes = 0;
    if (too_much_local)
        return CL_OUT_OF_RESOURCES;
    spoil_next_read |= is_stale(kernel);
    if (fault_is_due(kernel, local)) {
        suffer();
        was_reset |= setting_is("STANDIN_FAULT", "reset");
        if (was_reset || setting_is("STANDIN_FAULT", "refuse"))
            return CL_OUT_OF_RESOURCES;
        if (setting_is("STANDIN_FAULT", "idle"))
            return event ? count_event(REAL(clEnqueueMarker)(queue, event), event) : CL_SUCCESS;
        garble_next_read |= setting_is("STANDIN_FAULT", "garble");
        stall_next_read |= setting_is("STANDIN_FAULT", "stall");
        fail_next_wait |= setting_is("STANDIN_FAULT", "late");
        spoil_next_read |= fail_next_wait || setting_is("STANDIN_FAULT", "wrong");
    }
    const cl_int code = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                     local, waits, wait_list, event);
    if (code != CL_SUCCESS)
        return code;
    COUNT(launches, 1);
    if ((int64_t)items > COUNT(largest_launch, 0))
        __atomic_store_n(&standin_counts.largest_launch, (int64_t)items, __ATOMIC_RELAXED);
    return count_event(code, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    const cl_int code = REAL(clWaitForEvents)(count, events);
    const bool fails = fail_next_wait;
    fail_next_wait = false;
    return fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
}

static size_t bytes_copied(cl_mem buffer, size_t offset, size_t bytes, const void *host) {
    const char *own = NULL;
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_HOST_PTR, sizeof own, (void *)&own, NULL);
    return own && own + offset == host ? 0 : bytes;
}

static cl_int after_upload(cl_int code, size_t copied, const cl_event *event) {
    COUNT(uploads, 1);
    COUNT(copied_bytes, copied);
    return count_event(code, event);
}

static void stall(unsigned char *host, size_t bytes) {
    COUNT(stalls, 1);
    while (!COUNT(awake, 0))
        usleep(1000);
    memset(host, 0x55, bytes);
    COUNT(late_writes, 1);
}

static cl_int after_read(cl_int code, cl_command_queue queue, unsigned char *host, size_t bytes,
                         const cl_event *event) {
    COUNT(reads, 1);
    if (code == CL_SUCCESS && spoil_next_read) {
        REAL(clFinish)(queue);
        host[0] ^= 0x55;
    }
    if (code == CL_SUCCESS && (garble_next_read || stall_next_read || was_reset))
        REAL(clFinish)(queue);
    if (code == CL_SUCCESS && was_reset)
        memset(host, 0x55, bytes);
    for (size_t i = 0; code == CL_SUCCESS && garble_next_read && i < bytes; i++)
        host[i] ^= 1;
    if (code == CL_SUCCESS && stall_next_read)
        stall(host, bytes);
    spoil_next_read = garble_next_read = stall_next_read = false;
    return count_event(code, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void *host, cl_uint waits,
                            const cl_event *wait_list, cl_event *event) {
    note_use(buffer, queue);
    return after_upload(REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, host,
                                                   waits, wait_list, event),
                        bytes_copied(buffer, offset, bytes, host), event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *host, cl_uint waits, const cl_event *wait_list,
                           cl_event *event) {
    note_use(buffer, queue);
    COUNT(copied_bytes, bytes_copied(buffer, offset, bytes, host));
    return after_read(REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, host, waits,
                                                wait_list, event),
                      queue, host, bytes, event);
}

#define RECTANGLE_PARAMETERS(pointer)                                                        \
    cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *there,            \
        const size_t *here, const size_t *region, size_t row, size_t slice, size_t host_row, \
        size_t host_slice, pointer host, cl_uint waits, const cl_event *wait_list, cl_event *event
#define RECTANGLE                                                                                \
    queue, buffer, blocking, there, here, region, row, slice, host_row, host_slice, host, waits, \
        wait_list, event

cl_int clEnqueueWriteBufferRect(RECTANGLE_PARAMETERS(const void *)) {
    return after_upload(REAL(clEnqueueWriteBufferRect)(RECTANGLE), region[0] * region[1], event);
}

cl_int clEnqueueReadBufferRect(RECTANGLE_PARAMETERS(void *)) {
    COUNT(copied_bytes, region[0] * region[1]);
    return after_read(REAL(clEnqueueReadBufferRect)(RECTANGLE), queue, host, region[0], event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint waits, const cl_event *wait_list,
                           cl_event *event) {
    const cl_int code = REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes,
                                                  waits, wait_list, event);
    return count_event(code, event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t bytes, cl_uint waits,
                         const cl_event *wait_list, cl_event *event, cl_int *code) {
    void *host = REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, bytes, waits,
                                          wait_list, event, code);
    COUNT(maps, 1);
    if (flags == CL_MAP_READ)
        after_read(*code, queue, host, bytes, event);
    else
        count_event(*code, event);
    return host;
}
