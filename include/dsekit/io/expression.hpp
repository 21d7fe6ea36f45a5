#pragma once

// The language of rules, conditions and limits. docs/study-files.md describes it.

#include <dsekit/io/detail/expression_functions.hpp>
#include <dsekit/io/detail/expression_tokens.hpp>
#include <dsekit/space/formula.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace dsekit {

/// What a name in an expression stands for.
struct Symbol {
    std::size_t variable;
    /// Those of its values that are names. With any, it takes no arithmetic.
    std::vector<std::string> texts{};
    bool has_numbers = true;
};

/// Throws InputError for a name that it does not know.
using SymbolLookup = std::function<Symbol(std::string_view name)>;

/// The deepest nesting that parse_condition accepts.
inline constexpr std::size_t max_expression_depth = 64;

namespace detail {

/// Recursive descent, with Python's precedence.
class ExpressionParser {
    using Op = Formula::Op;
    using TokenKind = ExpressionTokens::Kind;

public:
    ExpressionParser(std::string_view source, const SymbolLookup& find) : tokens_{source}, find_{find} {}

    Formula parse() {
        Term whole = disjunction();
        if (tokens_.next().kind != TokenKind::end) throw tokens_.unexpected("an operator");
        return truth(std::move(whole));
    }

private:
    /// A part of the expression, with what is needed to check how it is used.
    struct Term {
        Formula formula;
        std::size_t offset;
        std::string_view spelling{};  ///< Of a name or a text.
        std::vector<std::string> texts{};
        bool has_numbers = true;
    };

    static Formula negated(Formula formula) { return Formula::of(Op::logical_not, std::move(formula)); }

    static Formula either(Formula a, Formula b) {
        return negated(Formula::of(Op::logical_and, negated(std::move(a)), negated(std::move(b))));
    }

    Term disjunction() {
        Term left = conjunction();
        while (tokens_.accept("or") || tokens_.accept("||")) {
            const std::size_t offset = left.offset;
            Formula first = truth(std::move(left));
            left = {either(std::move(first), truth(conjunction())), offset};
        }
        return left;
    }

    Term conjunction() {
        Term left = negation();
        while (tokens_.accept("and") || tokens_.accept("&&")) {
            const std::size_t offset = left.offset;
            Formula first = truth(std::move(left));
            left = {Formula::of(Op::logical_and, std::move(first), truth(negation())), offset};
        }
        return left;
    }

    Term negation() {
        const std::size_t offset = tokens_.next().offset;
        if (!tokens_.accept("not") && !tokens_.accept("!")) return comparison();
        return {negated(truth(nested(&ExpressionParser::negation))), offset};
    }

    /// a < b <= c means a < b and b <= c.
    Term comparison() {
        Term left = sum();
        const std::size_t offset = left.offset;
        if (tokens_.accept("not")) return {negated(membership(left)), offset};
        if (tokens_.at("in")) return {membership(left), offset};
        std::optional<Formula> chain;
        while (std::ranges::any_of(std::array{"<", "<=", ">", ">=", "==", "!="},
                                   [&](auto s) { return tokens_.at(s); })) {
            const std::string_view relation = tokens_.take().spelling;
            Term right = sum();
            Formula link = compare(left, relation, right);
            chain =
                chain ? Formula::of(Op::logical_and, *std::move(chain), std::move(link)) : std::move(link);
            left = std::move(right);
        }
        return chain ? Term{*std::move(chain), offset} : std::move(left);
    }

    Formula membership(const Term& item) {
        tokens_.expect("in");
        const bool round = tokens_.accept("(");
        if (!round) tokens_.expect("[");
        const std::string_view close = round ? ")" : "]";
        Formula any = compare(item, "==", nested(&ExpressionParser::sum));
        while (tokens_.accept(",") && !tokens_.at(close)) {
            any = either(std::move(any), compare(item, "==", nested(&ExpressionParser::sum)));
        }
        tokens_.expect(close);
        return any;
    }

    Formula compare(const Term& left, std::string_view relation, const Term& right) {
        for (const Term* copied : {&left, &right})
            copied->formula.for_each_node([this](const Formula&) { ++nodes_; });
        if (nodes_ > 1'000'000) throw tokens_.error(right.offset, "the expression is too large");
        if (relation == "==" || relation == "!=") {
            check_can_equal(left, right);
            check_can_equal(right, left);
            Formula equal{Op::equal, {left.formula, right.formula}};
            return relation == "==" ? std::move(equal) : negated(std::move(equal));
        }
        Formula ordered{relation.size() == 1 ? Op::less : Op::less_equal, {number(left), number(right)}};
        if (relation[0] == '>') std::swap(ordered.operands[0], ordered.operands[1]);
        return ordered;
    }

    Term sum() {
        Term left = product();
        while (tokens_.at("+") || tokens_.at("-")) {
            const bool subtract = tokens_.take().spelling == "-";
            Formula right = number(product());
            left = combine(Op::add, std::move(left),
                           subtract ? Formula::of(Op::negate, std::move(right)) : std::move(right));
        }
        return left;
    }

    Term product() {
        const std::size_t outer_depth = depth_;
        Term left = signed_power();
        while (tokens_.at("*") || tokens_.at("/") || tokens_.at("//") || tokens_.at("%")) {
            const std::string_view symbol = tokens_.take().spelling;
            Op op = symbol == "*" ? Op::multiply : Op::divide;
            if (symbol == "%") op = Op::modulo;
            if (left.formula.op != op) deepen();
            left = combine(op, std::move(left), number(signed_power()));
            if (symbol == "//") {
                left.formula = Formula::of(Op::rising, std::move(left.formula));
                left.formula.rising = tolerant_floor;
            }
        }
        depth_ = outer_depth;
        return left;
    }

