/* What people really type and save, and what they are told. */
#include <stdio.h>
#include <string.h>

#include "sensor/samples.h"

static const pxl_desc FRAME = {.format = PXL_FORMAT_YUYV, .width = 8, .height = 4};

/* Each has the column in line 1, and words from what is wrong and from how to mend it. */
static const struct {
    const char *program;
    uint32_t column;
    const char *fault, *mend;
} MISTAKES[] = {
    {"p*0.5", 3, "decimal point", "v * 0.5 becomes v * 5 / 10"},
    {"r + 0.587*g", 5, "decimal point", "v * 587 / 1000"},
    {"p*.25f", 3, "decimal point", "v * 25 / 100"},
    {"p / 2.5", 5, "decimal point", "v / 2.5 becomes v * 10 / 25"},
    {"p*3.14159265358979", 3, "decimal point", "v * 314159 / 100000"},
    {"p/255.0", 3, "decimal point", "leave it out"},
    {"12345678901.5", 1, "decimal point", "leave it out"},
    {"p*0,5", 4, "',' is not expected", "numbers are whole"},
    {"1e3", 1, "'1e3' is neither", "such as 1000"},
    {"2p", 1, "'2p' is neither", "2*p"},
    {"2(p+1)", 2, "'(' is not expected", "put an operator"},
    {"p + 4294967296", 5, "past 32 signed bits", "2147483647"},
    {"p + 2147483648", 5, "past 32 signed bits", "2147483647"},

    {"p**2", 2, "no power operator", "p*p"},
    {"pow(p, 2)", 1, "'pow'", "p*p"},
    {"p // 2", 3, "no operator", "starts with #"},
    {"p /* half */", 3, "comment", "starts with #"},
    {"p > 1 and p < 9", 7, "'and'", "&&"},
    {"(p > 1 or p < 9) * 255", 8, "'or'", "||"},
    {"max(p > 1 AND p < 9, 0)", 11, "'AND'", "&&"},
    {"not p", 1, "'not'", "! for not"},
    {"if (p > 3) p = 0", 1, "'if'", "condition ? a : b"},
    {"255 if p > 3 else 0", 5, "'if'", "condition ? a : b"},
    {"p > 3 ? 255 else 0", 13, "'else'", "condition ? a : b"},
    {"p > 3 ? 255", 12, "':' is missing", "condition ? a : b"},
    {"p > 3 ? true : false", 9, "'true'", "write 1"},
    {"p => 3", 3, "comparisons", ">="},
    {"p === 3", 3, "comparisons", "=="},
    {"(p = 3) * 255", 4, "assigns", "'=='"},
    {"v := p; v", 3, "assign", "plain ="},
    {"float v = p; v", 1, "'float'", "'name = value'"},
    {"(int)p", 2, "'int'", "no types or casts"},
    {"round(p / 3)", 1, "'round'", "(a + n/2) / n"},
    {"return p", 1, "'return'", "last bare value"},
    {"np.abs(p)", 3, "dot", "no prefix"},
    {"$k * p", 1, "shell", ":k=30"},
    {"table t = [1, 2]; t[p]", 11, "'['", "table t = 0, 3, 9"},
    {"table t = {1, 2}; t[p]", 11, "no braces", "table t = 0, 3, 9"},
    {"t = 1, 2; t[p]", 6, "','", "table t = 0, 3, 9"},

    /* FFmpeg's geq and lut. */
    {"lum(X,Y)/2", 1, "'lum'", "p[dx,dy]"},
    {"p(X-1,Y)", 2, "no function", "p[dx,dy]"},
    {"if(gt(p,3),255,0)", 1, "'if'", "condition ? a : b"},
    {"255*gt(p,3)", 5, "'gt'", "p >= 10"},
    {"clip(p,16,235)", 1, "'clip'", "clamp(v, low, high)"},
    {"255-val", 5, "'val'", "write p"},
    {"X", 1, "'X'", "did you mean 'x'"},
    {"Y", 1, "'Y'", "y for the row, or luma"},
    {"x*255/W", 7, "'W'", "width"},
    {"p+N", 3, "'N'", "state n = 0"},
    {"sin (x)", 1, "unknown function 'sin'", "a table"},

    {"p > k", 5, "unknown name 'k'", ":k=30"},
    {"param k = 0..999; p + k", 7, "'k' has no value", ":k=NUMBER"},
    {"x * 255 / widht", 11, "'widht'", "did you mean 'width'"},
    {"bright = p; brihgt", 13, "'brihgt'", "did you mean 'bright'"},
    {"R - G", 1, "'R'", "did you mean 'r'"},
    {"red - green", 1, "'red'", "r, g and b"},
    {"v = v + 1; v", 5, "unknown name 'v'", "assign it first"},
    {"p + r", 5, "'r' cannot be mixed with 'p'", "one of the sets"},
    {"luma > 9 ? g : 0", 12, "'g' cannot be mixed with 'luma'", "one of the sets"},
    {"b = p / 2; b", 5, "'p' cannot be mixed with 'b'", "other names for locals"},
    {"y = r + g; y", 1, "'y' is built in", "another name"},
    {"p[x+1,y]", 3, "'x+1' can vary", "p[-1,0]"},
    {"p[1][0]", 4, "two offsets", "p[-1,0]"},
    {"s = p; s[1,0]", 8, "no neighbours", "a stage of its own"},
    {"p - image", 5, "no image", ":image=FILE"},
    {"state s; s", 8, "'=' is missing", "first value"},
    {"s = p", 6, "no result", "bare value"},
    {"p; p + 1", 1, "only the last statement", "give it a name"},
    {"clamp(p, 9)", 1, "three values", "clamp(v, low, high)"},
    {"(p + 1", 7, "')' is missing", "here"},
    {"p + 1)", 6, "')' is not expected", "closes no bracket"},
    {"p +", 4, "the program ends", "a value should follow"},
    {"1 + p*p*p*p", 5, "'p*p*p*p' can reach 4228250625", "clamp()"},
    {"p >> (x - 1)", 1, "can be -1", "max(count, 0)"},
    {"p \u2212 1", 3, "not ASCII", "type it again"},
    {"p\u00a0\u00d7 2", 3, "not ASCII", "type it again"},
};

