#include "jobs.hpp"

#include <libyuv.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace {

using cv::Mat;
constexpr int W = 1920, H = 1080;

Mat as_picture(const Mat &bytes, int channels, int rows = H) {
    return bytes.reshape(channels, rows);
}

uint8_t *room(Mat &buffer, int bytes) {
    buffer.create(1, bytes, CV_8U);
    return buffer.data;
}

struct I420 {
    uint8_t *y, *u, *v;
    int width, height;
    I420(uint8_t *data, int w, int h)
        : y(data), u(y + std::ptrdiff_t{w} * h), v(u + std::ptrdiff_t{w} * h / 4), width(w),
          height(h) {}
    I420(Mat &buffer, int w, int h) : I420(room(buffer, w * h * 3 / 2), w, h) {}
};
#define PLANES(frame) \
    (frame).y, (frame).width, (frame).u, (frame).width / 2, (frame).v, (frame).width / 2

Mat yuv_convert(const Mat &in, Buffers &b) {
    libyuv::YUY2ToARGB(in.data, 2 * W, room(b[0], W * H * 4), 4 * W, W, H);
    return b[0];
}

Mat yuv_rgb(const Mat &in, Buffers &b) {
    libyuv::NV12ToRAW(in.data, W, I420(in.data, W, H).u, W, room(b[0], W * H * 3), 3 * W, W, H);
    return b[0];
}

Mat yuv_detector(const Mat &in, Buffers &b) {
    const I420 full(b[0], W, H), small(b[1], 416, 234);
    libyuv::YUY2ToI420(in.data, 2 * W, PLANES(full), W, H);
    libyuv::I420Scale(PLANES(full), W, H, PLANES(small), 416, 234, libyuv::kFilterBilinear);
    libyuv::I420ToRAW(PLANES(small), room(b[2], 416 * 234 * 3), 416 * 3, 416, 234);
    return b[2];
}

Mat yuv_preview(const Mat &in, Buffers &b) {
    const I420 small(b[0], 800, 450), turned(b[1], 450, 800);
    libyuv::NV12Scale(in.data, W, I420(in.data, W, H).u, W, W, H, small.y, 800, small.u, 800, 800,
                      450, libyuv::kFilterBilinear);
    libyuv::NV12ToI420Rotate(small.y, 800, small.u, 800, PLANES(turned), 800, 450,
                             libyuv::kRotate90);
    libyuv::I420ToRGB565(PLANES(turned), room(b[2], 450 * 800 * 2), 450 * 2, 450, 800);
    return b[2];
}

Mat yuv_box(const Mat &in, Buffers &b) {
    const I420 full(in.data, W, H), small(b[0], 800, 450);
    libyuv::I420Scale(PLANES(full), W, H, PLANES(small), 800, 450, libyuv::kFilterBox);
    return b[0];
}

Mat cv_convert(const Mat &in, Buffers &b) {
    cv::cvtColor(as_picture(in, 2), b[0], cv::COLOR_YUV2BGRA_YUY2);
    return b[0];
}

Mat cv_rgb(const Mat &in, Buffers &b) {
    cv::cvtColor(as_picture(in, 1, H * 3 / 2), b[0], cv::COLOR_YUV2RGB_NV12);
    return b[0];
}

// Luma and chroma shrink while still packed, and masks put them together.
Mat cv_detector(const Mat &in, Buffers &b) {
    cv::resize(as_picture(in, 2), b[0], {416, 234});
    cv::resize(as_picture(in, 2).reshape(4), b[1], {208, 234});
    if (b[2].empty())
        b[2] = Mat(234, 416, CV_8UC2, cv::Scalar(0, 255)).reshape(1);
    b[1].reshape(1).copyTo(b[0].reshape(1), b[2]);
    cv::cvtColor(b[0], b[3], cv::COLOR_YUV2RGB_YUY2);
    return b[3];
}

