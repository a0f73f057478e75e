/* pixlane: camera frames through a chain of stages, with the same bytes on every back end.
 *
 * Structs: zero one first (`= {0}` in C, `{}` in C++), then set what you need. Zero always means
 * the default, and later releases give meaning to `reserved` without changing a struct's size.
 * A struct with `reserved` set is refused.
 * Pointers: NULL where a call does not allow it is PXL_ERROR_USAGE. A call without a status does
 * nothing, and returns NULL, 0 or false.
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
#define PXL_MAX_OUTPUTS 8
#define PXL_MAX_PLANES 4
#define PXL_MAX_THREADS 256
#define PXL_MAX_BATCH 4096
#define PXL_MAX_IN_FLIGHT 2
#define PXL_MAX_HEADER_BYTES 65536
#define PXL_MAX_JPEG_SCANS 500
#define PXL_MAX_KERNEL_ARGUMENTS 32
#define PXL_MAX_KERNEL_SOURCE_BYTES (1 << 20)
#define PXL_MAX_KERNEL_BUFFER_BYTES (1 << 30)
#define PXL_MAX_KERNEL_ITEMS (1 << 30)

/* The version of the library that was linked, as PXL_VERSION. */
const char *pxl_version(void);
/* The optional parts that this build has, of "jpeg", "png", "http", "opencl" and "v4l2". NULL past
 * the last. */
const char *pxl_build_part(uint32_t index);

/* ---- Status ---- */

typedef enum pxl_status {
    PXL_OK = 0,
    PXL_END = 1,               /* a source has no more frames */
    PXL_ERROR_USAGE = 2,       /* wrong stage text, option or argument */
    PXL_ERROR_DATA = 3,        /* damaged or unsupported input */
    PXL_ERROR_IO = 4,          /* a file, pipe or camera failed */
    PXL_ERROR_LIMIT = 5,       /* past a documented limit */
    PXL_ERROR_MEMORY = 6,      /* out of memory or threads */
    PXL_ERROR_UNAVAILABLE = 7, /* the back end or encoder is not in this build or machine */
    PXL_ERROR_DEVICE = 8,      /* the OpenCL device or a hardware encoder failed */
    PXL_ERROR_TIMEOUT = 9,     /* nothing arrived in time */
    PXL_ERROR_CLOSED = 10,     /* the reader of a pipe went away */
    PXL_INTERRUPTED = 11       /* a signal or a cancellation ended a wait */
} pxl_status;

/* One line that explains the calling thread's latest failure. Valid until its next call. */
const char *pxl_reason(void);

/* Of `count` names, the one that `typed` most likely meant, or NULL if none is close. */
const char *pxl_nearest_name(const char *typed, const char *const *names, size_t count);

/* ---- Formats ---- */

/* Names give the byte order in memory. Words are little-endian unless the name ends in BE; a P
 * at the end is MIPI packing. */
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
    PXL_FORMAT_F32_NHWC,
    /* The same with one channel, in one plane. The two layouts differ only in their shape. */
    PXL_FORMAT_U8_NCHW_GRAY,
    PXL_FORMAT_I8_NCHW_GRAY,
    PXL_FORMAT_F32_NCHW_GRAY,
    PXL_FORMAT_U8_NHWC_GRAY,
    PXL_FORMAT_I8_NHWC_GRAY,
    PXL_FORMAT_F32_NHWC_GRAY,
    /* Rarer layouts. */
    PXL_FORMAT_GRAY14,
    PXL_FORMAT_RGGB14,
    PXL_FORMAT_GRBG14,
    PXL_FORMAT_GBRG14,
    PXL_FORMAT_BGGR14,
    PXL_FORMAT_GRAY10BE,
    PXL_FORMAT_GRAY12BE,
    PXL_FORMAT_GRAY14BE,
    PXL_FORMAT_GRAY16BE,
    PXL_FORMAT_RGGB10BE,
    PXL_FORMAT_GRBG10BE,
    PXL_FORMAT_GBRG10BE,
    PXL_FORMAT_BGGR10BE,
    PXL_FORMAT_RGGB12BE,
    PXL_FORMAT_GRBG12BE,
    PXL_FORMAT_GBRG12BE,
    PXL_FORMAT_BGGR12BE,
    PXL_FORMAT_RGGB14BE,
    PXL_FORMAT_GRBG14BE,
    PXL_FORMAT_GBRG14BE,
    PXL_FORMAT_BGGR14BE,
    PXL_FORMAT_RGGB16BE,
    PXL_FORMAT_GRBG16BE,
    PXL_FORMAT_GBRG16BE,
    PXL_FORMAT_BGGR16BE,
    PXL_FORMAT_NV61,
    PXL_FORMAT_NV24,
    PXL_FORMAT_NV42,
    PXL_FORMAT_YV16,
    PXL_FORMAT_YV24,
    PXL_FORMAT_ARGB,
    PXL_FORMAT_ABGR,
    PXL_FORMAT_RGB565BE,
    PXL_FORMAT_BGR565,
    PXL_FORMAT_BGR565BE,
    PXL_FORMAT_RGB555,
    PXL_FORMAT_RGB555BE,
    PXL_FORMAT_BGR555,
    PXL_FORMAT_BGR555BE,
    /* YUV in words, which a pipeline rounds to 8 bits. P010 and its kin fill the high bits. */
    PXL_FORMAT_P010,
    PXL_FORMAT_P012,
    PXL_FORMAT_P016,
    PXL_FORMAT_P210,
    PXL_FORMAT_I420P10,
    PXL_FORMAT_I422P10,
    PXL_FORMAT_I444P10,
    PXL_FORMAT_I420P12,
    PXL_FORMAT_I422P12,
    PXL_FORMAT_I444P12,
    PXL_FORMAT_I420P16,
    PXL_FORMAT_I422P16,
    PXL_FORMAT_I444P16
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
    const char *aliases; /* other programs' names and V4L2's FourCCs, separated by spaces */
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

/* A buffer that devices can share. A plane's offset in it is its `data` less `memory`, so a crop of
 * the frame needs no change here. Zero this if you point the planes at other memory. */
typedef struct pxl_dmabuf {
    union {
        uint8_t *memory; /* where all of it is mapped; NULL if the frame is in no DMA-BUF */
        uint64_t room_for_memory;
    };
    uint64_t bytes;
    int32_t fd;
    bool read_only;
} pxl_dmabuf;

