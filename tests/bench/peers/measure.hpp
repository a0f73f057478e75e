// Interleaved timing: every contender runs once in each round, so all meet the same machine.
#pragma once

#include <ctime>
#include <functional>
#include <vector>

using Work = std::function<void()>;
using Times = std::vector<double>; // milliseconds, by round

// The median and the quartiles around it.
struct Spread {
    double low, median, high;
};

// Work that stays on one thread can be timed by that thread's clock, which others' load moves less.
std::vector<Times> measure(const std::vector<Work> &contenders, double seconds,
                           clockid_t clock = CLOCK_MONOTONIC);
Spread spread(Times values);
// Round by round.
Spread ratio(const Times &numerator, const Times &denominator);
