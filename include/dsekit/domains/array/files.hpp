#pragma once

// The user's own model and requests.

#include <dsekit/domains/array/scenario.hpp>
#include <dsekit/io/json_view.hpp>
#include <dsekit/io/table.hpp>

#include <array>
#include <optional>
#include <span>

namespace dsekit::chiplet_array {

namespace detail {

/// The first of the keys that is there and not null.
inline std::optional<JsonView> any_key(const JsonView& config, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        if (auto found = config.find(key); found && !found->value().is_null()) return found;
    }
    return std::nullopt;
}

inline std::optional<std::int64_t> size_in(const JsonView& config,
                                           std::initializer_list<std::string_view> keys) {
    const auto found = any_key(config, keys);
    if (!found) return std::nullopt;
    found->positive();
    return found->integer<int>();
}

/// Whether the feed-forward half has a gate. No key says so for every family: SiLU nearly always comes with
/// one, and Gemma's GELU does.
inline bool is_gated(const JsonView& config, std::string_view family) {
    if (const auto stated = any_key(config, {"gated_ffn"})) return stated->boolean();
    const auto activation =
        any_key(config, {"hidden_act", "hidden_activation", "activation_function", "activation"});
    const std::string name = activation ? activation->text() : "";
    return name == "silu" || name == "swish" || name.ends_with("glu") || family.starts_with("gemma");
}

inline std::int64_t kv_heads_in(const JsonView& config, std::int64_t heads) {
    const auto says = [&](std::string_view key) {
        const auto found = any_key(config, {key});
        return found && found->boolean();
    };
    if (says("multi_query") && !says("new_decoder_architecture")) return 1;
    return size_in(config, {"num_key_value_heads", "num_kv_heads", "n_head_kv", "multi_query_group_num"})
        .value_or(heads);
}

inline void require_plain_block(const JsonView& config) {
    const auto experts = any_key(config, {"num_local_experts", "num_experts", "n_routed_experts"});
    if (experts && experts->number() > 1) throw experts->error("a mixture of experts is not modelled");
    if (const auto rank = any_key(config, {"kv_lora_rank"}))
        throw rank->error("latent attention is not modelled");
}

inline void add_requests(std::vector<Request>& batch, const Request& request, std::int64_t count) {
    request.check();
    require_between("count", static_cast<double>(count), 1, ladders::micro_batch.most);
    batch.insert(batch.end(), static_cast<std::size_t>(count), request);
}

inline constexpr std::array<std::string_view, 4> request_keys{"new_tokens", "prompt_tokens",
                                                              "generated_tokens", "count"};

}  // namespace detail

/// From the contents of a Hugging Face `config.json`. Other keys are ignored. Throws InputError for a size
/// that is missing or out of range, and for a kind of block that is not modelled.
inline Transformer read_transformer(const JsonView& file) {
    const JsonView config = detail::any_key(file, {"text_config"}).value_or(file);
    detail::require_plain_block(config);
    const auto required = [&](std::initializer_list<std::string_view> keys) {
        if (const auto size = detail::size_in(config, keys)) return *size;
        throw config.error("'", *keys.begin(), "' is missing");
    };
    const std::int64_t width = required({"hidden_size", "n_embd", "d_model", "n_embed"});
    const std::int64_t heads = required({"num_attention_heads", "n_head", "n_heads"});
    const auto head_size = detail::size_in(config, {"head_dim", "kv_channels"});
    if (!head_size && width % heads != 0)
        throw config.error("'head_dim' is missing, and ", heads, " heads do not divide the width ", width);
    const auto type = detail::any_key(config, {"model_type"});
    const std::string family = type ? type->text() : "transformer";
    const auto norm_first = detail::any_key(config, {"do_layer_norm_before"});
    const bool gated = detail::is_gated(config, family);
    const std::initializer_list<std::string_view> ffn_keys{"intermediate_size", "n_inner", "ffn_dim",
                                                           "ffn_hidden_size"};
    Transformer model{family,
                      width,
                      heads,
                      detail::kv_heads_in(config, heads),
                      head_size.value_or(width / heads),
                      gated ? required(ffn_keys) : detail::size_in(config, ffn_keys).value_or(4 * width),
                      !norm_first || norm_first->boolean(),
                      gated};
    model.check();
    return model;
}

/// From a list of `{"new_tokens", "prompt_tokens", "generated_tokens", "count"}`, which default to 1, 0, 0
/// and 1.
inline std::vector<Request> read_requests(const JsonView& list) {
    std::vector<Request> batch;
    for (const JsonView& item : list.items()) {
        item.only(detail::request_keys);
        std::array<std::int64_t, 4> values{1, 0, 0, 1};
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (const auto given = item.find(detail::request_keys.at(i))) values.at(i) = given->integer();
        }
        within(item.path(),
               [&] { detail::add_requests(batch, {values[0], values[1], values[2]}, values[3]); });
    }
    return batch;
}

/// From a table with any of those keys as its columns, and no others. An empty cell takes the default.
inline std::vector<Request> read_requests(const Table& table) {
    std::array<std::optional<std::size_t>, 4> columns;
    std::ranges::transform(detail::request_keys, columns.begin(),
                           [&](std::string_view key) { return table.find_column(key); });
    for (std::size_t column = 0; column < table.columns().size(); ++column) {
        const std::string& name = table.columns()[column];
        if (!name.empty() && std::ranges::count(columns, std::optional{column}) == 0)
            throw table.error(unknown("column", name, detail::request_keys).what());
    }
    std::vector<Request> batch;
    for (const Table::Row row : table.rows()) {
        std::array<std::int64_t, 4> values{1, 0, 0, 1};
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (const auto column = columns.at(i); column && !row.text(*column).empty())
                values.at(i) = row.integer(*column);
        }
        try {
            detail::add_requests(batch, {values[0], values[1], values[2]}, values[3]);
        } catch (const InputError& error) {
            throw row.error(error.what());
        }
    }
    return batch;
}

}  // namespace dsekit::chiplet_array
