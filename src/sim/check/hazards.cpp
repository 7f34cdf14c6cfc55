#include "sim/check/hazards.hpp"

#include <fmt/core.h>

namespace ckit::sim::check {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9e37'79b9'7f4a'7c15;
    return hash ^ hash >> 32;
}

} // namespace

const std::vector<Hazard>& CheckedPaths::hazards_of(std::uint64_t path,
                                                    const std::function<std::vector<Hazard>()>& find) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = hazards_.try_emplace(path);
    if (is_new) {
        known->second = find();
    }
    if (known->second.empty()) {
        std::atomic_ref(clean_[path % clean_count]).store(path, std::memory_order_relaxed);
    }
    return known->second;
}

Hazards::Hazards(Reporter& reporter, const Workgroup& group, CheckedPaths& paths, InfoTable& infos)
    : reporter_(reporter), paths_(paths), infos_(infos), trails_(group.waves.size()) {
    for (const Wave& wave : group.waves) {
        trails_[wave.number].entry = wave.next;
    }
}

void Hazards::end_block(const Wave& wave, const Instruction& last) {
    Trail& trail = trails_[wave.number];
    ++trail.count;
    trail.back(0) = Block(trail.entry, &last + 1);
    trail.entry = wave.next;

    std::uint64_t hash = mix(1, trail.back(0).front().index);
    std::size_t depth = 1;
    for (std::size_t before = 0; before < hazard_reach && depth < std::min(trail.count, trail.blocks.size()); ++depth) {
        hash = mix(hash, trail.back(depth).front().index + 1);
        before += trail.back(depth).size();
    }
    if (paths_.is_known_clean(hash)) {
        return;
    }
    const auto find = [&] {
        std::vector<const Instruction*> path;
        for (std::size_t steps = depth; steps-- > 0;) {
            const Block block = trail.back(steps);
            for (const Instruction& instruction :
                 block.last(steps == 0 ? block.size() : std::min<std::size_t>(block.size(), hazard_reach))) {
                path.push_back(&instruction);
            }
        }
        std::vector<Hazard> hazards = find_hazards(wave.arch, path, path.size() - trail.back(0).size());
        // Such a kernel keeps the distances with which it was tested. Around inline assembly they change with each
        // compilation, so only the guides' figures are safe there.
        if (!hazards.empty() && reporter_.is_all_assembly()) {
            std::erase_if(hazards, [](const Hazard& hazard) { return hazard.is_undercut_in_practice; });
        }
        return hazards;
    };
    for (const Hazard& hazard : paths_.hazards_of(hash, find)) {
        report(hazard);
    }
}

void Hazards::report(const Hazard& hazard) {
    reporter_.report(Kind::hazard, infos_.of(*hazard.second), hazard.first->address, 1, [&] {
        const Place other = reporter_.place(*hazard.first);
        return Sighting{reporter_.place(*hazard.second), other,
                        fmt::format("{} {} the {} at {}, after {} of the {} that this needs",
                                    hazard.second->description->mnemonic, hazard.dependence,
                                    hazard.first->description->mnemonic, other.name, hazard.found,
                                    count_of(hazard.needed, "wait state")),
                        hazard.remedy + " between the two: the hardware does not wait, and the compiler cannot see " +
                            (other.source->own.file.ends_with(".py")
                                 ? "into assembly. If the kernel has none, its compiler miscounted: try another release"
                                 : "into assembly")};
    });
}

} // namespace ckit::sim::check