static pxl_status create_from_file(const char *data, size_t bytes, pxl_pipeline **pipeline) {
    const pxl_supplied_file file = {"my.px", NULL, data, bytes};
    return pxl_pipeline_create("expr=@my.px", &FRAME,
                               &(pxl_pipeline_options){.supplied = &file, .supplied_count = 1},
                               pipeline);
}

static void require_advice(pxl_status status, const char *place, size_t index) {
    const char *reason = pxl_reason();
    REQUIRE(status == PXL_ERROR_USAGE, "%s was accepted", MISTAKES[index].program);
    REQUIRE(strstr(reason, place) && strstr(reason, MISTAKES[index].fault) &&
                strstr(reason, MISTAKES[index].mend),
            "%s should be refused at '%s', and gave: %s", MISTAKES[index].program, place, reason);
}

START_TEST(a_mistake_gets_its_place_its_cause_and_its_cure) {
    pxl_pipeline *pipeline = NULL;
    for (size_t i = 0; i < PX_COUNT(MISTAKES); i++) {
        const char *stages = FORMATTED("flip=h,expr='%s',blur=3", MISTAKES[i].program);
        require_advice(pxl_pipeline_create(stages, &FRAME, NULL, &pipeline),
                       FORMATTED("expr: line 1, column %u: ", MISTAKES[i].column), i);
        const char *text = FORMATTED("# caf\u00e9\r\n\n\r  %s", MISTAKES[i].program);
        require_advice(create_from_file(text, strlen(text), &pipeline),
                       FORMATTED("my.px: line 4, column %u: ", MISTAKES[i].column + 2), i);
    }
}
END_TEST

