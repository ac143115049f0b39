// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "job/accounting/note.hpp"

namespace espalier {

// The notes that slurmdbd does not have yet: the last one of each run. A file has them too, so that
// they outlive the controller. It exists only while there are any.
class Outbox {
public:
    using Clock = std::chrono::steady_clock;

    // Lets Slurm's own word of the job's end arrive first.
    static constexpr std::chrono::seconds first_pause{1};
    // Where slurmdbd has no row for a note, the pauses double up to this, for about a day.
    static constexpr std::chrono::seconds longest_pause{300};
    static constexpr unsigned most_tries = 300;
    static constexpr std::size_t default_room = std::size_t{32} << 20;

    explicit Outbox(std::filesystem::path file, std::size_t room = default_room)
        : file_(std::move(file)), room_(room) {}

    // Takes over what an earlier controller left. An error says what was lost.
    Result<void> load(Clock::time_point now);

    // An error says that there was no room for some, or that they are in memory only.
    Result<void> add(std::span<const Note> notes, Clock::time_point now);

    std::vector<Note> due(Clock::time_point now, std::size_t most) const;
    Clock::time_point next_due() const;  // the end of time if there is no note

    // slurmdbd has answered. `settled` has the encode_run_id() of those that need no further try.
    // An error may also say that a note was given up.
    Result<void> settle(std::span<const Note> sent, std::vector<std::string> settled,
                        Clock::time_point now);

    std::size_t size() const { return entries_.size(); }

private:
    struct Entry {
        Note note;
        Clock::time_point due;
        unsigned tries = 0;
    };
    using Entries = std::map<RunId, Entry>;

    bool put(const Note& note, Clock::time_point now);
    void erase(Entries::iterator entry);
    Result<void> no_room() const;
    Result<void> save(std::string_view new_lines);

    std::filesystem::path file_;
    std::size_t room_;
    Entries entries_;
    std::size_t used_ = 0;
    // Unset if the file may lack a note, or end in half a line.
    std::optional<std::size_t> file_size_;
};

}  // namespace espalier