/* Pixels that someone else owns. Any alignment and any stride, a negative one too. */
typedef struct pxl_frame {
    pxl_desc desc;
    uint8_t *data[PXL_MAX_PLANES];    /* the top row of each plane, in the format's order */
    ptrdiff_t stride[PXL_MAX_PLANES]; /* bytes from one row to the next */
    int64_t timestamp_ns;             /* capture time, or the time within a file */
    uint64_t sequence;
    int64_t wall_clock_ns; /* the same moment since the Unix epoch; 0 if unknown */
    void *owner;           /* private to whatever made the frame */
    pxl_dmabuf dmabuf;
    uint64_t reserved[5];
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

/* pxl_frame_wrap for the planes that start `offset` bytes into a DMA-BUF, which it maps. `fd` stays
 * yours, and must stay open until pxl_frame_unmap. One that is open only for reading gives a frame
 * that is refused as an output. */
pxl_status pxl_frame_map(pxl_frame *frame, const pxl_desc *desc, int fd, size_t offset,
                         size_t stride, uint32_t rows);
/* Undoes pxl_frame_map and zeroes `frame`. A zeroed frame is accepted. */
void pxl_frame_unmap(pxl_frame *frame);
/* Put these round your own reading or writing of a frame in a DMA-BUF, to keep the caches in step
 * with devices. The library does so round its own. They do nothing for any other frame. */
pxl_status pxl_frame_begin_access(const pxl_frame *frame, bool writing);
void pxl_frame_end_access(const pxl_frame *frame, bool writing);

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

/* Whether a pipeline has given up on the driver. The process then makes no more use of OpenCL, and
 * should end with _exit, because the driver's exit handlers may hang too. If the driver wakes, it
 * may still write to fast frames that it had in hand, and under PXL_BACKEND_OPENCL to any output
 * frame: do not reuse those. Fast frames may be freed; others may not. */
bool pxl_opencl_has_hung(void);
/* For a program's handler of SIGSEGV and its kin, where it is safe. If a tuned pipeline is in a
 * call of the driver, its job runs on the CPU from the next start until it is tuned again. */
void pxl_opencl_note_crash(void);
/* For a program that is about to end at once because its user asked, so that the driver does not
 * get the blame. It is safe in a signal handler. */
void pxl_opencl_note_stop(void);

/* ---- Pipelines ---- */

typedef struct pxl_pipeline pxl_pipeline;

/* What the consumer of a pipeline's frames can take. The pipeline converts if it must. */
typedef struct pxl_accept {
    pxl_format formats[64]; /* best first, up to the first PXL_FORMAT_NONE; empty for any */
    pxl_matrix matrix;      /* of YUV; the default takes any */
    pxl_range range;        /* of YUV and gray; the default takes any */
    pxl_siting siting;      /* CENTRE moves `linear` chroma there; the default takes any */
    uint32_t reserved[5];
} pxl_accept;

/* What stands in for a file that stage text names. Set either `picture` or `data`. */
typedef struct pxl_supplied_file {
    const char *name;         /* exactly as the stage text has it, without any @ */
    const pxl_frame *picture; /* for a stage that reads a picture, such as an overlay */
    const void *data;         /* for one that reads anything else, such as a calibration */
    size_t bytes;             /* of `data` */
    uint64_t reserved[4];
} pxl_supplied_file;

/* Only `accept` and `supplied` affect the output's bytes; the rest changes speed or limits. */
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
    /* An OpenCL call that takes this long has hung; default 15. A build gets 8 times as long. */
    double driver_timeout_s;
    /* The program calls pxl_opencl_note_crash when it crashes. Without this, being killed during a
     * short call of the driver looks the same as a crash of the driver. */
    bool notes_crashes;
    /* A file that the stages name is read once, at creation or by the update that first names it.
     * `supplied` is copied at creation, and is looked in before any file. */
    union {
        const pxl_supplied_file *supplied;
        uint64_t room_for_supplied;
    };
    uint32_t supplied_count;
    bool no_files; /* stages may name only what is supplied: set this for text from strangers */
    union {
        void *file_store; /* private; in a pxl_route it gives other calls the job's own files */
        uint64_t room_for_file_store;
    };
    uint64_t reserved[11];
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
 * its tags, times and sequence. Touches no byte outside the frames' rows. Allocates nothing. An
 * input whose matrix, range, orientation, shift or white is set, and is not the pipeline's, is
 * refused. */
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
/* Makes the stages forget earlier frames, so that the next gives the bytes of a new pipeline. */
pxl_status pxl_pipeline_reset(pxl_pipeline *pipeline);

/* Where a point of the upright input lands in the output. The centre of the first pixel is
 * (0.5, 0.5), and out_x = xx * x + xy * y + x0, out_y = yx * x + yy * y + y0. */
typedef struct pxl_mapping {
    double xx, xy, x0;
    double yx, yy, y0;
} pxl_mapping;

/* No such mapping describes a lens, a perspective or a map. After one of those every member is NaN,
 * and so is every point that it is applied to. */
pxl_mapping pxl_pipeline_mapping(const pxl_pipeline *pipeline);
bool pxl_mapping_is_valid(pxl_mapping mapping);
/* The way back, from output to input: for detections. */
pxl_mapping pxl_mapping_invert(pxl_mapping mapping);
void pxl_mapping_apply(pxl_mapping mapping, double *x, double *y);

/* These move a point between the upright input and the output through any stages, warps included.
 * It may land outside the frame. They give false, and leave it as it was, if it has no counterpart,
 * as beyond a horizon. */
bool pxl_pipeline_to_input(const pxl_pipeline *pipeline, double *x, double *y);
bool pxl_pipeline_to_output(const pxl_pipeline *pipeline, double *x, double *y);

/* A rectangle of pixels, by its top left one. */
typedef struct pxl_box {
    uint32_t x, y, width, height;
} pxl_box;

/* What `stats`, `motion` and `isp` found in the latest frame; the last of each in a chain. */
typedef struct pxl_measures {
    bool has_stats, has_motion;
    bool motion;    /* the stage fired */
    double changed; /* the fraction of the watched pixels that changed, 0 to 1 */
    double mean;
    uint32_t min, max;
    uint64_t histogram[256];
    pxl_box box; /* bounds the changed pixels, in the frame that the stage gets; zeros if none */
    double balance[3]; /* the gains of red, green and blue that `wb=auto` chose; else zeros */
    uint64_t reserved[11];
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
    bool device_failed;   /* the CPU took over from an OpenCL device; a note says why */
    /* The rest is zero unless an OpenCL device takes part. */
    const char *device; /* its name; lives as long as the pipeline */
    pxl_transfer transfer;
    uint32_t batch;
    uint64_t upload_bytes, readback_bytes; /* of one frame */
    uint64_t device_bytes;                 /* all the buffers */
    uint64_t reserved[16];
} pxl_plan;

/* One kernel of a plan. A stage that only re-addresses rows, as a crop does, has none. Fused
 * kernels may have their names, and their stages', joined by '+'. The strings are valid until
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
    uint32_t item_rows;                 /* each of item_pixels pixels */
    bool quads;                         /* it works on four pixels at a time, as a GC2000 does */
    uint64_t reserved[15];
} pxl_step;

void pxl_pipeline_plan(const pxl_pipeline *pipeline, pxl_plan *plan);
/* False past the last step. */
bool pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step);
/* Something that the planner did unasked and a person should hear of; NULL past the last. If a
 * device fails, hangs or gives wrong pixels under PXL_BACKEND_AUTO, the CPU redoes the frame and
 * keeps the job, and one more note says so. */
const char *pxl_pipeline_note(const pxl_pipeline *pipeline, uint32_t index);

typedef enum pxl_listing {
    PXL_LISTING_VALUES, /* the range and lane width of each value of the stages' programs */
    /* The OpenCL source of every kernel that the device runs. On the CPU, just the statements that
     * the stages' programs would become. */
    PXL_LISTING_SOURCE
} pxl_listing;

/* Lines for people to read, in no fixed layout; "" if there is nothing to list. The caller frees
 * `*text` with free(). */
pxl_status pxl_pipeline_listing(const pxl_pipeline *pipeline, pxl_listing what, char **text);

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

/* ---- Packets ----
 *
 * The short way to do I/O is pxl_source_read and pxl_sink_write. To spread the work over threads,
 * pass packets along: pxl_source_next, pxl_decoder_run, pxl_encoder_run, pxl_sink_write_packet. */

/* Unknown while either part is 0. */
typedef struct pxl_ratio {
    uint32_t numerator, denominator;
} pxl_ratio;

/* Hears one line that is no failure but that a person should see, on the thread of the call that
 * caused it. `text` lasts until it returns. */
typedef void pxl_note_handler(void *context, const char *text);

/* Where a camera's `auto_exposure` stood when a frame was read. The controls are as last set, in
 * the driver's units; a sensor takes a few frames to follow them. */
