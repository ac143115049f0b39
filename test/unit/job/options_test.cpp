// SPDX-License-Identifier: GPL-2.0-or-later
#include "job/options.hpp"

#include <random>
#include <set>

#include "checks.hpp"
#include "job/comment.hpp"
#include "job/options_text.hpp"

using namespace espalier;
using namespace espalier::testing;

namespace {

const LevelNames& levels() {
    static const LevelNames names{"rack", "pod"};
    return names;
}

// For each option, values in the form in which they are shown.
const std::vector<std::string>& samples_of(const JobOption& option) {
    static const std::map<std::string_view, std::vector<std::string>> samples{
        {"span", {"rack", "pod@10:00", "3@2-00:00:00", "best", "none"}},
        {"slice", {"8:rack", "32:pod,8:rack", "64:3,64:pod,1:rack"}},
        {"balance", {"(null)"}},
        {"rank-order", {"tree", "slurm"}},
        {"core-pool", {"io", "a-1.b"}},
        {"whole-nodes", {"(null)", "fill", "strict", "fill,strict"}},
        {"among", {"n[1-4],n7|gpu*", "--x"}},
        {"on-oom", {"task", "step", "job"}},
        {"mem-warn", {"90", "50:USR1", "60:40", "none"}},
        {"mem-report", {"(null)"}},
        {"mpi-stack", {"intel/2021@a+b", "none"}}};
    if (!samples.contains(option.name)) FAIL("add samples of --" << option.name);
    return samples.at(option.name);
}

TypedOptions drawn_options(std::mt19937& dice) {
    TypedOptions typed;
    for (const auto& option : job_options()) {
        const auto& values = samples_of(option);
        if (dice() % 2 == 0) typed.emplace(option.name, values[dice() % values.size()]);
    }
    return typed;
}

JobRecord record_of(const TypedOptions& typed) {
    JobRecord record;
    if (const auto done = read_options(typed, levels(), record); !done) FAIL(done.error().message);
    return record;
}

}  // namespace

TEST_CASE("any mix of options is shown as typed, and survives in the saved record", "[options]") {
    std::mt19937 dice(1);
    for (int round = 0; round < 300; ++round) {
        const auto typed = drawn_options(dice);
        const auto record = record_of(typed);
        CHECK(typed_options(record, levels()) == typed);
        CHECK(value_of(decode_record(encode_record(record))) == record);
    }
}

TEST_CASE("dropping an option takes it away, and leaves the others", "[options]") {
    TypedOptions all;
    for (const auto& option : job_options()) all.emplace(option.name, samples_of(option).front());
    for (const auto& option : job_options()) {
        CAPTURE(option.name);
        auto record = record_of(all);
        CHECK(option.is_set(record));
        option.field.drop(record);
        auto others = all;
        others.erase(std::string(option.name));
        CHECK(record == record_of(others));
        CHECK_FALSE(option.is_set(record));
    }
}

TEST_CASE("no two options have the same name or saved key", "[options]") {
    std::set<std::string_view> names;
    std::set<std::string_view> keys{"span",           "since",     "exclusive",
                                    "also_exclusive", "core_spec", "priority",
                                    "sharing",        "closed",    "watch"};
    for (const auto& option : job_options()) {
        CHECK(names.insert(option.name).second);
        if (option.name != span_option)
            CHECK((!option.saved_as.empty() && keys.insert(option.saved_as).second));
    }
}

TEST_CASE("a comment reads back as it was written, whatever follows its line", "[comment]") {
    const std::vector<std::string> states{
        std::string(queued_state), std::string(lapsed_state),
        waiting_state({.level = 1, .level_now = 2, .until = 1798218000}, levels()),
        unfit_state("the job does not fit on the nodes of --among"),
        "level 1 (rack A), 1 leaf, 2 nodes, pool io"};
    std::mt19937 dice(2);
    for (int round = 0; round < 300; ++round) {
        const Comment comment{.state = states[dice() % states.size()],
                              .options = drawn_options(dice),
                              .exclusive = dice() % 2 == 0};
        const auto text = write_comment(comment);
        CHECK(read_comment(text) == comment);
        CHECK(read_comment(text + "\nespalier: peak n1=12M/200M; --among=x") == comment);
    }
}

TEST_CASE("a comment keeps its form", "[comment]") {
    auto record = record_of(
        {{"mpi-stack", "intel"}, {"mem-report", "yes"}, {"among", "n*"}, {"span", "1@1"}});
    record.exclusive = true;
    auto comment = comment_for(record, levels());
    CHECK(write_comment(comment).empty());
    comment.state = queued_state;
    CHECK(
        write_comment(comment) ==
        "espalier: queued; --span=rack@1:00 --among=n* --exclusive --mem-report --mpi-stack=intel");
}

TEST_CASE("a cause cannot pass for options, and another's comment has none", "[comment]") {
    CHECK(read_comment(write_comment({.state = unfit_state("has account a; --among=n1")}))
              .options.empty());
    CHECK(read_comment("burst buffer; --span=leaf") == Comment{});
}

TEST_CASE("ESPALIER_OPTIONS holds any options, as typed", "[options]") {
    std::mt19937 dice(7);
    for (int round = 0; round < 200; ++round) {
        const auto typed = drawn_options(dice);
        std::string text;
        for (const auto& [name, value] : typed) {
            const bool may_be_apart =
                !std::ranges::find(job_options(), name, &JobOption::name)->value_is_optional;
            const std::string quote = std::array{"", "'", "\""}.at(dice() % 3);
            text.append(std::array{" ", "\t ", "\r\n"}.at(dice() % 3)).append("--").append(name);
            if (value == no_value) continue;
            text.append(may_be_apart && dice() % 2 == 0 ? " " : "=").append(quote);
            text.append(value).append(quote);
        }
        CAPTURE(text);
        CHECK(value_of(parse_options_text(text)) == typed);
    }
    CHECK(value_of(parse_options_text("--span=1 --span=2 ")) == TypedOptions{{"span", "2"}});
}

TEST_CASE("a mistake in ESPALIER_OPTIONS is named", "[options]") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {"--spann=leaf", "did you mean '--span'"},
        {"span=leaf", "did you mean '--span'"},
        {"-N4", "'-N4' is none of Espalier's options"},
        {"--whole-nodes fill", "'fill' is none of"},
        {"--span", "--span needs a value; write --span=LEVEL"},
        {"--span=", "--span: "},
        {"--span=leaf;reboot", "--span: "},
        {"--core-pool=$(id)", "--core-pool: "},
        {"--among='n1", "a ' is not closed"},
        {"--\x1b[2J", "'--\\x1b[2J'"},
        {std::string(max_options_text_length + 1, ' '), "shorten it"},
    }));
    const auto message = error_of(parse_options_text(text));
    CHECK(message.starts_with("ESPALIER_OPTIONS: "));
    check_says(message, cause);
}
