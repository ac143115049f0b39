// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/devices.hpp"

#include <algorithm>
#include <string_view>

namespace espalier {
namespace {

// A card may have a name from each of several drivers.
std::vector<hwloc_obj_t> named_by_drivers(hwloc_topology_t topology, bool (*wanted)(hwloc_obj_t)) {
    std::vector<hwloc_obj_t> devices;
    for (hwloc_obj_t name = nullptr; (name = hwloc_get_next_osdev(topology, name)) != nullptr;) {
        auto* device = name->parent->type == HWLOC_OBJ_PCI_DEVICE ? name->parent : name;
        if (wanted(name) && std::ranges::count(devices, device) == 0) devices.push_back(device);
    }
    return devices;
}

// Not card0 and the like, which the management controller's display has too.
bool computes(hwloc_obj_t device) {
    const std::string_view name = device->name != nullptr ? device->name : "";
    return device->attr->osdev.type == HWLOC_OBJ_OSDEV_COPROC || name.starts_with("nvml") ||
           name.starts_with("rsmi");
}

bool is_gpu(const hwloc_obj_attr_u::hwloc_pcidev_attr_s& card) {
    constexpr unsigned vga = 0x0300, three_d = 0x0302, other_display = 0x0380, accelerator = 0x1200;
    constexpr unsigned nvidia = 0x10de, amd = 0x1002;
    if (card.class_id == vga) return card.vendor_id == nvidia || card.vendor_id == amd;
    return card.class_id == three_d || card.class_id == other_display ||
           card.class_id == accelerator;
}

}  // namespace

std::vector<hwloc_obj_t> find_gpus(hwloc_topology_t topology) {
    auto gpus = named_by_drivers(topology, computes);
    if (!gpus.empty()) return gpus;
    // An lstopo built without the makers' libraries sees only the cards.
    for (hwloc_obj_t card = nullptr; (card = hwloc_get_next_pcidev(topology, card)) != nullptr;) {
        if (is_gpu(card->attr->pcidev)) gpus.push_back(card);
    }
    return gpus;
}

std::vector<hwloc_obj_t> find_adapters(hwloc_topology_t topology) {
    return named_by_drivers(topology, [](hwloc_obj_t device) {
        return device->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS;
    });
}

}  // namespace espalier
