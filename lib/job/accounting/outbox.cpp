// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/accounting/outbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

// With its place in the map, which is more than its numbers take in the file.
std::size_t bytes_for(const Note& note) {
    return note.text.size() + 144;
}

// Notes that have been stored stay in the file until it is this long, and is written anew.
std::size_t longest_file(std::size_t used) {
    return 2 * used + (std::size_t{64} << 10);
}

}  // namespace

Result<void> Outbox::load(Clock::time_point now) {
    std::error_code missing;
    const auto size = std::filesystem::file_size(file_, missing);
    const auto text = read_file(file_, missing ? 0 : std::min(size, longest_file(room_)));
    if (!text) return tl::unexpected(text.error());
    const auto content = text->value_or("");
    auto lines = split(content, '\n');
    const bool is_cut_short = !lines.back().empty();
    lines.pop_back();
    Result<void> outcome;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const auto note = decode_note(lines[at]);
        if ((note && put(*note, now)) || !outcome) continue;
        outcome = note ? no_room()
                       : failure(fmt::format("{}:{}: such lines are not a job's record, and are "
                                             "dropped; leave the file to the controller",
                                             printable_path(file_.native()), at + 1));
    }
    if (is_cut_short) {
        gather(outcome, failure(fmt::format("{}: its last line has no end, as after a crash, and "
                                            "is dropped",
                                            printable_path(file_.native()))));
    }
    gather(outcome, save(""));
    return outcome;
}

Result<void> Outbox::add(std::span<const Note> notes, Clock::time_point now) {
    Result<void> outcome;
    std::string lines;
    for (const auto& note : notes) {
        if (put(note, now)) {
            lines += encode_note(note) + '\n';
        } else if (outcome) {
            outcome = no_room();
        }
    }
    if (!lines.empty()) gather(outcome, save(lines));
    return outcome;
}

std::vector<Note> Outbox::due(Clock::time_point now, std::size_t most) const {
    std::vector<Note> notes;
    for (const auto& [run, entry] : entries_) {
        if (notes.size() == most) break;
        if (entry.due <= now) notes.push_back(entry.note);
    }
    return notes;
}

Outbox::Clock::time_point Outbox::next_due() const {
    auto first = Clock::time_point::max();
    for (const auto& [run, entry] : entries_) first = std::min(first, entry.due);
    return first;
}

Result<void> Outbox::settle(std::span<const Note> sent, std::vector<std::string> settled,
                            Clock::time_point now) {
    std::ranges::sort(settled);
    Result<void> outcome;
    for (const auto& note : sent) {
        const auto found = entries_.find(note.run);
        // A newer one may have come meanwhile.
        if (found == entries_.end() || found->second.note != note) continue;
        auto& entry = found->second;
        if (std::ranges::binary_search(settled, encode_run_id(note.run))) {
            erase(found);
        } else if (++entry.tries < most_tries) {
            entry.due =
                now + std::min(first_pause * (1 << std::min(entry.tries, 16U)), longest_pause);
        } else {
            erase(found);
            outcome = failure(fmt::format(
                "slurmdbd has not heard of the end of JobId={} for a day, so its record is "
                "dropped; see 'sacctmgr show runawayjobs'",
                note.run.job));
        }
    }
    gather(outcome, save(""));
    return outcome;
}

bool Outbox::put(const Note& note, Clock::time_point now) {
    const auto earlier = entries_.find(note.run);
    const auto freed = earlier != entries_.end() ? bytes_for(earlier->second.note) : 0;
    if (used_ - freed + bytes_for(note) > room_) return false;
    entries_[note.run] = {.note = note, .due = now + first_pause};
    used_ = used_ - freed + bytes_for(note);
    return true;
}

void Outbox::erase(Entries::iterator entry) {
    used_ -= bytes_for(entry->second.note);
    entries_.erase(entry);
}

Result<void> Outbox::no_room() const {
    return failure(fmt::format(
        "{} MiB of records wait for slurmdbd, so those of further jobs are dropped; bring it back",
        room_ >> 20));
}

Result<void> Outbox::save(std::string_view new_lines) {
    const auto before = std::exchange(file_size_, std::nullopt);
    if (entries_.empty()) {
        std::error_code error;
        std::filesystem::remove(file_, error);
        if (!error) file_size_ = 0;
        return {};
    }
    if (const auto after = before.value_or(0) + new_lines.size();
        before && after <= longest_file(used_)) {
        return append_to_file(file_, new_lines).map([&] { file_size_ = after; });
    }
    std::string all;
    for (const auto& [run, entry] : entries_) all += encode_note(entry.note) + '\n';
    return replace_file(file_, all).map([&] { file_size_ = all.size(); });
}

}  // namespace espalier
