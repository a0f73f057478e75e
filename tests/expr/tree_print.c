/* A tree as text, in the many ways that the manual allows. */
#include <inttypes.h>
#include <stdio.h>

#include "tree.h"

/* C's levels, loosest first. */
enum {
    ANY,
    TERNARY,
    OR,
    AND,
    OR_BITS,
    XOR_BITS,
    AND_BITS,
    EQUALITY,
    ORDER,
    SHIFT,
    SUM,
    PRODUCT,
    PREFIX
};

static const struct {
    const char *text;
    int32_t level; /* ANY for names and functions, which never need brackets */
} spellings[KINDS] = {
    [IMAGE] = {"image"},
    [COLUMN] = {"x"},
    [ROW] = {"y"},
    [WIDTH] = {"width"},
    [HEIGHT] = {"height"},
    [PARAMETER] = {"k"},
    [LOCAL] = {"local_"},
    [STATE] = {"S"},
    [ABS] = {"abs"},
    [SQRT] = {"sqrt"},
    [LEAST] = {"min"},
    [GREATEST] = {"max"},
    [CLAMP] = {"clamp"},
    [NEGATE] = {"-", PREFIX},
    [COMPLEMENT] = {"~", PREFIX},
    [NOT] = {"!", PREFIX},
    [TIMES] = {"*", PRODUCT},
    [OVER] = {"/", PRODUCT},
    [MODULO] = {"%", PRODUCT},
    [PLUS] = {"+", SUM},
    [MINUS] = {"-", SUM},
    [LEFT] = {"<<", SHIFT},
    [RIGHT] = {">>", SHIFT},
    [BELOW] = {"<", ORDER},
    [AT_MOST] = {"<=", ORDER},
    [ABOVE] = {">", ORDER},
    [AT_LEAST] = {">=", ORDER},
    [EQUAL] = {"==", EQUALITY},
    [UNEQUAL] = {"!=", EQUALITY},
    [BIT_AND] = {"&", AND_BITS},
    [BIT_XOR] = {"^", XOR_BITS},
    [BIT_OR] = {"|", OR_BITS},
    [BOTH] = {"&&", AND},
    [EITHER] = {"||", OR},
    [CHOICE] = {"?", TERNARY},
};
static const char *const channels[][3] = {{"p"}, {"r", "g", "b"}, {"luma", "cb", "cr"}};

typedef struct Printer {
    const Tree *tree;
    Random *random;
    FILE *file;
} Printer;

#define PUT(...) (void)fprintf(printer->file, __VA_ARGS__)

static void print_term(const Printer *printer, const Term *term, int32_t loosest);

static void print_number(const Printer *printer, int64_t number) {
    const uint32_t style = random_between(printer->random, 0, 19);
    PUT("%s", number < 0 ? "-" : "");
    if (style == 0)
        PUT("0x%" PRIX64, (uint64_t)imaxabs(number));
    else
        PUT("%s%jd", style == 1 ? "0" : "", imaxabs(number));
}

static bool starts_with_minus(const Term *term) {
    if (term->kind >= TIMES && spellings[term->kind].level != ANY)
        return starts_with_minus(term->operand[0]);
    return term->kind == NEGATE || (term->kind == NUMBER && term->number < 0);
}

/* C would read two minus signs together as one operator. */
static void print_operator(const Printer *printer, const char *text, const Term *next) {
    const uint32_t style = random_between(printer->random, 0, 29);
    const bool may_start_line = !(text[0] == '+' || text[0] == '-' || text[0] == '!');
    if (style == 0)
        PUT(" %s # it's a; comment: p, (\n  ", text);
    else if (style == 1 && may_start_line)
        PUT("\n\t%s ", text);
    else if (style < 12 && !starts_with_minus(next))
        PUT("%s", text);
    else
        PUT(" %s ", text);
}

/* min(min(a, b), c) is written min(a, b, c). */
static void print_arguments(const Printer *printer, const Term *term) {
    const Term *first = term->operand[0];
    if (first->kind == term->kind && (term->kind == LEAST || term->kind == GREATEST))
        print_arguments(printer, first);
    else
        print_term(printer, first, ANY);
    for (size_t i = 1; i < 3 && term->operand[i]; i++) {
        PUT(random_between(printer->random, 0, 19) ? ", " : "\n,");
        print_term(printer, term->operand[i], ANY);
    }
}