Mat cv_preview(const Mat &in, Buffers &b) {
    cv::resize(Mat(H, W, CV_8UC1, in.data), b[0], {800, 450});
    cv::resize(Mat(H / 2, W / 2, CV_8UC2, I420(in.data, W, H).u), b[1], {400, 225});
    cv::cvtColorTwoPlane(b[0], b[1], b[2], cv::COLOR_YUV2BGR_NV12);
    cv::cvtColor(b[2], b[3], cv::COLOR_BGR2BGR565);
    cv::rotate(b[3], b[4], cv::ROTATE_90_CLOCKWISE);
    return b[4];
}

// Into b[2] and b[3]. Splitting is faster than cvtColor's YUV2GRAY.
void cv_gradients(const Mat &in, Buffers &b) {
    cv::split(as_picture(in, 2), b.data());
    cv::GaussianBlur(b[0], b[1], {5, 5}, 0);
    cv::spatialGradient(b[1], b[2], b[3]);
}

Mat cv_edges_in_bytes(const Mat &in, Buffers &b) {
    cv_gradients(in, b);
    cv::convertScaleAbs(b[2], b[0]);
    cv::convertScaleAbs(b[3], b[1]);
    cv::add(b[0], b[1], b[0]);
    cv::threshold(b[0], b[0], 64, 255, cv::THRESH_BINARY);
    return b[0];
}

Mat cv_edges_in_words(const Mat &in, Buffers &b) {
    cv_gradients(in, b);
    cv::absdiff(b[2], cv::Scalar(0), b[2]);
    cv::absdiff(b[3], cv::Scalar(0), b[3]);
    cv::add(b[2], b[3], b[2]);
    cv::compare(b[2], 64, b[0], cv::CMP_GT);
    return b[0];
}

Mat cv_isp(const Mat &in, Buffers &b) {
    if (b[5].empty()) {
        uint8_t *curve = room(b[5], 256);
        for (int level = 0; level < 256; level++)
            curve[level] = cv::saturate_cast<uint8_t>(255 * std::pow(level / 255.0, 1 / 2.2));
    }
    cv::demosaicing(as_picture(in, 1), b[0], cv::COLOR_BayerBG2RGB); // OpenCV's name for RGGB
    cv::transform(b[0], b[1], cv::Matx33d(1.6, -0.4, -0.2, -0.3, 1.5, -0.2, -0.1, -0.5, 1.6));
    cv::LUT(b[1], b[5], b[1]);
    cv::cvtColor(b[1], b[2], cv::COLOR_RGB2YUV_I420);
    return b[2];
}

Mat cv_to_jpeg(const Mat &picture) {
    static std::vector<uint8_t> file;
    cv::imencode(".jpg", picture, file, {cv::IMWRITE_JPEG_QUALITY, 85});
    return Mat(file);
}

Mat cv_encode(const Mat &in, Buffers &b) {
    cv::cvtColor(as_picture(in, 2), b[0], cv::COLOR_YUV2BGR_YUY2);
    return cv_to_jpeg(b[0]);
}

Mat cv_thumbnail(const Mat &in, Buffers &b) {
    cv::imdecode(in, cv::IMREAD_REDUCED_COLOR_2, &b[0]);
    cv::resize(b[0], b[1], {640, 360});
    return cv_to_jpeg(b[1]);
}

Mat cv_area(const Mat &in, Buffers &b) {
    const I420 full(in.data, W, H), small(b[0], 800, 450);
    const auto shrink = [](uint8_t *from, uint8_t *to, int divisor) {
        Mat plane(450 / divisor, 800 / divisor, CV_8U, to);
        cv::resize(Mat(H / divisor, W / divisor, CV_8U, from), plane, plane.size(), 0, 0,
                   cv::INTER_AREA);
    };
    shrink(full.y, small.y, 1);
    shrink(full.u, small.u, 2);
    shrink(full.v, small.v, 2);
    return b[0];
}