typedef struct pxl_exposure {
    double level; /* the frame's mean, from black at 0 to white at 1 */
    int32_t exposure, gain;
    bool has_level, has_exposure, has_gain; /* only some JPEG frames are metered */
    uint8_t reserved[5];
} pxl_exposure;

/* A frame, either as pixels or as JPEG. It owns nothing and may be copied. */
typedef struct pxl_packet {
    pxl_frame frame;     /* of a JPEG: no planes, and the description of a full decode */
    const uint8_t *jpeg; /* NULL for pixels; an interlaced frame may be two JPEGs, a field each */
    size_t jpeg_bytes;
    const char *name; /* of the input, or NULL; lives as long as the source */
    pxl_ratio rate;   /* frames per second */
    pxl_ratio aspect; /* a pixel's width over its height */
    bool lone;        /* the only frame of its file */
    bool dependent;   /* no key frame: it needs the packets before it, so no file begins with it */
    uint64_t loan;    /* private to the source that lent it */
    pxl_exposure exposure;
    uint64_t reserved[4];
} pxl_packet;

/* Describes a JPEG that is in the caller's memory, leaving out whatever follows its end. */
pxl_status pxl_packet_wrap_jpeg(pxl_packet *packet, const void *jpeg, size_t bytes);

/* ---- Sources ---- */

typedef struct pxl_source pxl_source;

typedef enum pxl_standard {
    PXL_STANDARD_DEFAULT = 0,
    PXL_STANDARD_PAL,
    PXL_STANDARD_NTSC
} pxl_standard;

typedef struct pxl_camera_options {
    bool select_input; /* switch to `input` */
    uint32_t input;
    pxl_standard standard;
    const char *const *controls; /* each "NAME=VALUE" */
    uint32_t control_count;
    bool latest;    /* give the newest frame and drop those queued before it */
    bool reconnect; /* wait for a lost camera to come back */
    /* Above 0 and below 1: drive the exposure, then the gain, towards this mean level. The camera's
     * own automatic mode is off until the source is closed. One without such controls is refused.
     */
    double auto_exposure;
    /* The sample of a mosaic that is level 0. If it is 0, a job takes the `black` of its stages. */
    uint64_t black_level;
    uint64_t reserved[6];
} pxl_camera_options;

typedef struct pxl_source_options {
    /* These describe a raw file, and are asked of a camera or a test source. A Bayer format
     * without a size gives the order of the mosaic in a PGM, or a gray PNG or .npy. */
    pxl_format format;
    bool mjpeg; /* in place of a format */
    uint32_t width, height;
    pxl_ratio rate; /* also replaces a file's own; a file without one counts as 25/1 */
    /* Raw input: the first plane's allocated bytes per row and rows, the bytes before the first
     * frame, and the position of a sample's lowest bit in its word. */
    size_t stride;
    uint32_t rows;
    uint64_t offset;
    uint32_t shift;
    /* These replace the input's own tags. */
    pxl_matrix matrix;
    pxl_range range;
    pxl_field field;
    bool no_exif_rotate;

    uint64_t skip;        /* frames to discard first */
    int64_t every_ns;     /* keep one frame in each such period, by timestamp */
    int64_t timeout_ns;   /* the longest silence; default: a few seconds for a camera, else none */
    uint64_t test_frames; /* the length of a test source, after `skip`; default 100 */
    uint64_t max_pixels;  /* default PXL_DEFAULT_MAX_PIXELS */
    uint32_t max_held;    /* packets that the caller holds at once; default 2 */
    pxl_camera_options camera;
    pxl_note_handler *note;
    void *note_context;
    /* The strides of the second and third plane. By default they scale with `stride`, and the
     * third follows the second. */
    uint64_t chroma_stride[2];
    uint64_t reserved[14];
} pxl_source_options;

/* `name` is a file, a glob, "-", a V4L2 device, "test:bars" or "test:scene". Nothing is read from
 * a file or pipe yet. `options` may be NULL. Only note_context is kept of what is passed in. */
pxl_status pxl_source_open(const char *name, const pxl_source_options *options,
                           pxl_source **source);
/* Several inputs, one after the other. A camera must be the only one. */
pxl_status pxl_source_open_list(const char *const *names, size_t count,
                                const pxl_source_options *options, pxl_source **source);
/* Ends the life of all its packets and frames, released or not. NULL is accepted. */
void pxl_source_close(pxl_source *source);

/* The next good frame as pixels, valid until the next read. Statuses as for pxl_source_next. */
pxl_status pxl_source_read(pxl_source *source, pxl_frame *frame);

/* Lends the next packet, or returns PXL_END. Frames that are visibly damaged are dropped and
 * counted. An input without a single frame is a failure. After a failure the next call goes on
 * with the next input, or tries a camera again. */
pxl_status pxl_source_next(pxl_source *source, pxl_packet *packet);
/* Fills in the `dmabuf` of a frame that a camera has lent. The descriptor is the source's, and
 * lasts as long as the frame. PXL_ERROR_UNAVAILABLE if this source or driver cannot export. */
pxl_status pxl_source_export(pxl_source *source, pxl_frame *frame);
/* Gives a packet back, in any order. One that is not on loan is ignored. Any thread may call this
 * at any time. */
void pxl_source_release(pxl_source *source, const pxl_packet *packet);
/* Says that a packet, still to be released, gave PXL_ERROR_DATA on this thread just now. In a
 * stream it is counted as dropped and the result is PXL_OK. For a lone picture the result is
 * PXL_ERROR_DATA, with the same reason. A camera whose packets are all rejected times out as a
 * silent one does. Any thread may call this at any time. */
pxl_status pxl_source_reject(pxl_source *source, const pxl_packet *packet);
/* Passes over up to `count` frames of the input in hand, where that needs no reading: in a raw
 * file that can seek. Returns how many, which may be 0. They are not counted as frames. */
uint64_t pxl_source_skip(pxl_source *source, uint64_t count);
/* For a source that has ended without giving one good frame: a failure whose reason says why. It is
 * PXL_INTERRUPTED after a cancellation, and otherwise PXL_ERROR_DATA. */
pxl_status pxl_source_why_empty(pxl_source *source);
/* Makes the current and all later reads return PXL_INTERRUPTED. Safe in a signal handler and from
 * any thread. */
void pxl_source_cancel(pxl_source *source);

typedef struct pxl_source_info {
    /* "jpeg", "avi", "png", "pnm", "pam", "npy", "y4m", "raw", "test" or "camera"; "" before a file
     * is read. */
    const char *kind;
    bool live;         /* frames are lost if they are not read in time */
    uint64_t inputs;   /* after globs are expanded */
    uint64_t expected; /* frames in all, where that is known without reading them; else 0 */
    uint64_t frames;   /* lent so far and not rejected */
    uint64_t dropped;  /* damaged, rejected or lost; not those left out by `skip` or `every_ns` */
    uint64_t reserved[8];
} pxl_source_info;

/* Any thread may call this at any time. */
void pxl_source_get_info(pxl_source *source, pxl_source_info *info);

/* ---- JPEG ---- */

/* Without JPEG in the build, creating either gives PXL_ERROR_DATA. */
typedef struct pxl_decoder pxl_decoder;
typedef struct pxl_encoder pxl_encoder;

pxl_status pxl_decoder_create(pxl_decoder **decoder);
/* NULL is accepted. */
void pxl_decoder_destroy(pxl_decoder *decoder);
/* Gives a JPEG packet's pixels, in the decoder's memory until its next call. `request` may be
 * NULL. A damaged or cut-short picture is PXL_ERROR_DATA; the decoder stays usable. */
pxl_status pxl_decoder_run(pxl_decoder *decoder, const pxl_packet *packet,
                           const pxl_decode_request *request, pxl_frame *frame);
