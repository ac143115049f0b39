// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/memory_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "job/signature.hpp"

namespace espalier {
namespace {

constexpr std::string_view kill_mark = "espalier: oom ";
constexpr std::string_view peak_mark = "espalier: peak ";
constexpr std::string_view need_mark = "espalier: need ";
constexpr std::array<std::string_view, 3> hit_names{"job", "step", "node"};

// The comment may reach slurmdbd, which puts it into SQL as it is, so nothing else may get in.
bool is_name(std::string_view text) {
    constexpr std::size_t longest = 255;
    return !text.empty() && text.size() <= longest &&
           lowercase(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") ==
               text.npos;
}

std::optional<std::uint64_t> read_megabytes(std::string_view text) {
    if (!text.ends_with('M')) return std::nullopt;
    return parse_digits<std::uint64_t>(text.substr(0, text.size() - 1));
}

std::optional<OomFact> read_kill(std::string_view text) {
    std::map<std::string_view, std::string_view> field;
    for (const auto word : split(text, ' ')) {
        if (const auto halves = split(word, '='); halves.size() == 2) field[halves[0]] = halves[1];
    }
    const auto* hit = std::ranges::find(hit_names, field["hit"]);
    const auto limit = read_megabytes(field["limit"]);
    const auto peak = read_megabytes(field["peak"]);
    if (!is_name(field["node"]) || !is_name(field["step"]) || hit == hit_names.end() || !limit ||
        !peak) {
        return std::nullopt;
    }
    for (const auto ended : {OnOom::task, OnOom::step, OnOom::job}) {
        if (field["ended"] != name_of(ended)) continue;
        return OomFact{std::string(field["node"]),
                       std::string(field["step"]),
                       static_cast<OomFact::Hit>(hit - hit_names.begin()),
                       *limit,
                       *peak,
                       ended};
    }
    return std::nullopt;
}

std::optional<PeakFact> read_peak(std::string_view word) {
    const auto halves = split(word, '=');
    const auto sizes = split(halves.back(), '/');
    if (halves.size() != 2 || sizes.size() != 2 || !is_name(halves[0])) return std::nullopt;
    const auto peak = read_megabytes(sizes[0]);
    const auto request = read_megabytes(sizes[1]);
    if (!peak || !request) return std::nullopt;
    return PeakFact{std::string(halves[0]), *peak, *request};
}

void read_need(std::string_view word, std::vector<PeakFact>& peaks) {
    const auto halves = split(word, '=');
    const auto peak = std::ranges::find(peaks, halves[0], &PeakFact::node);
    if (halves.size() == 2 && peak != peaks.end()) peak->need_mb = read_megabytes(halves[1]);
}

std::uint64_t headline_mb(const PeakFact& peak) {
    return peak.need_mb.value_or(peak.peak_mb);
}

void add_line(std::string& text, std::string_view line) {
    if (!text.empty() && !line.empty()) text += '\n';
    text += line;
}

void add_kill(std::vector<OomFact>& kills, const OomFact& kill) {
    const bool first_to_end_job =
        kill.ended == OnOom::job && std::ranges::count(kills, OnOom::job, &OomFact::ended) == 0;
    if (kills.size() < max_kill_facts || first_to_end_job) kills.push_back(kill);
}

void add_peak(std::vector<PeakFact>& peaks, const PeakFact& peak) {
    std::erase_if(peaks, [&](const PeakFact& each) { return each.node == peak.node; });
    // Shorter names first puts n9 before n10.
    const auto order = [](const PeakFact& each) {
        return std::pair(each.node.size(), std::string_view(each.node));
    };
    peaks.insert(std::ranges::upper_bound(peaks, order(peak), {}, order), peak);
    keep_highest_peaks(peaks, max_peak_facts);
}

}  // namespace

void keep_highest_peaks(std::vector<PeakFact>& peaks, std::size_t count) {
    while (peaks.size() > count) peaks.erase(std::ranges::min_element(peaks, {}, headline_mb));
}

bool is_fact_line(std::string_view line) {
    return line.starts_with(kill_mark) || line.starts_with(peak_mark) ||
           line.starts_with(need_mark);
}

std::string format_facts(const MemoryFacts& facts) {
    std::string text;
    for (const auto& kill : facts.kills) {
        add_line(text,
                 fmt::format("{}node={} step={} hit={} limit={}M peak={}M ended={}", kill_mark,
                             kill.node, kill.step, hit_names.at(static_cast<std::size_t>(kill.hit)),
                             kill.limit_mb, kill.peak_mb, name_of(kill.ended)));
    }
    std::string peaks;
    std::string needs;
    for (const auto& peak : facts.peaks) {
        peaks += fmt::format("{}{}={}M/{}M", peaks.empty() ? peak_mark : " ", peak.node,
                             peak.peak_mb, peak.request_mb);
        if (!peak.need_mb) continue;
        needs += fmt::format("{}{}={}M", needs.empty() ? need_mark : " ", peak.node, *peak.need_mb);
    }
    add_line(text, peaks);
    add_line(text, needs);
    return text;
}

MemoryFacts read_facts(std::string_view comment) {
    MemoryFacts facts;
    for (const auto line : split(comment, '\n')) {
        if (line.starts_with(kill_mark)) {
            if (const auto kill = read_kill(line)) facts.kills.push_back(*kill);
        } else if (line.starts_with(peak_mark)) {
            for (const auto word : split(line, ' ')) {
                if (const auto peak = read_peak(word)) facts.peaks.push_back(*peak);
            }
        } else if (line.starts_with(need_mark)) {
            for (const auto word : split(line, ' ')) read_need(word, facts.peaks);
        }
    }
    return facts;
}

std::string add_facts(std::string_view comment, const MemoryFacts& news) {
    if (!comment.empty() && !comment.starts_with(comment_signature)) return std::string(comment);
    auto facts = read_facts(comment);
    for (const auto& kill : news.kills) add_kill(facts.kills, kill);
    for (const auto& peak : news.peaks) add_peak(facts.peaks, peak);
    auto text = remove_facts(comment);
    if (!text.starts_with(comment_signature)) {
        // The comment is Espalier's for as long as its first line is.
        auto own = format_facts(facts);
        add_line(own, text);
        return own;
    }
    add_line(text, format_facts(facts));
    return text;
}

std::string remove_facts(std::string_view comment) {
    if (!comment.starts_with(comment_signature)) return std::string(comment);
    std::string text;
    for (const auto line : split(comment, '\n')) {
        if (!is_fact_line(line)) add_line(text, line);
    }
    return text;
}

std::vector<std::string> report_lines(const std::vector<PeakFact>& peaks, std::size_t job_nodes) {
    std::vector<std::string> lines;
    lines.reserve(peaks.size() + 1);
    for (const auto& peak : peaks) {
        lines.push_back(fmt::format(
            "memory on {}: peak {}M of {}M requested ({}%{}", peak.node, headline_mb(peak),
            peak.request_mb, 100 * headline_mb(peak) / std::max<std::uint64_t>(peak.request_mb, 1),
            peak.need_mb ? fmt::format("); {}M with file cache", peak.peak_mb)
                         : ", file cache included)"));
    }
    if (!peaks.empty() && job_nodes > peaks.size()) {
        const auto rest = job_nodes - peaks.size();
        lines.push_back(fmt::format("memory on {} other node{}: {}", rest, rest == 1 ? "" : "s",
                                    peaks.size() >= max_peak_facts
                                        ? "no higher than any of these"
                                        : "the job ended before a figure came"));
    }
    return lines;
}

}  // namespace espalier
