// peers [NAME]...: pixlane beside libyuv and OpenCV. A name is a job, "siblings", "threads" or
// "sizes"; with jobs and one of the last three, that table is for those jobs alone.
#include <cstdio>
#include <cstring>
#include <deque>
#include <set>

#include "jobs.hpp"
#include "measure.hpp"

namespace {

constexpr double SECONDS = 1.5;

Work work_of(Ours &ours) {
    return [&ours] { ours.run(); };
}

// Reads and writes as many bytes in all as the job does.
Work plain_copy(const Ours &ours) {
    const int half = static_cast<int>(ours.bytes_moved() / 2);
    return [from = cv::Mat(1, half, CV_8U, 1.0), to = cv::Mat(1, half, CV_8U)] {
        std::memcpy(to.data, from.data, from.total());
    };
}

cv::Mat comparable(const Job &job, const cv::Mat &result) {
    cv::Mat levels;
    (job.decode ? job.decode(result.reshape(1, 1)) : result)
        .reshape(1, 1)
        .convertTo(levels, CV_64F);
    return levels;
}

// The largest mean difference from any peer.
double difference(const Job &job, Ours &ours, const cv::Mat &input) {
    double largest = 0;
    ours.run();
    const cv::Mat mine = comparable(job, job.measured ? job.measured(ours) : ours.result());
    for (const Peer &peer : job.peers) {
        Buffers buffers;
        const cv::Mat theirs = comparable(job, peer.run(input, buffers));
        largest = std::max(largest,
                           cv::norm(mine, theirs, cv::NORM_L1) / static_cast<double>(mine.total()));
    }
    return largest;
}

// A peer writes its pixels where ours go: which pages a frame gets is worth a tenth of a job that
// memory bounds.
Buffers buffers_ending_in(const cv::Mat &output, const Peer &peer, const cv::Mat &input) {
    Buffers buffers;
    const cv::Mat result = peer.run(input, buffers);
    for (cv::Mat &buffer : buffers)
        if (buffer.data == result.data && buffer.total() * buffer.elemSize() == output.total())
            buffer = cv::Mat(buffer.size(), buffer.type(), output.data);
    return buffers;
}

// False if the outputs differ too much for the times to be compared.
bool compare_with_peers(const Job &job) {
    enum { BEST, NARROW, COPY, PEERS };
    const cv::Mat input = make_input(job.request);
    Ours best(job.request, input, PXL_BACKEND_CPU, 1);
    Ours narrow(job.request, input,
                pxl_cpu_supports(PXL_BACKEND_SSE) ? PXL_BACKEND_SSE : PXL_BACKEND_CPU, 1);
    const double apart = difference(job, best, input);
    std::vector<Work> work = {work_of(best), work_of(narrow), plain_copy(best)};
    for (const Peer &peer : job.peers)
        work.emplace_back([&, buffers = job.request.to_jpeg ? Buffers()
                                                            : buffers_ending_in(best.result(), peer,
                                                                                input)]() mutable {
            peer.run(input, buffers);
        });
    const std::vector<Times> times = measure(work, SECONDS);

    std::printf("%-12s %7.3f %6.1f", job.name.c_str(), spread(times[BEST]).median,
                ratio(times[BEST], times[COPY]).median);
    if (!job.peers.empty()) {
        const auto fastest_of = [&](const std::string &library) {
            size_t found = times.size() - 1;
            for (size_t i = PEERS; i < times.size(); i++)
                if (job.peers[i - PEERS].library.find(library) != std::string::npos &&
                    spread(times[i]).median < spread(times[found]).median)
                    found = i;
            return found;
        };
        const size_t fastest = fastest_of("");
        const Spread gain = ratio(times[fastest], times[BEST]);
        const Peer &peer = job.peers[fastest - PEERS];
        std::printf(" %7.3f %6.2f (%5.2f-%5.2f) %6.2f %-6s %5.2f %5.2f  %s %s",
                    spread(times[fastest]).median, gain.median, gain.low, gain.high, job.target,
                    gain.median < job.target ? "MISSED" : "",
                    ratio(times[fastest_of("OpenCV")], times[NARROW]).median, apart,
                    peer.library.c_str(), peer.way.c_str());
    }
    std::printf("%s\n", apart > job.tolerance ? "  OUTPUTS DIFFER" : "");
    return apart <= job.tolerance;
}

double pixels(const Request &request) {
    return static_cast<double>(request.width) * request.height;
}

void compare_siblings(const Job &job) {
    std::deque<Ours> all;
    std::vector<Work> work = {
        work_of(all.emplace_back(job.request, make_input(job.request), PXL_BACKEND_CPU, 1))};
    for (const Request &sibling : job.siblings)
        work.push_back(work_of(all.emplace_back(sibling, make_input(sibling), PXL_BACKEND_CPU, 1)));
    const std::vector<Times> times = measure(work, SECONDS / 2);
    for (size_t i = 0; i < job.siblings.size(); i++) {
        const Request &sibling = job.siblings[i];
        const double cost =
            ratio(times[i + 1], times[0]).median * pixels(job.request) / pixels(sibling);
        std::printf("%-12s %5.2f %-6s %ux%u %s %.56s\n", job.name.c_str(), cost,
                    cost > 1.25 ? "MISSED" : "", sibling.width, sibling.height,
                    sibling.format.c_str(), sibling.stages.c_str());
    }
}

void compare_threads(const Job &job) {
    const cv::Mat input = make_input(job.request);
    Ours one(job.request, input, PXL_BACKEND_CPU, 1);
    std::printf("%-12s", job.name.c_str());
    for (uint32_t threads = 2; threads <= static_cast<uint32_t>(cv::getNumberOfCPUs());
         threads *= 2) {
        Ours many(job.request, input, PXL_BACKEND_CPU, threads);
        const std::vector<Times> times = measure({work_of(one), work_of(many)}, SECONDS);
        const Spread gain = ratio(times[0], times[1]);
        std::printf("  %u: %.2f (%.2f-%.2f)", threads, gain.median, gain.low, gain.high);
    }
    std::printf("\n");
}

void compare_sizes(const Job &job) {
    std::printf("%-12s", job.name.c_str());
    for (const cv::Size size :
         {cv::Size(640, 480), {1280, 720}, {1920, 1080}, {3840, 2160}, {7680, 4320}}) {
        Request request = job.request;
        request.width = static_cast<uint32_t>(size.width);
        request.height = static_cast<uint32_t>(size.height);
        Ours ours(request, make_input(request), PXL_BACKEND_CPU, 1);
        const std::vector<Times> times = measure({work_of(ours), plain_copy(ours)}, SECONDS / 5);
        std::printf("  %5.3f/%5.3f", spread(times[0]).median * 1e6 / pixels(request),
                    spread(times[1]).median * 1e6 / pixels(request));
    }
    std::printf("\n");
}

struct Table {
    const char *name, *heading;
    void (*row)(const Job &);
    bool (*suits)(const Job &);
};

bool keeps_size(const Job &job) {
    return job.target > 0 && !job.request.to_jpeg &&
           job.request.stages.find("resize") == std::string::npos;
}

bool report(std::set<std::string> names) {
    const Table tables[] = {
        {"siblings", "Time per input pixel of similar requests, over the job's", compare_siblings,
         [](const Job &job) { return !job.siblings.empty(); }},
        {"threads", "Speed with more threads, over that of one", compare_threads, keeps_size},
        {"sizes", "Nanoseconds per pixel, ours/plain copy, at VGA, 720p, 1080p, 4K and 8K",
         compare_sizes, keeps_size},
    };
    const bool everything = names.empty();
    std::set<std::string> asked;
    for (const Table &table : tables)
        if (names.erase(table.name) != 0)
            asked.insert(table.name);
    std::vector<Job> jobs;
    for (Job &job : all_jobs())
        if (names.empty() || names.count(job.name) != 0)
            jobs.push_back(std::move(job));

    bool alike = !jobs.empty();
    if (asked.empty()) {
        std::printf(
            "1920x1080, one thread. Ratio: the fastest peer's time over ours, with its quartiles.\n"
            "SSE: OpenCV's time, where it competes, over our SSE path's. Apart: mean difference in "
            "levels.\n"
            "job               ms  /copy peer ms  ratio               target          SSE apart  "
            "peer\n");
        for (const Job &job : jobs)
            alike &= compare_with_peers(job);
    }
    for (const Table &table : tables) {
        if (!everything && asked.count(table.name) == 0)
            continue;
        std::printf("\n%s\n", table.heading);
        for (const Job &job : jobs)
            if (table.suits(job))
                table.row(job);
    }
    return alike;
}

} // namespace

int main(int count, char **arguments) {
    try {
        cv::setNumThreads(1);
        return report({arguments + 1, arguments + count}) ? 0 : 1;
    } catch (const std::exception &failure) {
        static_cast<void>(std::fprintf(stderr, "peers: %s\n", failure.what()));
        return 1;
    }
}
