// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace espalier {

struct FileLine {
    std::string file;
    int line = 0;  // 0 if the file could not be read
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
    void error(const FileLine& at, std::string text) {
        add({Severity::error, at, std::move(text)});
    }
    void warn(const FileLine& at, std::string text) {
        add({Severity::warning, at, std::move(text)});
    }
    void note(const FileLine& at, std::string text) { add({Severity::note, at, std::move(text)}); }

    // Those of another file, which has a share of its own.
    void append(const Findings& other) {
        kept_.insert(kept_.end(), other.kept_.begin(), other.kept_.end());
        for (int each = 0; each < 3; ++each) appended_[each] += other.count(Severity{each});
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

    std::size_t count(Severity of) const {
        return counts_[static_cast<int>(of)] + appended_[static_cast<int>(of)];
    }

    std::vector<Finding> kept_;
    std::size_t counts_[3] = {};
    std::size_t appended_[3] = {};
};

}  // namespace espalier
