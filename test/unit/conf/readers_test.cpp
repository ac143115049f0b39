// SPDX-License-Identifier: GPL-2.0-or-later
#include "checks.hpp"
#include "conf/conf_file.hpp"
#include "conf/topology_yaml.hpp"
#include "files.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

ConfFile slurm_conf(const std::string& text) {
    return read_slurm_conf("slurm.conf", files({{"slurm.conf", text}}));
}

TopologyYaml yaml(const std::string& text) {
    return read_topology_yaml("t.yaml", files({{"t.yaml", text}}));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

// As in "main tree A(n1,n2) T(A)".
std::string outline(const TopologyYaml& file) {
    std::string text;
    for (const auto& [name, kind, where, tree] : file.topologies) {
        text += fmt::format("{}{} {}", text.empty() ? "" : "; ", name, kind);
        for (const auto& each : tree.switches) {
            Names below;
            for (const auto node : each.nodes) below.push_back(tree.nodes[index_of(node)]);
            for (const auto child : each.children) below.push_back(tree.switches[child].name);
            text += fmt::format(" {}({})", each.name, fmt::join(below, ","));
        }
    }
    return text;
}

constexpr auto two_topologies = R"(---
- topology: plain
  flat: true
- topology: main
  cluster_default: true
  tree:
    switches:
      - switch: A
        nodes: n1,n2
      - switch: T  # the top
        children: A
)";

}  // namespace

TEST_CASE("a key has the value of its last line, in whichever file that is", "[conf]") {
    const auto conf = read_slurm_conf(
        "etc/slurm.conf",
        files({{"etc/slurm.conf", "ClusterName=Big\nKillWait=1\nInclude %c.conf\nNodeName=n1,n2\n"},
               {"etc/big.conf", "# more\nkillwait = \"2\"\nTaskPlugin=task/Affinity,cgroup\n"}}));
    CHECK(text_of(conf.findings).empty());
    CHECK(conf["KillWait"].text == "2");
    CHECK(conf["KillWait"].where == FileLine{.file = "etc/big.conf", .line = 2});
    CHECK(conf["MinJobAge"].where == FileLine{.file = "etc/slurm.conf", .line = 1});
    CHECK(conf.lists("TaskPlugin", "affinity"));
    CHECK(conf.lists("TaskPlugin", "cgroup"));
    CHECK_FALSE(conf.lists("TaskPlugin", "task"));
    CHECK(conf.node_lines.at("n2").line == 4);
}

TEST_CASE("a slurm.conf that is saved wrongly gets the cause", "[conf]") {
    const std::map<std::string, std::string> causes{
        {"", "1: error: the file has no settings"},
        {"# to come\n", "1: error: the file has no settings"},
        {"\xef\xbb\xbfKillWait=1\n", "1: error: the file starts with a byte order mark"},
        {"KillWait=1\rMinJobAge=2\r", "1: error: lines end in a bare carriage return"},
        {"\nNodeName=n1\xc2\xa0Weight=1\n", "has a no-break space"},
        {"\n\xc2\xa0KillWait=1\n", "replace the no-break space"},
        {"\nInclude other.conf\n", "2: error: Include other.conf: cannot read it"}};
    for (const auto& [text, cause] : causes) check_says(text_of(slurm_conf(text).findings), cause);
}

TEST_CASE("Slurm's parser is not given a file that it might never finish", "[conf]") {
    CHECK(slurm_conf("NodeName=*1000000\nInclude missing.conf\n").is_safe_to_parse());
    for (const auto* text : {"Include slurm.conf\n", "NodeName=*600000\nNodeName=*600000\n",
                             "PartitionName=p Nodes=*1000001\n", "DownNodes=*1000001\n"}) {
        CAPTURE(text);
        CHECK_FALSE(slurm_conf(text).is_safe_to_parse());
        CHECK(slurm_conf(text).findings.errors() == 1);
    }
}