// A peer that is one call from a gray picture to another.
Peer cv_gray(const char *way, const std::function<void(const Mat &, Mat &)> &call) {
    return {"OpenCV", way, [call](const Mat &in, Buffers &b) {
                call(as_picture(in, 1), b[0]);
                return b[0];
            }};
}

Mat cv_normalize(const Mat &in, Buffers &b) {
    cv::normalize(Mat(H, W, CV_16U, in.data), b[0], 0, 255, cv::NORM_MINMAX, CV_8U);
    return b[0];
}

Mat cv_tensor(const Mat &in, Buffers &b) {
    b[3].create(3 * H, W, CV_32F);
    cv::split(as_picture(in, 3), b.data());
    for (size_t channel = 0; channel < 3; channel++) {
        Mat plane = b[3].rowRange(static_cast<int>(channel) * H, static_cast<int>(channel + 1) * H);
        b[channel].convertTo(plane, CV_32F, 1 / 255.0);
    }
    return Mat(1, 3 * H * W * 4, CV_8U, b[3].data);
}

Mat cv_histogram(const Mat &in, Buffers &b) {
    cv::calcHist(std::vector<Mat>{as_picture(in, 1)}, {0}, Mat(), b[0], {256}, {0, 256});
    return b[0];
}

Mat cv_motion(const Mat &in, Buffers &b) {
    if (b[0].empty())
        in.copyTo(b[0]);
    cv::absdiff(in, b[0], b[1]);
    cv::threshold(b[1], b[1], 20, 255, cv::THRESH_BINARY);
    in.copyTo(b[0]);
    return Mat(1, 1, CV_64F, cv::countNonZero(b[1]));
}

Mat cv_background(const Mat &in, Buffers &b) {
    const Mat picture = as_picture(in, 1);
    if (b[0].empty())
        picture.convertTo(b[0], CV_32F);
    b[0].convertTo(b[1], CV_8U);
    cv::absdiff(picture, b[1], b[1]);
    cv::threshold(b[1], b[1], 20, 255, cv::THRESH_BINARY);
    cv::accumulateWeighted(picture, b[0], 1.0 / 50);
    const cv::Rect box = cv::boundingRect(b[1]);
    return Mat(1, 1, CV_64F, box.empty() ? 0 : cv::countNonZero(b[1](box)));
}

Mat from_rgb565(const Mat &bytes) {
    Mat picture;
    cv::cvtColor(bytes.reshape(2, 1), picture, cv::COLOR_BGR5652BGR);
    return picture;
}

Mat from_jpeg(const Mat &bytes) {
    return cv::imdecode(bytes, cv::IMREAD_COLOR);
}
Mat from_floats(const Mat &bytes) {
    return Mat(1, bytes.cols / 4, CV_32F, bytes.data) * 255;
}

Mat our_histogram(const Ours &ours) {
    const uint64_t *counts = ours.measures().histogram;
    return Mat(std::vector<double>(counts, counts + 256), true);
}

Mat our_changed_pixels(const Ours &ours) {
    return Mat(1, 1, CV_64F, ours.measures().changed * W * H);
}

