// wide [OPTION]... [TEXT]...: plain jobs beside libyuv, worst first, as Markdown tables. With
// texts, only the rows that contain one of them.
//   --sse          hold both sides to SSE
//   --size WxH     in place of 1920x1080; the sizes of a resize change in proportion
//   --padding N    an even number of bytes after each row
//   --threads N    for pixlane; the peers have one
#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "measure.hpp"
#include "wide_jobs.hpp"

namespace {

constexpr double SECONDS = 0.1;
// The mean difference in levels up to which both sides count as doing the same job.
constexpr double TOLERANCE = 4;

struct Options {
    pxl_backend backend = PXL_BACKEND_CPU;
    cv::Size size{1920, 1080};
    uint32_t padding = 0, threads = 1;
    std::vector<std::string> texts;
};

struct Row {
    WideJob job;
    double ms, apart;
    bool alike;
    Spread gain;
};

bool contains(const std::string &text, const std::string &part) {
    return text.find(part) != std::string::npos;
}

std::string input_of(const Request &request) {
    return request.format + " " + std::to_string(request.width) + "x" +
           std::to_string(request.height);
}

std::string kind_of(const Request &request) {
    const std::string name = request.stages.substr(0, request.stages.find('='));
    const size_t filter = request.stages.find(":filter");
    return filter == std::string::npos ? name : name + request.stages.substr(filter);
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

// libyuv's scalers place their samples up to a pixel away from ours, so a resize may also differ by
// as much as moving the result by one row does.
double tolerance_for(const Request &request, const cv::Mat &result, ptrdiff_t stride) {
    if (!contains(request.stages, "resize"))
        return TOLERANCE;
    const int row = static_cast<int>(stride), rest = result.cols - row;
    const double moved =
        cv::norm(result.colRange(0, rest), result.colRange(row, result.cols), cv::NORM_L1);
    return std::max(TOLERANCE, moved / rest);
}

Row compare(const WideJob &job, const Options &options) {
    static std::map<std::string, cv::Mat> inputs;
    cv::Mat &input = inputs[input_of(job.request)];
    if (input.empty())
        input = make_input(job.request);
    Ours ours(job.request, input, options.backend, options.threads);
    const Work mine = [&] { ours.run(); }, theirs = [&] { job.run(ours.input(), ours.output()); };

    mine();
    const cv::Mat expected = levels(ours);
    ours.result() = 0;
    theirs();
    const double apart = cv::norm(expected, levels(ours), cv::NORM_L1) / expected.cols;
    const std::vector<Times> times = measure(
        {mine, theirs}, SECONDS, options.threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
    return {job, spread(times[0]).median, apart,
            apart <= tolerance_for(job.request, expected, ours.output().stride[0]),
            ratio(times[1], times[0])};
}

void print_rows(const std::vector<Row> &rows) {
    std::printf("| Ratio | Quartiles | ms | Apart | Input | Stages | Peer |\n"
                "|---|---|---|---|---|---|---|\n");
    for (const Row &row : rows)
        std::printf("| %.2f | %.2f–%.2f | %.3f | %.2f | %s | `%s` | %s |%s\n", row.gain.median,
                    row.gain.low, row.gain.high, row.ms, row.apart,
                    input_of(row.job.request).c_str(), row.job.request.stages.c_str(),
                    row.job.peer.c_str(), row.alike ? "" : " OUTPUTS DIFFER");
}

// `gains` ascend.
void print_kind(const std::string &name, const Times &gains) {
    const auto under = [&](double limit) {
        return std::lower_bound(gains.begin(), gains.end(), limit) - gains.begin();
    };
    std::printf("| %s | %zu | %.2f | %.2f | %.1f | %td | %td |\n", name.c_str(), gains.size(),
                gains.front(), gains[gains.size() / 2], gains.back(), under(0.95), under(0.8));
}

void print_summary(const char *peers, const std::vector<Row> &rows) {
    std::map<std::string, Times> kinds;
    Times all;
    for (const Row &row : rows) {
        kinds[kind_of(row.job.request)].push_back(row.gain.median);
        all.push_back(row.gain.median);
    }
    std::printf("\n| Beside %s | Jobs | Worst | Median | Best | Under 0.95 | Under 0.8 |\n"
                "|---|---|---|---|---|---|---|\n",
                peers);
    for (const auto &[kind, gains] : kinds)
        print_kind("`" + kind + "`", gains);
    print_kind("All", all);
    std::printf("\n");
}

// False if some outputs differ too much for their times to be compared.
bool report(const char *peers, const std::vector<WideJob> &jobs, const Options &options) {
    std::vector<Row> rows;
    for (WideJob job : jobs) {
        job.request.padding = options.padding;
        const std::string name = input_of(job.request) + " " + job.request.stages + " " + job.peer;
        if (options.texts.empty() ||
            std::any_of(options.texts.begin(), options.texts.end(),
                        [&](const std::string &text) { return contains(name, text); }))
            rows.push_back(compare(job, options));
    }
    if (rows.empty())
        return true;
    std::sort(rows.begin(), rows.end(),
              [](const Row &a, const Row &b) { return a.gain.median < b.gain.median; });
    print_rows(rows);
    print_summary(peers, rows);
    return std::all_of(rows.begin(), rows.end(), [](const Row &row) { return row.alike; });
}

Options parse(const std::vector<std::string> &words) {
    Options options;
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &word = words[i];
        const bool has_value = i + 1 < words.size();
        if (word == "--sse") {
            options.backend = PXL_BACKEND_SSE;
        } else if (word == "--size" && has_value && contains(words[i + 1], "x")) {
            const std::string &size = words[++i];
            options.size = {std::stoi(size), std::stoi(size.substr(size.find('x') + 1))};
        } else if (word == "--padding" && has_value) {
            options.padding = static_cast<uint32_t>(std::stoul(words[++i]));
        } else if (word == "--threads" && has_value) {
            options.threads = static_cast<uint32_t>(std::stoul(words[++i]));
        } else if (word.rfind("--", 0) == 0) {
            throw std::runtime_error(
                "the options are --sse, --size WxH, --padding N and --threads N");
        } else {
            options.texts.push_back(word);
        }
    }
    return options;
}

} // namespace

int main(int count, char **arguments) {
    try {
        cv::setNumThreads(1);
        const Options options = parse({arguments + 1, arguments + count});
        if (options.backend == PXL_BACKEND_SSE)
            hold_peers_to_sse();
        std::printf("Ratio: the peer's time over ours. Apart: mean difference in levels.\n\n");
        const bool alike = report("libyuv", libyuv_jobs(options.size), options);
        return report("zimg and OpenCV", other_jobs(options.size), options) && alike ? 0 : 1;
    } catch (const std::exception &failure) {
        static_cast<void>(std::fprintf(stderr, "wide: %s\n", failure.what()));
        return 1;
    }
}
