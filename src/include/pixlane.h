/* pixlane: camera frames through a chain of stages, with the same bytes on every back end.
 *
 * Structs: zero one first (`= {0}` in C, `{}` in C++), then set what you need. Zero always means
 * the default, and later releases give meaning to `reserved` without changing a struct's size.
 * Enums: values are fixed; later releases may add more.
 * Threads: an object is used by one thread at a time. Different objects need no locking.
 * The library never prints, exits, aborts or installs a signal handler. */
#ifndef PIXLANE_H
#define PIXLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

#define PXL_VERSION "0.1.0"

#define PXL_MAX_SIDE 32768
#define PXL_DEFAULT_MAX_PIXELS (256ULL << 20)
#define PXL_MAX_STAGES 64
#define PXL_MAX_PLANES 4
#define PXL_MAX_THREADS 256
#define PXL_MAX_BATCH 4096
#define PXL_MAX_IN_FLIGHT 2

/* The version of the library that was linked, as PXL_VERSION. */
const char *pxl_version(void);

/* ---- Status ---- */

typedef enum pxl_status {
    PXL_OK = 0,
    PXL_END = 1,               /* a source has no more frames */
    PXL_ERROR_USAGE = 2,       /* wrong stage text, option or argument */
    PXL_ERROR_DATA = 3,        /* damaged or unsupported input */
    PXL_ERROR_IO = 4,          /* a file, pipe or camera failed */
    PXL_ERROR_LIMIT = 5,       /* past a documented limit */
    PXL_ERROR_MEMORY = 6,      /* out of memory or threads */
    PXL_ERROR_UNAVAILABLE = 7, /* the back end is not in this build or on this machine */
    PXL_ERROR_DEVICE = 8,      /* the OpenCL device failed */
    PXL_ERROR_TIMEOUT = 9,     /* nothing arrived in time */
    PXL_ERROR_CLOSED = 10,     /* the reader of a pipe went away */
    PXL_INTERRUPTED = 11       /* a signal or a cancellation ended a wait */
} pxl_status;

/* One line that explains the calling thread's latest failure. Valid until its next call. */
const char *pxl_reason(void);

/* Of `count` names, the one that `typed` most likely meant, or NULL if none is close. */
const char *pxl_nearest_name(const char *typed, const char *const *names, size_t count);

/* ---- Formats ---- */

/* Names give the byte order in memory. Words are little-endian; a P suffix is MIPI packing. */
typedef enum pxl_format {
    PXL_FORMAT_NONE = 0,
    PXL_FORMAT_GRAY,
    PXL_FORMAT_GRAY10,
    PXL_FORMAT_GRAY12,
    PXL_FORMAT_GRAY16,
    PXL_FORMAT_GRAY10P,
    PXL_FORMAT_GRAY12P,
    PXL_FORMAT_YUYV,
    PXL_FORMAT_UYVY,
    PXL_FORMAT_YVYU,
    PXL_FORMAT_VYUY,
    PXL_FORMAT_NV12,
    PXL_FORMAT_NV21,
    PXL_FORMAT_NV16,
    PXL_FORMAT_I420,
    PXL_FORMAT_YV12,
    PXL_FORMAT_I422,
    PXL_FORMAT_I444,
    PXL_FORMAT_RGB24,
    PXL_FORMAT_BGR24,
    PXL_FORMAT_RGBA,
    PXL_FORMAT_BGRA,
    PXL_FORMAT_RGB565,
    PXL_FORMAT_RGGB8,
    PXL_FORMAT_GRBG8,
    PXL_FORMAT_GBRG8,
    PXL_FORMAT_BGGR8,
    PXL_FORMAT_RGGB10,
    PXL_FORMAT_GRBG10,
    PXL_FORMAT_GBRG10,
    PXL_FORMAT_BGGR10,
    PXL_FORMAT_RGGB12,
    PXL_FORMAT_GRBG12,
    PXL_FORMAT_GBRG12,
    PXL_FORMAT_BGGR12,
    PXL_FORMAT_RGGB16,
    PXL_FORMAT_GRBG16,
    PXL_FORMAT_GBRG16,
    PXL_FORMAT_BGGR16,
    PXL_FORMAT_RGGB10P,
    PXL_FORMAT_GRBG10P,
    PXL_FORMAT_GBRG10P,
    PXL_FORMAT_BGGR10P,
    PXL_FORMAT_RGGB12P,
    PXL_FORMAT_GRBG12P,
    PXL_FORMAT_GBRG12P,
    PXL_FORMAT_BGGR12P,
    /* Made by the tensor stage only. NCHW has three planes, NHWC one. */
    PXL_FORMAT_U8_NCHW,
    PXL_FORMAT_I8_NCHW,
    PXL_FORMAT_F32_NCHW,
    PXL_FORMAT_U8_NHWC,
    PXL_FORMAT_I8_NHWC,
    PXL_FORMAT_F32_NHWC
} pxl_format;