std::vector<Job> headline_jobs() {
    const std::string isp =
        "demosaic=bilinear:ccm=1.6/-0.4/-0.2/-0.3/1.5/-0.2/-0.1/-0.5/1.6:gamma=2.2,format=i420";
    const std::string edges = "format=gray,blur=5,sobel,threshold=64";
    const std::string turn = ":filter=bilinear,rotate=90,format=rgb565",
                      shrink = ":filter=bilinear,format=";
    return {
        {"convert",
         {"yuyv", "format=bgra"},
         {{"libyuv", "YUY2ToARGB", yuv_convert}, {"OpenCV", "cvtColor", cv_convert}},
         1.0,
         1,
         {{"uyvy", "format=rgba"},
          {"i420", "format=bgra"},
          {"yuyv", "format=bgra", false, 1602, 901}}},
        {"rgb",
         {"nv12", "format=rgb24"},
         {{"libyuv", "NV12ToRAW", yuv_rgb}, {"OpenCV", "cvtColor", cv_rgb}},
         1.2,
         1,
         {{"nv21", "format=bgr24"},
          {"i420", "format=rgb24"},
          {"nv12", "format=rgb24", false, 1280, 720}}},
        {"detector",
         {"yuyv", "resize=416x234" + shrink + "rgb24"},
         {{"libyuv", "to I420, scale, convert", yuv_detector},
          {"OpenCV", "resize, convert", cv_detector}},
         1.5,
         6,
         {{"uyvy", "resize=400x226" + shrink + "bgr24"},
          {"yuyv", "resize=448x252" + shrink + "rgb24"},
          {"i420", "resize=416x234" + shrink + "rgb24"},
          {"bgr24", "resize=416x234" + shrink + "rgb24"},
          {"yuyv", "resize=320x180" + shrink + "rgb24"}}},
        {"preview",
         {"nv12", "resize=800x450" + turn},
         {{"libyuv", "scale, rotate, convert", yuv_preview},
          {"OpenCV", "resize, convert, rotate", cv_preview}},
         1.3,
         3,
         {{"nv21", "resize=854x480" + turn},
          {"i420", "resize=720x406" + turn},
          {"uyvy", "resize=800x450" + turn},
          {"bgr24", "resize=800x450" + turn},
          {"nv12", "resize=801x451" + turn},
          {"nv12", "resize=534x300" + turn, false, 1280, 720}},
         from_rgb565},
        {"edges",
         {"yuyv", edges},
         {{"OpenCV", "split, GaussianBlur, spatialGradient, in bytes", cv_edges_in_bytes},
          {"OpenCV", "split, GaussianBlur, spatialGradient, in words", cv_edges_in_words}},
         4,
         0,
         {{"uyvy", edges}, {"nv21", edges}, {"bgr24", edges}, {"yuyv", edges, false, 1602, 901}}},
        {"isp",
         {"rggb8", isp},
         {{"OpenCV", "demosaic, transform, LUT, convert", cv_isp}},
         1.8,
         4,
         {{"gbrg8", isp}, {"rggb8", isp, false, 1602, 902}}},
        {"encode",
         {"yuyv", "", true},
         {{"OpenCV", "convert, imencode", cv_encode}},
         1.5,
         3,
         {{"uyvy", "", true}, {"nv21", "", true}},
         from_jpeg},
        {"thumbnail",
         {"jpeg", "resize=640x360", true},
         {{"OpenCV", "reduced decode, resize, imencode", cv_thumbnail}},
         1.1,
         4,
         {{"jpeg", "resize=600x338", true}},
         from_jpeg},
        {"smooth/box", {"i420", "resize=800x450"}, {{"libyuv", "box filter", yuv_box}}, 1 / 2.5, 4},
        {"smooth/area", {"i420", "resize=800x450"}, {{"OpenCV", "INTER_AREA", cv_area}}, 3, 3},
    };
}

// The map for a plane with 1/divisor of the frame's sides, whose samples lie as NV12's do.
Mat lens_map(int divisor) {
    const cv::Point2d centre(960.0 / divisor, (540 - (divisor - 1) / 2.0) / divisor);
    cv::Mat_<cv::Point2f> exact(H / divisor, W / divisor);
    exact.forEach([&](cv::Point2f &source, const int *at) {
        const cv::Point2d offset = cv::Point2d(at[1], at[0]) - centre;
        const double r2 = offset.dot(offset) * divisor * divisor / (1100 * 1100);
        source = centre + offset * (1 - 0.3 * r2 + 0.09 * r2 * r2);
    });
    return std::move(exact);
}

std::array<Mat, 2> lens_maps(int divisor) {
    std::array<Mat, 2> maps;
    cv::convertMaps(lens_map(divisor), {}, maps[0], maps[1], CV_16SC2);
    return maps;
}

