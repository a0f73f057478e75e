// The rows of the wide benchmark: plain jobs, each beside one call of a peer.
#pragma once

#include <functional>
#include <vector>

#include "ours.hpp"

struct WideJob {
    Request request;
    std::string peer; // the function that is called
    std::function<void(const pxl_frame &from, const pxl_frame &to)> run;
};

// `size` takes the place of 1920x1080, and the sizes of a resize change in proportion.
// Every conversion, flip, turn and common ratio that libyuv has for our 8-bit formats.
std::vector<WideJob> libyuv_jobs(cv::Size size);
// What libyuv lacks: the smooth filter beside zimg, and a curve beside OpenCV.
std::vector<WideJob> other_jobs(cv::Size size);
// Keeps libyuv and zimg from using anything wider than SSE.
void hold_peers_to_sse();
