#include "probe/buffers.h"

#include <inttypes.h>
#include <string.h>

#include "base/maths.h"
#include "base/random.h"

enum { LEAST_GUARD = 256 << 10, MOST_GUARD = 4 << 20, GUARD_TAIL = 4096 };

/* Random bits would make NaNs and denormals of floats, and those have their own speed. */
static void fill_with_noise(uint8_t *to, size_t bytes, const PxParameter *type, uint64_t seed) {
    PxRandom random = {seed};
    const size_t step = type->is_float && type->lane_bytes == 8 ? 8 : 4;
    for (size_t at = 0; at < bytes; at += step) {
        const uint32_t bits = px_random_next(&random);
        union {
            uint32_t bits;
            float single;
            double real;
        } value = {bits};
        if (step == 8)
            value.real = bits / 0x1p32;
        else if (type->is_float && type->lane_bytes == 4)
            value.single = (float)(bits >> 8) / 0x1p24F;
        else if (type->is_float)
            value.bits = (bits & 0x0FFF0FFF) + 0x2C002C00; /* two halves, from 1/16 to 1 */
        if (bytes - at >= sizeof value)
            memcpy(to + at, &value, sizeof value);
        else
            memcpy(to + at, &value, PX_MIN(step, bytes - at));
    }
}

/* Constant memory is too small for a guard, and an unknown input may lie there. */
static size_t guard_for(const PxArgument *argument, const PxParameter *parameter,
                        const PxClDeviceInfo *device) {
    if (parameter->kind != PX_PARAMETER_GLOBAL && argument->kind == PX_ARGUMENT_IN)
        return 0;
    const size_t wanted = PX_MIN(PX_MAX(argument->bytes, (size_t)LEAST_GUARD), (size_t)MOST_GUARD);
    return (size_t)PX_MIN(wanted, device->max_buffer_bytes - argument->bytes);
}

static pxl_status bind_buffer(PxKernelBuffers *buffers, uint32_t index,
                              const PxParameter *parameter, const PxClDeviceInfo *device) {
    const PxArgument *argument = &buffers->arguments->argument[index];
    PxKernelBuffer *buffer = &buffers->buffer[index];
    if (argument->bytes > device->max_buffer_bytes)
        return px_fail(PXL_ERROR_LIMIT, "it is past the device's limit of %" PRIu64 " bytes",
                       device->max_buffer_bytes);
    const size_t bytes = buffer->bytes = argument->bytes;
    buffer->guard_bytes = guard_for(argument, parameter, device);
    const size_t total = bytes + buffer->guard_bytes;
    PX_TRY(px_cl_user_set_buffer(buffers->kernel, index, total));

    const bool writable = parameter->kind != PX_PARAMETER_CONSTANT &&
                          (argument->kind != PX_ARGUMENT_IN || !parameter->is_const);
    buffer->start = PX_NEW(&buffers->memory, uint8_t, total);
    buffer->reference = writable ? px_arena_pixels(&buffers->memory, 1, bytes) : NULL;
    if (!buffer->start || (writable && !buffer->reference))
        return px_out_of_memory();
    if (argument->data)
        memcpy(buffer->start, argument->data, bytes);
    else if (argument->kind != PX_ARGUMENT_OUT)
        fill_with_noise(buffer->start, bytes, parameter, index + 1);
    /* Each guard is different, so that copying one to another shows. */
    fill_with_noise(buffer->start + bytes, buffer->guard_bytes, parameter, ~(uint64_t)index);
    return px_cl_user_write(buffers->kernel, index, buffer->start, total);
}

static pxl_status bind(PxKernelBuffers *buffers, uint32_t index, const PxParameter *parameter,
                       const PxClDeviceInfo *device) {
    const PxArgument *argument = &buffers->arguments->argument[index];
    if (px_is_buffer(argument))
        return bind_buffer(buffers, index, parameter, device);
    if (argument->kind == PX_ARGUMENT_LOCAL)
        return px_cl_user_set_value(buffers->kernel, index, NULL, argument->bytes);
    _Alignas(8) uint8_t value[8] = {0};
    const size_t bytes = px_argument_value(argument, parameter, value);
    return px_cl_user_set_value(buffers->kernel, index, value, bytes);
}

