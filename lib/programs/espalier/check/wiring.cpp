// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/wiring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>
#include <algorithm>

#include "base/text.hpp"
#include "conf/conf_lines.hpp"
#include "programs/espalier/check/plugin_files.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/version.hpp"
#include "slurm/client/api.h"
#include "slurm/client/files.h"

namespace espalier::cli {
namespace {

namespace fs = std::filesystem;

struct StackEntry {
    FileLine where;
    std::string kind;  // required or optional
    fs::path file;
};

std::vector<std::string> matching_files(const fs::path& pattern) {
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return files;
}

std::string take_word(std::string_view& line) {
    line = trimmed(line);
    const auto word = line.substr(0, line.find_first_of(blanks));
    line.remove_prefix(word.size());
    return std::string(word);
}

// The lines of plugstack.conf, and of the files that it includes, that name Espalier.
std::vector<StackEntry> read_plugstack(const fs::path& top, Findings& findings) {
    std::vector<StackEntry> entries;
    std::vector<std::string> files = matching_files(top);
    for (std::size_t at = 0; at < std::min(files.size(), max_included_files); ++at) {
        const auto file = files[at];
        const auto text = read_conf_text(file, reader_support(), findings);
        if (!text) {
            findings.add(text.error());
            continue;
        }
        FileLine where{.file = file, .line = 0};
        for (std::string_view rest = *text; !rest.empty();) {
            auto line = take_line(rest);
            line = line.substr(0, line.find('#'));
            ++where.line;
            const auto kind = take_word(line);
            const fs::path path = take_word(line);
            if (path.filename() == "spank_espalier.so")
                entries.push_back({.where = where, .kind = kind, .file = path});
            if (kind != "include") continue;
            for (auto& each : matching_files(fs::path(file).parent_path() / path)) {
                if (std::ranges::count(files, each) == 0) files.push_back(std::move(each));
            }
        }
    }
    return entries;
}

class WiringCheck {
public:
    explicit WiringCheck(const ConfFile& conf) : conf_(conf) {}

    Wiring run(std::optional<std::uint32_t> upgrade) && {
        check_plugin_dir();
        slurm_version_ = upgrade ? upgrade : plugin_version(stock_ / "select_cons_tres.so");
        check_versions();
        check_select();
        check_topology_plugin();
        check_job_submit();
        check_plugstack();
        return std::move(wiring_);
    }

private:
    void need(const char* key, const std::string& value, const std::string& cause) {
        auto needed = needed_line(conf_, key, value);
        wiring_.findings.error(conf_[key].where, fmt::format("{}; write {}", cause, needed.line));
        wiring_.needed.push_back(std::move(needed));
    }

    void check_plugin_dir() {
        const auto now = conf_["PluginDir"];
        std::vector<std::string> others;
        std::string cause;
        for (const auto entry : split(now.text, ':')) {
            const fs::path folder(entry);
            std::error_code missing;
            if (entry.empty()) continue;
            if (!fs::is_directory(folder, missing)) {
                cause = fmt::format(
                    "PluginDir lists {}, which is no folder, so every Slurm program fails", entry);
            } else if (!holds_espalier(folder)) {
                others.emplace_back(entry);
                if (stock_.empty() && fs::exists(folder / "select_cons_tres.so", missing))
                    stock_ = folder;
            } else if (ours_.empty()) {
                ours_ = folder;
                if (!stock_.empty())
                    cause = "Espalier's folder must come first in PluginDir, before Slurm's own";
            }
        }
        if (ours_.empty()) {
            ours_ = own_plugin_folder();
            if (cause.empty()) cause = "PluginDir lacks Espalier's folder, which must come first";
        }
        if (stock_.empty()) {
            stock_ = stock_plugin_folder().value_or("SLURMS_OWN_PLUGIN_FOLDER");
            others.push_back(stock_);
            if (cause.empty())
                cause = "PluginDir lacks Slurm's own folder, to which Espalier forwards";
        }
        if (cause.empty()) return;
        need("PluginDir", fmt::format("{}:{}", ours_.native(), fmt::join(others, ":")), cause);
    }

    // False after a finding. Slurm compares only the bits of `significant`.
    bool check_version(const fs::path& file, const FileLine& where, std::uint32_t significant) {
        const auto built = plugin_version(file);
        if (built && ((*built ^ slurm_version_.value_or(*built)) & significant) == 0) return true;
        wiring_.findings.error(
            where, !built
                       ? fmt::format("{} is missing or damaged; reinstall Espalier", file.native())
                       : fmt::format("{} was built for Slurm {}, and Slurm {} will not load it; "
                                     "rebuild Espalier for that version and reinstall it",
                                     file.native(), slurm_version_text(*built),
                                     slurm_version_text(slurm_version_.value_or(0))));
        return false;
    }

