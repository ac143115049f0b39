// SPDX-License-Identifier: GPL-2.0-or-later
#include "checks.hpp"
#include "job/accounting/outbox.hpp"
#include "job/accounting/row_writes.hpp"
#include "scratch.hpp"

using namespace espalier;
using namespace espalier::testing;
using namespace std::chrono_literals;

namespace {

using Notes = std::vector<Note>;
using Lines = std::vector<std::string>;

constexpr Outbox::Clock::time_point start{};
constexpr auto later = start + 1h;

Note note(std::uint32_t job, const std::string& state = "1 node", std::time_t submitted = 100) {
    return {.run = {job, submitted}, .text = "espalier: " + state};
}

struct Post : Scratch {
    std::filesystem::path file = folder / "unsent";
    Outbox outbox{file, 10'000};

    Notes after_restart() const {
        Outbox next(file);
        CHECK(next.load(start));
        return next.due(later, 1000);
    }
};

AccountedRun ended(std::uint32_t job, std::string comment = "", std::time_t submitted = 100) {
    return {
        .run = {job, submitted}, .state = 4, .end = submitted + 9, .comment = std::move(comment)};
}

AccountedRun in_array(AccountedRun row, std::optional<std::uint32_t> task) {
    row.array = 1;
    row.task = task;
    return row;
}

Lines writes(const Notes& notes, const std::vector<AccountedRun>& rows) {
    Lines lines;
    for (const auto& write : plan_writes(notes, rows).writes)
        lines.push_back(encode_run_id(write.row->run) + " " + write.comment);
    return lines;
}

}  // namespace

TEST_CASE("a saved note keeps its meaning, and nothing unsafe is read", "[accounting]") {
    CHECK(decode_note("7 100 - espalier: 1 node") == note(7));
    const Note of_task{.run = {7, 100}, .task = 0, .text = "espalier: a; --b"};
    CHECK(decode_note(encode_note(of_task)) == of_task);
    CHECK_FALSE(decode_note(GENERATE("", "7 100 -", "7 100 - other", "0 100 - espalier: a",
                                     "7 x - espalier: a", "7 100 x espalier: a",
                                     "7 100 - espalier: it's", "7 100 - espalier: a\r")));
}

TEST_CASE("a run's last note is sent after a pause, and then forgotten", "[accounting]") {
    Post post;
    auto& outbox = post.outbox;
    REQUIRE(outbox.add(Notes{note(1), note(1, "1 node; peak"), note(1, "2 nodes", 200)}, start));
    CHECK(outbox.due(start, 9).empty());
    CHECK(outbox.due(later, 1).size() == 1);
    const auto sent = outbox.due(outbox.next_due(), 9);
    CHECK(sent == Notes{note(1, "1 node; peak"), note(1, "2 nodes", 200)});
    CHECK(post.after_restart() == sent);

    REQUIRE(outbox.add(Notes{note(1, "2 nodes; peak", 200)}, start));
    REQUIRE(outbox.settle(sent, {"1 200", "1 100"}, start));
    CHECK(outbox.due(later, 9) == Notes{note(1, "2 nodes; peak", 200)});
    REQUIRE(outbox.settle(outbox.due(later, 9), {"1 200"}, later));
    CHECK(outbox.next_due() == Outbox::Clock::time_point::max());
    CHECK_FALSE(std::filesystem::exists(post.file));
}

TEST_CASE("a note whose row is missing is tried ever more rarely, for a day", "[accounting]") {
    Post post;
    const Notes notes{note(7)};
    REQUIRE(post.outbox.add(notes, start));
    REQUIRE(post.outbox.settle(notes, {}, start));
    CHECK(post.outbox.next_due() == start + 2s);
    auto now = start;
    Result<void> outcome;
    while (outcome && now < start + 48h) {
        now = post.outbox.next_due();
        outcome = post.outbox.settle(notes, {}, now);
    }
    check_says(error_of(outcome), "JobId=7");
    CHECK((now > start + 23h && now < start + 25h));
    CHECK(post.outbox.size() == 0);
}

TEST_CASE("the outbox and its file are bounded, and keep the oldest notes", "[accounting]") {
    Post post;
    Notes many;
    for (std::uint32_t job = 1; job <= 1000; ++job) many.push_back(note(job));
    check_says(error_of(post.outbox.add(many, start)), "dropped");
    const auto kept = post.outbox.due(later, 1000);
    REQUIRE((kept.size() > 50 && kept.size() < 100));
    CHECK(kept.front() == note(1));
    for (int round = 0; round < 200; ++round) REQUIRE(post.outbox.add(kept, start));
    CHECK(std::filesystem::file_size(post.file) < 100'000);
    CHECK(post.after_restart() == kept);
}

TEST_CASE("a damaged file loses only its bad lines", "[accounting]") {
    Post post;
    post.write("unsent",
               "1 100 - espalier: 1 node\nrubbish\n2 100 - espalier: 1 node\n3 100 - esp");
    const auto loaded = post.outbox.load(start);
    check_says(error_of(loaded), "unsent:2:");
    check_says(loaded.error().further.at(0), "no end");
    REQUIRE(post.outbox.add(Notes{note(4)}, start));
    CHECK(post.after_restart() == Notes{note(1), note(2), note(4)});
}

TEST_CASE("notes that could not be saved are still sent, and saved later", "[accounting]") {
    Post post;
    std::filesystem::remove(post.folder);
    CHECK_FALSE(post.outbox.add(Notes{note(1)}, start));
    std::filesystem::create_directory(post.folder);
    REQUIRE(post.outbox.add(Notes{note(2)}, start));
    CHECK(post.after_restart() == Notes{note(1), note(2)});
}

TEST_CASE("a note goes to the row of its own run, once that has ended", "[accounting]") {
    auto running = ended(2);
    running.end = 0;
    const std::vector rows{ended(1), ended(1, "", 200), running, ended(4, "espalier: 1 node")};
    const Notes notes{note(1), note(2), note(3), note(4)};
    CHECK(writes(notes, rows) == Lines{"1 100 espalier: 1 node"});
    CHECK(plan_writes(notes, rows).settled == std::vector<RunId>{{1, 100}, {4, 100}});

    auto twin = ended(1, "", 105);
    twin.end = rows[0].end;
    CHECK(writes({note(1), note(1, "2 nodes", 105)}, {rows[0], twin}) ==
          Lines{"1 105 espalier: 2 nodes"});
}

TEST_CASE("what others have stored in a job's comment stays", "[accounting]") {
    CHECK(writes({note(1)}, {ended(1, "by the admin")}).empty());
    CHECK(writes({note(1)}, {ended(1, "espalier: queued\nit's broken")}).empty());
    CHECK(writes({note(1)}, {ended(1,
                                   "espalier: a\nespalier: waited span=1s\nbroken\n"
                                   "espalier: peak n1=1M/2M")}) ==
          Lines{"1 100 espalier: 1 node\nbroken"});
}

TEST_CASE("the note of an array's queued tasks changes none of the others", "[accounting]") {
    auto earlier = in_array(ended(4), 2);
    earlier.end -= 1;
    std::vector rows{in_array(ended(1), {}), in_array(ended(2), 0), in_array(ended(3, "other"), 1),
                     earlier};
    CHECK(writes({note(2), note(1, "queued")}, rows) ==
          Lines{"1 100 espalier: queued", "2 100 ", "3 100 other", "2 100 espalier: 1 node"});
    rows[2].comment = "another's";
    CHECK(writes({note(1, "queued")}, rows).empty());
    rows[0].task = 3;
    CHECK(writes({note(1)}, rows) == Lines{"1 100 espalier: 1 node"});
}
