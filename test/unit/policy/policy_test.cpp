// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/files.hpp"
#include "checks.hpp"

using namespace espalier;
using namespace espalier::testing;
using namespace std::chrono_literals;

namespace {

Result<Policy> parse(std::string_view text) {
    const Site site{std::vector<std::string>{"serial", "mpi", "gpu", "GPU"}};
    return parse_policy(text, "espalier.yaml", site);
}

std::string span_in(const Policy& policy, std::string_view partition, const char* asked = nullptr) {
    std::optional<Span> span;
    if (asked != nullptr) span = value_of(parse_span(asked, policy.levels));
    return format_span(policy.rules_for(partition).span_for(span), policy.levels);
}

std::string replaced(std::string_view text, char old, std::string_view with) {
    std::string result;
    for (const char& c : text) result += c == old ? with : std::string_view(&c, 1);
    return result;
}

std::string utf16(std::string_view ascii, bool little_endian) {
    std::string result = little_endian ? "\xff\xfe" : "\xfe\xff";
    for (const char c : ascii) result += little_endian ? std::string{c, 0} : std::string{0, c};
    return result;
}

constexpr std::string_view full = R"(mode: off
placement:
  levels: [leaf, pod, core]
  weights: after-switches
  default_span: pod@10
  max_wait: 4:00:00
  partitions:
    serial: {enabled: false}
    mpi:
      weights: first
      default_span: best
      max_wait: none
)";

}  // namespace

TEST_CASE("every key is read, and a partition inherits what it does not set", "[policy]") {
    const auto policy = value_of(parse(full));
    const Span pod{Span::Kind::level, 2, 10min};
    CHECK(policy.mode == Mode::off);
    CHECK(policy.levels == LevelNames{"leaf", "pod", "core"});
    CHECK(policy.rules_for("gpu") == PlacementRules{true, Weights::after_switches, pod, 4h});
    CHECK(policy.rules_for("serial") == PlacementRules{false, Weights::after_switches, pod, 4h});
    CHECK(policy.rules_for("mpi") ==
          PlacementRules{true, Weights::first, {Span::Kind::best, 0, {}}, {}});
}

TEST_CASE("max_wait caps every span, also one without a wait", "[policy]") {
    const auto policy = value_of(parse(full));
    CHECK(span_in(policy, "gpu") == "pod@10:00");
    CHECK(span_in(policy, "gpu", "leaf@5") == "leaf@5:00");
    CHECK(span_in(policy, "gpu", "leaf@1-0") == "leaf@4:00:00");
    CHECK(span_in(policy, "gpu", "leaf") == "leaf@4:00:00");
    CHECK(span_in(policy, "mpi", "leaf") == "leaf");
    CHECK(policy.placement.span_for(Span{}) == Span{});
}

TEST_CASE("a disabled partition has no default span but honours a job's own", "[policy]") {
    const auto policy = value_of(parse(full));
    CHECK(span_in(policy, "serial") == "none");
    CHECK(span_in(policy, "serial", "leaf@1") == "leaf@1:00");
}

TEST_CASE("how the file was typed or saved does not change the policy", "[policy]") {
    const std::string reordered_in_capitals = R"(PLACEMENT:
    Partitions:
        MPI: {Max_Wait: Unlimited, default_span: BEST, weights: 'First'}
        "serial": {enabled: No}
    max_wait: 240
    default_span: &span "Pod@10:00"
    weights: After-Switches
    levels:
    - Leaf
    - POD
    - core
Mode: OFF)";
    const std::string text(full);
    for (const auto& variant :
         {reordered_in_capitals, replaced(text, '\n', "\r\n"), "\xef\xbb\xbf" + text,
          utf16(text, true), utf16(replaced(text, '\n', "\r\n"), false), "---\n" + text + "...\n",
          replaced(text, '\n', "  # caf\xc3\xa9\n\n \n"),
          replaced(text, '\n', "\t\n\t\n\t# x\n")}) {
        CAPTURE(variant);
        CHECK(value_of(parse(variant)) == value_of(parse(full)));
    }
}

TEST_CASE("a file that says nothing gives the defaults", "[policy]") {
    for (const auto* text : {"", "\n\n", "# later\n", "\xef\xbb\xbf", "---\n", "{}", "placement:\n",
                             "placement:\n  levels:\n  partitions:\n"}) {
        CAPTURE(text);
        CHECK(value_of(parse(text)) == Policy{});
    }
    CHECK(value_of(parse("placement: {partitions: {mpi: }}")).rules_for("mpi") == PlacementRules{});
}

TEST_CASE("partitions can share their rules through an alias", "[policy]") {
    const auto policy =
        value_of(parse("placement: {partitions: {mpi: &a {max_wait: 1}, gpu: *a}}"));
    CHECK(policy.rules_for("gpu").max_wait == 1min);
    CHECK_FALSE(policy.rules_for("GPU").max_wait.has_value());
}

TEST_CASE("without a list of partitions any name is accepted", "[policy]") {
    const auto policy = parse_policy("placement: {partitions: {x: {enabled: false}}}", "f", {});
    CHECK_FALSE(value_of(policy).rules_for("x").enabled);
}

