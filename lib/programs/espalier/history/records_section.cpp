// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/history/records_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "programs/espalier/history/figures.hpp"

namespace espalier::cli {
namespace {

using Uses = std::map<std::string, Records::Use>;

constexpr std::size_t most_rows = 10;

// Those with the most jobs first.
template <typename Use>
std::vector<std::pair<std::string, Use>> largest_of(const std::map<std::string, Use>& uses) {
    std::vector<std::pair<std::string, Use>> sorted(uses.begin(), uses.end());
    std::ranges::stable_sort(sorted, std::greater{}, [](auto& each) { return each.second.jobs; });
    sorted.resize(std::min(sorted.size(), most_rows));
    return sorted;
}

std::vector<std::string> notes_on_rest(std::size_t rows) {
    if (rows <= most_rows) return {};
    return {fmt::format("And {} more, which --json lists.", number(rows - most_rows))};
}

Section uses_section(std::string title, std::string explanation, std::string key,
                     const Uses& uses) {
    Table table{.header = {std::move(key), "jobs", "CPU-hours"}};
    for (const auto& [name, use] : largest_of(uses))
        table.rows.push_back({name.empty() ? "-" : name, number(use.jobs), amount(use.cpu_hours)});
    return {.title = std::move(title),
            .explanation = std::move(explanation),
            .table = std::move(table),
            .notes = notes_on_rest(uses.size())};
}

List uses_list(const char* key, const Uses& uses) {
    List list;
    for (const auto& [name, use] : uses)
        list.emplace_back(Fields{{key, name}, {"jobs", use.jobs}, {"cpu_hours", use.cpu_hours}});
    return list;
}

}  // namespace

std::vector<Section> records_sections(const Records& records) {
    if (records.jobs == 0) return {};
    Section spans{.title = "Waits for spans",
                  .explanation =
                      "The time for which a job could have started, but waited for a better place.",
                  .table = {.header = {"span", "jobs", "held back", "mean wait", "95th percentile",
                                       "at best level"}},
                  .notes = notes_on_rest(records.by_span.size())};
    for (const auto& [name, use] : largest_of(records.by_span)) {
        spans.table.rows.push_back(
            {name, number(use.jobs), number(use.held_back), duration(use.waits.mean),
             duration(static_cast<double>(use.waits.percentile_95)),
             percent(share_of_jobs(use.locality, &Locality::at_best_level))});
    }
    std::vector sections{
        spans,
        uses_section("Use of pools", "The jobs that ran as members of each core pool.", "pool",
                     records.by_pool),
        uses_section("Kills for memory",
                     "Jobs in which the kernel killed a process for lack of memory.", "user",
                     records.killed_by_user)};
    for (auto& section : sections) {
        if (section.table.rows.empty())
            section.notes = {
                fmt::format("None among the {} jobs with a record.", number(records.jobs))};
    }
    return sections;
}

Value records_value(const Records& records) {
    if (records.jobs == 0) return {};
    List spans;
    for (const auto& [name, use] : records.by_span) {
        spans.emplace_back(with_locality({{"span", name},
                                          {"all_jobs", use.jobs},
                                          {"held_back", use.held_back},
                                          {"mean_wait_s", use.waits.mean},
                                          {"p95_wait_s", use.waits.percentile_95}},
                                         use.locality));
    }
    return Fields{{"jobs", records.jobs},
                  {"spans", spans},
                  {"pools", uses_list("pool", records.by_pool)},
                  {"killed_for_memory", records.killed.jobs},
                  {"killed_by_user", uses_list("user", records.killed_by_user)}};
}

}  // namespace espalier::cli
