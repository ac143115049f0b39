// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/reporter.hpp"

#include <fmt/format.h>

#include <thread>

namespace espalier::enforce {
namespace {

using namespace std::chrono_literals;

// Slurm passes a message on in the background, and a job that has exited cannot print it.
constexpr auto delivery_time = 1s;
// After this the controller counts as away.
constexpr auto answer_time = 5s;
// For the other nodes to send their latest figures, which a job that has ended does not take.
constexpr auto figures_time = 600ms;
constexpr std::size_t most_messages = 16;

Result<void> deliver(const Lines& lines, const std::string& node, SlurmCalls& slurm,
                     const MemoryStatus& status) {
    // Slurm may put the name of the script's node before the first line.
    const bool is_remote = !status.script_node.empty() && status.script_node != node;
    std::string text = is_remote ? "a message from another node of the job:" : "";
    for (const auto& line : lines) {
        text += fmt::format("{}espalier: {}", text.empty() ? "" : "\n", line);
    }
    if (!status.script_node.empty() && slurm.tell_script(status.script_node, text)) return {};
    return slurm.tell_user(text);
}

Courier::Errand recording(MemoryFacts facts) {
    return {.purpose = "write to SystemComment",
            .work = [facts = std::move(facts)](
                        SlurmCalls& slurm, const MemoryStatus&) { return slurm.send_facts(facts); },
            .needs_status = false};
}

}  // namespace

void Reporter::attend() {
    attended_at_ = Clock::now();
    courier_.collect();
}

void Reporter::tell(const Lines& lines) {
    for (const auto& line : lines) slurm_->log(line);
    if (on_the_way_.size() >= most_messages) return;
    const auto message = std::make_shared<Message>();
    message->lines = lines;
    on_the_way_.push_back(message);
    courier_.send({.purpose = "tell the user",
                   .work = [message, node = node_](SlurmCalls& slurm,
                                                   const MemoryStatus& status) -> Result<void> {
                       if (message->is_taken.exchange(true)) return {};
                       auto outcome = deliver(message->lines, node, slurm, status);
                       if (!outcome) message->is_taken = false;
                       return outcome;
                   },
                   .done =
                       [this, message](bool succeeded, const MemoryStatus& status) {
                           if (succeeded) delivered_at_ = Clock::now() + delivery_time;
                           std::erase(on_the_way_, message);
                           // The output file is the next run's by now.
                           if (status.standing == Standing::replaced) return;
                           if (message->is_taken || undelivered_.size() > 4 * most_messages) return;
                           std::ranges::copy(message->lines, std::back_inserter(undelivered_));
                       }});
}

void Reporter::record(const OomFact& kill) {
    if (kills_sent_++ < max_kill_facts || kill.ended == OnOom::job) {
        courier_.send(recording({.kills = {kill}}));
    }
}

void Reporter::record(const PeakFact& peak) {
    peak_ = peak;
    // While the controller is away, only the last figure is worth keeping.
    if (peaks_on_the_way_ < 2) send_peak();
}

void Reporter::send_peak() {
    if (!peak_ || std::exchange(sent_peak_, peak_) == peak_) return;
    auto errand = recording({.peaks = {*peak_}});
    errand.done = [this](bool succeeded, const MemoryStatus&) {
        peak_is_known_ |= succeeded;
        --peaks_on_the_way_;
        send_peak();
    };
    ++peaks_on_the_way_;
    courier_.send(std::move(errand));
}

void Reporter::end_step(std::uint32_t step) {
    courier_.send({.purpose = "end the step on its other nodes",
                   .work = [step](SlurmCalls& slurm, const MemoryStatus& status) -> Result<void> {
                       if (status.standing == Standing::ended) return {};
                       return slurm.kill_step(step);
                   }});
}

void Reporter::end_job() {
    end_ = End::owed;
    send_peak();
    if (job_.rules.report && job_.has_other_nodes()) {
        courier_.send({.purpose = "wait for the other nodes",
                       .work = [](SlurmCalls&, const MemoryStatus&) -> Result<void> {
                           std::this_thread::sleep_for(figures_time);
                           return {};
                       },
                       .needs_status = false});
    }
    courier_.send({.purpose = "end the job",
                   .work = [](SlurmCalls& slurm, const MemoryStatus& status) -> Result<void> {
                       if (status.standing == Standing::ended) return {};
                       return slurm.end_job();
                   },
                   .done =
                       [this](bool succeeded, const MemoryStatus&) {
                           end_ = End::settled;
                           if (succeeded) hold_for_other_nodes();
                       }});
}

void Reporter::job_is_ending() {
    if (!std::exchange(is_ending_, true) && Clock::now() < others_ended_at_) hold_for_other_nodes();
}

// A script on another node goes on when its srun returns, so the steps here outlast that script's
// grace. It hears of the job's end at about the time that this node does.
void Reporter::hold_for_other_nodes() {
    if (!job_.has_other_nodes()) return;
    others_ended_at_ = Clock::now() + (is_ending_ ? grace + delivery_time : answer_time);
}

void Reporter::ask_about_job() {
    courier_.send({.purpose = "read the job",
                   .work = [](SlurmCalls&, const MemoryStatus&) { return Result<void>(); },
                   .done =
                       [this](bool succeeded, const MemoryStatus& status) {
                           if (!succeeded) return;
                           // Another node's message may be on its way.
                           if (status.out_of_memory && !job_ran_out() && end_ == End::none) {
                               delivered_at_ = Clock::now() + delivery_time;
                           }
                           status_ = status;
                       }});
}

bool Reporter::is_overdue() const {
    const auto since = courier_.busy_since();
    return since && Clock::now() >= *since + answer_time;
}

bool Reporter::holds(bool is_script) const {
    const auto now = Clock::now();
    return owes_end() || (!is_idle() && !is_overdue()) || now < delivered_at_ ||
           (!is_script && now < others_ended_at_);
}

void Reporter::limit(Patience& patience) const {
    const auto since = courier_.busy_since();
    for (const auto moment :
         {delivered_at_, others_ended_at_, since ? *since + answer_time : Clock::time_point()}) {
        if (moment > attended_at_) patience.until(moment);
    }
}

Lines Reporter::take_undelivered() {
    if (is_overdue()) {
        for (const auto& message : on_the_way_) {
            if (message->is_taken.exchange(true)) continue;
            std::ranges::copy(message->lines, std::back_inserter(undelivered_));
        }
    }
    return std::exchange(undelivered_, {});
}

Lines Reporter::closing_report() const {
    if (!peak_ || courier_.is_dismissed()) return {};
    // The controller may have an earlier figure of this node's, or none.
    auto peaks = status_.peaks;
    const auto own = std::ranges::find(peaks, node_, &PeakFact::node);
    if (own != peaks.end()) {
        *own = *peak_;
    } else {
        peaks.insert(peaks.begin(), *peak_);
    }
    return report_lines(peaks, status_.nodes);
}

Lines Reporter::take_unrecorded_peak() {
    if (!peak_ || courier_.is_dismissed() || std::exchange(peak_is_known_, true)) return {};
    return report_lines({*peak_}, 1);
}

}  // namespace espalier::enforce
