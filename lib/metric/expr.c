#include "lib/metric/expr.h"

#include "lib/base/text.h"
#include "lib/metric/words.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <string.h>

enum {
    EXCERPT_BYTES = 36 /* shown on each side of a syntax error */
};

struct parser {
    struct pt_expr *expr;
    const char *text, *at;
    struct pt_vocabulary vocabulary;
    unsigned nesting;
};

/* A longer sign comes before its prefix. A higher rank binds tighter. */
static const struct sign {
    const char *text;
    enum pt_op op;
    unsigned rank;
} signs[] = {
    {"||", PT_OP_OR, 1},       {"|", PT_OP_OR, 1},        {"^", PT_OP_XOR, 2},
    {"&&", PT_OP_AND, 3},      {"&", PT_OP_AND, 3},       {"<=", PT_OP_AT_MOST, 4},
    {"< =", PT_OP_AT_MOST, 4}, {">=", PT_OP_AT_LEAST, 4}, {"> =", PT_OP_AT_LEAST, 4},
    {"==", PT_OP_EQUAL, 4},    {"!=", PT_OP_UNEQUAL, 4},  {"<", PT_OP_LESS, 4},
    {">", PT_OP_GREATER, 4},   {"+", PT_OP_ADD, 5},       {"-", PT_OP_SUBTRACT, 5},
    {"*", PT_OP_MULTIPLY, 6},  {"/", PT_OP_DIVIDE, 6},    {"%", PT_OP_MODULO, 6},
};

static const struct function {
    const char *name;
    enum pt_op op;
} functions[] = {
    {"min", PT_OP_MIN},
    {"max", PT_OP_MAX},
    {"d_ratio", PT_OP_RATIO},
    {"has_event", PT_OP_HAS_EVENT},
    {"source_count", PT_OP_SOURCE_COUNT},
    {"strcmp_cpuid_str", PT_OP_CPU_IS},
};

double pt_expr_number(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double number = strtod_l(text, end, plain);
    freelocale(plain);
    return number;
}

static struct pt_error *fail(const struct parser *parser, const char *problem)
{
    const char *from = parser->at;
    while (from > parser->text && parser->at - from < EXCERPT_BYTES && (uint8_t)from[-1] >= ' ')
        from--;
    int before = (int)(parser->at - from);
    int after = (int)PT_MIN(strcspn(parser->at, "\r\n"), EXCERPT_BYTES);
    return pt_fail(PT_ERROR_USAGE, "column %zu: %s\n%.*s\n%*s^",
                   pt_text_width(parser->text, (size_t)(parser->at - parser->text)) + 1, problem,
                   before + after, from, (int)pt_text_width(from, (size_t)before), "");
}

static char peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(struct parser *parser, char sign)
{
    if (peek(parser) != sign)
        return false;
    parser->at++;
    return true;
}

static bool take_word(struct parser *parser, const char *word)
{
    size_t size = strlen(word);
    peek(parser);
    if (strncmp(parser->at, word, size) != 0)
        return false;
    char next = parser->at[size];
    if (isalnum((unsigned char)next) || (next && strchr("_.:@\\", next)))
        return false;
    parser->at += size;
    return true;
}

static struct pt_error *emit(struct parser *parser, enum pt_op op, double number)
{
    return pt_vec_push(&parser->expr->nodes, (struct pt_node){op, number, ""});
}

/* The next `size` bytes are the name. */
static struct pt_error *emit_named(struct parser *parser, enum pt_op op, size_t size, bool quoted)
{
    char *name = pt_arena_copy(&parser->expr->arena, parser->at, size);
    if (!name)
        return pt_fail_memory();
    if (!quoted)
        pt_word_spell(name);
    parser->at += size;
    return pt_vec_push(&parser->expr->nodes, (struct pt_node){op, 0, name});
}

static struct pt_error *parse_name(struct parser *parser, enum pt_op op)
{
    char first = peek(parser);
    if (first == '"' || first == '\'') {
        const char *end = strchr(parser->at + 1, first);
        if (!end)
            return fail(parser, "this quote is not closed");
        parser->at++;
        PT_TRY(emit_named(parser, op, (size_t)(end - parser->at), true));
        parser->at++;
        return NULL;
    }
    size_t size = pt_word_size(parser->at, parser->vocabulary);
    if (!size)
        return fail(parser, op == PT_OP_NAME ? "expected a number, a name or '('"
                                             : "expected the name of an event");
    return emit_named(parser, op, size, false);
}

/* Up to the parenthesis that closes the call: the id may be a regular expression. */
static struct pt_error *parse_cpu_id(struct parser *parser)
{
    size_t size = 0;
    peek(parser);
    for (size_t open = 0; parser->at[size] && !isspace((unsigned char)parser->at[size]); size++) {
        open += parser->at[size] == '(';
        if (parser->at[size] == ')' && !open--)
            break;
    }
    return size ? emit_named(parser, PT_OP_CPU_IS, size, false) : fail(parser, "expected a CPU id");
}

static struct pt_error *parse_choice(struct parser *parser);

