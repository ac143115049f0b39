// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/map/picture.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "programs/espalier/markup.hpp"
#include "programs/espalier/terminal.hpp"

namespace espalier::cli {
namespace {

constexpr double margin = 24;
constexpr double level_height = 58;
constexpr double letter_width = 7.4;
constexpr double line_height = 15;
constexpr std::size_t longest_label = 24;
constexpr std::uint64_t most_nodes_drawn = 20'000;  // past it, a leaf is one box

constexpr const char* job_colour = "#2f8f5b";
constexpr const char* used_colour = "#8296b0";
constexpr const char* free_colour = "#e9edf2";
constexpr const char* pool_colour = "#f2c55c";
constexpr const char* down_colour = "#d9645a";
// For each type of GPU in turn: in use, and idle.
constexpr std::array<std::pair<const char*, const char*>, 4> gpu_colours{{{"#6b3fa0", "#d9c8ef"},
                                                                          {"#0f7f8a", "#b5e4e8"},
                                                                          {"#b0387a", "#f3c6de"},
                                                                          {"#8a5a1c", "#ead3b3"}}};
constexpr const char* ink = "#27313d";

struct Box {
    double x, y, width, height;
};

// The switches as a tree, and under each leaf a column of its nodes.
class SvgDrawing {
public:
    SvgDrawing(const Picture& picture, const Scene& scene)
        : picture_(picture), scene_(scene), places_(picture.branches.size()) {
        double columns = 0;
        std::size_t longest = 0;
        for (auto open = picture.roots; !open.empty();) {
            const auto& branch = picture.branches[open.back()];
            open.pop_back();
            open.insert(open.end(), branch.children.begin(), branch.children.end());
            depth_ = std::max(depth_, branch.level);
            if (!branch.children.empty()) continue;
            ++columns;
            longest = std::max(longest, printable(branch.name, longest_label).size());
        }
        column_ = std::clamp(1200 / std::max(columns, 1.0), 0.05, 190.0);
        row_ = std::clamp(column_ / 4, 7.0, 30.0);
        if (const auto width = letter_width * static_cast<double>(longest); 22 + width >= column_)
            upright_labels_ = width + 4;
        bottom_ = nodes_top();
        // The narrowest slice of each node comes last.
        for (const auto& slice : picture.slices) {
            for (const auto node : slice.nodes) slice_numbers_[node] = slice.number;
        }
    }

    std::string draw() && {
        for (const auto root : picture_.roots) place(root);
        for (const auto root : picture_.roots) draw_links(root);
        for (const auto root : picture_.roots) draw_branch(root);
        draw_legend();
        const auto width = std::ceil(std::max(right_ + margin, 620.0));
        return fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
            R"(font-family="sans-serif" font-size="13" fill="{2}">)"
            "\n"
            R"(<rect width="100%" height="100%" rx="8" fill="white"/>)"
            "\n"
            R"(<text x="{3}" y="32" font-size="15" font-weight="bold">{4}</text>)"
            "\n{5}</svg>\n",
            width, std::ceil(bottom_ + 48), ink, margin, xml(picture_.title), body_);
    }

private:
    struct Place {
        double middle = 0;
        double width = 0;
    };

    double y_of(const Branch& branch) const { return 72 + (depth_ - branch.level) * level_height; }
    double nodes_top() const { return 72 + (depth_ - 1) * level_height + 24 + upright_labels_; }

    // The job is drawn through a switch that has all of it only if that is its lowest.
    bool carries_job(const Branch& branch) const {
        return branch.tally.job_nodes > 0 && std::ranges::none_of(branch.children, [&](auto child) {
                   return picture_.branches[child].tally.job_nodes == picture_.total.job_nodes;
               });
    }

    void place(std::size_t at) {
        const auto left = right_;
        const auto& children = picture_.branches[at].children;
        for (const auto child : children) place(child);
        if (children.empty()) right_ += column_;
        places_[at] = {(left + right_) / 2, right_ - left};
    }

    void draw_links(std::size_t at) {
        const auto& branch = picture_.branches[at];
        for (const bool of_job : {false, true}) {
            std::string path;
            for (const auto child : branch.children) {
                const auto& below = picture_.branches[child];
                if (of_job != (carries_job(branch) && below.tally.job_nodes > 0)) continue;
                path += fmt::format("M{:.1f} {}v{}H{:.1f}V{}", places_[at].middle, y_of(branch),
                                    level_height / 2, places_[child].middle, y_of(below));
            }
            if (path.empty()) continue;
            const auto thinnest = std::min(1.5, places_[branch.children.front()].width / 3);
            body_ += fmt::format(
                R"(<path d="{}" fill="none" stroke="{}" stroke-width="{:.2f}" stroke-linejoin="round"/>)"
                "\n",
                path, of_job ? job_colour : "#b4bfcc", of_job ? 2 * thinnest : thinnest);
        }
        for (const auto child : branch.children) draw_links(child);
    }