/* Whether a JPEG packet is whole, without making its pixels: call it before forwarding one. */
pxl_status pxl_decoder_check(pxl_decoder *decoder, const pxl_packet *packet);

/* `quality` is 1 to 100, or 0 for 85. */
pxl_status pxl_encoder_create(uint32_t quality, pxl_encoder **encoder);
/* NULL is accepted. */
void pxl_encoder_destroy(pxl_encoder *encoder);
/* Compresses gray, i420, i422 or i444 in 601 full range. Sets the frame, jpeg and jpeg_bytes of
 * `packet` and leaves the rest. The bytes are in the encoder's memory until its next call. */
pxl_status pxl_encoder_run(pxl_encoder *encoder, const pxl_frame *frame, pxl_packet *packet);

/* ---- Sinks ---- */

typedef struct pxl_sink pxl_sink;

typedef enum pxl_sink_type {
    PXL_SINK_DEFAULT = 0, /* by the name's extension, or else raw */
    PXL_SINK_RAW,
    PXL_SINK_JPEG,
    PXL_SINK_PNM,
    PXL_SINK_Y4M,
    PXL_SINK_NPY,
    PXL_SINK_MULTIPART,
    PXL_SINK_PNG,
    PXL_SINK_AVI, /* MJPEG, timed by the frames' timestamps */
    PXL_SINK_H264 /* an Annex B byte stream, from a hardware encoder */
} pxl_sink_type;

/* NULL if `type` is none. */
const char *pxl_sink_type_name(pxl_sink_type type);
pxl_status pxl_sink_type_parse(const char *name, pxl_sink_type *type);

typedef enum pxl_numbering {
    PXL_NUMBER_FROM_ONE = 0,
    PXL_NUMBER_FROM_START, /* from start_number */
    PXL_NUMBER_NEXT        /* after the highest that exists; no file is replaced */
} pxl_numbering;

typedef struct pxl_sink_options {
    pxl_sink_type type;
    uint32_t quality;     /* JPEG: 1 to 100; default 85 */
    uint32_t subsampling; /* JPEG: 420 (default), 422 or 444 */
    size_t stride;        /* raw: the first plane's allocated bytes per row and rows */
    uint32_t rows;
    pxl_numbering numbering;
    uint64_t start_number;
    bool dated; /* the name has strftime fields, so a plain %d is the day */
    /* For planning: nothing is written, and a file need not be writable. */
    bool dry_run;
    /* If set, the sink replaces a file of this source only with the whole of that file's own
     * result. The source must be closed after the sink. */
    const pxl_source *source;
    pxl_note_handler *note;
    void *note_context;
    uint64_t chroma_stride[2]; /* raw: as in pxl_source_options */
    /* These two need a counted or dated name. With either, a count goes on after the highest that
     * exists. */
    int64_t split_ns; /* begin a new file this often, by timestamp; a count then numbers files */
    /* Delete the oldest regular files that the name could have made, so that they total at most
     * this much, and to make room on a full disk. The newest always stays. */
    uint64_t keep_bytes;
    /* A V4L2 mem2mem encoder's path, or "auto" for the first that suits. H.264 takes NULL as
     * "auto"; JPEG then uses libjpeg-turbo. A raw sink with a path gets that device's first codec.
     * A frame may stay in a hardware encoder until a later write, or until the sink is closed. */
    union {
        const char *encoder;
        uint64_t room_for_encoder;
    };
    uint32_t bitrate; /* H.264: bits a second; default: the driver's */
    uint32_t gop;     /* H.264: frames from one key frame to the next; default: the driver's */
    uint64_t reserved[10];
} pxl_sink_options;

/* A size such as 500M or 1.5G. K, M, G and T, or KiB and so on, are powers of 1024; KB and so on
 * are powers of 1000. A number under 1024 needs a unit, if only B. */
pxl_status pxl_bytes_parse(const char *text, uint64_t *bytes);

/* `name` is a file, a pattern (%04d, {n}, {name}), "-", "null:", a V4L2 output or a framebuffer.
 * It may also be http://ADDRESS:PORT, a live view, which in a job is always `optional`.
 * No file is made or changed before the first frame. `options` may be NULL. */
pxl_status pxl_sink_open(const char *name, const pxl_sink_options *options, pxl_sink **sink);
/* Completes the output and frees the sink, also on failure. An existing file that holds every
 * frame is replaced only now, and only if a frame was written and no write failed. A frame
 * refused for its size or format is no failed write. NULL is accepted. */
pxl_status pxl_sink_close(pxl_sink *sink);
/* The same after a failed job: such a file stays as it was. A new one keeps its whole frames.
 * Frames from a camera or a pipe are never discarded: they stay beside the file, as NAME.new.EXT.
 */
void pxl_sink_abandon(pxl_sink *sink);

typedef struct pxl_sink_info {
    pxl_sink_type type; /* never DEFAULT */
    pxl_accept accept;  /* for pxl_pipeline_options */
    bool takes_jpeg;    /* frames may be encoded beforehand, with `quality` */
    uint32_t quality;
    bool standard_output;
    bool uniform; /* all frames must have the format and size of the first */
    union {
        const char *encoder; /* the path of its hardware encoder, or NULL */
        uint64_t room_for_encoder;
    };
    uint64_t reserved[7];
} pxl_sink_info;

/* Lives as long as the sink and never changes. */
const pxl_sink_info *pxl_sink_get_info(const pxl_sink *sink);
/* Whether a source's packet can be written as it is, without decoding: an upright JPEG, to a JPEG
 * sink for which no quality or subsampling was set. Any thread may call this at any time. */
bool pxl_sink_forwards(const pxl_sink *sink, const pxl_packet *packet);

/* Writes a frame that `accept` allows, encoding it if need be. When the reader of a pipe has gone
 * the result is PXL_ERROR_CLOSED, and no SIGPIPE is delivered. */
pxl_status pxl_sink_write(pxl_sink *sink, const pxl_frame *frame);
/* The same for pixels or a ready JPEG, with the input's name, rate and aspect. Missing Huffman
 * tables and a missing end marker are added. */
pxl_status pxl_sink_write_packet(pxl_sink *sink, const pxl_packet *packet);
/* Where the latest frame went: the sink's name with a pattern's fields filled in. Valid until the
 * next write. */
const char *pxl_sink_path(const pxl_sink *sink);
/* From now on a write gives up on a stalled reader and returns PXL_INTERRUPTED; one that makes
 * progress goes on. Safe in a signal handler and from any thread. */
void pxl_sink_cancel(pxl_sink *sink);

/* ---- Cameras ---- */

typedef struct pxl_camera pxl_camera;

typedef struct pxl_camera_info {
    char path[256];
    char name[32], driver[16], bus[32]; /* as the driver gives them; any may be empty */
    char problem[96]; /* why it cannot capture, such as "a metadata node"; empty if it can */
    char node[32];    /* the node's own name, as media-ctl shows it; may be empty */
    uint64_t reserved[4];
} pxl_camera_info;

/* Describes the first `capacity` of /dev/video*, in order, and returns how many there are. */
size_t pxl_camera_list(pxl_camera_info *cameras, size_t capacity);

/* Opens a camera for questions and controls, even while another program captures from it. */
pxl_status pxl_camera_open(const char *path, pxl_camera **camera);
/* NULL is accepted. */
void pxl_camera_close(pxl_camera *camera);

/* The camera behind a source, or NULL if there is none. It belongs to the source: do not close
 * it, and do not use it while another thread reads. */
pxl_camera *pxl_source_camera(pxl_source *source);

/* Lives as long as the camera. */
const pxl_camera_info *pxl_camera_get_info(const pxl_camera *camera);

