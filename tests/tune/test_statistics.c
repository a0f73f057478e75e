/* The decision logic on seeded synthetic timings. */

#include "measure/statistics.h"
#include "support/support.h"

enum { TRIALS = 1000, SIZES = 12 };

typedef struct Machine {
    float noise;    /* the standard deviation of a timing */
    float drift;    /* how much slower the last round is than the first */
    float outliers; /* the share of timings that take 1.5 to 6 times as long */
} Machine;

static const Machine quiet[] = {{0.02F, 0, 0}, {0.02F, 0.5F, 0}, {0.02F, 0.3F, 0.05F}};
static const Machine noisy[] = {{0.08F, 0.3F, 0.1F}, {0.4F, 0.3F, 0.3F}};

static float uniform(PxRandom *seed) {
    return (float)px_random_next(seed) / 4294967296.0F;
}

/* The sum of four uniform bytes: close to normal, and cheap under an emulator. */
static float bell(PxRandom *seed) {
    const uint32_t bits = px_random_next(seed);
    const uint32_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
    return ((float)sum - 510) / 147.8F;
}

static float disturb(const Machine *machine, PxRandom *seed, float ns, uint32_t step) {
    const float jitter = machine->noise * bell(seed);
    ns *= jitter > 0 ? 1 + jitter : 1 / (1 - jitter);
    ns *= 1 + machine->drift * (float)step / (PX_USUAL_ROUNDS * (SIZES + 1));
    return uniform(seed) < machine->outliers ? ns * (1.5F + 4.5F * uniform(seed)) : ns;
}

/* One size takes `effect` times as long as the rest, and the control `bias` times. */
static pxl_verdict trial(const Machine *machine, PxRandom *seed, float effect, float bias) {
    PxSeries all[SIZES + 1] = {{0}};
    const PxSeries *sizes[SIZES + 1];
    double odds = 1;
    for (uint32_t i = 0; i <= SIZES; i++)
        sizes[i] = &all[i];
    const uint32_t odd_one = 1 + px_random_next(seed) % (SIZES - 1);
    pxl_verdict verdict = PXL_VERDICT_INCONCLUSIVE;
    for (uint32_t round = 0; round < PX_USUAL_ROUNDS && !verdict; round++) {
        uint8_t order[SIZES + 1];
        px_shuffle(seed, order, SIZES + 1);
        for (uint32_t i = 0; i <= SIZES; i++) {
            const float factor = order[i] == odd_one ? effect : 1;
            const float ns = 1e6F * (order[i] == SIZES ? bias : factor);
            px_series_add(&all[order[i]], disturb(machine, seed, ns, round * (SIZES + 1) + i));
        }
        odds *= px_odds_of_round(sizes, SIZES + 1);
        verdict = px_judge(sizes, SIZES, &all[SIZES], odds);
    }
    return verdict;
}

typedef struct Tally {
    uint32_t of[3];
} Tally;

static Tally run_trials(const Machine *machine, float effect, float bias, uint32_t trials) {
    Tally tally = {{0}};
    PxRandom seed = {2024};
    for (uint32_t i = 0; i < trials; i++)
        tally.of[trial(machine, &seed, effect, bias)]++;
    return tally;
}

START_TEST(flat_timings_have_no_effect) {
    const Tally tally = run_trials(&quiet[_i], 1, 1, TRIALS);
    ck_assert_uint_le(tally.of[PXL_VERDICT_MATTERS], TRIALS / 100);
    ck_assert_uint_ge(tally.of[PXL_VERDICT_NO_EFFECT], TRIALS * 95 / 100);
}
END_TEST

START_TEST(ten_percent_matters) {
    const Tally tally = run_trials(&quiet[_i], _i == 1 ? 1 / 1.1F : 1.1F, 1, TRIALS);
    ck_assert_uint_le(tally.of[PXL_VERDICT_NO_EFFECT], TRIALS / 100);
    ck_assert_uint_ge(tally.of[PXL_VERDICT_MATTERS], TRIALS * 95 / 100);
}
END_TEST

START_TEST(ten_times_matters_on_any_machine) {
    const Tally tally = run_trials(_i == 0 ? &quiet[2] : &noisy[1], 10, 1, TRIALS);
    ck_assert_uint_eq(tally.of[PXL_VERDICT_NO_EFFECT], 0);
    ck_assert_uint_ge(tally.of[PXL_VERDICT_MATTERS], TRIALS * 99 / 100);
}
END_TEST

START_TEST(noise_is_never_taken_for_a_finding) {
    const Tally flat = run_trials(&noisy[_i], 1, 1, TRIALS);
    ck_assert_uint_le(flat.of[PXL_VERDICT_MATTERS], TRIALS / 100);
    ck_assert_uint_ge(flat.of[PXL_VERDICT_INCONCLUSIVE], TRIALS * 95 / 100);
    if (_i == 0)
        ck_assert_uint_le(run_trials(&noisy[0], 1.1F, 1, TRIALS).of[PXL_VERDICT_NO_EFFECT],
                          TRIALS / 100);
}
END_TEST