TEST_CASE("a portable copy keeps each value, and names nothing of this host", "[conf]") {
    const auto conf = slurm_conf(
        "SlurmUser=slurm\nSlurmctldHost=head\nPluginDir=/gone\nKillWait=1\n"
        "DownNodes=n1 \\\n Reason=\"fan \\#2\" State=\"\" # since May\n");
    const auto copy = portable_text(conf, "/my plugins",
                                    [](const ConfLine& line) { return line.where.line == 4; });
    CHECK(copy ==
          "ClusterName=any\nSlurmctldHost=any\nPluginDir=\"/my plugins\"\n"
          "DownNodes=n1 Reason=\"fan \\#2\" State=\"\" \n");
}

TEST_CASE("a topology.conf with no switch is a warning where Slurm starts with it", "[conf]") {
    auto support = files({{"t.conf", "# to come\n"}});
    check_says(text_of(read_topology_conf("t.conf", support).findings),
               "t.conf:1: warning: the file defines no switch");
    support.needs_a_switch = true;
    check_says(text_of(read_topology_conf("t.conf", support).findings),
               "t.conf:1: error: the file defines no switch");
}

TEST_CASE("a topology.yaml gives the default topology first, however it is saved", "[conf]") {
    const std::string clean = two_topologies;
    for (const auto& text :
         {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), "\xef\xbb\xbf" + clean,
          "# our\xc2\xa0switches\r\r" + clean, replaced(clean, "n1,n2", "\"n1,n2\"")}) {
        CAPTURE(text);
        CHECK(looks_like_yaml(text));
        CHECK(text_of(yaml(text).findings).empty());
        CHECK(outline(yaml(text)) == "main tree A(n1,n2) T(A); plain flat");
    }
    CHECK_FALSE(looks_like_yaml("# - topology: main\nSwitchName=A Nodes=n1\n"));
    CHECK_FALSE(looks_like_yaml(""));
}

TEST_CASE("a mistake in a topology.yaml is found on its line", "[conf]") {
    const std::vector<std::array<const char*, 3>> rows{
        {"children: A", "children: B", "10: error: T lists B, which is not defined"},
        {"switch: T", "switch: A", "10: error: switch A is defined twice, first at t.yaml:8"},
        {"children: A", "children: T", "10: error: the switches form a cycle"},
        {"n1,n2", "[n1, n2]", "9: error: 'nodes' takes one text"},
        {"children", "childs", "11: warning: Slurm ignores the key 'childs'"},
        {"switch: T", "name: T", "10: error: this switch has no name"},
        {"topology: plain", "name: plain", "2: error: this topology has no name"},
        {"flat: true", "flat: false", "2: error: topology plain must be of one kind"},
        {"    switches:", "    switchs:", "7: error: this tree has no switch"},
        {"  tree:", " tree:", "6: error: this is not YAML"},
        {"nodes: n1", "nodes:\xc2\xa0n1", "9: error: the line has a no-break space"},
        {"n1,n2", "'*4000001'", "7: error: the file lists more than 4000000 names"}};
    for (const auto& [from, to, finding] : rows)
        check_says(text_of(yaml(replaced(two_topologies, from, to)).findings), finding);
    for (const auto* text : {"", "# to come\n", "topology: main\n"})
        check_says(text_of(yaml(text).findings), "1: error: the file is no list of topologies");
}

TEST_CASE("aliases do not take a topology.yaml past its limits", "[conf]") {
    const auto file =
        yaml("- &a {topology: t, tree: {switches: [{switch: s, nodes: '*900000'}]}}\n" +
             repeated("- *a\n", 50));
    CHECK(file.findings.errors() == 1);
    check_says(text_of(file.findings), "more than 4000000 names");
}

TEST_CASE("a list of choices is cut short only by two or more", "[conf]") {
    for (Names choices{"first"}; choices.size() < 40; choices.emplace_back("other")) {
        CHECK(list_choices(choices).find("one of 1 more") == std::string::npos);
    }
    check_says(list_choices(Names(100, "a")), " more");
}
