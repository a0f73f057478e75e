#include "measure.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace {

double now_ms(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

} // namespace

std::vector<Times> measure(const std::vector<Work> &contenders, double seconds, clockid_t clock) {
    constexpr size_t least_rounds = 11;
    std::vector<Times> times(contenders.size());
    std::vector<size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(static_cast<unsigned>(contenders.size()));
    for (const double end = now_ms(clock) + 1000 * seconds;
         times[0].size() < least_rounds || now_ms(clock) < end;) {
        std::shuffle(order.begin(), order.end(), random);
        for (const size_t i : order) {
            contenders[i](); // so that nobody is timed on the caches that another left
            const double start = now_ms(clock);
            contenders[i]();
            times[i].push_back(now_ms(clock) - start);
        }
    }
    return times;
}

Spread spread(Times values) {
    std::sort(values.begin(), values.end());
    return {values[values.size() / 4], values[values.size() / 2], values[values.size() * 3 / 4]};
}

Spread ratio(const Times &numerator, const Times &denominator) {
    Times ratios(numerator.size());
    std::transform(numerator.begin(), numerator.end(), denominator.begin(), ratios.begin(),
                   std::divides<>());
    return spread(ratios);
}
