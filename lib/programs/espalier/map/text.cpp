// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/picture.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "base/text.hpp"
#include "programs/espalier/hostlist.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

constexpr std::uint64_t bar_width = 24;

// A character for each CPU where they fit. No part that is there at all is rounded away.
std::string bar_of(const Tally& tally) {
    struct Part {
        std::uint64_t cpus;
        char mark;
        Colour colour;
    };
    std::array<Part, 5> parts{
        {{tally.job, '#', Colour::green},
         {tally.used - tally.job, 'x', Colour::blue},
         {tally.cpus - tally.used - tally.pool_free - tally.down, '.', Colour::faint},
         {tally.pool_free, 'p', Colour::yellow},
         {tally.down, '!', Colour::red}}};
    const auto width = tally.nodes == 1 ? std::min(tally.cpus, bar_width) : bar_width;
    std::uint64_t drawn = 0;
    for (auto& part : parts) {
        if (part.cpus > 0)
            drawn += part.cpus = std::max<std::uint64_t>(1, part.cpus * width / tally.cpus);
    }
    std::ranges::max_element(parts, {}, &Part::cpus)->cpus += width - drawn;
    std::string bar;
    for (const auto& [cpus, mark, colour] : parts) {
        if (cpus > 0) bar += painted(std::string(cpus, mark), colour);
    }
    return bar + std::string(bar_width - width, ' ');
}

std::string counted(std::uint64_t count, const char* one, const char* several) {
    return fmt::format("{} {}", count, count == 1 ? one : several);
}

struct Row {
    std::string lead;  // the tree's lines and the name
    Tally tally;
    std::string remark;
    bool has_bar = true;
};

class TextDrawing {
public:
    TextDrawing(const Picture& picture, const Scene& scene) : picture_(picture), scene_(scene) {}

    // Opens every switch above `level`, and above `job_level` those that hold the job. Stops soon
    // after `limit` rows.
    std::vector<Row> draw(unsigned level, unsigned job_level, std::size_t limit) {
        level_ = level;
        job_level_ = job_level;
        limit_ = limit;
        rows_.clear();
        add_branches(picture_.roots, "", true);
        return rows_;
    }

private:
    // Siblings in a row that would look the same take one row.
    void add_runs(std::size_t count, const std::string& indent, bool at_top, auto alike, auto add) {
        for (std::size_t first = 0, end = 0; first < count; first = end) {
            if (rows_.size() > limit_) {
                rows_.push_back(
                    {fmt::format("{}{}and {} more", indent, at_top ? "" : "`- ", count - first),
                     {},
                     "",
                     false});
                return;
            }
            for (end = first + 1; end < count && alike(first, end);) ++end;
            if (end - first < 3) end = first + 1;
            const bool last = end == count;
            add(first, end, at_top ? "" : indent + (last ? "`- " : "+- "),
                at_top ? "" : indent + (last ? "   " : "|  "));
        }
    }

    void add_row(const std::string& lead, const Names& names, const Tally& tally,
                 const std::string& remark) {
        const auto label = names.size() == 1 ? names.front() : compress_hostlist(names);
        rows_.push_back(
            {lead + printable(label, 32), tally,
             remark + (names.size() > 1 ? fmt::format("; each of {}", names.size()) : "")});
    }

    void add_branches(const std::vector<std::size_t>& ids, const std::string& indent, bool at_top) {
        const auto at = [&](std::size_t position) -> const Branch& {
            return picture_.branches[ids[position]];
        };
        const auto alike = [&](auto left, auto right) {
            const auto& tally = at(left).tally;
            const bool uniform = tally.used == 0 || (tally.used == tally.cpus &&
                                                     (tally.job == 0 || tally.job == tally.cpus));
            return tally == at(right).tally && at(left).level == at(right).level &&
                   (uniform || !is_open(at(left)));
        };
        add_runs(ids.size(), indent, at_top, alike,
                 [&](auto first, auto end, const auto& lead, const auto& inner) {
                     Names names;
                     for (auto each = first; each < end; ++each) names.push_back(at(each).name);
                     const auto& branch = at(first);
                     auto remark = ", " + counted(branch.tally.nodes, "node", "nodes");
                     if (branch.tally.down_nodes > 0)
                         remark += fmt::format(", {} out of service", branch.tally.down_nodes);
                     if (branch.tally.job_nodes > 0)
                         remark += fmt::format(", {} of the job", branch.tally.job_nodes);
                     if (branch.shared_children > 0)
                         remark += ", also above " + counted(branch.shared_children, "other switch",
                                                             "other switches");
                     add_row(lead, names, branch.tally, remark);
                     if (names.size() > 1 || !is_open(branch)) return;
                     add_branches(branch.children, inner, false);
                     add_nodes(branch.nodes, inner);
                 });
    }

    void add_nodes(const std::vector<NodeId>& ids, const std::string& indent) {
        const auto at = [&](std::size_t position) {
            return picture_.nodes[index_of(ids[position])];
        };
        const auto alike = [&](auto left, auto right) { return at(left) == at(right); };
        add_runs(ids.size(), indent, false, alike,
                 [&](auto first, auto end, const auto& lead, const auto&) {
                     Names names;
                     for (auto each = first; each < end; ++each)
                         names.push_back(scene_.name_of(ids[each]));
                     add_row(lead, names, at(first),
                             at(first).down_nodes > 0 ? ", out of service" : "");
                 });
    }

    bool is_open(const Branch& branch) const {
        return branch.level > (branch.tally.job_nodes > 0 ? job_level_ : level_);
    }

    const Picture& picture_;
    const Scene& scene_;
    unsigned level_ = 0;
    unsigned job_level_ = 0;
    std::size_t limit_ = 0;
    std::vector<Row> rows_;
};

// As deep as there is room for, and first of all towards the job.
std::vector<Row> rows_that_fit(const Picture& picture, const Scene& scene, std::size_t lines) {
    TextDrawing drawing(picture, scene);
    const auto top = std::max(scene.fabric().depth(), 1U) - 1;
    auto best = drawing.draw(top, top, lines);
    const auto fits = [&](unsigned level, unsigned job_level) {
        auto rows = drawing.draw(level, job_level, lines);
        if (rows.size() > lines) return false;
        best = std::move(rows);
        return true;
    };
    auto job_level = top;
    while (job_level > 0 && fits(top, job_level - 1)) --job_level;
    for (auto level = top; level > job_level && fits(level - 1, job_level);) --level;
    return best;
}

}  // namespace

std::string as_text(const Picture& picture, const Scene& scene, std::size_t lines) {
    const auto rows = rows_that_fit(picture, scene, lines);
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row.lead.size());
    std::string text;
    for (const auto& [lead, tally, remark, has_bar] : rows) {
        text += has_bar ? fmt::format("{:<{}}  {}  {}/{} CPUs{}{}\n", lead, width, bar_of(tally),
                                      tally.used, tally.cpus, describe_gpus(tally), remark)
                        : lead + "\n";
    }
    text += "\n";
    for (const auto& line : slices_as_lines(picture.slices, lines))
        text += fmt::format("slice {}\n", escaped(line));
    if (!picture.slices.empty()) text += "\n";
    if (!picture.job.empty()) text += fmt::format("# job {}  ", picture.job);
    text += "x in use  . free";
    if (picture.total.pooled > 0) text += "  p free, in a pool";
    if (picture.total.down_nodes > 0) text += "  ! out of service";
    return text + "\n";
}

}  // namespace espalier::cli