    void rectangle(const Box& box, const char* colour, double radius = 0) {
        body_ += fmt::format(
            R"(<rect x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" fill="{}"{}/>)", box.x,
            box.y, box.width, box.height, colour,
            radius > 0 ? fmt::format(R"( rx="{:.1f}")", radius) : "");
    }

    void label(double x, double y, std::string_view text, const char* anchor, const char* colour) {
        body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)",
                             x, y + 4.5, anchor, colour, xml(text));
    }

    // Above a leaf's nodes. Where leaves are too close for that, only some get one.
    void label_upright(double x, std::string_view name) {
        if (x < last_label_ + line_height) return;
        last_label_ = x;
        body_ +=
            fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}) rotate(-90)">{}</text>)svg",
                        x + 4.5, nodes_top() - 6, xml(name, longest_label));
    }

    void open_group(const std::string& name, const Tally& tally) {
        body_ += fmt::format("<g><title>{}: {} of {} CPUs{} in use</title>", xml(name), tally.used,
                             tally.cpus, xml(describe_gpus(tally)));
    }

    void draw_branch(std::size_t at) {
        const auto& branch = picture_.branches[at];
        const auto [middle, room] = places_[at];
        const auto needed = 22 + letter_width * static_cast<double>(printable(branch.name).size());
        const auto width = needed < room ? std::max(needed, std::min(44.0, room * 0.8))
                                         : std::min(room * 0.7, 24.0);
        const auto height = needed < room ? 24 : std::clamp(width, 3.0, 12.0);
        open_group(branch.name, branch.tally);
        rectangle({middle - width / 2, y_of(branch) - height / 2, width, height},
                  carries_job(branch) ? job_colour : ink, std::min(width, height) / 2);
        if (needed < room) label(middle, y_of(branch), branch.name, "middle", "white");
        if (needed >= room && branch.children.empty()) label_upright(middle, branch.name);
        body_ += "</g>\n";
        for (const auto child : branch.children) draw_branch(child);
        if (!branch.nodes.empty()) draw_nodes(branch, middle - column_ * 0.44, column_ * 0.88);
    }

    void draw_nodes(const Branch& leaf, double left, double width) {
        if (picture_.total.nodes > most_nodes_drawn)
            return draw_use(leaf.tally, {left, nodes_top(), width, 120});
        constexpr std::size_t most_rows = 48;
        const auto across = (leaf.nodes.size() - 1) / most_rows + 1;
        const auto each = width / static_cast<double>(across);
        const auto row = leaf.nodes.size() > 16 ? std::min(row_, 18.0) : row_;
        std::size_t longest = 0;
        for (const auto node : leaf.nodes) longest = std::max(longest, scene_.name_of(node).size());
        const auto name_width = 8 + letter_width * static_cast<double>(longest);
        const auto indent = row >= 18 && 2 * name_width < each ? name_width : 0;
        for (std::size_t at = 0; at < leaf.nodes.size(); ++at) {
            const auto& name = scene_.name_of(leaf.nodes[at]);
            const auto& tally = picture_.nodes[index_of(leaf.nodes[at])];
            const std::size_t line = at / across;
            const Box box{left + each * static_cast<double>(at % across) + indent,
                          nodes_top() + row * static_cast<double>(line),
                          each * (across > 1 ? 0.9 : 1) - indent, row * 0.8};
            const auto slice = slice_numbers_.find(leaf.nodes[at]);
            const bool is_in_slice = slice != slice_numbers_.end();
            open_group(is_in_slice ? fmt::format("{} (slice {})", name, slice->second) : name,
                       tally);
            if (indent > 0) label(box.x - indent, box.y + box.height / 2, name, "start", ink);
            draw_use(tally, box);
            if (is_in_slice) draw_badge(slice->second, box);
            body_ += "</g>\n";
        }
    }

    // At the left end of a node's box, if there is room.
    void draw_badge(const std::string& text, const Box& box) {
        const auto size = std::min(box.height, 13.0);
        const auto width = size * (0.5 + 0.55 * static_cast<double>(text.size()));
        if (size < 5 || width > box.width) return;
        rectangle({box.x, box.y, width, box.height}, ink, 2);
        body_ += fmt::format(
            R"(<text x="{:.1f}" y="{:.1f}" font-size="{:.1f}" text-anchor="middle" fill="white">{}</text>)",
            box.x + width / 2, box.y + box.height / 2 + size * 0.35, size, text);
    }

    // In a cluster with GPUs, they have the right third of each box.
    void draw_use(const Tally& tally, Box box) {
        if (picture_.total.gpus.empty()) return draw_cpus(tally, box);
        draw_cpus(tally, {box.x, box.y, box.width * 0.64, box.height});
        std::uint64_t all = 0;
        for (const auto& gpus : tally.gpus) all += gpus.count;
        const auto each = box.width * 0.32 / static_cast<double>(std::max<std::uint64_t>(all, 1));
        box.x += box.width * 0.68;
        for (const auto& [type, count, used] : tally.gpus) {
            const auto [busy, idle] = colours_of(type);
            for (const auto& [gpus, colour] : {std::pair{used, busy}, {count - used, idle}}) {
                const auto cells = each >= 4 ? gpus : std::min<std::uint64_t>(gpus, 1);
                box.width = each >= 4 ? each : each * static_cast<double>(gpus);
                for (std::uint64_t drawn = 0; drawn < cells; ++drawn, box.x += box.width)
                    rectangle({box.x, box.y, box.width * (each >= 4 ? 0.85 : 1), box.height},
                              colour);
            }
        }
    }

    std::pair<const char*, const char*> colours_of(const std::string& type) const {
        const auto& types = picture_.total.gpus;
        const std::size_t at = std::ranges::find(types, type, &GpuTally::type) - types.begin();
        return gpu_colours[at % gpu_colours.size()];
    }

    // A cell for each CPU where there is room, at the same size on all nodes; else shares of the
    // box.
    void draw_cpus(const Tally& tally, Box box) {
        bottom_ = std::max(bottom_, box.y + box.height);
        const auto cell = box.width / static_cast<double>(largest_node());
        const bool as_cells = tally.nodes == 1 && cell >= 5;
        const auto whole = box;
        for (const auto& [cpus, colour] :
             {std::pair{tally.job, job_colour},
              {tally.used - tally.job, used_colour},
              {tally.cpus - tally.used - tally.pool_free - tally.down, free_colour},
              {tally.pool_free, pool_colour},
              {tally.down, down_colour}}) {
            if (cpus == 0) continue;
            const auto share = static_cast<double>(cpus) / static_cast<double>(tally.cpus);
            for (std::uint64_t drawn = 0; as_cells && drawn < cpus; ++drawn, box.x += cell) {
                rectangle({box.x, box.y, cell * 0.85, box.height}, colour, 2);
            }
            if (as_cells) continue;
            const bool upright = whole.height > whole.width;
            (upright ? box.height : box.width) = share * (upright ? whole.height : whole.width);
            rectangle(box, colour);
            (upright ? box.y : box.x) += upright ? box.height : box.width;
        }
    }

    std::uint64_t largest_node() {
        if (largest_ == 0)
            largest_ =
                std::max<std::uint64_t>(1, std::ranges::max(picture_.nodes, {}, &Tally::cpus).cpus);
        return largest_;
    }

    void draw_legend() {
        auto x = margin;
        auto y = bottom_ + 26;
        const auto entry = [&](bool shown, const char* colour, const std::string& text) {
            if (!shown) return;
            rectangle({x, y - 7, 14, 14}, colour, 2);
            label(x + 20, y, text, "start", ink);
            x += 42 + letter_width * static_cast<double>(text.size());
        };
        entry(!picture_.job.empty(), job_colour, "job " + picture_.job);
        entry(!picture_.slices.empty(), ink, "number of its slice");
        entry(true, used_colour, "in use");
        entry(true, free_colour, "free");
        entry(picture_.total.pooled > 0, pool_colour, "free, in a pool");
        entry(picture_.total.down_nodes > 0, down_colour, "out of service");
        for (const auto& gpus : picture_.total.gpus) {
            x = margin;
            y += 22;
            bottom_ += 22;
            const auto name = gpus.type.empty() ? "GPU" : printable(gpus.type);
            entry(true, colours_of(gpus.type).first, name + " in use");
            entry(true, colours_of(gpus.type).second, name + " idle");
        }
        body_ += "\n";
    }

    const Picture& picture_;
    const Scene& scene_;
    std::vector<Place> places_;
    std::map<NodeId, std::string> slice_numbers_;
    unsigned depth_ = 1;
    std::uint64_t largest_ = 0;
    double column_ = 0;
    double row_ = 0;
    double right_ = margin;
    double bottom_ = 0;
    double upright_labels_ = 0;  // their height
    double last_label_ = -line_height;
    std::string body_;
};

}  // namespace

std::string as_svg(const Picture& picture, const Scene& scene) {
    return SvgDrawing(picture, scene).draw();
}

}  // namespace espalier::cli