/* One size, or range of sizes, of one format. */
typedef struct pxl_camera_mode {
    char fourcc[8];
    pxl_format format; /* PXL_FORMAT_NONE for JPEG and for what pixlane cannot read */
    bool jpeg;
    uint32_t width, height;         /* the largest of a range */
    uint32_t min_width, min_height; /* 0 unless it is a range */
    double fps[16];                 /* fastest first, up to the first 0; a range gives its ends */
    uint64_t reserved[4];
} pxl_camera_mode;

typedef struct pxl_camera_input {
    char name[32];
    bool selected;
    uint64_t reserved[4];
} pxl_camera_input;

typedef enum pxl_control_type {
    PXL_CONTROL_INTEGER = 1,
    PXL_CONTROL_BOOLEAN,
    PXL_CONTROL_MENU,
    PXL_CONTROL_BUTTON
} pxl_control_type;

typedef struct pxl_camera_control {
    char name[32]; /* in lower case with underscores, as v4l2-ctl spells it */
    pxl_control_type type;
    int64_t value, fallback; /* now, and the driver's default */
    int64_t min, max, step;
    bool read_only;
    bool inactive;    /* overruled for now, as exposure is by automatic exposure */
    char values[512]; /* what is allowed, for people: "0 to 255", "0 (off), 1 (50_hz)" */
    uint64_t reserved[4];
} pxl_camera_control;

/* These return false past the last. Modes and controls are those of the selected input. */
bool pxl_camera_input_get(pxl_camera *camera, uint32_t index, pxl_camera_input *input);
bool pxl_camera_mode_get(pxl_camera *camera, uint32_t index, pxl_camera_mode *mode);
bool pxl_camera_control_get(pxl_camera *camera, uint32_t index, pxl_camera_control *control);

/* Sets a control, also between frames. `setting` is NAME=VALUE, where VALUE is a number, on, off
 * or a menu item's name; a button needs only its NAME. A source sets it again after reconnecting.
 * An unknown name or a value out of range is PXL_ERROR_USAGE. */
pxl_status pxl_camera_set(pxl_camera *camera, const char *setting);

/* ---- Hardware encoders ---- */

/* One codec of a V4L2 mem2mem encoder. */
typedef struct pxl_encoder_info {
    char path[256];
    char name[32], driver[16], bus[32]; /* as the driver gives them; any may be empty */
    char codec[8];                      /* "h264", "jpeg", or another FourCC in lower case */
    pxl_format formats[16];             /* its YUV and gray, up to the first PXL_FORMAT_NONE */
    uint32_t min_width, min_height, max_width, max_height; /* 0 if it does not say */
    uint32_t max_bitrate, max_gop;                         /* 0 if it has no such setting */
    uint64_t reserved[8];
} pxl_encoder_info;

/* Describes the first `capacity` codecs of the encoder at `path`, or with NULL of all encoders, and
 * returns how many there are. */
size_t pxl_encoder_list(const char *path, pxl_encoder_info *encoders, size_t capacity);

/* ---- Probing and tuning ---- */

typedef enum pxl_optimize {
    PXL_OPTIMIZE_TIME = 0, /* the shortest time per frame */
    PXL_OPTIMIZE_CPU       /* the least processor time per frame, over all threads */
} pxl_optimize;

typedef struct pxl_tune_options {
    /* Tuning: all of it, default 30. Probing: the timing of each device, default 10. */
    double budget_s;
    pxl_optimize optimize;
    bool one_device;  /* try only the pipeline options' cl_device, not every device */
    bool fast_output; /* the application's output frames come from pxl_fast_frames_alloc */
    /* The sample lies in ordinary memory, not a camera's, so copies of it may take turns: one frame
     * alone would sit in the cache. */
    bool ordinary_input;
    bool if_missing; /* do not tune a job that the profile already has a usable entry for */
    /* Measure in a child process (fork), to survive a driver that crashes, exits or hangs. Drivers
     * do not survive a fork, so this has no effect once the process has loaded one. */
    bool isolate;
    double timeout_s; /* a child that is stuck in one step this long has hung; default 15 */

    void *context; /* for these three, each of which may be NULL */
    /* Told now and then what is going on, on the calling thread. False cancels the work. */
    bool (*progress)(void *context, const char *doing);
    /* Does what the application does with each output frame, and is timed with the job. By default
     * every byte is read once. With `isolate` it runs in the child. */
    pxl_status (*consume)(void *context, const pxl_frame *output);
    /* Nanoseconds, in place of the monotonic clock or the process's processor time: for simulated
     * devices. Reports and profile entries made with it say that they are simulated. */
    int64_t (*clock)(void *context, bool processor_time);
    uint64_t reserved[16];
} pxl_tune_options;

typedef enum pxl_verdict {
    PXL_VERDICT_INCONCLUSIVE = 0,
    PXL_VERDICT_MATTERS,  /* two local sizes were shown to differ by more than 5% */
    PXL_VERDICT_NO_EFFECT /* all were shown to lie within 5% of each other */
} pxl_verdict;

/* "inconclusive", "matters" or "no-effect"; NULL if `verdict` is none. */
const char *pxl_verdict_name(pxl_verdict verdict);

/* The likely reason why local size has no effect. */
typedef enum pxl_flat_cause {
    PXL_FLAT_UNKNOWN = 0,
    PXL_FLAT_MEMORY_BOUND,
    PXL_FLAT_LAUNCH_BOUND,
    PXL_FLAT_SIZE_IGNORED /* the driver ran other sizes than those asked for */
} pxl_flat_cause;

/* Reports own everything that they point to. Their strings are never NULL unless stated. */

typedef struct pxl_size_timing {
    uint32_t asked[2];   /* 0x0 leaves the choice to the driver */
    uint32_t got[2];     /* as the kernel saw it; 0x0 for a job's kernels, which do not tell */
    double median_us;    /* of one launch; 0 if it was not timed */
    const char *failure; /* why it was left out, or NULL */
    /* Of your own kernel's output, against that of the first size that ran. */
    uint64_t differing_bytes;
    uint32_t asked_z, got_z; /* 0 unless the kernel has three dimensions */
    bool ties_with_best;     /* the timings cannot tell it from the best; true of the best too */
    uint64_t reserved[1];
} pxl_size_timing;

/* One kernel, timed at many local sizes. */
typedef struct pxl_sweep {
    const char *kernel;
    const char *stage; /* NULL for the probe's own kernels */
    uint32_t global_size[2];
    uint32_t group_limit, preferred_multiple;
    pxl_verdict verdict;
    pxl_flat_cause cause;
    uint32_t best[2]; /* the fastest size that can be asked for */
    double slowest_over_fastest;
    double noise; /* between two runs of the same size in one round, typically: 0.02 is 2% */
    uint32_t rounds;
    bool wall_clock; /* the driver's event times failed the cross-check, and were not used */
    uint32_t size_count;
    const pxl_size_timing *sizes;
    double bytes_per_second;   /* your own kernel's buffers, moved once at its best size; or 0 */
    uint32_t global_z, best_z; /* 0 unless the kernel has three dimensions */
    bool busy;                 /* it is inconclusive because the machine is busy */
    uint64_t reserved[5];
} pxl_sweep;

/* What pxl_probe_kernel learnt of your kernel on one device. In its sizes, and in those of its
 * sweep, the numbers past the kernel's dimensions are 0. */
