// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/containment.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "job/memory_options.hpp"
#include "programs/espalier/input.hpp"

namespace espalier::cli {
namespace {

namespace fs = std::filesystem;

struct PamUse {
    std::optional<FileLine> adopt;
    std::optional<FileLine> systemd;
};

std::vector<std::string> words_of(std::string_view line) {
    std::vector<std::string> words;
    for (line = trimmed(line.substr(0, line.find('#'))); !line.empty();) {
        words.emplace_back(line.substr(0, line.find_first_of(blanks)));
        line = trimmed(line.substr(words.back().size()));
    }
    return words;
}

// In the stack of sshd, with all that it includes.
PamUse read_pam(const fs::path& folder) {
    PamUse use;
    std::vector<std::string> files{folder / "sshd"};
    for (std::size_t at = 0; at < std::min(files.size(), max_included_files); ++at) {
        FileLine where{.file = files[at], .line = 0};
        const auto text = read_input(where.file).value_or("");
        for (std::string_view rest = text; !rest.empty();) {
            const auto words = words_of(take_line(rest));
            ++where.line;
            for (std::size_t word = 0; word < words.size(); ++word) {
                const auto name = fs::path(lowercase(words[word])).filename().native();
                if (name == "pam_slurm_adopt.so") use.adopt = where;
                if (name == "pam_systemd.so") use.systemd = where;
                const bool includes = name.ends_with("include") || name == "substack";
                if (!includes || word + 1 == words.size()) continue;
                const auto file = (folder / words[word + 1]).native();
                if (std::ranges::count(files, file) == 0) files.push_back(file);
            }
        }
    }
    return use;
}

}  // namespace

Containment check_containment(const ConfFile& conf) {
    std::error_code missing;
    const auto path = conf.beside("cgroup.conf");
    const auto cgroup =
        fs::exists(path, missing) ? read_conf_file(path, reader_support()) : ConfFile{.path = path};
    const auto ram = lowercase(cgroup["ConstrainRAMSpace"].text);
    Containment result{
        .memory = {.proctrack_cgroup =
                       conf.lists("ProctrackType", "cgroup") || conf["ProctrackType"].text.empty(),
                   .task_cgroup = conf.lists("TaskPlugin", "cgroup"),
                   .constrains_ram = ram == "yes" || ram == "true" || ram == "up" || ram == "1",
                   .contains_jobs =
                       conf.lists("PrologFlags", "contain") || conf.lists("PrologFlags", "x11")},
        .needed = {},
        .findings = {}};
    const auto need = [&](const ConfFile& file, const char* key, const std::string& value) {
        result.needed.push_back(needed_line(file, key, value));
    };
    if (!result.memory.proctrack_cgroup) need(conf, "ProctrackType", "proctrack/cgroup");
    if (!result.memory.task_cgroup)
        need(conf, "TaskPlugin", edited_list(conf["TaskPlugin"].text, {"none"}, "task/cgroup"));
    // slurmctld takes neither NoHold beside contain, nor OverMemoryKill beside a cgroup's limit.
    if (!result.memory.contains_jobs)
        need(conf, "PrologFlags", edited_list(conf["PrologFlags"].text, {"nohold"}, "contain"));
    if (conf.lists("JobAcctGatherParams", "overmemorykill")) {
        const auto rest = edited_list(conf["JobAcctGatherParams"].text, {"overmemorykill"}, "");
        need(conf, "JobAcctGatherParams", rest.empty() ? "\"\"" : rest);
    }
    if (!result.memory.constrains_ram) need(cgroup, "ConstrainRAMSpace", "yes");
    if (const auto able = check_memory_site(result.memory); !able) {
        result.findings.note(conf["ProctrackType"].where,
                             able.error().message + "; add that if you want the memory options");
    }
    return result;
}

Findings check_pam(const fs::path& folder, const MemorySite& memory) {
    Findings findings;
    const auto use = read_pam(folder);
    if (!use.adopt) return findings;
    if (use.systemd) {
        findings.error(*use.systemd,
                       fmt::format("pam_systemd takes logins out of the job that pam_slurm_adopt "
                                   "({}:{}) put them in; on compute nodes, comment this line out",
                                   use.adopt->file, use.adopt->line));
    }
    if (!memory.contains_jobs) {
        findings.error(*use.adopt,
                       "pam_slurm_adopt has no step to adopt logins into; add "
                       "PrologFlags=contain to slurm.conf");
    }
    return findings;
}

}  // namespace espalier::cli