Mat cv_undistort(const Mat &in, Buffers &b) {
    static const std::array<Mat, 2> luma = lens_maps(1), chroma = lens_maps(2);
    uint8_t *out = room(b[0], in.cols);
    cv::remap(Mat(H, W, CV_8U, in.data), Mat(H, W, CV_8U, out), luma[0], luma[1], cv::INTER_LINEAR);
    if (in.cols > W * H)
        cv::remap(Mat(H / 2, W / 2, CV_8UC2, I420(in.data, W, H).u),
                  Mat(H / 2, W / 2, CV_8UC2, I420(out, W, H).u), chroma[0], chroma[1],
                  cv::INTER_LINEAR);
    return b[0];
}

Peer cv_remap(int channels, cv::InterpolationFlags filter) {
    return {"OpenCV", "remap, fixed-point maps", [=](const Mat &in, Buffers &b) {
                if (b[1].empty()) {
                    cv::convertMaps(lens_map(1), {}, b[1], b[2], CV_16SC2,
                                    filter == cv::INTER_NEAREST);
                }
                cv::remap(as_picture(in, channels), b[0], b[1], b[2], filter);
                return b[0];
            }};
}

// remap takes no packed 4:2:2, so OpenCV converts first.
Mat cv_undistort_yuyv(const Mat &in, Buffers &b) {
    static const std::array<Mat, 2> maps = lens_maps(1);
    cv::cvtColor(as_picture(in, 2), b[1], cv::COLOR_YUV2BGR_YUYV);
    cv::remap(b[1], b[0], maps[0], maps[1], cv::INTER_LINEAR);
    return b[0];
}

// A job whose stage reads this map from memory.
Job map_job(const char *name, const Mat &map) {
    std::array<Mat, 2> fixed;
    cv::convertMaps(map, {}, fixed[0], fixed[1], CV_16SC2);
    std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1080, 1920, 2), }";
    header.resize(117, ' ');
    Request request = {"gray", "warp=map=supplied"};
    request.supplied = std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n" +
                       std::string(map.datastart, map.dataend);
    const auto remap = [=](const Mat &in, Mat &out) {
        cv::remap(in, out, fixed[0], fixed[1], cv::INTER_LINEAR);
    };
    return {name, request, {cv_gray("remap, fixed-point maps", remap)}, 0, 0.5};
}

Mat with_noise(const Mat &map) {
    Mat noise(map.size(), map.type());
    cv::randu(noise, cv::Scalar::all(-1), cv::Scalar::all(1));
    return map + noise;
}

std::vector<Job> warp_jobs() {
    const std::string lens = "undistort=1100/1100/960/540:k=-0.3/0.09";
    const Peer remap = {"OpenCV", "remap, fixed-point maps", cv_undistort};
    const cv::Point2f frame[] = {{-.5, -.5}, {639.5, -.5}, {639.5, 359.5}, {-.5, 359.5}};
    const cv::Point2f road[] = {{299.5, 99.5}, {1619.5, 99.5}, {1899.5, 1059.5}, {19.5, 1059.5}};
    const Mat flatten = cv::getPerspectiveTransform(road, frame);
    const Mat turn = cv::getRotationMatrix2D({959.5, 539.5}, -30, 1);
    const std::vector<Request> like_nv12 = {
        {"i420", lens},
        {"yuyv", lens},
        {"nv12", "undistort=700/700/960/540:model=fisheye:zoom=0.6"},
        {"nv12", "undistort=1100/1100/959/539:k=-0.3/0.09", false, 1919, 1079},
        {"nv12", "undistort=367/367/320/240:k=-0.3/0.09", false, 640, 480},
        {"nv12", "undistort=92/92/80/60:k=-0.3/0.09", false, 161, 121}};
    return {
        {"undistort", {"gray", lens}, {remap}, 2, 0.5},
        {"undistort/nv", {"nv12", lens}, {remap}, 2, 0.5, like_nv12},
        {"lens/rgb24", {"rgb24", lens}, {cv_remap(3, cv::INTER_LINEAR)}, 0, 0.5},
        {"lens/bgra", {"bgra", lens}, {cv_remap(4, cv::INTER_LINEAR)}, 0, 0.5},
        {"lens/yuyv",
         {"yuyv", lens + ",format=bgr24"},
         {{"OpenCV", "cvtColor, remap", cv_undistort_yuyv}},
         0,
         1.5},
        {"lens/nearest",
         {"gray", lens + ":filter=nearest"},
         {cv_remap(1, cv::INTER_NEAREST)},
         0,
         0.5},
        map_job("map", lens_map(1)),
        map_job("map/noisy", with_noise(lens_map(1))),
        {"turn",
         {"gray", "warp=turn=30"},
         {cv_gray("warpAffine",
                  [=](const Mat &in, Mat &out) {
                      cv::warpAffine(in, out, turn, {W, H});
                  })},
         0,
         0.5},
        {"corners",
         {"gray", "warp=640x360:corners=300/100/1620/100/1900/1060/20/1060"},
         {cv_gray("warpPerspective",
                  [=](const Mat &in, Mat &out) {
                      cv::warpPerspective(in, out, flatten, {640, 360});
                  })},
         0,
         0.5},
    };
}