typedef struct pxl_kernel_findings {
    /* Unless it is PXL_OK, the device's `job_failure` says why, and its own kernels were not run.
     * A wrong name or argument is PXL_ERROR_USAGE, and source that does not build PXL_ERROR_DATA.
     */
    pxl_status status;
    const char *build_log;  /* the compiler's first 16 KiB; it may be empty */
    const pxl_sweep *sweep; /* the device's last; NULL if no size was tried */
    uint32_t argument_count;
    const char *const *arguments; /* as given or guessed */
    uint64_t bytes_moved;         /* by a launch, if it reads or writes each buffer once */
    uint32_t drivers_choice[3];   /* for a plain kernel of this global size; zeros if unknown */
    uint32_t local_elements;      /* that the smallest local argument holds; 0 if none or unknown */
    bool size_is_forced;          /* only one can run, so the verdict is inconclusive */
    bool size_is_required;        /* and that is because of reqd_work_group_size */
    bool writes_output;           /* it changed some buffer */
    bool output_depends_on_size;  /* usually a bug: see each size's `differing_bytes` */
    bool output_varies;           /* even between two launches at one size */
    bool faults_at_some_sizes;    /* it overran a buffer, crashed or hung: see each `failure` */
    bool arguments_guessed;
    /* If the global size has few divisors, as a prime has: a slightly smaller one that has many,
     * its best local size, and how many times faster a work-item is there (0 if not timed). */
    uint32_t trimmed_global[3], trimmed_best[3];
    double trimmed_speedup;
    uint64_t reserved[8];
} pxl_kernel_findings;

typedef struct pxl_probed_device {
    uint32_t index;
    const char *name, *driver;
    const char *failure; /* why it cannot be used, or NULL */
    /* From the probe's own kernels. It matters if it does for either. */
    pxl_verdict verdict;
    pxl_flat_cause cause;
    uint32_t best[2];
    double slowest_over_fastest;
    double launch_us;        /* from asking for the smallest launch until it has ended */
    const char *job_failure; /* why the job's kernels could not be swept, or NULL */
    uint32_t sweep_count;    /* memory-bound, compute-bound, then the job's kernels */
    const pxl_sweep *sweeps;
    double copy_bytes_per_second; /* read and written by a large copy; 0 if not measured */
    union {
        const pxl_kernel_findings *kernel; /* NULL unless the report is pxl_probe_kernel's */
        uint64_t room_for_kernel;
    };
    bool busy; /* it is inconclusive because the machine is busy */
    uint64_t reserved[5];
} pxl_probed_device;

typedef struct pxl_probe_report {
    const char *cpu;
    uint32_t cores;
    bool simulated;
    const char *failure; /* why there is no device, or NULL */
    uint32_t device_count;
    const pxl_probed_device *devices;
    uint64_t reserved[8];
} pxl_probe_report;

/* Sweeps local sizes on each OpenCL device. With a `sample` frame, it also sweeps the kernels of
 * `stages`. Any argument but the last may be NULL. A machine without OpenCL and a device that fails
 * are findings, not errors. */
pxl_status pxl_probe(const char *stages, const pxl_frame *sample,
                     const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                     pxl_probe_report **report);

/* An OpenCL kernel of your own. */
typedef struct pxl_kernel {
    const char *source;      /* the text; if NULL, it is read from `path` */
    const char *path;        /* #include also looks in its folder */
    const char *name;        /* may be NULL if the source has one kernel */
    uint32_t global_size[3]; /* the numbers past the kernel's dimensions are 0 */
    /* In the kernel's order: "in:BYTES" (noise), "in:@FILE", "out:BYTES" (zeros), "inout:BYTES",
     * "inout:@FILE", "local:BYTES", "int:N" or "float:X". With none, they are an input and an
     * output of 16 bytes a work-item, then the width and height if the kernel takes them. */
    uint32_t argument_count;
    const char *const *arguments;
    const char *build_options;
    bool pad;           /* it checks its bounds, so a local size need not divide the global size */
    uint32_t cl_device; /* for the options' `one_device` */
    uint64_t reserved[8];
} pxl_kernel;

/* As pxl_probe, with `kernel` in place of a job's kernels. `options` may be NULL, and `isolate` is
 * taken as set: call this before the process loads a driver, or a kernel that crashes or never ends
 * takes the process with it. What only a device can find wrong is a finding, not an error. */
pxl_status pxl_probe_kernel(const pxl_kernel *kernel, const pxl_tune_options *options,
                            pxl_probe_report **report);
/* NULL is accepted. */
void pxl_probe_report_free(pxl_probe_report *report);

/* One way to run a job. */
typedef struct pxl_candidate {
    pxl_backend backend;
    const char *settings; /* for people */
    bool is_default;
    double median_ms, cpu_ms; /* per frame, on the scale of the chosen one; 0 if not timed */
    const char *rejected;     /* why, or NULL for the one chosen */
    uint64_t reserved[8];
} pxl_candidate;

typedef struct pxl_tune_report {
    const char *job;
    const char *evidence; /* what the choice rests on, as plans will quote it */
    const char *profile;  /* the file that has the entry, or NULL if the options name none */
    bool simulated;
    double seconds;
    /* The chosen one, then the others by rank. None if `if_missing` found an entry. */
    uint32_t candidate_count;
    const pxl_candidate *candidates;
    uint32_t note_count;
    const char *const *notes;
    uint64_t reserved[8];
} pxl_tune_report;

/* Times the ways to run `stages` on `sample`, which should lie in the real source's memory, and
 * saves the best in the profile that `pipeline` names ("" for none). A sample without planes stands
 * for noise in ordinary memory. What `pipeline` sets, such as a back end or a thread count, is not
 * varied. The options and `report` may be NULL. Several threads or processes may save to one
 * profile at once, but they disturb each other's timings. */
pxl_status pxl_tune(const char *stages, const pxl_frame *sample,
                    const pxl_pipeline_options *pipeline, const pxl_tune_options *options,
                    pxl_tune_report **report);
/* NULL is accepted. */
void pxl_tune_report_free(pxl_tune_report *report);

/* ---- Jobs ----
 *
 * A job is what `pixlane run` runs: one source, and outputs that each have their own stages. It
 * decodes, processes, encodes and writes on several threads, in frame order and in bounded memory,
 * and plans again when the frames change size. Stages that several outputs begin with run once, and
 * each output gets the bytes that it would get alone.
 *
 * Handlers are called on the job's threads, or on the one that called pxl_job_run. What they are
 * given lasts until they return. Of the job's functions they may call only those marked as safe
 * from any thread. */

typedef struct pxl_job pxl_job;

/* What became of a frame at one output. */
typedef enum pxl_fate {
    PXL_FATE_WRITTEN = 0,
    PXL_FATE_NOT_TRIGGERED, /* it went through the stages, but `when` kept it back */
    PXL_FATE_QUEUED,        /* it waits: for an optional output, or while a recording is busy */
    PXL_FATE_LEFT_OUT       /* by `max_rate`, or dropped before the stages; it has no `frame` */
} pxl_fate;

/* One frame after one output's stages. */
typedef struct pxl_result {
    const pxl_frame *frame; /* it has no planes if it is a JPEG that was forwarded undecoded */
    pxl_mapping mapping;    /* from the upright input to this frame */
    const pxl_measures *measures; /* NULL unless a stage measures */
    const char *input;            /* the name of the file or camera */
    /* The rest is set only for a job's `frame_done`. */
    pxl_fate fate;
    const char *path; /* where it was written, or NULL */
    uint64_t hash;    /* of the pixels, if the job's options ask for hashes */
    union {
        const struct pxl_geometry *geometry; /* for the two functions below, in any result */
        uint64_t room_for_geometry;
    };
    uint64_t reserved[7];
} pxl_result;

/* As pxl_pipeline_to_input and pxl_pipeline_to_output, with the stages as they were for this frame.
 * Call them before the function that got the result returns. */
bool pxl_result_to_input(const pxl_result *result, double *x, double *y);
bool pxl_result_to_output(const pxl_result *result, double *x, double *y);

