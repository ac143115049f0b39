// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace espalier {
namespace {

constexpr std::size_t max_listed_choices = 12;
constexpr std::size_t max_compared_length = 64;

// Insertions, deletions, substitutions and swaps of neighbours count one each.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    auto above = row;
    auto two_above = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t substitution = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + substitution});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

const std::string* nearest_choice(std::string_view word, const std::vector<std::string>& choices) {
    const auto typed = lowercase(word.substr(0, max_compared_length));
    const std::string* best = nullptr;
    std::size_t best_distance = 0;
    for (const auto& choice : choices) {
        const auto meant = lowercase(choice);
        const auto distance = edit_distance(typed, meant);
        const bool abbreviated = typed.size() >= 3 && meant.find(typed) != meant.npos;
        const bool close = abbreviated || 2 * distance < std::max(typed.size(), meant.size());
        if (close && (best == nullptr || distance < best_distance)) {
            best = &choice;
            best_distance = distance;
        }
    }
    return best;
}

std::string list_choices(const std::vector<std::string>& choices) {
    // "One of 1 more" would be longer than the choice that it stands for.
    const auto listed =
        choices.size() <= max_listed_choices + 1 ? choices.size() : max_listed_choices;
    std::string list;
    for (std::size_t i = 0; i < listed; ++i) {
        if (i > 0) list += i + 1 == choices.size() ? " or " : ", ";
        list += printable(choices[i]);
    }
    if (listed < choices.size()) list += fmt::format(" or one of {} more", choices.size() - listed);
    return list;
}

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
    if (choices.empty()) return "remove it";
    if (const auto* meant = nearest_choice(word, choices)) {
        return fmt::format("did you mean '{}'? (valid: {})", printable(*meant),
                           list_choices(choices));
    }
    return "use " + list_choices(choices);
}

}  // namespace espalier
