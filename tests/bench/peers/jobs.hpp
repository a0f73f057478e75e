// The jobs, and each peer's own best way to do them.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ours.hpp"

// Pictures that a peer keeps between runs, so that it allocates nothing while it is timed.
using Buffers = std::array<cv::Mat, 6>;

struct Peer {
    std::string library, way;
    // From a 1080p input, as one row of bytes, to its result.
    std::function<cv::Mat(const cv::Mat &input, Buffers &buffers)> run;
};

struct Job {
    std::string name;
    Request request;
    std::vector<Peer> peers;
    double target;    // the fastest peer's time over ours; 0 for none
    double tolerance; // the mean difference in levels at which both still do the same work
    std::vector<Request> siblings = {};
    // What is compared, where that is not the bytes themselves.
    std::function<cv::Mat(const cv::Mat &bytes)> decode = {};
    std::function<cv::Mat(const Ours &ours)> measured = {};
};

std::vector<Job> all_jobs();