/* An output that is a function. It gets one frame at a time, in order. PXL_END is like a
 * pipe that its reader has closed: it ends the job, or an optional output alone. Any other status
 * but PXL_OK is a failed write. */
typedef pxl_status pxl_result_handler(void *context, const pxl_result *result);

typedef enum pxl_when {
    PXL_WHEN_ALWAYS = 0,
    PXL_WHEN_MOTION, /* while a motion stage of any output fires */
    PXL_WHEN_SIGNAL  /* at the output's first frame after each pxl_job_trigger */
} pxl_when;

typedef struct pxl_job_output {
    const char *name;      /* as for pxl_sink_open; with `receive`, just a name for messages */
    const char *stages;    /* NULL for none */
    pxl_sink_options sink; /* the job sets its dry_run, source and note */
    pxl_result_handler *receive; /* if set, it gets the frames and no sink is opened */
    void *context;               /* for `receive` */
    pxl_accept accept;           /* what `receive` can take; zero for any frame */
    pxl_when when;
    int64_t hold_ns;    /* go on writing for this long after `when` last held, by timestamp */
    pxl_ratio max_rate; /* frames a second, by timestamp; the others cost this output nothing */
    /* It never holds up or ends the others. It encodes and writes on a thread of its own, and while
     * that is behind, older frames are dropped and counted. After a failure it is opened again.
     * Its stages do run in turn with the others', so give heavy ones a `max_rate`. */
    bool optional;
    /* For a JPEG output: turn, flip and crop a JPEG input in its coefficients, without decoding it.
     * Any other stage, in the job's `first` too, is refused. So is a result that would begin inside
     * one of the JPEG's blocks. */
    bool lossless;
    /* For a JPEG output: keep a JPEG input's EXIF and XMP, with the orientation reset and without
     * their thumbnails. An ICC profile is kept in any case, where it still applies. */
    bool keep_metadata;
    /* With `when`, for a counted or dated name: a new file for each trigger. */
    bool split_events;
    /* With `when`, for files and pipes: also write what came this long before the trigger. It is
     * held encoded, in at most 64 MiB. */
    int64_t before_ns;
    union {
        /* For a display or a live view: up to 200 bytes of text, shown on black while the camera is
         * lost and when the job ends. NULL leaves the last frame. */
        const char *no_signal;
        uint64_t room_for_no_signal;
    };
    uint64_t reserved[30];
} pxl_job_output;

/* A run of stages that is one pipeline. */
typedef struct pxl_job_part {
    const pxl_pipeline *pipeline;      /* NULL until it is planned */
    const pxl_tune_report *tuning;     /* NULL unless this job has tuned it */
    uint32_t first_stage, stage_count; /* counted from 0 in the output's stages */
    uint32_t outputs;                  /* a bit for each output that it serves, by index */
    uint64_t reserved[8];
} pxl_job_part;

/* How frames reach one output. */
typedef struct pxl_route {
    const char *name;
    const char *stages; /* with the job's `first` before them */
    const pxl_sink_info *sink;
    const pxl_pipeline_options *options; /* with what the output accepts */
    const pxl_packet *packet;            /* a frame as the source gave it */
    const pxl_frame *input;              /* that frame as the first stage gets it */
    pxl_decode_request decode;           /* how a JPEG is decoded for this output */
    bool forwarded;                      /* the packet is written as it is; no pipeline runs */
    pxl_job_part own;                    /* the pipeline that makes the output's frames */
    /* The pipelines that run before it, in order, with stages that other outputs begin with too. */
    uint32_t shared_count;
    pxl_job_part shared[PXL_MAX_OUTPUTS - 1];
    const pxl_desc *lossless; /* if not NULL, the JPEG is forwarded after a move that gives this */
    /* Why a device that can import a camera's buffers gets copies; otherwise NULL. */
    union {
        const char *copy_reason;
        uint64_t room_for_copy_reason;
    };
    bool uncopied; /* pxl_job_plan has found that it takes them */
    uint64_t reserved[14];
} pxl_route;

/* A handler should ignore the kinds that it does not know. */
typedef enum pxl_event_kind {
    PXL_EVENT_NOTE = 1,      /* something that a person should hear of */
    PXL_EVENT_ERROR,         /* one input file failed and the job goes on, or the job is ending */
    PXL_EVENT_PLANNED,       /* an output has a new `route` */
    PXL_EVENT_PROGRESS,      /* what tuning or timing is doing now */
    PXL_EVENT_TUNED,         /* the options' `tune` made the `tuning` report */
    PXL_EVENT_OUTPUT_FAILED, /* an optional output has begun to fail; the job goes on */
    PXL_EVENT_OUTPUT_BACK,   /* it has written a frame again */
    PXL_EVENT_STARTED,       /* the first event of pxl_job_run */
    PXL_EVENT_MOTION_START,  /* a motion stage has begun to fire */
    PXL_EVENT_MOTION_END,    /* none has fired for the longest `hold_ns`, and at least a second */
    PXL_EVENT_FILE_CLOSED,   /* an output has completed the file at `path` */
    PXL_EVENT_CAMERA_LOST,   /* it is unplugged or silent */
    PXL_EVENT_CAMERA_BACK,   /* it has given a frame again */
    PXL_EVENT_DEVICE_FAILED, /* the CPU has taken over from an OpenCL device */
    PXL_EVENT_STOPPED        /* the last event of pxl_job_run, with its result in `status` */
} pxl_event_kind;

typedef struct pxl_event {
    pxl_event_kind kind;
    const char *text;  /* one line, never NULL */
    pxl_status status; /* of a failure */
    uint32_t output;   /* the index of the output, for the kinds that are about one */
    const pxl_route *route;
    const pxl_tune_report *tuning;
    union {
        const char *path; /* of a closed file, or of the camera; otherwise NULL */
        uint64_t room_for_path;
    };
    uint64_t reserved[7];
} pxl_event;

/* It gets one event at a time, and the job waits for it. */
typedef void pxl_event_handler(void *context, const pxl_event *event);
/* Hears of each good frame, in order, once every output has had its turn. `results` has one entry
 * for each output, and `input` has lost its pixels. PXL_END ends the job as a closed pipe does. Any
 * other status but PXL_OK fails it, without an event. */
typedef pxl_status pxl_frame_handler(void *context, const pxl_packet *input,
                                     const pxl_result *results);

typedef struct pxl_job_options {
    const char *const *inputs; /* as for pxl_source_open_list */
    size_t input_count;
    pxl_source_options source; /* the job sets its max_held and note */
    const char *first;         /* stages that go before those of every output, or NULL */
    const pxl_job_output *outputs;
    uint32_t output_count; /* 1 to PXL_MAX_OUTPUTS */
    uint64_t frames;       /* stop after this many good ones; default: at the input's end */
    bool full_decode;      /* never decode a JPEG at a reduced scale */
    bool no_scan_check;    /* forward a JPEG after checking its markers only */
    bool hashes;           /* fill in each result's hash, decoding forwarded JPEGs for it */
    bool dry_run;          /* write nothing: the job is to be planned, tuned or timed, not run */
    /* For every pipeline; the job sets its accept and overlap. `threads` also bounds the frames in
     * flight, and with 1 the job starts no worker. `tune` tunes on the first frame. */
    pxl_pipeline_options pipeline;
    pxl_tune_options tuning; /* the budget is for the whole job; the callbacks are not used */

    void *context; /* for these two, each of which may be NULL */
    pxl_event_handler *event;
    pxl_frame_handler *frame_done;

    /* For a job that is left alone. Each event from PXL_EVENT_OUTPUT_FAILED on is a line of JSON.
     */
    union {
        const char *events_file; /* to append the lines to, or NULL; "-" is standard output */
        uint64_t room_for_events_file;
    };
    union {
        const char *on_event; /* a program to run for each line, which is its input; or NULL */
        uint64_t room_for_on_event;
    };
    bool notify;  /* tell systemd of readiness and progress, if $NOTIFY_SOCKET is set */
    bool resumes; /* it follows a reloaded job: counted names go on after existing files */
    uint64_t reserved[29];
} pxl_job_options;