typedef enum pxl_family {
    PXL_FAMILY_GRAY = 1,
    PXL_FAMILY_YUV,
    PXL_FAMILY_RGB,
    PXL_FAMILY_BAYER,
    PXL_FAMILY_TENSOR
} pxl_family;

typedef struct pxl_format_info {
    const char *name;
    const char *aliases; /* FFmpeg's names and V4L2's FourCCs, separated by spaces */
    pxl_family family;
    uint8_t planes;
    uint8_t depth;          /* significant bits in a sample */
    uint8_t chroma_shift_x; /* log2 of the chroma subsampling */
    uint8_t chroma_shift_y;
} pxl_format_info;

/* Static data, or NULL if `format` is none. Formats are numbered from 1 without gaps. */
const pxl_format_info *pxl_format_get(pxl_format format);

/* The default of each tag is: 601; limited for YUV, full for the rest; chroma at the start of its
 * cell across and at the centre down; nearest upsampling; progressive. */
typedef enum pxl_matrix { PXL_MATRIX_DEFAULT = 0, PXL_MATRIX_601, PXL_MATRIX_709 } pxl_matrix;
typedef enum pxl_range { PXL_RANGE_DEFAULT = 0, PXL_RANGE_LIMITED, PXL_RANGE_FULL } pxl_range;
typedef enum pxl_siting {
    PXL_SITING_DEFAULT = 0,
    PXL_SITING_START, /* on the left or top one of its two luma samples */
    PXL_SITING_CENTRE,
    PXL_SITING_END
} pxl_siting;
typedef enum pxl_chroma {
    PXL_CHROMA_DEFAULT = 0,
    PXL_CHROMA_NEAREST,
    PXL_CHROMA_LINEAR
} pxl_chroma;
typedef enum pxl_field {
    PXL_FIELD_NONE = 0,
    PXL_FIELD_TOP, /* interleaved, top field first */
    PXL_FIELD_BOTTOM,
    PXL_FIELD_SEQ_TOP, /* one field after the other, the top one first */
    PXL_FIELD_SEQ_BOTTOM
} pxl_field;

/* Finds a format by name or alias, in any letter case. `range` may be NULL; it is written only for
 * a name that implies one, such as yuvj420p. */
pxl_status pxl_format_parse(const char *name, pxl_format *format, pxl_range *range);

/* ---- Frames ---- */

/* What a frame's bytes mean. */
typedef struct pxl_desc {
    pxl_format format;
    uint32_t width, height;
    pxl_matrix matrix;
    pxl_range range;
    pxl_siting siting_x, siting_y;
    pxl_chroma chroma; /* how stages upsample chroma unless told */
    pxl_field field;
    uint32_t shift;       /* position of a sample's lowest bit in its 16-bit word */
    uint32_t max_value;   /* the white of deep samples, if not 2^depth - 1 */
    uint32_t orientation; /* EXIF's 1 to 8; a pipeline turns the frame upright first */
    /* Set by a decoder that shrank the picture as a pxl_decode_request allowed. */
    struct {
        uint32_t divisor; /* 2, 4 or 8 */
        pxl_format format;
        uint32_t width, height;
    } reduced_from;
    uint32_t reserved[8];
} pxl_desc;

/* Pixels that someone else owns. Any alignment and any stride, a negative one too. */
typedef struct pxl_frame {
    pxl_desc desc;
    uint8_t *data[PXL_MAX_PLANES];    /* the top row of each plane, in the format's order */
    ptrdiff_t stride[PXL_MAX_PLANES]; /* bytes from one row to the next */
    int64_t timestamp_ns;             /* capture time, or the time within a file */
    uint64_t sequence;
    int64_t wall_clock_ns; /* the same moment since the Unix epoch; 0 if unknown */
    void *owner;           /* private to whatever made the frame */
    uint64_t reserved[8];
} pxl_frame;