static void print_primary(const Printer *printer, const Term *term) {
    const char *text = spellings[term->kind].text;
    if (term->kind == NUMBER) {
        print_number(printer, term->number);
    } else if (term->kind == CHANNEL || term->kind == IMAGE) {
        PUT("%s", text ? text : channels[printer->tree->set][term->number]);
        if (term->dx || term->dy)
            PUT("[%d,%d]", term->dx, term->dy);
    } else if (term->kind < PARAMETER) {
        PUT("%s", text);
    } else if (term->kind < LOOKUP) {
        PUT("%s%" PRId64, text, term->number);
    } else if (term->kind == LOOKUP) {
        PUT("t%" PRId64 "[", term->number);
        print_arguments(printer, term);
        PUT("]");
    } else {
        PUT("%s(", text);
        print_arguments(printer, term);
        PUT(")");
    }
}

static void print_term(const Printer *printer, const Term *term, int32_t loosest) {
    const int32_t level = spellings[term->kind].level;
    const char *text = spellings[term->kind].text;
    const Term *const *operand = term->operand;
    if (level == ANY) {
        print_primary(printer, term);
    } else if (level < loosest) {
        PUT("(");
        print_term(printer, term, ANY);
        PUT(")");
    } else if (level == PREFIX) {
        PUT("%s%s", text, starts_with_minus(operand[0]) ? " " : "");
        print_term(printer, operand[0], PREFIX);
    } else if (level == TERNARY) {
        print_term(printer, operand[0], OR);
        print_operator(printer, "?", operand[1]);
        print_term(printer, operand[1], ANY);
        print_operator(printer, ":", operand[2]);
        print_term(printer, operand[2], TERNARY);
    } else {
        print_term(printer, operand[0], level);
        print_operator(printer, text, operand[1]);
        print_term(printer, operand[1], level + 1);
    }
}

static void print_statement(const Printer *printer, const Statement *statement) {
    const Term *value = statement->value;
    const Kind variable = statement->effect == SET_LOCAL ? LOCAL : STATE;
    if (statement->effect == SET_CHANNEL) {
        PUT("%s = ", channels[printer->tree->set][statement->target]);
    } else if (statement->effect != GIVE_RESULT) {
        const bool is_compound = value->kind >= TIMES && value->kind <= BIT_OR &&
                                 value->operand[0]->kind == variable &&
                                 value->operand[0]->number == statement->target;
        PUT("%s%s%u %s= ", statement->effect == START_STATE ? "state " : "",
            spellings[variable].text, statement->target,
            is_compound ? spellings[value->kind].text : "");
        value = is_compound ? value->operand[1] : value;
    }
    print_term(printer, value, ANY);
}

static void print_declarations(const Printer *printer) {
    const Tree *tree = printer->tree;
    for (uint32_t i = 0; i < tree->parameter_count; i++) {
        const Bounds bounds = tree->parameters[i];
        if (bounds.low != 0 || bounds.high != UINT8_MAX)
            PUT("param k%u = %" PRId64 "..%" PRId64 "\n", i, bounds.low, bounds.high);
    }
    for (uint32_t i = 0; i < tree->table_count; i++) {
        PUT("table t%u = ", i);
        for (uint32_t entry = 0; entry < tree->tables[i].count; entry++) {
            PUT("%s", entry == 0 ? "" : entry % 16 ? ", " : ",\n");
            print_number(printer, tree->tables[i].entries[entry]);
        }
        PUT("\n");
    }
}

char *tree_print(const Tree *tree, Random *random) {
    static const char *const separators[] = {"; ", "\n", ";\n", "\r\n", " # note\n\n"};
    char *text = NULL;
    size_t bytes = 0;
    const Printer *printer = &(Printer){tree, random, open_memstream(&text, &bytes)};
    REQUIRE(printer->file, "out of memory");
    print_declarations(printer);
    for (uint32_t i = 0; i < tree->statement_count; i++) {
        PUT("%s", i ? RANDOM_ITEM(random, separators) : "");
        print_statement(printer, &tree->statements[i]);
    }
    REQUIRE(fclose(printer->file) == 0, "out of memory");
    return text;
}
