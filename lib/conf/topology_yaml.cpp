// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/topology_yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/text.hpp"

namespace espalier {
namespace {

const Names kinds{"tree", "flat", "block", "ring", "torus3d"};

class Reader {
public:
    Reader(std::string path, ReaderSupport support)
        : path_(std::move(path)), support_(std::move(support)) {
        support_.switches_may_be_empty = true;  // in each Slurm that reads such a file
        support_.needs_a_switch = true;
    }

    TopologyYaml read(const std::string& text) && {
        try {
            read_list(YAML::Load(text));
        } catch (const YAML::Exception& error) {
            file_.findings.error({.file = path_, .line = std::max(error.mark.line + 1, 1)},
                                 fmt::format("this is not YAML ({}); check the indentation, and "
                                             "quote values that start with '[' or have ': '",
                                             excerpt(error.msg, 100)));
        }
        return std::move(file_);
    }

private:
    FileLine line_of(const YAML::Node& node) const {
        return {.file = path_, .line = std::max(node.Mark().line + 1, 1)};
    }

    void error(const YAML::Node& node, std::string message) {
        file_.findings.error(line_of(node), std::move(message));
    }

    // Slurm passes over the keys that it does not know.
    void check_keys(const YAML::Node& map, const Names& known) {
        for (const auto& entry : map) {
            const auto& key = entry.first.Scalar();
            if (std::ranges::count(known, key) > 0) continue;
            file_.findings.warn(line_of(entry.first),
                                fmt::format("Slurm ignores the key '{}'; {}", excerpt(key),
                                            support_.suggest(key, known)));
        }
    }

    std::optional<std::string> text_of(const YAML::Node& map, const char* key) {
        const auto value = map[key];
        if (!value || value.IsNull()) return std::nullopt;
        if (value.IsScalar()) return value.Scalar();
        error(value,
              fmt::format("'{0}' takes one text, not a list; write it like {0}: a[1-2],b", key));
        return std::nullopt;
    }

    void read_list(const YAML::Node& list) {
        if (!list.IsSequence() || list.size() == 0) {
            return error(list,
                         "the file is no list of topologies; start each with '- topology: NAME'");
        }
        std::optional<std::size_t> by_default;
        for (const auto& entry : list) {
            if (!add_topology(entry) || by_default) continue;
            if (const auto mark = entry["cluster_default"]; mark && mark.as<bool>(false))
                by_default = file_.topologies.size() - 1;
        }
        const auto first = file_.topologies.begin();
        if (!by_default) return;
        const auto chosen = first + static_cast<std::ptrdiff_t>(*by_default);
        std::rotate(first, chosen, chosen + 1);
    }

    bool add_topology(const YAML::Node& entry) {
        const auto name = entry.IsMap() ? text_of(entry, "topology") : std::nullopt;
        if (!name) {
            error(entry, "this topology has no name; start it with '- topology: NAME'");
            return false;
        }
        auto keys = kinds;
        keys.insert(keys.end(), {"topology", "cluster_default"});
        check_keys(entry, keys);
        Names given;
        std::ranges::copy_if(kinds, std::back_inserter(given), [&](const std::string& kind) {
            return entry[kind] && !entry[kind].IsNull() && entry[kind].as<bool>(true);
        });
        if (given.size() != 1) {
            error(entry, fmt::format("topology {} must be of one kind; give it just one of 'tree', "
                                     "'block' and 'flat: true'",
                                     excerpt(*name)));
            return false;
        }
        NamedTopology topology{.name = *name, .kind = given[0], .where = line_of(entry)};
        if (topology.kind == "tree") topology.tree = read_tree(entry["tree"]);
        file_.findings.append(topology.tree.findings);
        file_.topologies.push_back(std::move(topology));
        return true;
    }

