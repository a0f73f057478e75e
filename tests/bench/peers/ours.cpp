#include "ours.hpp"

#include <stdexcept>
#include <utility>

namespace {

void check(pxl_status status) {
    if (status != PXL_OK)
        throw std::runtime_error(pxl_reason());
}

size_t stride_of(const pxl_desc &desc, uint32_t padding) {
    return padding == 0 ? 0 : cv::alignSize(pxl_plane_row_bytes(&desc, 0), 2) + padding;
}

cv::Mat allocate(const pxl_desc &desc, uint32_t padding, pxl_frame &frame) {
    size_t size = 0;
    check(pxl_frame_wrap(nullptr, &desc, nullptr, stride_of(desc, padding), 0, &size));
    cv::Mat bytes = cv::Mat::zeros(1, static_cast<int>(size), CV_8U);
    check(pxl_frame_wrap(&frame, &desc, bytes.data, stride_of(desc, padding), 0, nullptr));
    return bytes;
}

cv::Mat copy_of(const pxl_packet &packet) {
    cv::Mat bytes(1, static_cast<int>(packet.jpeg_bytes), CV_8U);
    std::copy_n(packet.jpeg, packet.jpeg_bytes, bytes.data);
    return bytes;
}

} // namespace

cv::Mat make_input(const Request &request) {
    const bool jpeg = request.format == "jpeg";
    pxl_source_options options{};
    check(pxl_format_parse(jpeg ? "i422" : request.format.c_str(), &options.format, nullptr));
    options.width = request.width;
    options.height = request.height;
    pxl_source *source = nullptr;
    pxl_frame scene{}, kept{};
    check(pxl_source_open("test:scene", &options, &source));
    check(pxl_source_read(source, &scene));
    cv::Mat bytes = allocate(scene.desc, request.padding, kept);
    check(pxl_frame_copy(&scene, &kept));
    pxl_source_close(source);
    if (!jpeg)
        return bytes;

    pxl_encoder *encoder = nullptr;
    pxl_packet packet{};
    kept.desc.range = PXL_RANGE_FULL;
    check(pxl_encoder_create(85, &encoder));
    check(pxl_encoder_run(encoder, &kept, &packet));
    cv::Mat file = copy_of(packet);
    pxl_encoder_destroy(encoder);
    return file;
}

Ours::Ours(const Request &request, cv::Mat input, pxl_backend backend, uint32_t threads)
    : input_(std::move(input)) {
    pxl_pipeline_options options{};
    options.backend = backend;
    options.threads = threads;
    pxl_supplied_file file{};
    file.name = "supplied";
    file.data = request.supplied.data();
    file.bytes = request.supplied.size();
    options.supplied = &file;
    options.supplied_count = request.supplied.empty() ? 0 : 1;
    if (request.to_jpeg) {
        options.accept.formats[0] = PXL_FORMAT_I420;
        options.accept.matrix = PXL_MATRIX_601;
        options.accept.range = PXL_RANGE_FULL;
        check(pxl_encoder_create(85, &encoder_));
    }
    pxl_frame frame{};
    if (request.format == "jpeg") {
        check(pxl_packet_wrap_jpeg(&source_, input_.data, input_.total()));
        check(pxl_plan_decode(request.stages.c_str(), &source_.frame.desc, &options, &decode_));
        check(pxl_decoder_create(&decoder_));
        check(pxl_decoder_run(decoder_, &source_, &decode_, &frame));
    } else {
        pxl_desc desc{};
        check(pxl_format_parse(request.format.c_str(), &desc.format, nullptr));
        desc.width = request.width;
        desc.height = request.height;
        check(pxl_frame_wrap(&source_.frame, &desc, input_.data, stride_of(desc, request.padding),
                             0, nullptr));
        frame = source_.frame;
    }
    check(pxl_pipeline_create(request.stages.c_str(), &frame.desc, &options, &pipeline_));
    pixels_ = allocate(*pxl_pipeline_output(pipeline_), request.padding, output_);
}

Ours::~Ours() {
    pxl_pipeline_destroy(pipeline_);
    pxl_encoder_destroy(encoder_);
    pxl_decoder_destroy(decoder_);
}

void Ours::run() {
    pxl_frame frame = source_.frame;
    if (decoder_)
        check(pxl_decoder_run(decoder_, &source_, &decode_, &frame));
    check(pxl_pipeline_run(pipeline_, &frame, &output_));
    if (encoder_)
        check(pxl_encoder_run(encoder_, &output_, &encoded_));
}

cv::Mat Ours::result() const {
    return encoder_ ? copy_of(encoded_) : pixels_;
}

size_t Ours::bytes_moved() const {
    return input_.total() + result().total();
}

const pxl_measures &Ours::measures() const {
    return *pxl_pipeline_measures(pipeline_);
}