/* A plane's bytes per row without padding, and its rows. 0 for a plane that the format lacks. */
size_t pxl_plane_row_bytes(const pxl_desc *desc, uint32_t plane);
uint32_t pxl_plane_rows(const pxl_desc *desc, uint32_t plane);

/* Points `frame` at planes that follow each other in `memory`, and gives their total size.
 * `stride` and `rows` are the first plane's allocated bytes per row and rows, 0 for no padding;
 * chroma planes scale with them, as in V4L2. `frame` or `size` may be NULL. */
pxl_status pxl_frame_wrap(pxl_frame *frame, const pxl_desc *desc, void *memory, size_t stride,
                          uint32_t rows, size_t *size);

/* Allocates unpadded planes in one block that starts at data[0]. */
pxl_status pxl_frame_alloc(pxl_frame *frame, const pxl_desc *desc);
/* Frees what pxl_frame_alloc made and zeroes `frame`. A zeroed frame is accepted. */
void pxl_frame_free(pxl_frame *frame);

/* Copies pixels and times between frames of one format and size. */
pxl_status pxl_frame_copy(const pxl_frame *from, pxl_frame *to);
/* A hash of the pixels, without padding: the same on every machine and in every release. */
uint64_t pxl_frame_hash(const pxl_frame *frame);

/* ---- Stages ---- */

typedef struct pxl_stage_info {
    const char *name;
    const char *summary;
    uint32_t parameter_count;
    uint64_t reserved[4];
} pxl_stage_info;

typedef struct pxl_parameter_info {
    const char *name; /* the first parameter of a stage needs no name in stage text */
    const char *summary;
    const char
        *fallback;   /* the default; "" if it depends on the frame, NULL if one must be given */
    char values[96]; /* what is allowed, for people */
    uint64_t reserved[4];
} pxl_parameter_info;

/* These return false past the last stage or parameter. The strings are static. */
bool pxl_stage_get(uint32_t stage, pxl_stage_info *info);
bool pxl_stage_parameter_get(uint32_t stage, uint32_t parameter, pxl_parameter_info *info);

/* Checks stage text as far as is possible without a frame. */
pxl_status pxl_stages_check(const char *stages);

/* ---- Back ends ---- */

typedef enum pxl_backend {
    PXL_BACKEND_AUTO = 0, /* what the tuning profile says, or else the best CPU path */
    PXL_BACKEND_CPU,      /* the best CPU path */
    PXL_BACKEND_SCALAR,
    PXL_BACKEND_SSE,
    PXL_BACKEND_AVX2,
    PXL_BACKEND_NEON,
    PXL_BACKEND_OPENCL
} pxl_backend;

/* NULL if `backend` is none. */
const char *pxl_backend_name(pxl_backend backend);
pxl_status pxl_backend_parse(const char *name, pxl_backend *backend);
/* Whether this build and this processor can run a CPU back end. False for OpenCL. */
bool pxl_cpu_supports(pxl_backend backend);

/* How frames reach an OpenCL device and come back. */
typedef enum pxl_transfer {
    PXL_TRANSFER_DEFAULT = 0,
    PXL_TRANSFER_COPY,    /* the driver copies them */
    PXL_TRANSFER_MAPPED,  /* the library copies them through mapped host memory */
    PXL_TRANSFER_IN_PLACE /* no copy where memory is shared and the frame is aligned to 64 bytes */
} pxl_transfer;

/* "copy", "mapped" or "in-place"; NULL for any other value. */
const char *pxl_transfer_name(pxl_transfer transfer);

/* What the OpenCL compiler said of the calling thread's latest refused kernel, or "". */
const char *pxl_opencl_build_log(void);

/* ---- Pipelines ---- */

typedef struct pxl_pipeline pxl_pipeline;

/* What the consumer of a pipeline's frames can take. The pipeline converts if it must. */
typedef struct pxl_accept {
    pxl_format formats[64]; /* best first, up to the first PXL_FORMAT_NONE; empty for any */
    pxl_matrix matrix;      /* of YUV; the default takes any */
    pxl_range range;        /* of YUV and gray; the default takes any */
    uint32_t reserved[6];
} pxl_accept;

