#pragma once

#include <dsekit/evaluators/command/options.hpp>
#include <dsekit/io/file.hpp>

#include <cstdlib>
#include <set>
#include <sstream>

namespace dsekit::detail {

inline constexpr std::string_view design_file = "design.json";

inline bool is_program(const std::filesystem::path& path) {
    std::error_code unreachable;
    return is_regular_file(path, unreachable) && ::access(path.c_str(), X_OK) == 0;
}

/// Where a shell would find the program, as an absolute path.
inline std::optional<std::filesystem::path> find_program(const std::string& name) {
    if (name.find('/') != std::string::npos)
        return is_program(name) ? std::optional{std::filesystem::absolute(name)} : std::nullopt;
    const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    std::istringstream folders{path ? path : "/usr/bin:/bin"};
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (const auto program = std::filesystem::path{folder} / name; is_program(program))
            return absolute(program);
    }
    return std::nullopt;
}

/// Turns a design into the arguments, the environment and the files of one run of a command.
class Invocation {
public:
    /// The schema and the options must outlive it. `options.base` is absolute.
    Invocation(const Schema& schema, const CommandOptions& options) : schema_{schema}, options_{options} {
        if (options.command.empty() || options.command[0].empty()) throw InputError{"the command is empty"};
        const Placeholders names = placeholders({}, {});
        const auto parse = [&](std::string_view where, std::string_view text) {
            return within(where, [&] { return TextTemplate{text, schema, names}; });
        };
        for (const std::string& argument : options.command)
            arguments_.push_back(parse(concat("command[", arguments_.size(), ']'), argument));
        for (const auto& [name, value] : options.environment) {
            const bool plain =
                std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
            if (name.empty() || !plain)
                throw InputError{"'", name, "' is not a name for an environment variable"};
            variables_.push_back(parse("the variable " + name, concat(name, '=', value)));
        }
        for (const FileTemplate& file : options.templates) add_file(file, names);
        for (const MetricSource& metric : options.metrics) own_files_.insert(normal(metric.file));
        own_files_.insert(normal(options.report));
    }

    bool uses(std::string_view name) const {
        const auto in = [&](const std::vector<TextTemplate>& texts) {
            return std::ranges::any_of(texts, [&](const TextTemplate& text) { return text.uses(name); });
        };
        return in(arguments_) || in(variables_) || std::ranges::any_of(files_, in, &File::lines);
    }

    /// Throws InputError if the program is known not to exist or not to be executable.
    void check_program() const {
        const auto name = arguments_[0].constant();
        if (!name || own_files_.contains(normal(*name))) return;
        const std::filesystem::path path = program(*name);
        if (path.is_absolute() && is_program(path)) return;
        if (path.is_absolute() && exists(path))
            throw InputError{"the program ", path.string(),
                             " is not executable; use chmod +x, or name its interpreter first"};
        // Another machine, or a container, may have programs that this one lacks.
        if (options_.launcher.remote && path == *name) return;
        throw InputError{"the program '", path.string(),
                         path.is_absolute() ? "' does not exist" : "' is not on the PATH",
                         name->find(' ') == std::string::npos
                             ? ""
                             : "; no shell reads the command, so give each argument separately"};
    }

    struct Prepared {
        Launch launch;
        std::vector<std::filesystem::path> shared_files{};  ///< Those in the base folder that arguments name.
    };

    Prepared prepare(const Point& point, const Job& job, const std::filesystem::path& folder) const {
        const Placeholders values = placeholders(job, folder);
        Prepared prepared{{.arguments = {},
                           .folder = folder,
                           .input = std::string{design_file},
                           .timeout_s = options_.timeout_s,
                           .memory_mib = options_.memory_mib}};
        auto& arguments = prepared.launch.arguments;
        for (const std::string& argument : filled(arguments_, point, values))
            arguments.push_back(arguments.empty() ? program(argument).string()
                                                  : anchored(argument, prepared.shared_files));
        if (arguments.empty()) throw InputError{"the command is empty for this design"};
        prepared.launch.environment = filled(variables_, point, values);
        return prepared;
    }