TEST_CASE("a mistake is reported with its line, cause and remedy", "[policy]") {
    struct Row {
        std::string text;
        int line;
        std::string says;
    };
    const std::vector<Row> rows{
        {"\nplacment: {}", 2, "unknown key 'placment'; did you mean 'placement'?"},
        {"colour: []", 1,
         "unknown key 'colour'; use mode, placement, pools, accounting, exclusive, memory or mpi"},
        {"placement:\n  span: leaf", 2, "under 'placement'; did you mean 'default_span'?"},
        {"placement:\n  enabled: false", 2, "unknown key 'enabled'"},
        {"mode: obsreve", 1, "did you mean 'observe'?"},
        {"mode: false", 1, "use active, observe or off"},
        {"mode:\n\nplacement:", 1, "'mode' is empty; use active"},
        {"mode: [off]", 1, "'mode' is a list"},
        {"mode:off", 1, "with a space after each colon"},
        {"- mode: off", 1, "the file is a list"},
        {"[a]: b", 1, "a key is a list"},
        {"mode: off\nMode: off", 2, "already set on line 1"},
        {"mode: off\n---\nmode: active", 2, "second YAML document"},
        {"placement:\n\tweights: first", 2, "indented with a tab"},
        {"placement:\n  weights: first\n    max_wait: 1", 3, "not valid YAML"},
        {"mode:\xc2\xa0off", 1, "no-break space"},
        {"mode: *nothing", 1, "not valid YAML"},
        {"placement: first", 1, "'placement' is the text 'first'"},
        {"placement:\n  weights: after_switches", 2, "did you mean 'after-switches'?"},
        {"placement:\n  rank_order: trees", 2, "did you mean 'tree'?"},
        {"placement:\n  max_wait: 4h", 2, "max_wait: '4h' is not a valid wait"},
        {"placement:\n  max_wait:\n  weights: first", 2, "'max_wait' is empty"},
        {"placement:\n  levels: [a1, pod]\n  default_span: pdo", 3, "did you mean 'pod'?"},
        {"placement:\n  levels: leaf, pod", 2, "write a list"},
        {"placement:\n  levels:\n  - pod\n  - Pod", 4, "two levels are named 'pod'"},
        {"placement:\n  levels: [pod, leaf]", 2, "'leaf' always means level 1"},
        {"placement:\n  levels: [leaf, best]", 2, "choose another name"},
        {"placement:\n  levels: [leaf, 2]", 2, "'2' cannot name a level"},
        {"placement:\n  levels: [leaf pod]", 2, "'leaf pod' cannot name a level"},
        {"placement:\n  levels: [leaf, ~]", 2, "has an empty item"},
        {"placement:\n  levels: [" + repeated("a, ", 17) + "]", 2, "at most 16"},
        {"placement:\n  partitions:\n    seriel: {}", 3, "did you mean 'serial'?"},
        {"placement:\n  partitions:\n    Gpu: {}", 3, "Slurm has no partition 'Gpu'"},
        {"placement:\n  partitions:\n    mpi: {}\n    MPI: {}", 4, "already set on line 3"},
        {"placement:\n  partitions:\n    mpi: {enabled: flase}", 3, "did you mean 'false'?"},
        {"placement:\n  partitions:\n    mpi: {levels: [a]}", 3, "unknown key 'levels'"},
        {"mode: off\n\x7f"
         "ELF\x02",
         2, "binary data"},
        {std::string(4096, '\0'), 1, "binary data"},
        {"# old line ends\rmode: off\r", 1, "LF or CRLF"},
        {"\"a\\nb\": 1", 1, "unknown key 'a\\x0ab'"},
    };
    for (const auto& row : rows) {
        const auto message = error_of(parse(row.text));
        check_says(message, fmt::format("espalier.yaml:{}: ", row.line));
        check_says(message, row.says);
    }
}

TEST_CASE("a file that would cost much time or memory is refused", "[policy]") {
    CHECK(parse(repeated("#", max_policy_bytes)).has_value());
    check_says(error_of(parse(repeated("#", max_policy_bytes + 1))), "larger than 1 MiB");
    check_says(error_of(parse(repeated("[", 10'000))), "nested more than 16 deep");
    check_says(error_of(parse(repeated("- ", 10'000))), "nested more than 16 deep");
    check_says(error_of(parse("placement: &a {partitions: *a}")), "inside its own anchor");
    CHECK_FALSE(parse(",").has_value());

    std::string bomb = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 100; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    check_says(error_of(parse(bomb)), "with aliases written out");
}

TEST_CASE("the example policy is valid and changes nothing until it is edited", "[policy]") {
    const auto text = value_of(read_file(EXAMPLE_POLICY, max_policy_bytes)).value_or("missing");
    CHECK(value_of(parse(text)) == Policy{});

    // Settings are commented out with no space after the '#'; explanations have one.
    std::string edited;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '#' || std::isspace(text[i + 1]) != 0) edited += text[i];
    }
    CHECK_FALSE(value_of(parse(edited)).rules_for("serial").enabled);
}