    Term signed_power() {
        const std::size_t offset = tokens_.next().offset;
        if (tokens_.accept("+")) return {number(nested(&ExpressionParser::signed_power)), offset};
        if (tokens_.accept("-"))
            return {Formula::of(Op::negate, number(nested(&ExpressionParser::signed_power))), offset};
        Term base = primary();
        if (!tokens_.accept("^") && !tokens_.accept("**")) return base;
        return combine(Op::power, std::move(base), number(nested(&ExpressionParser::signed_power)));
    }

    Term primary() {
        const ExpressionTokens::Token token = tokens_.next();
        if (tokens_.accept("(")) {
            Term inner = nested(&ExpressionParser::disjunction);
            tokens_.expect(")");
            return inner;
        }
        if (tokens_.accept("true") || tokens_.accept("True")) return {{.constant = 1}, token.offset};
        if (tokens_.accept("false") || tokens_.accept("False")) return {{.constant = 0}, token.offset};
        const bool keyword = tokens_.at("and") || tokens_.at("or") || tokens_.at("not") || tokens_.at("in");
        if (keyword || token.kind == TokenKind::symbol || token.kind == TokenKind::end)
            throw tokens_.unexpected("a value");
        tokens_.take();
        if (token.kind == TokenKind::number) return {{.constant = token.number}, token.offset};
        if (token.kind == TokenKind::text) {
            return {{.constant = text_code(token.spelling)},
                    token.offset,
                    token.spelling,
                    {std::string{token.spelling}},
                    false};
        }
        return token.kind == TokenKind::word && tokens_.accept("(") ? call(token) : name(token);
    }

    Term call(const ExpressionTokens::Token& token) {
        const auto* function =
            std::ranges::find(expression_functions, token.spelling, &ExpressionFunction::name);
        if (function == expression_functions.end()) {
            throw tokens_.error(
                token.offset,
                unknown("function", token.spelling, expression_functions, &ExpressionFunction::name).what());
        }
        Formula formula{.op = function->op, .rising = function->rising};
        do {
            formula.operands.push_back(number(nested(&ExpressionParser::disjunction)));
        } while (tokens_.accept(","));
        tokens_.expect(")");
        if (function->is_unary() != (formula.operands.size() == 1)) {
            throw tokens_.error(token.offset, token.spelling, " takes ",
                                function->is_unary() ? "one argument" : "two or more arguments");
        }
        return {std::move(formula), token.offset};
    }

    Term name(const ExpressionTokens::Token& token) {
        try {
            Symbol symbol = find_(token.spelling);
            texts_seen_ = symbol.texts;
            return {{.op = Op::variable, .variable = symbol.variable},
                    token.offset,
                    token.spelling,
                    std::move(symbol.texts),
                    symbol.has_numbers};
        } catch (const InputError& fault) {
            if (std::ranges::find(texts_seen_, token.spelling) != texts_seen_.end()) {
                throw tokens_.error(token.offset, "write the value in quotes, as '", token.spelling, "'");
            }
            const std::string_view joined = tokens_.hyphenated(token.offset);
            throw tokens_.error(token.offset, fault.what(),
                                joined.size() > token.spelling.size() && token.kind == TokenKind::word
                                    ? concat(" (a name with hyphens goes in backticks: `", joined, "`)")
                                    : "");
        }
    }

    Term nested(Term (ExpressionParser::*part)()) {
        deepen();
        Term term = (this->*part)();
        --depth_;
        return term;
    }

    void deepen() {
        if (++depth_ <= max_expression_depth) return;
        throw tokens_.error(tokens_.next().offset, "nested more than ", max_expression_depth, " deep");
    }

    Term combine(Op op, Term left, Formula right) const {
        const std::size_t offset = left.offset;
        return {Formula::of(op, number(std::move(left)), std::move(right)), offset};
    }

    Formula number(Term term) const {
        if (term.texts.empty()) return std::move(term.formula);
        throw tokens_.error(term.offset, "'", term.spelling, "' is text, which takes only ==, != and in");
    }

    /// A name on its own is true unless it is 0.
    Formula truth(Term term) const {
        const Formula& formula = term.formula;
        if (formula.is_comparison() || formula.op == Op::logical_and || formula.op == Op::logical_not)
            return std::move(term.formula);
        const bool literal = formula.op == Op::constant && (formula.constant == 0 || formula.constant == 1);
        if (formula.op != Op::variable && !literal)
            throw tokens_.error(term.offset, "expected a comparison, such as 'x <= 8'");
        return negated(Formula::of(Op::equal, number(std::move(term)), Formula{}));
    }

    /// Refuses a comparison of `term` with `other` that could never hold, which is a slip.
    void check_can_equal(const Term& term, const Term& other) const {
        if (!term.has_numbers && other.texts.empty()) {
            throw tokens_.error(term.offset, "'", term.spelling, "' is text, but is compared with a number");
        }
        if (term.formula.op != Op::constant || term.texts.empty()) return;
        if (std::ranges::find(other.texts, term.spelling) != other.texts.end()) return;
        throw tokens_.error(term.offset,
                            unknown(concat(other.spelling, " value"), term.spelling, other.texts).what());
    }

    ExpressionTokens tokens_;
    const SymbolLookup& find_;
    std::vector<std::string> texts_seen_;  ///< The values of the latest name.
    std::size_t depth_ = 0;
    std::size_t nodes_ = 0;  ///< Chains and `in` copy their operands, so nesting them multiplies the size.
};

}  // namespace detail

/// Parses an expression that is true or false. Throws InputError with the column of the fault.
inline Formula parse_condition(std::string_view source, const SymbolLookup& find) {
    return detail::ExpressionParser{source, find}.parse();
}

}  // namespace dsekit