/* Only `accept` affects the output's bytes; the rest changes speed or limits. */
typedef struct pxl_pipeline_options {
    pxl_backend backend;
    uint32_t threads;    /* default: the cores allowed, fewer for small frames */
    uint32_t strip_rows; /* output rows that pass through the chain together; default 1 */
    bool copy_input;     /* copy each input row to cache first: for uncached capture buffers */
    bool no_fusion;      /* run neighbouring steps separately where one kernel could do both */
    uint64_t max_pixels; /* of any frame in the chain; default PXL_DEFAULT_MAX_PIXELS */
    pxl_accept accept;
    uint32_t batch;         /* frames that a GPU takes in one launch; default 1 */
    bool overlap;           /* set a second set of GPU buffers aside for pxl_pipeline_submit */
    bool tune;              /* under PXL_BACKEND_AUTO, tune first if the profile lacks this job */
    const char *profile;    /* tuning file, "" for none; default: PIXLANE_PROFILE or the cache */
    uint32_t cl_device;     /* from 0, GPUs first */
    uint32_t local_size[2]; /* of every OpenCL kernel; creation fails if one refuses it */
    pxl_transfer transfer;
    uint64_t reserved[16];
} pxl_pipeline_options;

/* Plans `stages` (NULL or "" for none) for frames described by `input`, and takes all the memory
 * and threads that running needs. `options` may be NULL. Nothing passed in is kept. */
pxl_status pxl_pipeline_create(const char *stages, const pxl_desc *input,
                               const pxl_pipeline_options *options, pxl_pipeline **pipeline);
/* NULL is accepted. */
void pxl_pipeline_destroy(pxl_pipeline *pipeline);

/* These live as long as the pipeline and have every default filled in. */
const pxl_desc *pxl_pipeline_input(const pxl_pipeline *pipeline);
const pxl_desc *pxl_pipeline_output(const pxl_pipeline *pipeline);
/* Whether the pipeline was made for frames like this: the same format, size and tags. */
bool pxl_pipeline_fits(const pxl_pipeline *pipeline, const pxl_desc *input);

/* Fills `output`, which has the output's format and size and does not overlap `input`, and sets
 * its tags, times and sequence. Touches no byte outside the frames' rows. Allocates nothing. */
pxl_status pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input, pxl_frame *output);

/* Runs `count` frames, in order. A GPU takes options.batch of them in each launch, unless a stage
 * carries results from frame to frame. The measures are those of the last frame. */
pxl_status pxl_pipeline_run_batch(pxl_pipeline *pipeline, const pxl_frame *inputs,
                                  pxl_frame *outputs, uint32_t count);

/* pxl_pipeline_run in two halves, so that with options.overlap one frame travels while a GPU works
 * on another. Up to PXL_MAX_IN_FLIGHT frames may be submitted and not yet collected; until then
 * their pixels are the pipeline's, and it can neither run nor update. `output`'s tags are set at
 * once. On the CPU, and for stages with measures or captions, submit does all the work. */
pxl_status pxl_pipeline_submit(pxl_pipeline *pipeline, const pxl_frame *input, pxl_frame *output);
/* Waits for the oldest submitted frame. PXL_END if there is none. */
pxl_status pxl_pipeline_collect(pxl_pipeline *pipeline);

/* Allocates `count` unpadded frames, one after the other, in the memory that the pipeline's
 * device reaches fastest; ordinary memory on the CPU. They suit any pipeline and may outlive this
 * one. Free them together, with pxl_fast_frames_free and not pxl_frame_free. */
pxl_status pxl_fast_frames_alloc(const pxl_pipeline *pipeline, const pxl_desc *desc,
                                 pxl_frame *frames, uint32_t count);
/* Zeroes the frames. Zeroed frames are accepted. */
void pxl_fast_frames_free(pxl_frame *frames, uint32_t count);

/* Changes parameters between frames. `stages` names the same stages in the same order, and must
 * give the same output format and size. On failure the pipeline stays as it was. It works in
 * memory set aside at creation, and allocates only if the new plan is much larger than the old. */
pxl_status pxl_pipeline_update(pxl_pipeline *pipeline, const char *stages);

/* Where a point of the upright input lands in the output. The centre of the first pixel is
 * (0.5, 0.5), and out_x = xx * x + xy * y + x0, out_y = yx * x + yy * y + y0. */
typedef struct pxl_mapping {
    double xx, xy, x0;
    double yx, yy, y0;
} pxl_mapping;

pxl_mapping pxl_pipeline_mapping(const pxl_pipeline *pipeline);
/* The way back, from output to input: for detections. */
pxl_mapping pxl_mapping_invert(pxl_mapping mapping);
void pxl_mapping_apply(pxl_mapping mapping, double *x, double *y);

