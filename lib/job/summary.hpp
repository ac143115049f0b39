// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/comment.hpp"
#include "job/memory_facts.hpp"

// All that a job's SystemComment says of one run. The controller keeps that on several lines.
// Accounting gets them as one, which `sacct -P` can print. Scripts read it, so its form is fixed:
//
//   espalier: level 1 (leaf A), 1 leaf, 2 nodes; --span=leaf; waited span=95s; peak n1=12M/200M

namespace espalier {

struct JobSummary {
    Comment comment = {};  // its state is empty if there are only facts on memory
    std::chrono::seconds span_wait{0};
    MemoryFacts memory = {};

    // These two are parts of the state.
    std::optional<unsigned> level() const;  // unset if it never started, or not under one switch
    std::string pool() const;               // empty if it was in none

    bool operator==(const JobSummary&) const = default;
};

// From either form. Unset unless Espalier began the text. Passes over what a later release added.
std::optional<JobSummary> read_summary(std::string_view text);

// Of a run that ended in the queue, from a summary that may still tell of the run before it.
JobSummary never_started(JobSummary summary, std::chrono::seconds span_wait);

// Only as many of the highest peaks as fit.
inline constexpr std::size_t max_summary_length = std::size_t{16} << 10;

// One line of printable ASCII, without `|`, `'` or `\`. Empty if there is nothing to say.
std::string write_summary(JobSummary summary);

// The controller's form of a comment with this wait in place of any other. Zero has no line.
std::string with_span_wait(std::string_view comment, std::chrono::seconds wait);

// How long a span has held its job back by `now`, which is no longer than until it lapsed.
std::chrono::seconds span_wait_until(std::time_t now, const Span& span,
                                     std::optional<std::time_t> wait_began);

}  // namespace espalier
