#include "opencl/api.h"

static const char *meaning(cl_int code) {
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "the device has too little memory";
    case CL_OUT_OF_RESOURCES:
        return "out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "the driver is out of memory";
    case CL_BUILD_PROGRAM_FAILURE:
        return "the compiler refused it";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return "a command did not complete";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "the local size was refused";
    default:
        return "the driver reports an error";
    }
}

pxl_status px_cl_check(cl_int code, const char *action) {
    if (code == CL_SUCCESS)
        return PXL_OK;
    return px_fail(PXL_ERROR_DEVICE, "OpenCL: %s failed: %s (%d)", action, meaning(code), code);
}

pxl_status px_cl_time_events(cl_event first, cl_event last, int64_t *ns) {
    cl_ulong start = 0, end = 0;
    last = last ? last : first;
    cl_int code = px_cl.WaitForEvents(1, &last);
    if (code == CL_SUCCESS)
        code = px_cl.GetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                           NULL);
    if (code == CL_SUCCESS)
        code = px_cl.GetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    *ns = end > start ? (int64_t)(end - start) : 0;
    px_cl.ReleaseEvent(first);
    if (last != first)
        px_cl.ReleaseEvent(last);
    return px_cl_check(code, "timing a command");
}