/* Some drivers abort at the launch where they should refuse. */
static pxl_status check_totals(const PxArguments *arguments, const PxClDeviceInfo *device,
                               uint64_t local_bytes) {
    uint64_t global_bytes = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const PxArgument *argument = &arguments->argument[i];
        *(px_is_buffer(argument) ? &global_bytes : &local_bytes) += argument->bytes;
    }
    if (local_bytes > device->local_bytes)
        return px_fail(PXL_ERROR_LIMIT,
                       "it needs %" PRIu64 " bytes of local memory, and the device has %u",
                       local_bytes, device->local_bytes);
    if (global_bytes > device->memory_bytes)
        return px_fail(
            PXL_ERROR_LIMIT, "its buffers%s need %" PRIu64 " bytes, and the device has %" PRIu64,
            arguments->guessed ? ", as guessed," : "", global_bytes, device->memory_bytes);
    return PXL_OK;
}

pxl_status px_buffers_bind(PxKernelBuffers *buffers, const PxSignature *signature,
                           const PxClDeviceInfo *device, uint64_t own_local_bytes) {
    PX_TRY(check_totals(buffers->arguments, device, own_local_bytes));
    size_t largest = 1;
    for (uint32_t i = 0; i < buffers->arguments->count; i++) {
        const pxl_status status = bind(buffers, i, &signature->parameter[i], device);
        if (status != PXL_OK)
            return px_blame_argument(status, buffers->arguments, i);
        const PxKernelBuffer *buffer = &buffers->buffer[i];
        if (buffer->reference)
            largest = PX_MAX(largest, buffer->bytes + buffer->guard_bytes);
    }
    buffers->scratch = px_arena_pixels(&buffers->memory, 1, largest);
    return buffers->scratch ? PXL_OK : px_out_of_memory();
}

pxl_status px_buffers_reset(PxKernelBuffers *buffers) {
    for (uint32_t i = 0; i < buffers->arguments->count; i++) {
        const PxKernelBuffer *buffer = &buffers->buffer[i];
        if (buffer->reference)
            PX_TRY(px_cl_user_write(buffers->kernel, i, buffer->start,
                                    buffer->bytes + buffer->guard_bytes));
    }
    return PXL_OK;
}

pxl_status px_buffers_rewind(PxKernelBuffers *buffers) {
    for (uint32_t i = 0; i < buffers->arguments->count; i++) {
        const PxKernelBuffer *buffer = &buffers->buffer[i];
        if (buffer->written)
            PX_TRY(px_cl_user_write(buffers->kernel, i, buffer->start, buffer->bytes));
    }
    return PXL_OK;
}

static size_t count_differing(const uint8_t *a, const uint8_t *b, size_t bytes) {
    if (memcmp(a, b, bytes) == 0)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += a[i] != b[i];
    return count;
}

static pxl_status check_guard(const PxKernelBuffers *buffers, uint32_t index) {
    const PxKernelBuffer *buffer = &buffers->buffer[index];
    const uint8_t *now = buffers->scratch + buffer->bytes, *was = buffer->start + buffer->bytes;
    size_t reach = buffer->guard_bytes;
    if (memcmp(now, was, reach) == 0)
        return PXL_OK;
    while (now[reach - 1] == was[reach - 1])
        reach--;
    return px_fail(reach + GUARD_TAIL > buffer->guard_bytes ? PXL_ERROR_DEVICE : PXL_ERROR_DATA,
                   "it writes past the end of argument %u (%s)", index + 1,
                   buffers->arguments->argument[index].text);
}

pxl_status px_buffers_compare(PxKernelBuffers *buffers, bool adopt, uint64_t *differing) {
    *differing = 0;
    for (uint32_t i = 0; i < buffers->arguments->count; i++) {
        PxKernelBuffer *buffer = &buffers->buffer[i];
        if (!buffer->reference)
            continue;
        PX_TRY(px_cl_user_read(buffers->kernel, i, buffers->scratch,
                               buffer->bytes + buffer->guard_bytes));
        PX_TRY(check_guard(buffers, i));
        buffer->written |= memcmp(buffers->scratch, buffer->start, buffer->bytes) != 0;
        if (adopt)
            memcpy(buffer->reference, buffers->scratch, buffer->bytes);
        else
            *differing += count_differing(buffers->scratch, buffer->reference, buffer->bytes);
    }
    return PXL_OK;
}
