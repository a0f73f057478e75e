// wide [--sse] [TEXT]...: plain jobs beside libyuv, worst first. With texts, only the rows that
// contain one of them. --sse holds both sides to SSE.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

#include "measure.hpp"
#include "wide_jobs.hpp"

namespace {

constexpr double SECONDS = 0.1;
// The mean difference in levels up to which both sides count as doing the same job. libyuv's
// scalers place their samples up to a pixel away from ours.
constexpr double TOLERANCE = 4;

struct Row {
    std::string job, peer;
    double ms, apart;
    Spread gain;
};

std::string input_of(const Request &request) {
    return request.format + " " + std::to_string(request.width) + "x" +
           std::to_string(request.height);
}

// The fields of an RGB565 word straddle its bytes, so its green is compared.
cv::Mat levels(const Ours &ours) {
    cv::Mat bytes = ours.result().clone();
    if (ours.output().desc.format != PXL_FORMAT_RGB565)
        return bytes;
    cv::Mat green(1, bytes.cols / 2, CV_8U);
    for (int x = 0; x < green.cols; x++)
        green.data[x] = static_cast<uint8_t>(bytes.ptr<uint16_t>()[x] >> 3 & 0xfc);
    return green;
}

Row compare(const WideJob &job, const std::string &name, pxl_backend backend) {
    static std::map<std::string, cv::Mat> inputs;
    cv::Mat &input = inputs[input_of(job.request)];
    if (input.empty())
        input = make_input(job.request);
    Ours ours(job.request, input, backend, 1);
    const Work mine = [&] { ours.run(); }, theirs = [&] { job.run(ours.input(), ours.output()); };

    mine();
    const cv::Mat expected = levels(ours);
    ours.result() = 0;
    theirs();
    const double apart = cv::norm(expected, levels(ours), cv::NORM_L1) / expected.cols;
    const std::vector<Times> times = measure({mine, theirs}, SECONDS);
    return {name, job.peer, spread(times[0]).median, apart, ratio(times[1], times[0])};
}

// False if some outputs differ too much for their times to be compared.
bool report(const char *peers, const std::vector<WideJob> &jobs,
            const std::vector<std::string> &texts, pxl_backend backend) {
    std::vector<Row> rows;
    for (const WideJob &job : jobs) {
        const std::string name = input_of(job.request) + " " + job.request.stages;
        if (texts.empty() || std::any_of(texts.begin(), texts.end(), [&](const std::string &text) {
                return (name + " " + job.peer).find(text) != std::string::npos;
            }))
            rows.push_back(compare(job, name, backend));
    }
    if (rows.empty())
        return true;
    std::sort(rows.begin(), rows.end(),
              [](const Row &a, const Row &b) { return a.gain.median < b.gain.median; });

    bool alike = true;
    std::printf("ratio (quartiles)      ms apart  job\n");
    for (const Row &row : rows) {
        std::printf("%5.2f (%4.2f-%4.2f) %7.3f %5.2f  %-48s %s%s\n", row.gain.median, row.gain.low,
                    row.gain.high, row.ms, row.apart, row.job.c_str(), row.peer.c_str(),
                    row.apart > TOLERANCE ? "  OUTPUTS DIFFER" : "");
        alike &= row.apart <= TOLERANCE;
    }
    const auto under = [&](double limit) {
        return std::count_if(rows.begin(), rows.end(),
                             [&](const Row &row) { return row.gain.median < limit; });
    };
    std::printf(
        "%zu jobs beside %s: from %.2f to %.1f, median %.2f; %td under 0.8, %td under 0.95, "
        "%td under 1.05\n\n",
        rows.size(), peers, rows.front().gain.median, rows.back().gain.median,
        rows[rows.size() / 2].gain.median, under(0.8), under(0.95), under(1.05));
    return alike;
}

} // namespace

int main(int count, char **arguments) {
    try {
        cv::setNumThreads(1);
        const bool sse = count > 1 && std::string(arguments[1]) == "--sse";
        if (sse)
            hold_peers_to_sse();
        const pxl_backend backend = sse ? PXL_BACKEND_SSE : PXL_BACKEND_CPU;
        const std::vector<std::string> texts(arguments + 1 + sse, arguments + count);
        std::printf("One thread. Ratio: the peer's time over ours. Apart: mean difference in "
                    "levels.\n");
        const bool alike = report("libyuv", libyuv_jobs(), texts, backend);
        return report("zimg and OpenCV", other_jobs(), texts, backend) && alike ? 0 : 1;
    } catch (const std::exception &failure) {
        static_cast<void>(std::fprintf(stderr, "wide: %s\n", failure.what()));
        return 1;
    }
}
