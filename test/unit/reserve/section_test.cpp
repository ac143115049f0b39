// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/files.hpp"
#include "base/memory_size.hpp"
#include "policy/policy_store.hpp"
#include "scratch.hpp"
#include "test_site.hpp"

using namespace espalier;
using namespace espalier::testing;
using Names = std::vector<std::string>;
using When = ExclusiveRule::When;

namespace {

// These keys, from line 2 on.
std::string one_pool(const Names& keys) {
    std::string text = "pools:";
    for (const auto& key : keys) text += (&key == &keys.front() ? "\n  - " : "\n    ") + key;
    return text;
}

std::string example(const std::string& name) {
    return value_of(read_file(EXAMPLES "/" + name, max_policy_bytes)).value_or("missing");
}

}  // namespace

TEST_CASE("every key of a pool is read", "[pools]") {
    const auto text =
        one_pool({"name: Special", "Cores: 2", "memory: 2G", "partitions: [one, TWO]", "qos: High",
                  "accounts: Physics, chem", "users: [user1]", "gres: gpu", "nodes: n[0-15]",
                  "hwloc: a.xml", "on_request: true", "confine: no", "exclusive_jobs: yield"});
    auto read = value_of(parse_policy(text, "", {Names{"one", "two"}})).pools.at(0);
    CHECK(read.line_of("cores") == 3);
    read.lines.clear();
    CHECK(read == PoolSpec{"special",
                           2,
                           2048,
                           {"one", "two"},
                           {"high"},
                           {"physics", "chem"},
                           {"user1"},
                           {"gpu"},
                           "n[0-15]",
                           "a.xml",
                           true,
                           false,
                           true,
                           {}});
}

TEST_CASE("sections may be empty, and a single entry may lack its dash", "[pools]") {
    const TestSite site;
    CHECK(value_of(site.parse("pools:\nexclusive: []")) == Policy{});
    const auto policy = value_of(
        site.parse("pools:\n  name: p\n  cores: 1\n  qos: a\nexclusive:\n  partitions: one"));
    CHECK(policy.pools.size() == 1);
    CHECK(policy.exclusive == std::vector<ExclusiveRule>{{{"one"}, When::always}});
}

TEST_CASE("sizes are read as Slurm writes them", "[pools]") {
    const std::map<std::string, std::uint64_t> sizes{
        {"2048", 2048}, {"512M", 512},   {"2g", 2048}, {"2 GB", 2048},
        {"2GiB", 2048}, {"1T", 1 << 20}, {"1025K", 2}, {"0", 0}};
    for (const auto& [text, mb] : sizes) CHECK(value_of(parse_memory_mb(text)) == mb);
    for (const auto* text : {"", "G", "-1", "1.5G", "2,048", "2B", "2GG", "50%"}) {
        check_says(error_of(parse_memory_mb(text)), "is not a size");
    }
    for (const auto* text : {"1025T", "2147483648", "99999999999999999999K"}) {
        check_says(error_of(parse_memory_mb(text)), "more than 1024T");
    }
}

