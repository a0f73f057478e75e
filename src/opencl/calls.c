/* The entry points as the rest of the library calls them: each tells the thread's watch. */
#include "opencl/calls.h"

#include "opencl/watch.h"

PxClApi px_cl_driver;

typedef void (*ContextListener)(const char *, const void *, size_t, void *);
typedef void (*BuildListener)(cl_program, void *);

// NOLINTBEGIN(bugprone-macro-parentheses): these are types and lists
#define WATCH(where, type, name, parameters, arguments) \
    static type watched_##name parameters {             \
        px_cl_enter(PX_CL_IN_##where);                  \
        type result = px_cl_driver.name arguments;      \
        px_cl_leave();                                  \
        return result;                                  \
    }
#define RELEASE(name, type) WATCH(CALL, cl_int, name, (type a), (a))
#define QUERY(name, type, what) \
    WATCH(CALL, cl_int, name, (type a, what b, size_t c, void *d, size_t *e), (a, b, c, d, e))
#define DEVICE_QUERY(name, type, what)                                                        \
    WATCH(CALL, cl_int, name, (type a, cl_device_id b, what c, size_t d, void *e, size_t *f), \
          (a, b, c, d, e, f))
#define EVENTS cl_uint x, const cl_event *y, cl_event *z
#define MOVE(name, pointer)                                                                 \
    WATCH(WAIT, cl_int, name,                                                               \
          (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, pointer f, EVENTS), \
          (a, b, c, d, e, f, x, y, z))
#define MOVE_RECTANGLE(name, pointer)                                                   \
    WATCH(WAIT, cl_int, name,                                                           \
          (cl_command_queue a, cl_mem b, cl_bool c, const size_t *d, const size_t *e,   \
           const size_t *f, size_t g, size_t h, size_t i, size_t j, pointer k, EVENTS), \
          (a, b, c, d, e, f, g, h, i, j, k, x, y, z))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WATCH(CALL, cl_int, GetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c))
WATCH(CALL, cl_int, GetDeviceIDs,
      (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e))
QUERY(GetPlatformInfo, cl_platform_id, cl_platform_info)
QUERY(GetDeviceInfo, cl_device_id, cl_device_info)
QUERY(GetProgramInfo, cl_program, cl_program_info)
QUERY(GetKernelInfo, cl_kernel, cl_kernel_info)
QUERY(GetEventProfilingInfo, cl_event, cl_profiling_info)
DEVICE_QUERY(GetProgramBuildInfo, cl_program, cl_program_build_info)
DEVICE_QUERY(GetKernelWorkGroupInfo, cl_kernel, cl_kernel_work_group_info)

WATCH(CALL, cl_context, CreateContext,
      (const cl_context_properties *a, cl_uint b, const cl_device_id *c, ContextListener d, void *e,
       cl_int *f), (a, b, c, d, e, f))
WATCH(CALL, cl_command_queue, CreateCommandQueue,
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *d), (a, b, c, d))
WATCH(CALL, cl_mem, CreateBuffer,
      (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), (a, b, c, d, e))
WATCH(CALL, cl_program, CreateProgramWithSource,
      (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e), (a, b, c, d, e))
WATCH(CALL, cl_program, CreateProgramWithBinary,
      (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e,
       cl_int *f, cl_int *g), (a, b, c, d, e, f, g))
WATCH(BUILD, cl_int, BuildProgram,
      (cl_program a, cl_uint b, const cl_device_id *c, const char *d, BuildListener e, void *f),
      (a, b, c, d, e, f))
WATCH(CALL, cl_kernel, CreateKernel, (cl_program a, const char *b, cl_int *c), (a, b, c))
WATCH(CALL, cl_int, CreateKernelsInProgram,
      (cl_program a, cl_uint b, cl_kernel *c, cl_uint *d), (a, b, c, d))
RELEASE(ReleaseContext, cl_context)
RELEASE(ReleaseCommandQueue, cl_command_queue)
RELEASE(ReleaseMemObject, cl_mem)
RELEASE(ReleaseProgram, cl_program)
RELEASE(ReleaseKernel, cl_kernel)
RELEASE(ReleaseEvent, cl_event)

WATCH(CALL, cl_int, SetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
WATCH(CALL, cl_int, EnqueueNDRangeKernel,
      (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e,
       const size_t *f, EVENTS), (a, b, c, d, e, f, x, y, z))
MOVE(EnqueueReadBuffer, void *)
MOVE(EnqueueWriteBuffer, const void *)
MOVE_RECTANGLE(EnqueueReadBufferRect, void *)
MOVE_RECTANGLE(EnqueueWriteBufferRect, const void *)
WATCH(WAIT, cl_int, EnqueueCopyBuffer,
      (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e, size_t f, EVENTS),
      (a, b, c, d, e, f, x, y, z))
WATCH(WAIT, void *, EnqueueMapBuffer,
      (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f, EVENTS,
       cl_int *g), (a, b, c, d, e, f, x, y, z, g))
WATCH(WAIT, cl_int, EnqueueUnmapMemObject,
      (cl_command_queue a, cl_mem b, void *c, EVENTS), (a, b, c, x, y, z))
WATCH(WAIT, cl_int, Flush, (cl_command_queue a), (a))
WATCH(WAIT, cl_int, Finish, (cl_command_queue a), (a))
WATCH(WAIT, cl_int, WaitForEvents, (cl_uint a, const cl_event *b), (a, b))
// clang-format on

#define WATCHED(name) watched_##name,
PxClApi px_cl = {PX_CL_EACH_CALL(WATCHED)};