/* What `stats` and `motion` stages found in the latest frame; the last of each in a chain. */
typedef struct pxl_measures {
    bool has_stats, has_motion;
    bool motion;    /* `changed` reached the stage's minimum */
    double changed; /* the fraction of pixels that changed, 0 to 1 */
    double mean;
    uint32_t min, max;
    uint64_t histogram[256];
    uint64_t reserved[16];
} pxl_measures;

/* Lives as long as the pipeline; each run overwrites it. */
const pxl_measures *pxl_pipeline_measures(const pxl_pipeline *pipeline);

/* The work that a JPEG decoder may leave out for a request. */
typedef struct pxl_decode_request {
    uint32_t divisor; /* decode at 1/2, 1/4 or 1/8 scale; 0 or 1 for the full size */
    bool luma_only;
    uint32_t reserved[6];
} pxl_decode_request;

/* `stored` describes the picture at full size. The answer depends on the request alone. */
pxl_status pxl_plan_decode(const char *stages, const pxl_desc *stored,
                           const pxl_pipeline_options *options, pxl_decode_request *request);

/* ---- Plans ---- */

typedef enum pxl_chosen_by {
    PXL_CHOSEN_BY_DEFAULT = 0,
    PXL_CHOSEN_BY_FLAG,
    PXL_CHOSEN_BY_TUNING
} pxl_chosen_by;

typedef struct pxl_plan {
    pxl_backend backend; /* never AUTO or CPU */
    pxl_chosen_by chosen_by;
    uint32_t threads, strip_rows;
    uint32_t passes;      /* 1, and one more for each barrier */
    uint64_t ring_bytes;  /* rows in flight, over all threads */
    uint64_t frame_bytes; /* whole intermediate planes */
    const char *evidence; /* why this was chosen, for people; lives as long as the pipeline */
    /* The rest is zero unless an OpenCL device takes part. */
    const char *device; /* its name; lives as long as the pipeline */
    pxl_transfer transfer;
    uint32_t batch;
    uint64_t upload_bytes, readback_bytes; /* of one frame */
    uint64_t device_bytes;                 /* all the buffers */
    uint64_t reserved[16];
} pxl_plan;

/* One kernel of a plan. A stage that only re-addresses rows, as a crop does, has none. Fused
 * OpenCL kernels have their names, and their stages', joined by '+'. The strings are valid until
 * the pipeline next runs or is updated. */
typedef struct pxl_step {
    const char *stage; /* or "input" and "output" for what no stage asked for */
    const char *kernel;
    pxl_backend backend; /* as the kernel's own code declares it */
    uint32_t width, height;
    uint64_t calls; /* how often it has run */
    /* The rest is zero unless the back end is OpenCL. */
    uint32_t item_pixels;    /* pixels per work-item */
    bool tiled;              /* it reads through tiles in local memory */
    uint32_t global_size[2]; /* before padding to the local size */
    uint32_t local_size[2];
    uint32_t max_group, group_multiple; /* the kernel's own limit and preference, in work-items */
    uint64_t bytes;                     /* of the planes that it reads and writes, for one frame */
    int64_t time_ns;                    /* by the device's events, in the latest timed run */
    uint64_t reserved[16];
} pxl_step;

void pxl_pipeline_plan(const pxl_pipeline *pipeline, pxl_plan *plan);
/* False past the last step. */
bool pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step);
/* Something that the planner did unasked and a person should hear of; NULL past the last. If a
 * device fails under PXL_BACKEND_AUTO, the CPU redoes the frame and keeps the job, and one more
 * note says so. */
const char *pxl_pipeline_note(const pxl_pipeline *pipeline, uint32_t index);

/* Where the time of one run went. On the CPU it is all `kernels_ns`. */
typedef struct pxl_timing {
    int64_t upload_ns, kernels_ns, readback_ns;
    int64_t device_ns;     /* the kernels alone, by the device's events */
    uint64_t kernel_bytes; /* that they read and wrote */
    uint64_t reserved[8];
} pxl_timing;

/* pxl_pipeline_run_batch with a wait after each phase, so a little slower. */
pxl_status pxl_pipeline_run_timed(pxl_pipeline *pipeline, const pxl_frame *inputs,
                                  pxl_frame *outputs, uint32_t count, pxl_timing *timing);
/* Measures a large copy within the pipeline's OpenCL device, in bytes read and written a second.
 * PXL_ERROR_UNAVAILABLE on the CPU. */
pxl_status pxl_pipeline_copy_bandwidth(const pxl_pipeline *pipeline, double *bytes_per_second);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
