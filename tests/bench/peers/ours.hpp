// pixlane's side of a job, through the public header alone.
#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "pixlane.h"

struct Request {
    std::string format; // or "jpeg" for a 4:2:2 file
    std::string stages;
    bool to_jpeg = false;
    uint32_t width = 1920, height = 1080;
    std::string supplied = {}; // the bytes of the file that stages know as "supplied"
    uint32_t padding = 0;      // bytes after each row of both frames
};

// The request's input as one row of bytes: a frame of test:scene.
cv::Mat make_input(const Request &request);

class Ours {
  public:
    Ours(const Request &request, cv::Mat input, pxl_backend backend, uint32_t threads);
    ~Ours();
    Ours(const Ours &) = delete;
    Ours &operator=(const Ours &) = delete;

    void run();
    // One row of bytes.
    cv::Mat result() const;
    const pxl_frame &input() const { return source_.frame; }
    const pxl_frame &output() const { return output_; }
    size_t bytes_moved() const;
    const pxl_measures &measures() const;

  private:
    cv::Mat input_, pixels_;
    pxl_packet source_{}, encoded_{};
    pxl_decode_request decode_{};
    pxl_decoder *decoder_ = nullptr;
    pxl_encoder *encoder_ = nullptr;
    pxl_pipeline *pipeline_ = nullptr;
    pxl_frame output_{};
};
