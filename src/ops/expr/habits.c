/* Advice for what people bring from other languages, from FFmpeg's geq and from word processors. */
#include <string.h>

#include "base/maths.h"
#include "ops/expr/lexer.h"

typedef struct Habit {
    const char *spellings; /* each ends in a space */
    const char *advice;
} Habit;

/* A program may use these words as its own names, so they count only where it has gone wrong. */
static const Habit words[] = {
    {"if IF then else elif where ", "write a choice as 'condition ? a : b'"},
    {"and or not AND OR NOT ", "write && for and, || for or, and ! for not"},
    {"gt gte lt lte eq between ", "compare with operators, as in 'p >= 10 && p <= 20'"},
    {"true false True False ", "write 1 for true and 0 for false"},
    {"int float double uchar uint8_t let var const ",
     "every value is a whole number, so there are no types or casts; write 'name = value'"},
    {"round floor ceil trunc ",
     "every value is a whole number; to round a quotient, write (a + n/2) / n"},
    {"return ", "the last bare value is the result"},
    {"for while ", "there are no loops; write each neighbour, as in p[-1,0] + p[1,0]"},
    {"pow ", "multiply, as in p*p, or use a table"},
    {"mod ", "write a % b for the remainder"},
    {"clip ", "write clamp(v, low, high)"},
    {"lum val pixel gray grey ", "write p for the sample, or luma, and p[dx,dy] for a neighbour"},
    {"red green blue ", "the channels are r, g and b"},
    {"u U V ", "the chroma channels are cb and cr"},
    {"alpha ", "a program cannot read alpha, which passes through"},
    {"Y ", "write y for the row, or luma for the channel"},
    {"W H w h ", "the frame's size is width and height"},
    {"N T ", "there is no frame number or time; count with 'state n = 0; n += 1'"},
};

static const Habit symbols[] = {
    {"// ", "'//' is no operator; a comment starts with #, and / divides whole numbers"},
    {"/* ", "a comment starts with # and ends with its line"},
    {"** ", "there is no power operator; multiply, as in p*p, or use a table"},
    {"++ ", "there is no ++; write name = name + 1"},
    {"=> =< <> === !== ~= ", "the comparisons are <, <=, >, >=, == and !="},
    {":= ", "assign with a plain ="},
    {"{ ", "there are no braces; write a table as 'table t = 0, 3, 9', and a choice as "
           "'condition ? a : b'"},
    {"' \" ", "a quote cannot be part of a program; put one pair around all of it"},
    {"\\ ", "a backslash cannot be part of a program; a line goes on after an operator"},
    {"$ ", "the shell has left a $ here; write a plain name, and give its value as a parameter, "
           "as in :k=30"},
};

/* For the first spelling that `text` starts with. With a `length`, it must be that long. */
static const char *find_advice(const Habit *habits, size_t count, const char *text, size_t length) {
    for (const Habit *habit = habits; habit < habits + count; habit++) {
        for (const char *spelling = habit->spellings; *spelling != '\0';) {
            const size_t own = strcspn(spelling, " ");
            if ((length == 0 || length == own) && strncmp(text, spelling, own) == 0)
                return habit->advice;
            spelling += own + 1;
        }
    }
    return NULL;
}

const char *px_advice_for_word(const PxLexer *lexer) {
    if (lexer->kind != PX_TOKEN_NAME)
        return NULL;
    return find_advice(words, PX_COUNT(words), lexer->text + lexer->span.start,
                       lexer->span.end - lexer->span.start);
}

const char *px_advice_for_symbol(const char *text) {
    if ((unsigned char)*text > '~')
        return "this character is not ASCII; a word processor may have changed a quote, a minus "
               "or a times sign, so type it again";
    if (text[0] == '.' && text[1] != '.')
        return "a name cannot have a dot; functions need no prefix, and the channels are plain "
               "p, r, g and b";
    return find_advice(symbols, PX_COUNT(symbols), text, 0);
}
