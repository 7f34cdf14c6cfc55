#include "sim/streams/footprint.hpp"

#include <utility>

namespace ckit::sim {
namespace {

constexpr unsigned system_scope = 3;
constexpr std::uint64_t all_bits = ~std::uint64_t{0};

/// Calls `visit` with each line of the range and the mask of its bytes there.
template <typename Visit>
void for_each_line(unsigned offset, unsigned bytes, Visit visit) {
    constexpr unsigned width = PageBytes::line_bytes;
    for (const unsigned end = offset + bytes; offset < end; offset = (offset / width + 1) * width) {
        const unsigned count = std::min(end - offset, width - offset % width);
        visit(offset / width, all_bits >> (width - count) << offset % width);
    }
}

/// The pages that a thread used last, so that most accesses take no lock.
struct RecentPages {
    struct Entry {
        Footprint::Key key = 0;
        PageBytes* bytes = nullptr;
    };

    std::uint64_t footprint = 0;
    std::array<Entry, 1024> entries;
};
thread_local RecentPages recent_pages;

} // namespace

PageBytes::Bits::~Bits() {
    for (const auto& part : parts) {
        delete part.load(std::memory_order_relaxed);
    }
}

PageBytes::Part& PageBytes::Bits::make(unsigned line) {
    Part* known = nullptr;
    auto fresh = std::make_unique<Part>();
    return parts[line / part_lines].compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

PageBytes PageBytes::none() {
    PageBytes empty;
    empty.bits_ = std::make_unique<Bits>();
    return empty;
}

void PageBytes::add(unsigned offset, unsigned bytes, std::uint32_t instruction) {
    if (!bits_) {
        return;
    }
    for_each_line(offset, bytes, [&](unsigned line, std::uint64_t mask) {
        Part* const found = bits_->find(line);
        Part& part = found != nullptr ? *found : bits_->make(line);
        const std::atomic_ref known(part.masks[line % part_lines]);
        if ((mask & ~known.load(std::memory_order_relaxed)) != 0 &&
            known.fetch_or(mask, std::memory_order_relaxed) == 0) {
            part.instructions[line % part_lines] = instruction;
        }
    });
}

bool PageBytes::subtract(const PageBytes& other) {
    std::uint64_t left = 0;
    for (unsigned number = 0; other.bits_ && number < lines; ++number) {
        const std::uint64_t rest = line(number) & ~other.line(number);
        left |= rest;
        if (Part* part = bits_ ? bits_->find(number) : nullptr) {
            part->masks[number % part_lines] = rest;
        }
    }
    return left == 0;
}

bool PageBytes::has_all(unsigned offset, unsigned bytes) const {
    std::uint64_t missing = 0;
    if (bits_) {
        for_each_line(offset, bytes, [&](unsigned number, std::uint64_t mask) { missing |= mask & ~line(number); });
    }
    return missing == 0;
}

std::uint32_t PageBytes::instruction_at(unsigned offset) const {
    const Part* part = bits_ ? bits_->find(offset / line_bytes) : nullptr;
    return part != nullptr ? part->instructions[offset / line_bytes % part_lines] : 0;
}

std::optional<unsigned> PageBytes::first_in_common(const PageBytes& other) const {
    for (unsigned number = 0; number < lines; ++number) {
        if (const std::uint64_t common = line(number) & other.line(number)) {
            return number * line_bytes + std::countr_zero(common);
        }
    }
    return std::nullopt;
}

class Footprint::Recorder final : public WorkgroupObserver {
public:
    explicit Recorder(Footprint& footprint) : footprint_(footprint) {}

    RegisterMask after(const Wave& wave, const Instruction& instruction) override {
        // All that gfx11 does for a release is to wait for its stores.
        if (instruction.traits.work == Work::write_back_l2 ||
            (wave.generation == gpu::Generation::gfx11 && instruction.traits.waits_for(Counter::store) == 0U)) {
            footprint_.released_ = true;
        }
        return 0;
    }

    void access(const Wave& /*wave*/, const Instruction& instruction, const Access& access) override {
        if (access.space != Space::global || access.lanes == 0) {
            return;
        }
        const bool is_coherent = instruction.has(coherent);
        if (access.kind == AccessKind::load) {
            add(instruction, access, is_coherent ? Use::poll : Use::read);
        } else if (access.kind == AccessKind::store) {
            add(instruction, access, is_coherent ? Use::signal : Use::write);
        } else {
            const bool may_signal = instruction.result.present() || instruction.traits.work == Work::atomic_exchange ||
                                    instruction.fields().sc1 != 0 || instruction.fields().scope == system_scope;
            add(instruction, access, may_signal ? Use::signal : Use::atomic);
            if (instruction.result.present()) {
                add(instruction, access, Use::poll);
            }
        }
    }

private:
    /// Lanes that adjoin or repeat each other are added as one range.
    void add(const Instruction& instruction, const Access& access, Use use) {
        RecentPages& recent = recent_pages;
        if (std::exchange(recent.footprint, footprint_.serial_) != footprint_.serial_) {
            recent.entries = {};
        }
        const auto& addresses = *access.addresses;
        std::uint64_t start = addresses[std::countr_zero(access.lanes)];
        std::uint64_t end = start;
        if (access.consecutive) {
            end += std::popcount(access.lanes) * access.bytes;
        } else {
            for_each_lane(access.lanes, [&](unsigned lane) {
                if (addresses[lane] - start > end - start) {
                    add_range(recent, start, end, use, instruction.address);
                    start = end = addresses[lane];
                }
                end = std::max(end, addresses[lane] + access.bytes);
            });
        }
        add_range(recent, start, end, use, instruction.address);
    }

    void add_range(RecentPages& recent, std::uint64_t start, std::uint64_t end, Use use, std::uint32_t instruction) {
        while (start < end) {
            const Key wanted = key(start, use);
            auto& entry = recent.entries[wanted * 0x9e37'79b9'7f4a'7c15 >> 54];
            if (entry.key != wanted) {
                entry = {wanted, &footprint_.page(wanted)};
            }
            const std::uint64_t bytes = std::min(end - start, page_bytes - start % page_bytes);
            entry.bytes->add(start % page_bytes, bytes, instruction);
            start += bytes;
        }
    }

    Footprint& footprint_;
};

Footprint::Footprint(std::function<void(std::uint64_t)> on_new_page) : on_new_page_(std::move(on_new_page)) {
    static std::atomic<std::uint64_t> made = 0;
    serial_ = ++made;
}

PageBytes& Footprint::page(Key key) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, added] = pages_.try_emplace(key);
    if (added) {
        entry->second = PageBytes::none();
        on_new_page_(page_of(key));
    }
    return entry->second;
}

void Footprint::add(std::uint64_t address, std::uint64_t bytes, Use use) {
    for (const std::uint64_t end = address + bytes; address < end;) {
        const std::uint64_t here = std::min(end - address, page_bytes - address % page_bytes);
        const auto [entry, added] = pages_.try_emplace(key(address, use));
        if (added && here < page_bytes) {
            entry->second = PageBytes::none();
        }
        entry->second.add(address % page_bytes, here, 0);
        address += here;
    }
}

std::unique_ptr<WorkgroupObserver> Footprint::recorder() {
    return std::make_unique<Recorder>(*this);
}

} // namespace ckit::sim
