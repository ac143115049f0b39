// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "job/comment.hpp"
#include "schedule/trials.hpp"

// The life of a span. Its wait begins when the span alone keeps the job from starting. From then
// until it lapses the limit is hard, and after that the job is treated as if it had no span.

namespace espalier {

// A job, and what the scheduler asks about it.
struct SpanQuery {
    Question question;  // start_now or start_when
    Span span;
    std::optional<std::time_t> wait_began = {};
    bool can_preempt = false;
    bool is_backfill = false;  // it holds nodes for the answer; anyone else only wants an estimate
};

struct SpanVerdict {
    bool fits = false;
    std::optional<std::time_t> start = {};       // in place of that of the last trial
    std::optional<std::time_t> wait_began = {};  // for the job's record
    std::optional<std::time_t> wake_at = {};     // the span lapses then, and the job may start
    std::optional<Waiting> waiting = {};         // for its comment, as is the next
    bool waits_though_lapsed = false;
};

// Lets the job start within its span, makes it wait, or lets it take the best there is.
SpanVerdict decide_span(const SpanQuery& query, Trials& trials);

// Unset until the wait has begun, and for a span that has no wait.
std::optional<std::time_t> lapse_of(const Span& span, std::optional<std::time_t> wait_began);

// The level that a job can never get round by waiting, or `unlimited`.
unsigned lasting_limit(const Span& span);

}  // namespace espalier