START_TEST(a_control_that_disagrees_with_itself_blocks_both_verdicts) {
    ck_assert_uint_eq(run_trials(&quiet[0], 1, 1.1F, 50).of[PXL_VERDICT_INCONCLUSIVE], 50);
    ck_assert_uint_eq(run_trials(&quiet[0], 1.1F, 1.1F, 50).of[PXL_VERDICT_INCONCLUSIVE], 50);
}
END_TEST

START_TEST(few_rounds_prove_nothing) {
    PxSeries slow = {0}, fast = {0};
    for (uint32_t round = 1; round <= PX_MIN_ROUNDS; round++) {
        px_series_add(&slow, 300);
        px_series_add(&fast, 100);
        ck_assert_int_eq(px_judge((const PxSeries *[]){&fast, &slow}, 2, &fast, 1e9),
                         round < PX_MIN_ROUNDS ? PXL_VERDICT_INCONCLUSIVE : PXL_VERDICT_MATTERS);
        ck_assert(px_abs(px_ratio(&slow, &fast, 2).estimate - 3) < 1e-6);
        ck_assert((px_ratio(&slow, &fast, 2).low > 1) == (round == 4 || round > 5));
    }
    ck_assert_int_eq(px_judge((const PxSeries *[]){&fast}, 1, &fast, 1e9),
                     PXL_VERDICT_INCONCLUSIVE);
    ck_assert_int_eq(px_judge((const PxSeries *[]){&fast, &slow}, 2, &fast, 1000),
                     PXL_VERDICT_INCONCLUSIVE);
}
END_TEST

/* The bound on wrong verdicts rests on this. Every way to deal out one round's timings is tried. */
START_TEST(a_shuffled_round_leaves_the_odds_as_they_are_on_average) {
    PxRandom seed = {7};
    for (uint32_t trial = 0; trial < 50; trial++) {
        PxSeries all[4] = {{0}};
        float timings[4];
        for (uint32_t i = 0; i < 4; i++) {
            for (uint32_t round = 0; round < 3; round++)
                px_series_add(&all[i], 100 + 300 * uniform(&seed));
            timings[i] = all[i].ns[2];
        }
        double sum = 0;
        for (uint32_t deal = 0; deal < 256; deal++) {
            uint32_t dealt = 0;
            for (uint32_t i = 0; i < 4; i++) {
                all[i].ns[2] = timings[deal >> 2 * i & 3];
                dealt |= 1U << (deal >> 2 * i & 3);
            }
            if (dealt == 15)
                sum += px_odds_of_round((const PxSeries *[]){all, all + 1, all + 2, all + 3}, 4);
        }
        ck_assert_double_eq_tol(sum / 24, 1, 1e-9);
    }
}
END_TEST

START_TEST(the_odds_of_a_false_claim_seldom_rise_however_often_they_are_looked_at) {
    PxRandom seed = {11};
    uint32_t risen = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        PxSeries a = {0}, b = {0};
        while (a.rounds < PX_MAX_ROUNDS && px_odds_slower(&a, &b, 1) < 20) {
            px_series_add(&a, disturb(&noisy[1], &seed, 1e6F, 0));
            px_series_add(&b, disturb(&noisy[1], &seed, 1e6F, 0));
        }
        risen += a.rounds < PX_MAX_ROUNDS;
    }
    ck_assert(risen > 0 && risen <= TRIALS / 20);
}
END_TEST

START_TEST(shuffling_puts_each_candidate_in_each_place) {
    uint32_t seen[4][4] = {{0}};
    PxRandom seed = {0};
    for (uint32_t i = 0; i < 4000; i++) {
        uint8_t order[4];
        px_shuffle(&seed, order, 4);
        for (uint32_t place = 0; place < 4; place++)
            seen[place][order[place]]++;
    }
    for (uint32_t i = 0; i < 16; i++)
        ck_assert(seen[i / 4][i % 4] > 880 && seen[i / 4][i % 4] < 1120);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("statistics");
    TCase *tests = tcase_create("verdicts");
    tcase_add_loop_test(tests, flat_timings_have_no_effect, 0, PX_COUNT(quiet));
    tcase_add_loop_test(tests, ten_percent_matters, 0, PX_COUNT(quiet));
    tcase_add_loop_test(tests, ten_times_matters_on_any_machine, 0, 2);
    tcase_add_loop_test(tests, noise_is_never_taken_for_a_finding, 0, PX_COUNT(noisy));
    tcase_add_test(tests, a_control_that_disagrees_with_itself_blocks_both_verdicts);
    tcase_add_test(tests, few_rounds_prove_nothing);
    tcase_add_test(tests, a_shuffled_round_leaves_the_odds_as_they_are_on_average);
    tcase_add_test(tests, the_odds_of_a_false_claim_seldom_rise_however_often_they_are_looked_at);
    tcase_add_test(tests, shuffling_puts_each_candidate_in_each_place);
    suite_add_tcase(suite, tests);
    return suite;
}
