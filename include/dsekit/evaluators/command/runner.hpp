#pragma once

#include <dsekit/evaluators/command/invocation.hpp>
#include <dsekit/evaluators/command/output_reader.hpp>
#include <dsekit/evaluators/launchers/detail/job_script.hpp>
#include <dsekit/io/design_json.hpp>

#include <atomic>
#include <cstring>

namespace dsekit::detail {

/// Evaluates points by a command. All that it knows of a trial is in the trial's folder, so a second call for
/// the same job, from any process, carries on where the first stopped.
class CommandRunner {
public:
    using Evaluated = Evaluation<json::value>;

    /// The schema must outlive it.
    CommandRunner(const Schema& schema, CommandOptions options)
        : schema_{schema},
          options_{checked(std::move(options))},
          invocation_{schema, options_},
          output_{options_} {}

    const Invocation& invocation() const { return invocation_; }

    void check() const {
        invocation_.check_program();
        for (const std::string& tool : options_.launcher.tools) {
            if (!find_program(tool))
                throw InputError{"the launcher needs the program '", tool, "', which was not found"};
        }
    }

    Evaluated evaluate(const Point& point, const Job& job) const {
        try {
            return job.folder.empty() ? evaluate_in_scratch(point, job)
                                      : evaluate_in(std::filesystem::absolute(job.folder), point, job);
        } catch (const std::system_error& error) {
            throw EvaluatorFault{error.what()};
        }
    }

private:
    static constexpr std::size_t most_losses = 5;
    static constexpr std::string_view launcher_file = ".launcher";

    static CommandOptions checked(CommandOptions options) {
        constexpr double ten_years = 3.2e8;
        if (options.timeout_s) require_between("timeout_s", *options.timeout_s, 0.001, ten_years);
        if (options.memory_mib) require_between("memory_mib", *options.memory_mib, 1, 0x1p40);
        require_between("retry_delay_s", options.retry_delay_s, 0, ten_years);
        if (options.memory_mib && !options.launcher.limits_memory)
            throw InputError{
                "memory_mib cannot be enforced through a prefix; give the limit to its scheduler"};
        options.base = weakly_canonical(absolute(options.base.empty() ? "." : options.base));
        return options;
    }

    /// With no run folder, files are kept only if the trial goes wrong.
    Evaluated evaluate_in_scratch(const Point& point, const Job& job) const {
        const auto parent =
            options_.launcher.remote ? options_.base : absolute(std::filesystem::temp_directory_path());
        const std::filesystem::path scratch = parent / ("dsekit-" + unique_digits());
        std::error_code ignored;
        try {
            Evaluated evaluation = evaluate_in(scratch / concat(job.trial), point, job);
            if (evaluation.status == Status::ok || evaluation.status == Status::infeasible) {
                remove_all(scratch, ignored);
            } else {
                evaluation.reason += concat(" (its files are in ", scratch.string(), ')');
            }
            return evaluation;
        } catch (const Cancelled&) {
            remove_all(scratch, ignored);
            throw;
        }
    }

    Evaluated evaluate_in(const std::filesystem::path& folder, const Point& point, const Job& job) const {
        const auto [launch, shared_files] = invocation_.prepare(point, job, folder);
        for (std::size_t losses = 0;;) {
            furnish(launch, point, job);
            const auto stamps = write_times(shared_files);
            const Ending ending = await_ending(launch, job.stop);
            if (ending.kind == Ending::Kind::lost && ++losses < most_losses) {
                set_aside(folder, "lost");
                pause_for(Seconds{losses == 1 ? 0 : options_.retry_delay_s}, job.stop);
                continue;
            }
            require_unwritten(shared_files, stamps, folder);
            Evaluated evaluation = judge(ending, launch);
            if (evaluation.status != Status::failed) return evaluation;
            require_fair_attempt(ending, launch);
            const bool may_pass =
                ending.kind == Ending::Kind::exited || ending.kind == Ending::Kind::signalled;
            if (!may_pass || earlier_attempts(folder, "failed") >= options_.retries) return evaluation;
            pause_for(Seconds{options_.retry_delay_s}, job.stop);
            set_aside(folder, "failed");
        }
    }

    /// Makes the folder ready for this design, unless it has been. The design is written last, to show that.
    void furnish(const Launch& launch, const Point& point, const Job& job) const {
        const std::string design = to_text(design_to_json(schema_, point)) + '\n';
        if (exists(launch.folder)) {
            if (contents_or_nothing(launch.folder / design_file) == design) return;
            stop_whatever_runs(launch);
            set_aside(launch.folder, "lost");
        }
        create_directories(launch.folder);
        invocation_.write_files(point, job, launch.folder);
        if (options_.launcher.remote) write_file(launch.folder / launcher_file, launcher_name());
        write_file(launch.folder / design_file, design);
    }

    std::string launcher_name() const { return listed(options_.launcher.tools); }

