#pragma once

#include <dsekit/agents/brevity.hpp>
#include <dsekit/agents/desk.hpp>
#include <dsekit/io/locked_file.hpp>

#include <boost/crc.hpp>
#include <boost/json/parse.hpp>

#include <cctype>
#include <filesystem>
#include <numeric>
#include <set>
#include <sstream>

namespace dsekit::agents {

/// One step of an earlier search: the state that it started from, in two parts, and what was done with what
/// result.
struct Case {
    std::string bottleneck;
    std::string hardware;
    std::string story;

    auto operator<=>(const Case&) const = default;
};

/// An embedding with no model: each word and number adds 1 or -1 to one of 384 places (Weinberger et al.,
/// 2009).
inline std::vector<double> hashed_features(std::string_view text) {
    std::vector<double> features(384);
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
    for (const auto* next = text.begin(); (next = std::find_if(next, text.end(), in_word)) != text.end();) {
        boost::crc_32_type hash;
        for (; next != text.end() && in_word(*next); ++next)
            hash.process_byte(std::tolower(static_cast<unsigned char>(*next)));
        features[(hash.checksum() >> 1) % features.size()] += hash.checksum() % 2 == 0 ? 1 : -1;
    }
    return features;
}

inline constexpr int memory_version = 1;

/// Whether a memory file's last line, which no line end follows, is the start of a case but not all of one.
inline bool is_cut_short(std::string_view line) {
    boost::system::error_code error;
    json::parse(line, error);
    return line.starts_with('{') && error == json::error::incomplete;
}

/// The distinct cases of a memory file, which is JSON Lines; none if there is no file. It holds text only, so
/// any embedding can use it. Throws InputError, with the line, for damage other than a last line cut short.
inline std::vector<Case> read_cases(const std::filesystem::path& path) {
    std::vector<Case> cases;
    std::set<Case> seen;
    std::istringstream lines{exists(path) ? read_file(path) : ""};
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        if (lines.eof() && is_cut_short(line)) break;
        try {
            if (trimmed(without_bom(line)).empty()) continue;
            const json::value parsed = parse_json(line);
            const JsonView stored{parsed};
            if (stored["version"].integer() > memory_version) throw InputError{"it needs a later dsekit"};
            const Case read{stored["bottleneck"].text(), stored["hardware"].text(), stored["story"].text()};
            if (seen.insert(read).second) cases.push_back(read);
        } catch (const InputError& error) {
            throw InputError{path.string(), ", line ", number, ": ", error.what()};
        }
    }
    return cases;
}

/// Beacon's retrieval memory. Cases are ranked by 0.75 x the cosine of their bottlenecks + 0.25 x that of
/// their hardware. Its file is read and written as errands, so a replay sees what the run saw and adds
/// nothing twice.
class Memory {
public:
    /// With a path, cases are kept between runs, and one run at a time may use them.
    explicit Memory(std::filesystem::path path = {}) : path_{std::move(path)} {
        if (!path_.empty()) read_cases(path_);
    }

    /// The stories of the `count` cases most like `state`, the likest first.
    Step<std::vector<std::string>> recall(Desk& desk, Context& context, Case state, std::size_t count) {
        if (!std::exchange(loaded_, true) && !path_.empty()) {
            const auto receipt = Mailbox::of(context).send("read the memory", now([this] { return load(); }));
            const json::value stored = parse_json(co_await receipt);
            for (const JsonView& entry : JsonView{stored}["cases"].items())
                cases_.push_back(
                    {entry["bottleneck"].text(), entry["hardware"].text(), entry["story"].text()});
        }
        std::vector<std::string> stories;
        if (cases_.empty()) co_return stories;
        auto embedding = embed_new_cases(desk, context, state);
        const Keys query = co_await embedding;
        std::vector<std::pair<double, std::size_t>> ranking;
        ranking.reserve(keys_.size());
        for (const Keys& keys : keys_) {
            ranking.emplace_back(0.75 * cosine(keys.bottleneck, query.bottleneck) +
                                     0.25 * cosine(keys.hardware, query.hardware),
                                 ranking.size());
        }
        std::ranges::sort(ranking, std::greater{});
        for (std::size_t i = 0; i < std::min(count, ranking.size()); ++i)
            stories.push_back(cases_[ranking[i].second].story);
        co_return stories;
    }