std::vector<Job> stage_jobs() {
    const auto square = [](int side) {
        return cv::getStructuringElement(cv::MORPH_RECT, {side, side});
    };
    return {
        {"median3",
         {"gray", "median=3"},
         {cv_gray("medianBlur", [](const Mat &in, Mat &out) { cv::medianBlur(in, out, 3); })},
         0,
         0.1},
        {"median5",
         {"gray", "median=5"},
         {cv_gray("medianBlur", [](const Mat &in, Mat &out) { cv::medianBlur(in, out, 5); })},
         0,
         0.1},
        {"erode3",
         {"gray", "erode=3"},
         {cv_gray("erode",
                  [window = square(3)](const Mat &in, Mat &out) { cv::erode(in, out, window); })},
         0,
         0},
        {"dilate15",
         {"gray", "dilate=15"},
         {cv_gray("dilate",
                  [window = square(15)](const Mat &in, Mat &out) { cv::dilate(in, out, window); })},
         0,
         0},
        {"deinterlace",
         {"gray", "deinterlace=blend"},
         {cv_gray("GaussianBlur 1x3",
                  [](const Mat &in, Mat &out) {
                      cv::GaussianBlur(in, out, {1, 3}, 0);
                  })},
         0,
         1},
        {"normalize", {"gray12", "normalize"}, {{"OpenCV", "normalize", cv_normalize}}, 0, 1},
        {"tensor",
         {"rgb24", "tensor=f32"},
         {{"OpenCV", "split, convertTo", cv_tensor}},
         0,
         0.001,
         {},
         from_floats},
        {"stats",
         {"gray", "stats"},
         {{"OpenCV", "calcHist", cv_histogram}},
         0,
         0,
         {},
         {},
         our_histogram},
        {"motion",
         {"gray", "motion=20"},
         {{"OpenCV", "absdiff, countNonZero", cv_motion}},
         0,
         0,
         {},
         {},
         our_changed_pixels},
        {"motion-background",
         {"gray", "motion=20:background=50"},
         {{"OpenCV", "accumulateWeighted, absdiff, threshold, boundingRect", cv_background}},
         0,
         0,
         {},
         {},
         our_changed_pixels},
        {"raw10", {"rggb10p", "isp,format=nv12"}, {}, 0, 0},
        {"raw10-half", {"rggb10p", "isp=half,format=nv12"}, {}, 0, 0},
        {"text", {"yuyv", "text='%F %T'"}, {}, 0, 0},
    };
}

} // namespace

std::vector<Job> all_jobs() {
    std::vector<Job> jobs = headline_jobs();
    for (Job &job : stage_jobs())
        jobs.push_back(std::move(job));
    for (Job &job : warp_jobs())
        jobs.push_back(std::move(job));
    return jobs;
}