static struct pt_error *close_parenthesis(struct parser *parser)
{
    return take(parser, ')') ? NULL : fail(parser, "expected an operator or ')'");
}

static struct pt_error *parse_arguments(struct parser *parser, enum pt_op op)
{
    if (op == PT_OP_CPU_IS)
        return parse_cpu_id(parser);
    if (!pt_op_arity(op))
        return parse_name(parser, op);
    PT_TRY(parse_choice(parser));
    if (!take(parser, ','))
        return fail(parser, "expected ',' and a second argument");
    PT_TRY(parse_choice(parser));
    return emit(parser, op, 0);
}

static struct pt_error *parse_call_or_name(struct parser *parser)
{
    const char *start = parser->at;
    for (size_t i = 0; i < PT_COUNT(functions); i++) {
        if (take_word(parser, functions[i].name) && take(parser, '(')) {
            PT_TRY(parse_arguments(parser, functions[i].op));
            return close_parenthesis(parser);
        }
        parser->at = start;
    }
    if (take_word(parser, "NaN"))
        return emit(parser, PT_OP_NUMBER, NAN);
    const char *problem = "expected a number, a name or '('";
    if (!take_word(parser, "if") && !take_word(parser, "else")) {
        PT_TRY(parse_name(parser, PT_OP_NAME));
        if (peek(parser) != '(')
            return NULL;
        problem = "the functions are min, max, d_ratio, has_event, source_count and "
                  "strcmp_cpuid_str";
    }
    parser->at = start;
    return fail(parser, problem);
}

static struct pt_error *parse_value(struct parser *parser)
{
    char first = peek(parser);
    if (take(parser, '(')) {
        PT_TRY(parse_choice(parser));
        return close_parenthesis(parser);
    }
    if (take(parser, '#')) {
        size_t size = 0;
        while (isalnum((unsigned char)parser->at[size]) || parser->at[size] == '_')
            size++;
        return size ? emit_named(parser, PT_OP_LITERAL, size, false)
                    : fail(parser, "expected a name such as num_cpus after '#'");
    }
    if (!isdigit((unsigned char)parser->at[first == '.']))
        return parse_call_or_name(parser);
    char *end;
    double number = pt_expr_number(parser->at, &end);
    if (!isfinite(number))
        return fail(parser, "this number is too large");
    parser->at = end;
    return emit(parser, PT_OP_NUMBER, number);
}

static struct pt_error *parse_signed(struct parser *parser)
{
    bool negative = false;
    while (take(parser, '-'))
        negative = !negative;
    if (!negative)
        return parse_value(parser);
    PT_TRY(emit(parser, PT_OP_NUMBER, 0));
    PT_TRY(parse_value(parser));
    return emit(parser, PT_OP_SUBTRACT, 0);
}

static const struct sign *next_sign(struct parser *parser)
{
    char first = peek(parser);
    for (const struct sign *sign = signs; sign < signs + PT_COUNT(signs); sign++)
        if (first == *sign->text && !strncmp(parser->at, sign->text, strlen(sign->text)))
            return sign;
    return NULL;
}

/* Values joined by signs that rank above `rank`. */
static struct pt_error *parse_operations(struct parser *parser, unsigned rank)
{
    PT_TRY(parse_signed(parser));
    for (const struct sign *sign = next_sign(parser); sign && sign->rank > rank;
         sign = next_sign(parser)) {
        parser->at += strlen(sign->text);
        PT_TRY(parse_operations(parser, sign->rank));
        PT_TRY(emit(parser, sign->op, 0));
    }
    return NULL;
}

static struct pt_error *parse_choice(struct parser *parser)
{
    _Static_assert(PT_MOST_EXPR_NESTING == 200, "the message says so");
    if (parser->nesting++ > PT_MOST_EXPR_NESTING)
        return fail(parser, "nested deeper than the limit of 200 levels");
    PT_TRY(parse_operations(parser, 0));
    if (take_word(parser, "if")) {
        PT_TRY(parse_operations(parser, 0));
        if (!take_word(parser, "else"))
            return fail(parser, "expected 'else'");
        PT_TRY(parse_choice(parser));
        PT_TRY(emit(parser, PT_OP_IF, 0));
    }
    parser->nesting--;
    return NULL;
}

struct pt_error *pt_expr_parse(struct pt_expr *expr, const char *text, size_t start,
                               struct pt_vocabulary vocabulary)
{
    if (strnlen(text + start, PT_MOST_EXPR_BYTES + 1) > PT_MOST_EXPR_BYTES)
        return pt_fail(PT_ERROR_LIMIT, "the formula is longer than the limit of %d bytes",
                       PT_MOST_EXPR_BYTES);
    struct parser parser = {expr, text, text + start, vocabulary, 0};
    PT_TRY(parse_choice(&parser));
    if (peek(&parser))
        return fail(&parser,
                    *parser.at == ')' ? "this ')' closes nothing" : "expected an operator");
    return NULL;
}

void pt_expr_deinit(struct pt_expr *expr)
{
    pt_vec_deinit(&expr->nodes);
    pt_arena_deinit(&expr->arena);
}
