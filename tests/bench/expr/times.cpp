// expr on AVX2, beside OpenCV's calls for the same result and beside a hand-written loop.
#include <algorithm>
#include <cstdio>
#include <map>
#include <opencv2/imgproc.hpp>

#include "../peers/measure.hpp"
#include "../peers/ours.hpp"
extern "C" {
#include "by_hand.h"
}

namespace {

// Pictures that OpenCV keeps between runs, so that it allocates nothing while it is timed.
struct Kept {
    cv::Mat planes[3], a, b, c;
};
using Way = void (*)(const cv::Mat &in, cv::Mat &out, Kept &kept);

void halve_by_scaling(const cv::Mat &in, cv::Mat &out, Kept &) {
    in.convertTo(out, CV_8U, 0.5, -0.25);
}

void halve_by_table(const cv::Mat &in, cv::Mat &out, Kept &kept) {
    for (int level = kept.a.rows; level < 256; level++)
        kept.a.push_back(static_cast<uint8_t>(level / 2));
    cv::LUT(in, kept.a, out);
}

void key(const cv::Mat &in, cv::Mat &out, Kept &kept) {
    cv::split(in, kept.planes);
    cv::max(kept.planes[0], kept.planes[2], kept.a);
    cv::subtract(kept.planes[1], kept.a, kept.a);
    cv::threshold(kept.a, kept.a, 30, 255, cv::THRESH_BINARY);
    cv::threshold(kept.planes[1], out, 90, 255, cv::THRESH_BINARY);
    cv::bitwise_and(out, kept.a, out);
}

void unsharp(const cv::Mat &in, cv::Mat &out, Kept &kept) {
    const cv::Matx33f cross(0, 0.25F, 0, 0.25F, 0, 0.25F, 0, 0.25F, 0);
    cv::filter2D(in, kept.a, CV_8U, cross, {-1, -1}, -0.375);
    cv::absdiff(in, kept.a, kept.b);
    cv::threshold(kept.b, kept.b, 4, 255, cv::THRESH_BINARY_INV);
    cv::addWeighted(in, 2, kept.a, -1, 0, out);
    in.copyTo(out, kept.b);
}

void ndvi(const cv::Mat &in, cv::Mat &out, Kept &kept) {
    cv::split(in, kept.planes);
    cv::subtract(kept.planes[0], kept.planes[2], kept.a, cv::noArray(), CV_16S);
    cv::add(kept.planes[0], kept.planes[2], kept.b, cv::noArray(), CV_16S);
    cv::divide(kept.a, kept.b, kept.a, 127);
    kept.a.convertTo(out, CV_8U, 1, 128);
}

void window(const cv::Mat &in, cv::Mat &out, Kept &kept) {
    if (kept.a.empty())
        cv::Mat(5, 5, CV_8S, const_cast<int8_t *>(expr_weights))
            .convertTo(kept.a, CV_32F, 1.0 / 64);
    cv::filter2D(in, out, CV_8U, kept.a, {-1, -1}, 1.0 / 128);
}

const std::map<std::string, std::vector<Way>> opencv_ways = {
    {"halve", {halve_by_scaling, halve_by_table}},
    {"key", {key}},
    {"unsharp", {unsharp}},
    {"ndvi", {ndvi}},
    {"5x5", {window}}};

// All sides write into the same memory. False if one gives another result.
bool report(const ExprJob &job) {
    const Request request{job.format, job.stages};
    const cv::Mat bytes = make_input(request);
    const int rows = static_cast<int>(request.height);
    const cv::Mat in = bytes.reshape(request.format == "gray" ? 1 : 3, rows);
    Ours ours(request, bytes, PXL_BACKEND_AVX2, 1);
    cv::Mat out = ours.result().reshape(1, rows);
    const std::vector<Way> &ways = opencv_ways.at(job.name);
    std::vector<Kept> kept(ways.size());
    std::vector<Work> sides = {
        [&] { ours.run(); },
        [&] { job.by_hand(in.data, out.data, request.width, request.height); }};
    for (size_t i = 0; i < ways.size(); i++)
        sides.emplace_back([&, i] { ways[i](in, out, kept[i]); });

    ours.run();
    const cv::Mat expected = out.clone();
    for (size_t i = 1; i < sides.size(); i++) {
        out.setTo(77);
        sides[i]();
        const double allowed = i > 1 && job.name == std::string("ndvi"); // OpenCV rounds quotients
        if (cv::norm(out, expected, cv::NORM_INF) > allowed) {
            std::printf("%s: side %zu gives another result\n", job.name, i);
            return false;
        }
    }
    const std::vector<Times> times = measure(sides, 1);
    const Times &opencv = *std::min_element(times.begin() + 2, times.end(), [](auto &a, auto &b) {
        return spread(a).median < spread(b).median;
    });
    std::printf("%-8s %8.3f %8.3f %8.3f %14.2f %14.2f\n", job.name, spread(times[0]).median,
                spread(times[1]).median, spread(opencv).median, ratio(opencv, times[0]).median,
                ratio(times[0], times[1]).median);
    return true;
}

} // namespace

int main() {
    if (!pxl_cpu_supports(PXL_BACKEND_AVX2)) {
        std::puts("Skipped: the hand-written loops are built for AVX2.");
        return 0;
    }
    cv::setNumThreads(1);
    std::printf("Milliseconds for 1920x1080 on one thread, with OpenCV %s\n", CV_VERSION);
    std::printf("%-8s %8s %8s %8s %14s %14s\n", "", "expr", "by hand", "OpenCV", "OpenCV / expr",
                "expr / by hand");
    bool same = true;
    for (const ExprJob &job : expr_jobs)
        same &= report(job);
    return same ? 0 : 1;
}