    TopologyFile read_tree(const YAML::Node& tree) {
        const auto switches = tree.IsMap() ? tree["switches"] : YAML::Node();
        if (!switches || !switches.IsSequence() || switches.size() == 0) {
            error(tree, "this tree has no switch; list them under 'switches:'");
            return {};
        }
        // Counted over the file, since an alias repeats a list at no cost in bytes.
        if ((switch_count_ += switches.size()) > max_switches) {
            error(tree, fmt::format("the file lists more than {} switches, which is the limit; "
                                    "check that it is the right one",
                                    max_switches));
            return {};
        }
        std::vector<ConfLine> lines;
        for (const auto& entry : switches) {
            if (auto line = as_line(entry)) lines.push_back(std::move(*line));
        }
        if (lines.empty() || !names_are_within_limit(tree, lines)) return {};
        return tree_of_lines(lines, support_);
    }

    // Likewise over the file, and before any list is expanded.
    bool names_are_within_limit(const YAML::Node& tree, std::span<const ConfLine> lines) {
        if (name_count_ > max_listed_names) return false;
        for (const auto& line : lines) {
            for (const auto& list : std::span(line.settings).subspan(1))
                name_count_ += support_.count(list.value);
        }
        if (name_count_ <= max_listed_names) return true;
        error(tree, fmt::format("the file lists more than {} names, which is the limit; check the "
                                "ranges",
                                max_listed_names));
        return false;
    }

    // The line of a topology.conf that says the same.
    std::optional<ConfLine> as_line(const YAML::Node& entry) {
        const auto name = entry.IsMap() ? text_of(entry, "switch") : std::nullopt;
        if (!name) {
            error(entry, "this switch has no name; start it with '- switch: NAME'");
            return std::nullopt;
        }
        check_keys(entry, {"switch", "nodes", "children"});
        ConfLine line{.where = line_of(entry), .settings = {{.key = "SwitchName", .value = *name}}};
        if (const auto nodes = text_of(entry, "nodes"))
            line.settings.push_back({.key = "Nodes", .value = *nodes});
        if (const auto children = text_of(entry, "children"))
            line.settings.push_back({.key = "Switches", .value = *children});
        return line;
    }

    std::string path_;
    ReaderSupport support_;
    TopologyYaml file_;
    std::size_t switch_count_ = 0;
    std::uint64_t name_count_ = 0;
};

// In YAML a bare carriage return ends a line, but yaml-cpp does not know that.
std::string with_line_feeds(std::string text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
    }
    return text;
}

// The number of the first line that has one outside a comment.
std::optional<int> line_with_no_break_space(std::string_view text) {
    for (int number = 1; !text.empty(); ++number) {
        const auto line = take_line(text);
        if (line.find(no_break_space) < line.find('#')) return number;
    }
    return std::nullopt;
}

}  // namespace

bool looks_like_yaml(std::string_view text) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
        const auto line = trimmed(text.substr(0, end));
        text.remove_prefix(end);
        if (line.empty() || line.starts_with('#')) continue;
        return line.starts_with('-') || line.starts_with("%YAML") || line.starts_with("[{") ||
               line == "[";
    }
    return false;
}

TopologyYaml read_topology_yaml(const std::string& path, const ReaderSupport& support) {
    const auto refuse = [&](int line, std::string message) {
        TopologyYaml nothing;
        nothing.findings.error({.file = path, .line = line}, std::move(message));
        return nothing;
    };
    const auto text = support.read_file(path);
    if (!text) return refuse(0, text.error());
    if (text->size() > max_topology_yaml_bytes) {
        return refuse(1, fmt::format("it is larger than {} MiB, which is the limit; check that it "
                                     "is the right file",
                                     max_topology_yaml_bytes >> 20));
    }
    if (text->find('\0') != text->npos)
        return refuse(1, "the file is binary or in UTF-16; save it as UTF-8");
    const auto plain = with_line_feeds(*text);
    if (const auto line = line_with_no_break_space(plain)) {
        return refuse(*line,
                      "the line has a no-break space, which YAML takes for a letter; replace it "
                      "with a plain blank");
    }
    return Reader(path, support).read(plain);
}

}  // namespace espalier