START_TEST(mistakes_around_the_program_are_explained) {
    static const char *const cases[][2] = {
        {"expr", "write expr=VALUE"},
        {"expr=sharpen.px", "write expr=@sharpen.px"},
        {"expr=\u2018p/2\u2019", "a word processor may have changed a quote"},
        {"expr='p > k':k", "a parameter is written :name=NUMBER"},
        {"expr='p > k':k=0.5", "write v * k / 100"},
        {"expr='p > k':k=300", "write 'param k = 0..300'"},
        {"expr='p > k':k=1:k=2", "given twice"},
        {"expr='p > thresold':threshold=3", "did you mean 'threshold'"},
        {"expr='param k = 9..1; k':k=3", "the lower end first"},
        {"expr='k = 3; p':k=3", "'k' is a parameter"},
        {"expr=lum='p(X,Y)':cb=128", "set the channel inside the program"},
        {"expr=r='r(X,Y)':g='g(X,Y)'", "a formula belongs in the program"},
        {"convolve=1/2/1", "9, 25 or 49 weights"},
        {"convolve='1 2 1 2 4 2 1 2 1'", "put / between weights"},
        {"convolve=0/0/0/0.5/0.5/0/0/0/0", "weight 4 has a decimal point"},
        {"convolve=0/0/0/0/32768/0/0/0/0", "-32767 to 32767"},
        {"convolve=1/1/1/1/1/1/1/1/1:divide=0", "write 1 for no division"},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        require_refusal(cases[i][0], FRAME, cases[i][1]);
}
END_TEST

START_TEST(what_is_sound_but_seldom_meant_gets_a_note) {
    static const char *const cases[][2] = {
        {"'10 < p < 20 ? 255 : 0'", "'10 < p < 20' compares the 0 or 1 of a comparison"},
        {"'sqrt(p^2)'", "'p^2' is an exclusive or"},
        {"'7/10*p'", "'7/10' is 0"},
        {"'p * (3 / 4)'", "'3 / 4' is 0"},
        {"p:gain=3", "does not use the parameter gain"},
        {"'10 < p && p < 20'", NULL},
        {"'(10 < p) < (x < 2) == y < 1'", NULL},
        {"'p ^ 0x2 ^ 255'", NULL},
        {"'p * 7/10 + 10/7'", NULL},
        {"'if = p; and = if; W = and; W'", NULL},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        pxl_pipeline *pipeline = pipeline_for(FORMATTED("expr=%s", cases[i][0]), FRAME, NULL);
        const char *note = pxl_pipeline_note(pipeline, 0);
        REQUIRE(cases[i][1] ? note && strstr(note, cases[i][1]) : !note, "%s: %s", cases[i][0],
                note ? note : "no note");
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(a_file_means_the_same_however_it_was_saved) {
    static const char *const saved[] = {
        "v = p / 2\nv + x\n",
        "\xef\xbb\xbfv = p / 2\r\nv + x\r\n",
        "\xef\xbb\xbf# \u201chalf\u201d \u2013 p \u00d7 0.5\nv = p / 2\nv + x",
        "# caf\xe9, in Latin-1\rv = p / 2\rv + x\r",
        "\n\n\tv\u00a0=\u00a0p / 2 ;  \n\f\nv +  # goes on\n x;\n\n",
    };
    pxl_frame input = frame_random(FRAME, 1);
    pxl_frame expected = run_chain("expr='p / 2 + x'", &input, NULL);
    for (size_t i = 0; i < PX_COUNT(saved); i++) {
        pxl_pipeline *pipeline = NULL;
        REQUIRE_OK(create_from_file(saved[i], strlen(saved[i]), &pipeline));
        pxl_frame got = run_pipeline(pipeline, &input);
        require_same_frames(&expected, &got, saved[i]);
        frame_free(&got);
        pxl_pipeline_destroy(pipeline);
    }
    frame_free(&expected);
    frame_free(&input);
}
END_TEST

START_TEST(a_file_that_is_no_program_is_named) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(create_from_file("\xff\xfep\0/\0x\0", 8, &pipeline), PXL_ERROR_USAGE,
                    "my.px has zero bytes in it, as UTF-16");
    REQUIRE_FAILURE(create_from_file("\xfe\xff\0p", 4, &pipeline), PXL_ERROR_USAGE, "as UTF-8");
    REQUIRE_FAILURE(create_from_file("# empty\n", 8, &pipeline), PXL_ERROR_USAGE, "no result");
    REQUIRE_FAILURE(create_from_file("'p / 2'", 7, &pipeline), PXL_ERROR_USAGE, "a quote");
    REQUIRE_FAILURE(create_from_file("\x1b[0mp", 5, &pipeline), PXL_ERROR_USAGE, "byte 27");
    ck_assert_ptr_null(strchr(pxl_reason(), '\x1b'));
}
END_TEST

SUITE(a_mistake_gets_its_place_its_cause_and_its_cure, mistakes_around_the_program_are_explained,
      what_is_sound_but_seldom_meant_gets_a_note, a_file_means_the_same_however_it_was_saved,
      a_file_that_is_no_program_is_named)
