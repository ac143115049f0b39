// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <slurm/slurm.h>

#include <string>
#include <vector>

// The lists and texts in libslurm's answers.

namespace espalier {

// The items of one of Slurm's lists, which may be null.
template <typename Item, typename SlurmList>
std::vector<const Item*> items_of(SlurmList* list) {
    std::vector<const Item*> items;
    if (list == nullptr) return items;
    auto* each =
        slurm_list_iterator_create(static_cast<decltype(slurm_list_create(nullptr))>(list));
    while (const auto* item = slurm_list_next(each))
        items.push_back(static_cast<const Item*>(item));
    slurm_list_iterator_destroy(each);
    return items;
}

// libslurm gives null for an empty text.
inline std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

}  // namespace espalier