TEST_CASE("a mistake in a pool is reported with the line of the key at fault", "[pools]") {
    struct Row {
        std::string text;
        int line;
        std::string says;
    };
    const auto p = [](Names keys) {
        keys.insert(keys.begin(), {"name: p", "on_request: true"});
        return one_pool(keys);
    };
    const std::string second = "\n  - name: q\n    on_request: true\n    cores: ";
    TestSite site;
    site.partitions["empty"];
    site.partitions["two"] = {NodeId{1}};
    for (const auto& [text, line, says] : std::vector<Row>{
             {"pools: special", 1, "'- key: value'"},
             {one_pool({"cores: 1"}), 2, "has no name"},
             {one_pool({"name: a b"}), 2, "cannot name a pool"},
             {p({}), 2, "has no 'cores'"},
             {p({"core: 1"}), 4, "did you mean 'cores'"},
             {p({"cores: 0"}), 4, "not a number of cores"},
             {p({"cores: 0-3"}), 4, "not a number of cores"},
             {p({"cores: 1", "cores: 2"}), 5, "already set on line 4"},
             {p({"cores: 1"}) + "\n  - {name: P, cores: 1}", 5, "already defined on line 2"},
             {p({"cores: 1", "memory: 0"}), 5, "could never start"},
             {p({"cores: 1", "qos: []"}), 5, "empty list"},
             {p({"cores: 1", "qos:"}), 5, "is empty"},
             {p({"cores: 1", "qos: a b"}), 5, "not a list of names"},
             {p({"cores: 1", "qos: " + repeated("a,", 10'000) + "a"}), 5, "at most 10000"},
             {p({"cores: 1", "exclusive_jobs: yeild"}), 5, "did you mean 'yield'"},
             {"pools:" + repeated("\n- {}", 257), 1, "at most 256"},
             {p({"cores: 9"}), 4, "asks for 9 cores, but node n0 has 8 (one of 2 such nodes)"},
             {p({"cores: 8"}), 4, "leave no core for other jobs: node n0 has 8"},
             {p({"cores: 5"}) + second + "3", 7, "3 cores in it and 5 in pool p leave no core"},
             {p({"cores: 1", "memory: 8G"}), 5, "8192 MB of memory, but node n0 has 8000 MB"},
             {p({"cores: 1", "memory: 8000"}), 5, "leave no memory"},
             {p({"cores: 1", "memory: 7000"}) + second + "1", 8,
              "1000 MB in it and 7000 MB in pool p"},
             {p({"cores: 1", "partitions: [one, thre]"}), 5, "did you mean 'three'"},
             {p({"cores: 1", "partitions: empty"}), 5, "it has no nodes"},
             {p({"cores: 1", "partitions: two", "nodes: n0"}), 6,
              "none of its nodes is in partition two"},
             {p({"cores: 1", "nodes: n9"}), 5, "unknown node in n9"},
             {p({"cores: 1", "users: [user1, absent]"}), 5, "there is no user absent"},
             {p({"cores: 1", "gres: gpus"}), 5, "did you mean 'gpu'"},
             {p({"cores: 1", "gres: gpu:a100"}), 5, "no node has 'gpu:a100'"},
             {p({"cores: 1", "gres: gpu:2"}), 5, "with no count"},
             {p({"cores: 1", "gres: gpu:a100:2"}), 5, "with no count"},
             {p({"cores: 1", "cores_per_gpu: 2"}), 5, "both 'cores' and 'cores_per_gpu'"},
             {p({"cores: 1", "memory_per_gpu: 2G"}), 5, "goes with 'cores_per_gpu'"},
             {p({"cores_per_gpu: 1", "memory: 2G"}), 5, "write 'memory_per_gpu'"},
             {p({"cores_per_gpu: 1", "confine: true"}), 5, "cannot confine"},
             {p({"cores_per_gpu: 1", "gres: nic"}), 5, "only GPUs can own cores"},
             {p({"cores: 1", "lend: {max_time: soon}"}), 5, "'soon' is not a valid wait"},
             {p({"cores: 1", "lend: {partitions: [four]}"}), 5, "four"},
             {p({"cores: 1", "gres: GPU"}), 5, "no nodes, because none has gpu"},
             {"exclusive:\n- partitions: [on]", 2, "did you mean 'one'"},
             {"exclusive:\n- when: multinode", 2, "did you mean 'multi-node'"},
             {"exclusive:\n- {}", 2, "rule is empty"},
             {"exclusive:" + repeated("\n- {}", 257), 1, "at most 256"}}) {
        CAPTURE(says);
        const auto message = error_of(site.parse(text));
        check_says(message, "espalier.yaml:" + std::to_string(line) + ": ");
        check_says(message, says);
    }

    site.allocates_memory = false;
    check_says(error_of(site.parse(p({"cores: 1", "memory: 1G"}))),
               ":5: pool p: Slurm does not allocate memory");
    site.allocates_cores = false;
    check_says(error_of(site.parse(p({"cores: 1"}))),
               ":4: pool p: Slurm does not allocate single cores");
}

TEST_CASE("the saved copy outlives whatever its pools named", "[pools]") {
    const Scratch scratch;
    const auto text = one_pool({"name: p", "cores: 9", "partitions: gone", "nodes: gone",
                                "users: gone", "gres: gone", "hwloc: gone.xml"}) +
                      "\nexclusive: [{partitions: gone}]";
    scratch.write("file", text);
    scratch.write("copy", text);
    const auto loaded =
        value_of(load_policy(scratch.folder / "file", scratch.folder / "copy", TestSite().site()));
    CHECK(loaded.source == LoadedPolicy::Source::saved_copy);
    CHECK(loaded.policy.pools.size() == 1);
    CHECK(loaded.policy.exclusive.size() == 1);
}

TEST_CASE("the example of pools gives partition one a core on every node", "[pools]") {
    TestSite site;
    auto text = example("pools.yaml");
    const auto pools = value_of(site.parse(text)).pools;
    CHECK(pools.at(0).partitions == Names{"one"});
    const auto plan = site.plan(pools);
    CHECK(plan.division_by_node == Cores{0, 0});
    CHECK(plan.divisions.at(0).shares == std::vector<Share>{{0, {7}, 2048}});

    // What is commented out is valid too.
    for (auto at = text.find(" #"); at != text.npos; at = text.find(" #", at + 1)) {
        if (text[at + 2] != ' ') text.erase(at + 1, 1);
    }
    CHECK(value_of(parse_policy(text, "", {})).pools.size() == 3);
}

TEST_CASE("the example of exclusive nodes has a rule of each kind, and the stronger wins",
          "[pools]") {
    auto rules = value_of(parse_policy(example("exclusive-nodes.yaml"), "", {})).exclusive;
    CHECK(exclusive_when(rules, "mpi") == When::multi_node);
    CHECK_FALSE(exclusive_when(rules, "serial").has_value());
    rules.push_back({{}, When::multi_node});
    CHECK(exclusive_when(rules, "serial") == When::multi_node);
    CHECK(exclusive_when(rules, "benchmark") == When::always);
}