    /// Gives the number of cases now held.
    Step<std::size_t> keep(Context& context, Case learned) {
        cases_.push_back(learned);
        if (!path_.empty()) {
            const std::string line = to_text(to_json(learned)) + '\n';
            const auto receipt = Mailbox::of(context).send(
                line, now([this, line] { return file().append(line), std::string{"{}"}; }));
            co_await receipt;
        }
        co_return cases_.size();
    }

private:
    struct Keys {
        std::vector<double> bottleneck;
        std::vector<double> hardware;
    };

    static json::object to_json(const Case& entry) {
        return {{"version", memory_version},
                {"bottleneck", entry.bottleneck},
                {"hardware", entry.hardware},
                {"story", entry.story}};
    }

    static Mailbox::Launch now(std::function<std::string()> work) {
        return [work = std::move(work)](const Mailbox::Post& post, const std::stop_token&) {
            return post(work()), true;
        };
    }

    static double cosine(const std::vector<double>& a, const std::vector<double>& b) {
        const auto dot = [](const auto& x, const auto& y) {
            return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
        };
        if (a.size() != b.size()) throw InputError{"the embedding model's vectors have changed length"};
        const double lengths = std::sqrt(dot(a, a) * dot(b, b));
        return lengths > 0 ? dot(a, b) / lengths : 0;
    }

    /// Opens it for appending, after its last whole line.
    const LockedFile& file() {
        if (!file_) {
            file_ = std::make_unique<LockedFile>(path_);
            const std::string text = read_file(path_);
            const std::size_t whole = text.rfind('\n') + 1;
            if (whole < text.size())
                is_cut_short(text.substr(whole)) ? file_->truncate(whole) : file_->append("\n");
        }
        return *file_;
    }

    std::string load() {
        file();
        json::array entries;
        for (const Case& entry : read_cases(path_)) entries.push_back(to_json(entry));
        return to_text(json::object{{"cases", std::move(entries)}});
    }

    /// Embeds the cases that have no keys yet, and gives the keys of `state`.
    Step<Keys> embed_new_cases(Desk& desk, Context& context, const Case& state) {
        constexpr std::size_t most_at_once = 32;
        for (;;) {
            const std::size_t end = std::min(cases_.size() + 1, keys_.size() + most_at_once);
            std::vector<std::string> texts;
            for (std::size_t i = keys_.size(); i < end; ++i) {
                const Case& entry = i < cases_.size() ? cases_[i] : state;
                // Small embedding models take only a few hundred tokens.
                texts.push_back(clipped("bottleneck: " + entry.bottleneck, 600));
                texts.push_back(clipped("hardware: " + entry.hardware, 400));
            }
            llm::Embeddings embeddings;
            if (desk.has_embedder()) {
                auto call = desk.embed(context, texts);
                embeddings = co_await call;
            } else {
                std::ranges::transform(texts, std::back_inserter(embeddings.vectors), hashed_features);
            }
            for (std::size_t i = 0; i < texts.size(); i += 2)
                keys_.push_back({embeddings.vectors.at(i), embeddings.vectors.at(i + 1)});
            if (end > cases_.size()) break;
        }
        Keys query = std::move(keys_.back());
        keys_.pop_back();
        co_return query;
    }

    std::filesystem::path path_;
    std::unique_ptr<LockedFile> file_;
    bool loaded_ = false;
    std::vector<Case> cases_;
    std::vector<Keys> keys_;  ///< Of the first cases.
};

}  // namespace dsekit::agents
