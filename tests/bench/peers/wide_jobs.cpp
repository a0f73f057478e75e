#include "wide_jobs.hpp"

#include <libyuv.h>
#include <libyuv/scale_rgb.h>
#include <zimg++.hpp>

#include <cmath>
#include <memory>
#include <tuple>

namespace {

using namespace libyuv;
using Jobs = std::vector<WideJob>;

bool sse_only = false;

// libyuv takes a pointer and a stride for each plane.
template <size_t Count> auto planes(const pxl_frame &frame) {
    if constexpr (Count == 0)
        return std::tuple();
    else
        return std::tuple_cat(
            planes<Count - 1>(frame),
            std::tuple(frame.data[Count - 1], static_cast<int>(frame.stride[Count - 1])));
}

template <class Wanted, class... All>
constexpr size_t count_of = (std::is_same_v<Wanted, All> + ...);

auto size_of(const pxl_frame &frame) {
    return std::tuple(static_cast<int>(frame.desc.width), static_cast<int>(frame.desc.height));
}

// For a function of the source's planes, the result's planes, the source's size and `extra`.
template <class Result, class... Arguments, class... Extra>
auto plain(Result (*function)(Arguments...), Extra... extra) {
    return [=](const pxl_frame &from, const pxl_frame &to) {
        std::apply(function, std::tuple_cat(planes<count_of<const uint8_t *, Arguments...>>(from),
                                            planes<count_of<uint8_t *, Arguments...>>(to),
                                            size_of(from), std::tuple(extra...)));
    };
}

template <class Result, class... Arguments>
auto scaling(Result (*function)(Arguments...), FilterMode filter) {
    return [=](const pxl_frame &from, const pxl_frame &to) {
        constexpr size_t count = count_of<uint8_t *, Arguments...>;
        std::apply(function, std::tuple_cat(planes<count>(from), size_of(from), planes<count>(to),
                                            size_of(to), std::tuple(filter)));
    };
}

// libyuv names RGB by the bits of a word, so its ARGB is our bgra. Its J means full range.
#define CONVERT(from, to, function) \
    { {from, "format=" to}, #function, plain(function) }
#define COPY(format, function) CONVERT(format, format, function)

Jobs conversions() {
    return {
        COPY("gray", CopyPlane),
        COPY("i420", I420Copy),
        COPY("i422", I422Copy),
        COPY("i444", I444Copy),
        COPY("nv12", NV12Copy),
        COPY("bgra", ARGBCopy),
        CONVERT("gray", "i420", I400ToI420),
        CONVERT("gray", "nv21", I400ToNV21),
        CONVERT("gray", "bgra", J400ToARGB),
        CONVERT("gray", "bgra:range=limited", I400ToARGB),
        CONVERT("i420", "gray", I420ToI400),
        CONVERT("i420", "i422:chroma=linear", I420ToI422),
        CONVERT("i420", "i444:chroma=linear", I420ToI444),
        CONVERT("i420", "nv12", I420ToNV12),
        CONVERT("i420", "nv21", I420ToNV21),
        CONVERT("i420", "yuyv", I420ToYUY2),
        CONVERT("i420", "uyvy", I420ToUYVY),
        CONVERT("i420", "bgra", I420ToARGB),
        CONVERT("i420", "bgra:range=full", J420ToARGB),
        CONVERT("i420", "bgra:matrix=709", H420ToARGB),
        CONVERT("i420", "rgba", I420ToABGR),
        CONVERT("i420", "bgr24", I420ToRGB24),
        CONVERT("i420", "rgb24", I420ToRAW),
        CONVERT("i420", "rgb565", I420ToRGB565),
        {{"i420", "format=bgra:chroma=linear"},
         "I420ToARGBMatrixFilter",
         [](const pxl_frame &from, const pxl_frame &to) {
             std::apply(I420ToARGBMatrixFilter,
                        std::tuple_cat(planes<3>(from), planes<1>(to),
                                       std::tuple(&kYuvI601Constants), size_of(from),
                                       std::tuple(kFilterBilinear)));
         }},
        CONVERT("i422", "i420", I422ToI420),
        CONVERT("i422", "i444:chroma=linear", I422ToI444),
        CONVERT("i422", "nv21", I422ToNV21),
        CONVERT("i422", "yuyv", I422ToYUY2),
        CONVERT("i422", "uyvy", I422ToUYVY),
        CONVERT("i422", "bgra", I422ToARGB),
        CONVERT("i422", "rgba", I422ToABGR),
        CONVERT("i422", "bgr24", I422ToRGB24),
        CONVERT("i422", "rgb24", I422ToRAW),
        CONVERT("i422", "rgb565", I422ToRGB565),
        CONVERT("i444", "i420", I444ToI420),
        CONVERT("i444", "nv12", I444ToNV12),
        CONVERT("i444", "nv21", I444ToNV21),
        CONVERT("i444", "bgra", I444ToARGB),
        CONVERT("i444", "rgba", I444ToABGR),
        CONVERT("i444", "bgr24", I444ToRGB24),
        CONVERT("i444", "rgb24", I444ToRAW),
        CONVERT("nv12", "i420", NV12ToI420),
        CONVERT("nv12", "bgra", NV12ToARGB),
        CONVERT("nv12", "rgba", NV12ToABGR),
        CONVERT("nv12", "bgr24", NV12ToRGB24),
        CONVERT("nv12", "rgb24", NV12ToRAW),
        CONVERT("nv12", "rgb565", NV12ToRGB565),
        CONVERT("nv21", "i420", NV21ToI420),
        CONVERT("nv21", "nv12", NV21ToNV12),
        CONVERT("nv21", "bgra", NV21ToARGB),
        CONVERT("nv21", "rgba", NV21ToABGR),
        CONVERT("nv21", "bgr24", NV21ToRGB24),
        CONVERT("nv21", "rgb24", NV21ToRAW),
        CONVERT("yuyv", "gray", YUY2ToY),
        CONVERT("yuyv", "i420", YUY2ToI420),
        CONVERT("yuyv", "i422", YUY2ToI422),
        CONVERT("yuyv", "nv12", YUY2ToNV12),
        CONVERT("yuyv", "bgra", YUY2ToARGB),
        CONVERT("uyvy", "gray", UYVYToY),
        CONVERT("uyvy", "i420", UYVYToI420),
        CONVERT("uyvy", "i422", UYVYToI422),
        CONVERT("uyvy", "nv12", UYVYToNV12),
        CONVERT("uyvy", "bgra", UYVYToARGB),
        CONVERT("bgra", "gray", ARGBToJ400),
        CONVERT("bgra", "gray:range=limited", ARGBToI400),
        CONVERT("bgra", "i420", ARGBToI420),
        CONVERT("bgra", "i420:range=full", ARGBToJ420),
        CONVERT("bgra", "i422", ARGBToI422),
        CONVERT("bgra", "i444", ARGBToI444),
        CONVERT("bgra", "nv12", ARGBToNV12),
        CONVERT("bgra", "nv21", ARGBToNV21),
        CONVERT("bgra", "yuyv", ARGBToYUY2),
        CONVERT("bgra", "uyvy", ARGBToUYVY),
        CONVERT("bgra", "rgba", ARGBToABGR),
        CONVERT("bgra", "bgr24", ARGBToRGB24),
        CONVERT("bgra", "rgb24", ARGBToRAW),
        CONVERT("bgra", "rgb565", ARGBToRGB565),
        CONVERT("rgba", "gray", ABGRToJ400),
        CONVERT("rgba", "i420", ABGRToI420),
        CONVERT("rgba", "nv12", ABGRToNV12),
        CONVERT("rgba", "nv21", ABGRToNV21),
        CONVERT("rgba", "bgra", ABGRToARGB),
        CONVERT("bgr24", "gray", RGB24ToJ400),
        CONVERT("bgr24", "i420", RGB24ToI420),
        CONVERT("bgr24", "bgra", RGB24ToARGB),
        CONVERT("rgb24", "gray", RAWToJ400),
        CONVERT("rgb24", "i420", RAWToI420),
        CONVERT("rgb24", "nv21:range=full", RAWToJNV21),
        CONVERT("rgb24", "bgra", RAWToARGB),
        CONVERT("rgb24", "bgr24", RAWToRGB24),
        CONVERT("rgb565", "i420", RGB565ToI420),
        CONVERT("rgb565", "bgra", RGB565ToARGB),
    };
}

// A negative height makes any of libyuv's copies a vertical flip.
template <class Function> auto upside_down(Function function) {
    return [copy = plain(function)](pxl_frame from, const pxl_frame &to) {
        from.desc.height = -from.desc.height;
        copy(from, to);
    };
}

#define MIRROR(format, function) \
    { {format, "flip=h"}, #function, plain(function) }
#define FLIP(format, function) \
    { {format, "flip=v"}, #function, upside_down(function) }

Jobs flips() {
    return {MIRROR("gray", MirrorPlane),  MIRROR("i420", I420Mirror), MIRROR("nv12", NV12Mirror),
            MIRROR("rgb24", RGB24Mirror), MIRROR("bgra", ARGBMirror), FLIP("gray", CopyPlane),
            FLIP("i420", I420Copy),       FLIP("nv12", NV12Copy),     FLIP("bgra", ARGBCopy)};
}

// Two calls, as libyuv has no single one.
auto turn_nv12(RotationMode mode) {
    return [mode, chroma = cv::Mat()](const pxl_frame &from, const pxl_frame &to) mutable {
        const auto [width, height] = size_of(to);
        const int across = (width + 1) / 2, down = (height + 1) / 2;
        chroma.create(2 * down, across, CV_8U);
        pxl_frame planar = to;
        planar.data[1] = chroma.data;
        planar.data[2] = chroma.ptr(down);
        planar.stride[1] = planar.stride[2] = across;
        plain(NV12ToI420Rotate, mode)(from, planar);
        MergeUVPlane(planar.data[1], across, planar.data[2], across, to.data[1],
                     static_cast<int>(to.stride[1]), across, down);
    };
}

// What ConvertToI420 does, without its allocation.
auto turn_yuyv(RotationMode mode) {
    return [mode, bytes = cv::Mat()](const pxl_frame &from, const pxl_frame &to) mutable {
        const auto [width, height] = size_of(from);
        bytes.create((height + 1) * 3 / 2, width + 1, CV_8U);
        pxl_frame planar = from;
        planar.desc.format = PXL_FORMAT_I420;
        static_cast<void>(pxl_frame_wrap(&planar, &planar.desc, bytes.data, 0, 0, nullptr));
        plain(YUY2ToI420)(from, planar);
        plain(I420Rotate, mode)(planar, to);
    };
}

Jobs turns(RotationMode mode) {
    const std::string stage = "rotate=" + std::to_string(mode);
    return {
        {{"gray", stage}, "RotatePlane", plain(RotatePlane, mode)},
        {{"i420", stage}, "I420Rotate", plain(I420Rotate, mode)},
        {{"i422", stage}, "I422Rotate", plain(I422Rotate, mode)},
        {{"i444", stage}, "I444Rotate", plain(I444Rotate, mode)},
        {{"bgra", stage}, "ARGBRotate", plain(ARGBRotate, mode)},
        {{"nv12", stage + ",format=i420"}, "NV12ToI420Rotate", plain(NV12ToI420Rotate, mode)},
        {{"nv12", stage}, "NV12ToI420Rotate, MergeUVPlane", turn_nv12(mode)},
        {{"yuyv", stage + ",format=i420"}, "YUY2ToI420, I420Rotate", turn_yuyv(mode)},
    };
}

struct Ratio {
    cv::Size from, to;
};

Request resizing(const std::string &format, const Ratio &ratio, const std::string &filter) {
    return {
        format,
        "resize=" + std::to_string(ratio.to.width) + "x" + std::to_string(ratio.to.height) + filter,
        false, static_cast<uint32_t>(ratio.from.width), static_cast<uint32_t>(ratio.from.height)};
}

const cv::Size FULL(1920, 1080);
// 3/4, 2/3, 1/2, 5/12, 3/8, 1/3, 1/4; then 3/2, 2 and 3.
const Ratio RATIOS[] = {{FULL, {1440, 810}}, {FULL, {1280, 720}},        {FULL, {960, 540}},
                        {FULL, {800, 450}},  {{1920, 1088}, {720, 408}}, {FULL, {640, 360}},
                        {FULL, {480, 270}},  {{1280, 720}, FULL},        {{640, 480}, {1280, 960}},
                        {{640, 360}, FULL}};

std::vector<Ratio> ratios_for(cv::Size size) {
    const auto scaled = [size](cv::Size given) {
        return cv::Size(given.width * size.width / FULL.width & ~1,
                        given.height * size.height / FULL.height & ~1);
    };
    std::vector<Ratio> ratios;
    for (const Ratio &ratio : RATIOS)
        ratios.push_back({scaled(ratio.from), scaled(ratio.to)});
    return ratios;
}

Jobs with_size(Jobs jobs, cv::Size size) {
    for (WideJob &job : jobs) {
        job.request.width = static_cast<uint32_t>(size.width);
        job.request.height = static_cast<uint32_t>(size.height);
    }
    return jobs;
}

// libyuv's box filter is bilinear unless a plane shrinks to half or less. For packed pixels it is
// a box only at a half and a quarter.
Jobs scalings(const Ratio &ratio, FilterMode mode, const std::string &filter) {
    const int from = ratio.from.width, to = ratio.to.width;
    Jobs jobs;
    if (mode == kFilterBox && 2 * to > from)
        return jobs;
#define SCALE(format, function) \
    jobs.push_back({resizing(format, ratio, filter), #function, scaling(function, mode)})
    SCALE("gray", ScalePlane);
    SCALE("i420", I420Scale);
    if (mode == kFilterBox && 2 * to != from && 4 * to != from)
        return jobs;
    SCALE("nv12", NV12Scale);
    SCALE("rgb24", RGBScale);
    SCALE("bgra", ARGBScale);
    return jobs;
}

// zimg's bilinear filter widens with the ratio, as our smooth one does. It needs aligned rows, so
// it has frames of its own, and copies only on its first run.
class Zimg {
  public:
    void operator()(const pxl_frame &from, const pxl_frame &to) {
        const bool first = !graph_;
        if (first)
            set_up(from, to);
        graph_->process(source_.as_const(), result_, scratch_.data);
        for (int i = 0; first && i < 3; i++)
            plane(memory_[1][i], to, i).copyTo(plane_of(to, i));
    }

  private:
    static cv::Mat plane_of(const pxl_frame &frame, int i) {
        const auto [width, height] = size_of(frame);
        return {height >> (i > 0), width >> (i > 0), CV_8U, frame.data[i],
                static_cast<size_t>(frame.stride[i])};
    }
    static cv::Mat plane(const cv::Mat &padded, const pxl_frame &frame, int i) {
        return padded.colRange(0, plane_of(frame, i).cols);
    }
    static zimgxx::zimage_format lay_out(const pxl_frame &frame, cv::Mat *memory,
                                         zimgxx::zimage_buffer &buffer) {
        for (int i = 0; i < 3; i++) {
            const cv::Mat own = plane_of(frame, i);
            memory[i].create(own.rows, static_cast<int>(cv::alignSize(own.cols, 64)), CV_8U);
            own.copyTo(plane(memory[i], frame, i));
            buffer.plane[i] = {memory[i].data, memory[i].cols, ZIMG_BUFFER_MAX};
        }
        zimgxx::zimage_format format;
        format.width = frame.desc.width;
        format.height = frame.desc.height;
        format.pixel_type = ZIMG_PIXEL_BYTE;
        format.subsample_w = format.subsample_h = 1;
        format.color_family = ZIMG_COLOR_YUV;
        format.chroma_location = ZIMG_CHROMA_CENTER;
        return format;
    }
    void set_up(const pxl_frame &from, const pxl_frame &to) {
        zimgxx::zfilter_graph_builder_params options;
        options.resample_filter = options.resample_filter_uv = ZIMG_RESIZE_BILINEAR;
#if defined(__x86_64__)
        options.cpu_type = sse_only ? ZIMG_CPU_X86_SSE42 : ZIMG_CPU_AUTO;
#endif
        graph_ = std::make_shared<zimgxx::FilterGraph>(zimgxx::FilterGraph::build(
            lay_out(from, memory_[0], source_), lay_out(to, memory_[1], result_), &options));
        scratch_.create(1, static_cast<int>(graph_->get_tmp_size()), CV_8U);
    }

    std::shared_ptr<zimgxx::FilterGraph> graph_;
    zimgxx::zimage_buffer source_, result_;
    cv::Mat memory_[2][3], scratch_;
};

auto gamma_table(double exponent) {
    cv::Mat table(1, 256, CV_8U);
    for (int level = 0; level < 256; level++)
        table.data[level] = cv::saturate_cast<uint8_t>(255 * std::pow(level / 255.0, 1 / exponent));
    return [table](const pxl_frame &from, const pxl_frame &to) {
        const auto [width, height] = size_of(from);
        cv::LUT(cv::Mat(height, width, CV_8UC3, from.data[0], static_cast<size_t>(from.stride[0])),
                table,
                cv::Mat(height, width, CV_8UC3, to.data[0], static_cast<size_t>(to.stride[0])));
    };
}

} // namespace

Jobs libyuv_jobs(cv::Size size) {
    Jobs jobs = conversions();
    const auto add = [&jobs](const Jobs &more) {
        jobs.insert(jobs.end(), more.begin(), more.end());
    };
    add(flips());
    for (const RotationMode mode : {kRotate90, kRotate180, kRotate270})
        add(turns(mode));
    jobs = with_size(jobs, size);
    for (const Ratio &ratio : ratios_for(size)) {
        add(scalings(ratio, kFilterNone, ":filter=nearest"));
        add(scalings(ratio, kFilterBilinear, ":filter=bilinear"));
        add(scalings(ratio, kFilterBox, ":filter=area"));
        if (ratio.to.width > ratio.from.width) // where it grows, smooth is bilinear
            add({{resizing("i420", ratio, ""), "I420Scale", scaling(I420Scale, kFilterBilinear)}});
    }
    return jobs;
}

Jobs other_jobs(cv::Size size) {
    Jobs jobs = with_size({{{"rgb24", "gamma=2.2"}, "cv::LUT", gamma_table(2.2)}}, size);
    for (const Ratio &ratio : ratios_for(size))
        jobs.push_back({resizing("i420", ratio, ""), "zimg", Zimg()});
    return jobs;
}

void hold_peers_to_sse() {
    sse_only = true;
    MaskCpuFlags(kCpuInitialized | kCpuHasX86 | kCpuHasSSE2 | kCpuHasSSSE3 | kCpuHasSSE41 |
                 kCpuHasSSE42 | kCpuHasERMS);
}
