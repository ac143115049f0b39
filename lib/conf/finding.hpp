// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace espalier {

struct FileLine {
    std::string file;
    int line = 0;  // 0 if the file could not be read

    auto operator<=>(const FileLine&) const = default;
};

// Its texts may hold any bytes of the file: escape them before they reach a terminal.
struct Finding {
    enum class Severity { error, warning, note };

    Severity severity = Severity::error;
    FileLine where;
    std::string message;  // cause; remedy
};

class Findings {
public:
    // Past this many of a severity they are only counted.
    static constexpr std::size_t max_kept = 100;

    void add(Finding finding) {
        if (++counts_[static_cast<int>(finding.severity)] <= max_kept) {
            kept_.push_back(std::move(finding));
        }
    }
    void error(const FileLine& at, std::string text) { add(Severity::error, at, std::move(text)); }
    void warn(const FileLine& at, std::string text) { add(Severity::warning, at, std::move(text)); }
    void note(const FileLine& at, std::string text) { add(Severity::note, at, std::move(text)); }

    // Those of another file, which has a share of its own.
    void append(const Findings& other) {
        kept_.insert(kept_.end(), other.kept_.begin(), other.kept_.end());
        for (int each = 0; each < 3; ++each) appended_[each] += other.count(Severity{each});
    }

    void drop_errors_on(const FileLine& line) {
        dropped_errors_ += std::erase_if(kept_, [&](const Finding& each) {
            return each.severity == Severity::error && each.where == line;
        });
    }

    std::set<FileLine> lines_with_errors() const {
        std::set<FileLine> lines;
        for (const auto& each : kept_) {
            if (each.severity == Severity::error) lines.insert(each.where);
        }
        return lines;
    }

    // For a file that Slurm takes all the same.
    Findings as_warnings() const {
        Findings milder;
        for (const auto& [severity, where, message] : kept_)
            milder.add(std::max(severity, Severity::warning), where, message);
        return milder;
    }

    const std::vector<Finding>& all() const { return kept_; }
    std::size_t errors() const { return count(Severity::error); }
    std::size_t warnings() const { return count(Severity::warning); }
    std::size_t left_out() const {
        return errors() + warnings() + count(Severity::note) - kept_.size();
    }

    // There must be one.
    const Finding& first_error() const {
        return *std::ranges::find(kept_, Severity::error, &Finding::severity);
    }

private:
    using Severity = Finding::Severity;

    void add(Severity severity, const FileLine& at, std::string text) {
        add({.severity = severity, .where = at, .message = std::move(text)});
    }

    std::size_t count(Severity of) const {
        return counts_[static_cast<int>(of)] + appended_[static_cast<int>(of)] -
               (of == Severity::error ? dropped_errors_ : 0);
    }

    std::vector<Finding> kept_;
    std::size_t counts_[3] = {};
    std::size_t appended_[3] = {};
    std::size_t dropped_errors_ = 0;
};

}  // namespace espalier
