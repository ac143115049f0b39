// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/memory_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 12> signals{{{"HUP", SIGHUP},
                                                                    {"INT", SIGINT},
                                                                    {"QUIT", SIGQUIT},
                                                                    {"ABRT", SIGABRT},
                                                                    {"KILL", SIGKILL},
                                                                    {"USR1", SIGUSR1},
                                                                    {"USR2", SIGUSR2},
                                                                    {"ALRM", SIGALRM},
                                                                    {"TERM", SIGTERM},
                                                                    {"CONT", SIGCONT},
                                                                    {"URG", SIGURG},
                                                                    {"XCPU", SIGXCPU}}};

constexpr std::array<std::string_view, 4> unit_names{"node", "cpu", "gpu", "all"};

Result<int> parse_signal(std::string_view text) {
    if (const auto number = parse_digits<int>(text); number && *number > 0 && *number < NSIG) {
        return *number;
    }
    const auto word = lowercase(text);
    std::string names;
    for (const auto& [name, number] : signals) {
        if (word == lowercase(name) || word == "sig" + lowercase(name)) return number;
        names += fmt::format("{}, ", name);
    }
    return failure(fmt::format("unknown signal '{}'; use {}or a number from 1 to {}",
                               printable(text), names, NSIG - 1));
}

}  // namespace

Result<OnOom> parse_on_oom(std::string_view text) {
    const auto word = lowercase(text);
    for (const auto what : {OnOom::task, OnOom::step, OnOom::job}) {
        if (word == name_of(what)) return what;
    }
    return failure(fmt::format("unknown value '{}'; {}", printable(text),
                               suggest(word, {"task", "step", "job"})));
}

std::string_view format_on_oom(OnOom what) {
    return name_of(what);
}

Result<MemoryWarning> parse_memory_warning(std::string_view text) {
    if (lowercase(text) == "none") return MemoryWarning{};
    const auto colon = text.find(':');
    auto digits = text.substr(0, colon);
    if (digits.ends_with('%')) digits.remove_suffix(1);
    while (digits.ends_with(' ')) digits.remove_suffix(1);
    const auto percent = parse_digits<unsigned>(digits).value_or(0);
    if (percent < 1 || percent > 99) {
        return failure(
            fmt::format("'{}' is not a share of the memory limit; write a whole percentage from "
                        "1 to 99, such as 90%, or none",
                        printable(text.substr(0, colon))));
    }
    if (colon == text.npos) return MemoryWarning{percent};
    return parse_signal(text.substr(colon + 1)).map([&](int signal) {
        return MemoryWarning{percent, signal};
    });
}

std::string format_memory_warning(const MemoryWarning& warning) {
    if (warning.percent == 0) return "none";
    if (warning.signal == 0) return std::to_string(warning.percent);
    const auto* known = std::ranges::find_if(
        signals, [&](const auto& each) { return each.second == warning.signal; });
    return known != signals.end() ? fmt::format("{}:{}", warning.percent, known->first)
                                  : fmt::format("{}:{}", warning.percent, warning.signal);
}

Result<bool> parse_memory_report(std::string_view text) {
    const auto word = lowercase(text);
    if (word.empty() || word == "yes" || word == "no") return word != "no";
    return failure(fmt::format("unknown value '{}'; give no value, or yes or no", printable(text)));
}

MemoryWatch watch_for(const MemoryOptions& options, const MemoryRules& rules,
                      std::string_view partition) {
    const bool ruled = !rules.partitions || std::ranges::count(*rules.partitions, partition) > 0;
    const auto site = ruled ? rules.defaults : MemoryWatch{};
    return {options.on_oom.value_or(site.on_oom), options.warning.value_or(site.warning),
            options.report, site.clean_shm};
}

Result<void> check_memory_site(const MemorySite& site) {
    std::string missing;
    for (const auto& [present, setting] :
         {std::pair{site.proctrack_cgroup, "ProctrackType=proctrack/cgroup in slurm.conf"},
          {site.task_cgroup, "task/cgroup in TaskPlugin in slurm.conf"},
          {site.contains_jobs, "PrologFlags=contain in slurm.conf"},
          {site.constrains_ram, "ConstrainRAMSpace=yes in cgroup.conf"}}) {
        if (!present) missing += fmt::format("{}{}", missing.empty() ? "" : ", ", setting);
    }
    if (missing.empty()) return {};
    return failure("this cluster does not hold jobs to their memory: it lacks " + missing);
}

std::string encode_watch(const MemoryWatch& watch) {
    return fmt::format("{},{}{}{}", name_of(watch.on_oom), format_memory_warning(watch.warning),
                       watch.report ? ",report" : "", watch.clean_shm ? ",clean_shm" : "");
}

std::optional<MemoryWatch> decode_watch(std::string_view text) {
    const auto words = split(text, ',');
    if (words.size() < 2) return std::nullopt;
    const auto on_oom = parse_on_oom(words[0]);
    const auto warning = parse_memory_warning(words[1]);
    if (!on_oom || !warning) return std::nullopt;
    return MemoryWatch{*on_oom, *warning, std::ranges::count(words, "report") > 0,
                       std::ranges::count(words, "clean_shm") > 0};
}

std::string encode_run(const MemoryRun& run) {
    return fmt::format("{},{},{},{},{:d}", run.restarts,
                       unit_names.at(static_cast<std::size_t>(run.unit)), run.unit_mb, run.most_mb,
                       run.several_tasks);
}

std::optional<MemoryRun> decode_run(std::string_view text) {
    const auto words = split(text, ',');
    if (words.size() < 5) return std::nullopt;
    const auto restarts = parse_digits<std::uint32_t>(words[0]);
    const auto* unit = std::ranges::find(unit_names, words[1]);
    const auto unit_mb = parse_digits<std::uint64_t>(words[2]);
    const auto most_mb = parse_digits<std::uint64_t>(words[3]);
    if (!restarts || !unit_mb || !most_mb) return std::nullopt;
    return MemoryRun{.restarts = *restarts,
                     .unit = unit == unit_names.end()
                                 ? MemoryRun::Unit::node
                                 : static_cast<MemoryRun::Unit>(unit - unit_names.begin()),
                     .unit_mb = *unit_mb,
                     .most_mb = *most_mb,
                     .several_tasks = words[4] == "1"};
}

}  // namespace espalier