    void check_versions() {
        std::vector files{"select_cons_tres.so", "job_submit_espalier.so"};
        if (const auto* plain = esp_plain_topology_shadow())
            files.insert(files.end(), {"topology_tree.so", plain});
        for (const auto* name : files) {
            if (!check_version(ours_ / name, conf_["PluginDir"].where, UINT32_MAX)) return;
        }
    }

    void check_select() {
        const bool by_default = ESP_CONS_TRES_BY_DEFAULT && conf_["SelectType"].text.empty();
        if (!by_default && !conf_.lists("SelectType", "cons_tres")) {
            need("SelectType", "select/cons_tres", "Espalier works only with select/cons_tres");
        }
        check_units();
    }

    // select/linear takes no unit of CPUs, and cons_tres does not start without one. For a
    // cons_tres that is there already, Slurm's own rules give the error.
    void check_units() {
        const auto now = conf_["SelectTypeParameters"].text;
        const auto has = [&](const std::string& item) {
            return conf_.lists("SelectTypeParameters", item);
        };
        const auto has_unit = [&](const std::string& unit) {
            return has(unit) || has(unit + "_memory");
        };
        if (now.empty() || std::ranges::any_of(Names{"cr_cpu", "cr_core", "cr_socket"}, has_unit))
            return;
        wiring_.needed.push_back(needed_line(
            conf_, "SelectTypeParameters",
            edited_list(now, {"cr_memory"}, has("cr_memory") ? "CR_Core_Memory" : "CR_Core")));
    }

    void check_topology_plugin() {
        if (topology_yaml_in(conf_.path.parent_path()) || conf_.lists("TopologyPlugin", "tree"))
            return;
        const auto now = conf_["TopologyPlugin"];
        wiring_.findings.note(
            now.where,
            "without a switch tree there is no placement, but all else works; for "
            "it, write a topology.conf and TopologyPlugin=topology/tree");
        // A file that is unused so far may be one that the controller would not start with.
        const auto tree = read_topology_conf(conf_.beside("topology.conf"), reader_support());
        if (now.text.empty() && !tree.switches.empty() && tree.findings.errors() == 0)
            wiring_.needed.push_back(needed_line(conf_, "TopologyPlugin", "topology/tree"));
    }

    void check_job_submit() {
        const auto now = conf_["JobSubmitPlugins"];
        const auto is_ours = [](std::string_view name) {
            return split(name, '/').back() == "espalier";
        };
        const auto plugins = split(now.text, ',');
        if (is_ours(plugins.back())) return;
        const bool listed = std::ranges::any_of(plugins, is_ours);
        need("JobSubmitPlugins", edited_list(now.text, {"espalier"}, "espalier"),
             listed ? "espalier must come last in JobSubmitPlugins, to see what the others change"
                    : "JobSubmitPlugins lacks espalier, so its job options would be ignored");
    }

    void check_plugstack() {
        const auto named = conf_["PlugStackConfig"].text;
        const auto path = conf_.beside(named.empty() ? "plugstack.conf" : named.c_str());
        const auto entries = read_plugstack(path, wiring_.findings);
        const auto line = "required " + (ours_ / "spank_espalier.so").native();
        if (entries.empty()) {
            wiring_.findings.error({.file = path, .line = 1},
                                   "spank_espalier.so is not listed, so sbatch lacks "
                                   "Espalier's options; add the line: " +
                                       line);
            wiring_.needed.push_back({.file = path, .line = line});
            return;
        }
        const auto& entry = entries.front();
        if (entry.kind != "required" && entry.kind != "optional") {
            wiring_.findings.error(entry.where, fmt::format("the line starts with '{}'; write: {}",
                                                            excerpt(entry.kind), line));
        }
        if (entries.size() > 1) {
            wiring_.findings.error(entries[1].where,
                                   "spank_espalier.so is listed twice; remove this line");
        }
        constexpr std::uint32_t major_and_minor = 0xffff00;
        check_version(ours_ / entry.file, entry.where, major_and_minor);
    }

    const ConfFile& conf_;
    fs::path ours_;
    fs::path stock_;
    std::optional<std::uint32_t> slurm_version_;
    Wiring wiring_;
};

}  // namespace

NeededLine needed_line(const ConfFile& file, const char* key, const std::string& value) {
    const auto now = file[key];
    return {.file = now.where.file,
            .line = fmt::format("{}={}", key, value),
            .replaces = !now.text.empty()};
}

std::string edited_list(std::string_view list, const Names& removed, std::string_view added) {
    auto items = split(list, ',');
    std::erase_if(items, [&](std::string_view item) {
        return item.empty() || std::ranges::count(removed, lowercase(split(item, '/').back())) > 0;
    });
    if (!added.empty()) items.push_back(added);
    return fmt::format("{}", fmt::join(items, ","));
}

Wiring check_wiring(const ConfFile& conf, std::optional<std::uint32_t> slurm_version) {
    return WiringCheck(conf).run(slurm_version);
}

}  // namespace espalier::cli