    void write_files(const Point& point, const Job& job, const std::filesystem::path& folder) const {
        const Placeholders values = placeholders(job, folder);
        for (const File& file : files_) {
            std::string text;
            for (const std::string& line : filled(file.lines, point, values)) text += line;
            create_directories((folder / file.name).parent_path());
            write_file(folder / file.name, text);
            if (file.executable)
                permissions(folder / file.name, std::filesystem::perms::owner_exec,
                            std::filesystem::perm_options::add);
        }
    }

private:
    struct File {
        std::filesystem::path name;
        bool executable;
        std::vector<TextTemplate> lines{};
    };

    static std::filesystem::path normal(const std::filesystem::path& path) { return path.lexically_normal(); }

    Placeholders placeholders(const Job& job, const std::filesystem::path& folder) const {
        Placeholders values = options_.placeholders;
        values.insert({{"trial", concat(job.trial)},
                       {"repeat", concat(job.repeat)},
                       {"folder", folder.string()},
                       {"base", options_.base.string()}});
        return values;
    }

    void add_file(const FileTemplate& given, const Placeholders& names) {
        const std::filesystem::path source = options_.base / given.source;
        File file{normal(given.name), is_program(source)};
        if (!file.name.has_filename() || file.name.is_absolute() || *file.name.begin() == "..")
            throw InputError{"a template must be written inside the trial's folder, not to '", given.name,
                             "'"};
        if (!own_files_.insert(file.name).second)
            throw InputError{"a template cannot be written to '", given.name, "', which is taken"};
        const std::string contents = read_file(source);
        for (std::string_view text = within(source.string(), [&] { return without_bom(contents); });
             !text.empty();) {
            const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
            within(concat(source.string(), ": line ", file.lines.size() + 1),
                   [&] { file.lines.emplace_back(line, schema_, names); });
            text.remove_prefix(line.size());
        }
        files_.push_back(std::move(file));
    }

    std::vector<std::string> filled(const std::vector<TextTemplate>& texts, const Point& point,
                                    const Placeholders& values) const {
        std::vector<std::string> kept;
        for (const TextTemplate& text : texts) {
            if (auto result = text.fill(schema_, point, values)) kept.push_back(*std::move(result));
        }
        return kept;
    }

    /// A path is taken from the base folder; a bare name from the PATH, or else from the base folder.
    std::filesystem::path program(const std::string& name) const {
        if (own_files_.contains(normal(name))) return "." / normal(name);
        if (name.find('/') != std::string::npos)
            return name.starts_with('/') ? std::filesystem::path{name} : options_.base / without_dot(name);
        if (const auto found = find_program(name))
            return options_.launcher.remote ? std::filesystem::path{name} : *found;
        return is_regular_file(options_.base / name) ? options_.base / name : std::filesystem::path{name};
    }

    static std::string without_dot(const std::string& path) {
        return path.substr(path.starts_with("./") ? 2 : 0);
    }

    /// The argument, with an absolute path for a file of the base folder that it names, as in "sim.py" or
    /// "--trace=traces/mcf". A plain word, such as "fast", is never taken for a file.
    std::string anchored(const std::string& argument,
                         std::vector<std::filesystem::path>& shared_files) const {
        const std::size_t start = argument.starts_with('-') ? argument.find('=') + 1 : 0;
        const std::string name = argument.substr(start);
        if (name.find_first_of("./") == std::string::npos || name.starts_with('/') ||
            own_files_.contains(normal(name)))
            return argument;
        const std::filesystem::path file = options_.base / without_dot(name);
        if (std::error_code no_path; !is_regular_file(file, no_path)) return argument;
        shared_files.push_back(file);
        return argument.substr(0, start) + file.string();
    }

    const Schema& schema_;
    const CommandOptions& options_;
    std::vector<TextTemplate> arguments_;
    std::vector<TextTemplate> variables_;  ///< Each as NAME=value.
    std::vector<File> files_;
    /// The files known to belong in the trial's folder.
    std::set<std::filesystem::path> own_files_{design_file, "stdout.log", "stderr.log"};
};

}  // namespace dsekit::detail