/* Checks the job, and opens its source and sinks. No file is made or changed yet. Of what is passed
 * in, only the handlers and their contexts are kept. */
pxl_status pxl_job_create(const pxl_job_options *options, pxl_job **job);
/* Not while it runs. NULL is accepted. */
void pxl_job_destroy(pxl_job *job);

/* Refuses a path that the job reads or writes. Ask before writing a file of your own beside it. */
pxl_status pxl_job_check_path(const pxl_job *job, const char *path);

/* Runs the job, once, and completes its outputs. The calling thread is one of the workers. The
 * result is that of the first failure. A closed pipe is none, and nor is a
 * cancellation, unless it comes before the first frame of a job that does not reconnect. */
pxl_status pxl_job_run(pxl_job *job);
/* Makes the run finish the frames in hand and return. A reader that has stalled gets 3 seconds.
 * Safe in a signal handler and from any thread. */
void pxl_job_cancel(pxl_job *job);
/* Triggers the outputs with PXL_WHEN_SIGNAL. Safe in a signal handler and from any thread. */
void pxl_job_trigger(pxl_job *job);

/* In place of an output's index: the options' `first`. */
#define PXL_FIRST_STAGES UINT32_MAX

/* Gives an output other stages, from the next frame that is read. Stages that the latest frame does
 * not suit, or that would change the size of a file's frames, are refused, and the job stays as it
 * was. Stages keep what they remember if only values change. An update that changes which stages
 * are shared makes all the outputs concerned forget it. Safe from any thread. */
pxl_status pxl_job_update(pxl_job *job, uint32_t output, const char *stages);
/* Changes a running job to `options`, or refuses them and leaves it as it was. With `only_stages`
 * the caller says that nothing differs but `first` and the outputs' stages. Those then change all
 * at once, as by pxl_job_update, and no frame is dropped. Otherwise, or if a file's frames would
 * change size, the options are checked as far as they can be beside the running job, and the run
 * ends with PXL_JOB_RELOADED. Then destroy the job, and create the new one with `resumes`. NULL
 * options only tell systemd that a reload has changed nothing. Safe from any thread but a
 * handler's. */
pxl_status pxl_job_reload(pxl_job *job, const pxl_job_options *options, bool only_stages);

typedef enum pxl_job_end {
    PXL_JOB_NOT_ENDED = 0,
    PXL_JOB_FINISHED,    /* the input ended, `frames` was reached, or it was cancelled */
    PXL_JOB_READER_LEFT, /* a pipe was closed, or stalled after a cancellation */
    PXL_JOB_FAILED,      /* not just for one of several input files */
    PXL_JOB_RELOADED     /* by pxl_job_reload, to make way for another job */
} pxl_job_end;

typedef struct pxl_output_info {
    uint64_t frames;  /* written so far */
    uint64_t dropped; /* for a size that seems damaged; if optional, while behind or failing */
    bool standard_output;
    uint64_t reserved[8];
} pxl_output_info;

typedef struct pxl_job_info {
    pxl_source_info source;
    uint64_t frames;     /* good ones that have gone the whole way */
    uint64_t frames_out; /* of those, the ones that an output took; "null:" counts only if it is the
                            only one */
    double fps;
    double latency_ms, max_latency_ms; /* from capture, or reading, to the last write */
    pxl_job_end end;
    pxl_output_info outputs[PXL_MAX_OUTPUTS];
    uint64_t reserved[16];
} pxl_job_info;

/* Safe from any thread. */
void pxl_job_get_info(pxl_job *job, pxl_job_info *info);

/* The rest is for a job with `dry_run`. These look at its first good frame. */

/* Reads and decodes that frame. It starts no thread and opens no OpenCL driver. */
pxl_status pxl_job_sample(pxl_job *job);
/* Tunes each pipeline and saves the results in the profile. Call it before planning. */
pxl_status pxl_job_tune(pxl_job *job);
/* Makes the pipelines that a run would make. */
pxl_status pxl_job_plan(pxl_job *job);
/* What the calls above have found so far, valid until the next of them. False past the last output,
 * and before there is a sample. */
bool pxl_job_route(const pxl_job *job, uint32_t output, pxl_route *route);

/* Another request that would be much cheaper. One of `option` and `stages` is set. */
typedef struct pxl_hint {
    uint32_t output;    /* the index of the output that it is about */
    const char *text;   /* one line for people, which also says what would be different */
    const char *option; /* to add, as the command line spells it: "--lossless" */
    const char *stages; /* to use in place of the output's own */
    bool changes_bytes; /* of undamaged frames */
    uint64_t reserved[8];
} pxl_hint;

typedef void pxl_hint_handler(void *context, const pxl_hint *hint);

/* Calls `handler` for each hint. They rest on estimates for the CPU, and time nothing. Each is for
 * the job as it is, so ask again after following one. */
pxl_status pxl_job_hints(pxl_job *job, pxl_hint_handler *handler, void *context);

/* Times are for one frame, in milliseconds, and are medians unless named otherwise. */
typedef struct pxl_job_timing {
    uint64_t frames;
    uint32_t batch;
    double whole_ms, p99_ms, fastest_ms;
    double decode_ms, stages_ms, encode_ms;
    double read_ms; /* reading each result that is not encoded once, as a write would */
    const pxl_pipeline *pipeline; /* the first one on an OpenCL device, or else the first */
    /* The rest is zero unless an OpenCL device takes part. */
    double upload_ms, kernels_ms, readback_ms, device_ms;
    double kernel_bytes;   /* that the kernels read and write for a frame */
    double copy_bandwidth; /* of the device, in bytes a second; 0 if it could not be measured */
    /* The stages, in the runs that gave upload_ms, kernels_ms and readback_ms. Those runs wait
     * after each phase and have the device time its commands, so this can exceed stages_ms. */
    double phased_ms;
    uint64_t reserved[15];
} pxl_job_timing;

/* Holds up to four frames in memory and times them in turn, without overlap: the options' `frames`
 * in all, or by default 300 or 3 seconds' worth. */
pxl_status pxl_job_time(pxl_job *job, pxl_job_timing *timing);

/* ---- Self-test ---- */

typedef struct pxl_selftest_report {
    uint32_t cases, failures;
    uint32_t kernel_count;
    const char *kernels[256]; /* those that were seen to run on the back end; static strings */
    /* Of all the results. One release gives the same on every machine and CPU back end. OpenCL
     * runs fewer cases, since each costs a compilation, and so has a hash of its own. */
    uint64_t hash;
    char device[128];         /* the OpenCL device's name, or "" */
    char first_failure[1024]; /* one line that is enough to repeat the case, or "" */
    uint64_t in_quads[4]; /* OpenCL: bit i % 64 of word i / 64 if kernels[i] also ran in quads */
    uint64_t reserved[12];
} pxl_selftest_report;

/* Runs every stage on `backend` against plain scalar code, which takes seconds. `cl_device` is as
 * in pxl_pipeline_options. PXL_OK means that the test ran; the report says how it went. Frames lie
 * between guard pages, so code that strays outside one ends the process with SIGSEGV. */
pxl_status pxl_selftest(pxl_backend backend, uint32_t cl_device, pxl_selftest_report *report);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