    /// The launcher may have been changed since the folder was made. Then a local program is still adopted,
    /// and a remote one is collected or stopped.
    Ending await_ending(const Launch& launch, const std::stop_token& stop) const {
        const bool was_remote = exists(launch.folder / launcher_file);
        const bool unchanged = was_remote
                                   ? contents_or_nothing(launch.folder / launcher_file) == launcher_name()
                                   : !options_.launcher.remote;
        if (unchanged) return options_.launcher.run(launch, stop);
        if (exists(status_file(launch))) return run_here(launch, stop);
        const JobScript script{launch, stop};
        if (const auto ending = script.ending(); ending && ending->succeeded()) return *ending;
        script.revoke();
        if (exists(launch.stdout_log())) pause_for(JobScript::check_interval + grace_before_kill, stop);
        return {Ending::Kind::lost, 0, "the launcher was changed"};
    }

    void stop_whatever_runs(const Launch& launch) const {
        std::stop_source stopped;
        stopped.request_stop();
        try {
            await_ending(launch, stopped.get_token());
        } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): it was asked for
        }
    }

    static std::filesystem::path attempt_folder(const std::filesystem::path& folder, std::string_view fate,
                                                std::size_t number) {
        return concat(folder.string(), '.', fate, '-', number);
    }

    static std::size_t earlier_attempts(const std::filesystem::path& folder, std::string_view fate) {
        std::size_t count = 0;
        while (exists(attempt_folder(folder, fate, count + 1))) ++count;
        return count;
    }

    /// Keeps an attempt's files, and leaves none for the next attempt to be misread by.
    static void set_aside(const std::filesystem::path& folder, std::string_view fate) {
        rename(folder, attempt_folder(folder, fate, earlier_attempts(folder, fate) + 1));
    }

    Evaluated judge(const Ending& ending, const Launch& launch) const {
        const auto explained = [&](const std::string& cause) {
            return (ending.cause.empty() ? cause : ending.cause) + how_log_ends(launch.stderr_log());
        };
        switch (ending.kind) {
            case Ending::Kind::timed_out:
                return Evaluated::timeout(
                    explained(concat("it reached the time limit of ", launch.timeout_s.value_or(0), " s")));
            case Ending::Kind::out_of_memory:
                return Evaluated::failed(explained(
                    concat("it went over the memory limit of ", launch.memory_mib.value_or(0), " MiB")));
            case Ending::Kind::signalled: {
                const char* name = ::strsignal(ending.code);  // NOLINT(concurrency-mt-unsafe): safe in glibc
                return Evaluated::failed(
                    explained(concat("it was ended by signal ", ending.code, " (", name, ')')));
            }
            case Ending::Kind::lost:
                return Evaluated::failed(concat("its job was lost ", most_losses, " times: ", explained("")));
            default: break;
        }
        if (!ending.succeeded()) {
            const bool silent = how_log_ends(launch.stderr_log()).empty();
            return Evaluated::failed(explained(concat("it exited with code ", ending.code)) +
                                     (silent ? how_log_ends(launch.stdout_log()) : ""));
        }
        try {
            return output_.read(launch);
        } catch (const InputError& error) {
            return Evaluated::failed(explained(error.what()));
        }
    }

    /// Throws EvaluatorFault for a failure that says nothing about the design.
    static void require_fair_attempt(const Ending& ending, const Launch& launch) {
        constexpr std::uintmax_t almost_none = 1 << 20;
        const auto disk = space(launch.folder);
        if (disk.capacity > 0 && disk.available < almost_none) {
            remove_all(launch.folder);  // renaming it may need space too
            throw EvaluatorFault{"the disk that holds " + launch.folder.string() + " is full"};
        }
        if (ending.kind == Ending::Kind::lost && !exists(launch.stdout_log()))
            throw EvaluatorFault{concat("the job in ", launch.folder.string(), " did not start in ",
                                        most_losses, " attempts: ", ending.cause)};
    }

    using WriteTimes = std::vector<std::filesystem::file_time_type>;

    static WriteTimes write_times(const std::vector<std::filesystem::path>& files) {
        WriteTimes times(files.size());
        std::error_code gone;
        std::ranges::transform(files, times.begin(),
                               [&](const auto& file) { return last_write_time(file, gone); });
        return times;
    }

    /// An output that was taken for an input, because an old copy lies in the base folder, would mix the
    /// results of parallel trials. Once one trial has left those files alone, a change is somebody's edit.
    void require_unwritten(const std::vector<std::filesystem::path>& files, const WriteTimes& before,
                           const std::filesystem::path& folder) const {
        const auto changed = std::ranges::mismatch(before, write_times(files)).in1;
        if (changed == before.end()) only_reads_ = true;
        if (only_reads_) return;
        set_aside(folder, "lost");
        const std::filesystem::path& file = files[static_cast<std::size_t>(changed - before.begin())];
        throw EvaluatorFault{concat(
            file.string(),
            " changed while the command ran, and all trials share it; if it is an output, name it {folder}/",
            file.filename().string())};
    }

    const Schema& schema_;
    CommandOptions options_;
    Invocation invocation_;
    OutputReader output_;
    mutable std::atomic<bool> only_reads_ = false;
};

}  // namespace dsekit::detail
