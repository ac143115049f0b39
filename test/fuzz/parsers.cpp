// SPDX-License-Identifier: GPL-2.0-or-later
// libFuzzer's entry into the parser that $ESPALIER_FUZZ names.

#include <cstdlib>
#include <map>

#include "base/suggest.hpp"
#include "conf/history/reader.hpp"
#include "conf/ibnetdiscover.hpp"
#include "conf/import.hpp"
#include "conf/parser_findings.hpp"
#include "conf/topology_conf.hpp"
#include "conf/topology_yaml.hpp"
#include "job/options_text.hpp"
#include "job/record.hpp"
#include "policy/policy.hpp"
#include "programs/espalier/hostlist.hpp"
#include "reserve/among.hpp"

using namespace espalier;

namespace {

void require(bool holds) {
    if (!holds) std::abort();
}

// Users' text must reach logs and terminals as one printable line.
template <typename T>
void check_message(const Result<T>& result) {
    if (result) return;
    for (const unsigned char c : result.error().message) require(c >= ' ' && c != 0x7f);
}

// Every file has this text, so an Include is one of itself.
ReaderSupport files_of(std::string_view text) {
    return {.read_file = [=](const std::string&) { return std::string(text); },
            .expand = [](std::string_view list) -> tl::expected<Names, std::string> {
                auto names = cli::expand_hostlist(list);
                if (!names) return tl::unexpected(names.error().message);
                return std::move(*names);
            },
            .compress = cli::compress_hostlist,
            .suggest = suggest,
            .count = cli::count_in_hostlist};
}

const Inventory& small_cluster() {
    static const auto inventory = [] {
        Inventory made;
        for (std::uint32_t node = 0; node < 4; ++node) {
            made.nodes.push_back({"n" + std::to_string(node), 2, 2 + node, 1 + node % 2, 8000, {}});
            made.partitions[node == 0 ? "one" : "mpi"].push_back(NodeId{node});
        }
        made.nodes_in = [](std::string_view) { return std::vector{NodeId{0}, NodeId{3}}; };
        made.user_id = [](const auto&) { return std::optional<std::uint32_t>(1000); };
        return made;
    }();
    return inventory;
}

void options(std::string_view text) {
    for (const auto& option : job_options()) check_message(check_option(option, text));
    check_message(parse_options_text(text));
    const LevelNames names{"rack", "pod"};
    if (const auto span = parse_span(text, names))
        require(parse_span(format_span(*span, names), names) == *span);
    if (parse_among(text)) match_among(std::string(text), small_cluster());
    const auto record = decode_record(text);
    check_message(record);
    if (record) require(decode_record(encode_record(*record)) == *record);
}

void policy(std::string_view text) {
    check_message(parse_policy(text, "espalier.yaml", {}));
    check_message(
        parse_policy(text, "espalier.yaml", {.partitions = {}, .inventory = &small_cluster()}));
}

void topology(std::string_view text) {
    const auto file = read_topology_conf("topology.conf", files_of(text));
    if (file.findings.errors() == 0) require(Fabric::build(file.switches).has_value());
}

void topology_yaml(std::string_view text) {
    looks_like_yaml(text);
    const auto file = read_topology_yaml("topology.yaml", files_of(text));
    if (file.findings.errors() > 0) return;
    for (const auto& each : file.topologies) require(Fabric::build(each.tree.switches).has_value());
}

// The file, and from the first NUL on what Slurm's parser says of it.
void slurm_conf(std::string_view text) {
    const auto file = text.substr(0, text.find('\0'));
    const auto conf = read_slurm_conf("slurm.conf", files_of(file));
    portable_text(conf, "/plugins", [](const ConfLine&) { return false; });
    const auto answer = read_parser_answer(text.substr(file.size()));
    findings_of_rules(conf, answer);
    const auto findings = findings_of_readings(conf, answer.readings, "slurmctld", {"KillWait"});
    require((findings.errors() == 0) == std::ranges::all_of(answer.readings, &Reading::accepted));
}

void ibnetdiscover(std::string_view text) {
    if (const auto devices = read_ibnetdiscover(text, "dump"))
        import_fabric(*devices, {}, files_of(""));
}

void history(std::string_view text) {
    HistoryReader reader(false, [](const HistoryRow&) { return Result<void>{}; });
    if (reader.feed(text)) static_cast<void>(reader.finish());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const char* const name = std::getenv("ESPALIER_FUZZ");
    static const auto parser = std::map<std::string, void (*)(std::string_view)>{
        {"options", options},       {"policy", policy},
        {"topology", topology},     {"topology-yaml", topology_yaml},
        {"slurm-conf", slurm_conf}, {"ibnetdiscover", ibnetdiscover},
        {"history", history}}.at(name != nullptr ? name : "");
    parser({data, size});
    return 0;
}
