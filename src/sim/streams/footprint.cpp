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

PageBytes PageBytes::none() {
    PageBytes empty;
    empty.range_ = Range{};
    return empty;
}

PageBytes& PageBytes::operator=(PageBytes&& other) noexcept {
    range_ = other.range_.load();
    delete bits_.exchange(other.bits_.exchange(nullptr));
    return *this;
}

void PageBytes::add(unsigned offset, unsigned bytes, std::uint32_t instruction) {
    const Range added{static_cast<std::uint16_t>(offset), static_cast<std::uint16_t>(offset + bytes), instruction};
    for (Range old = range_.load(std::memory_order_relaxed); !old.covers(offset, bytes);) {
        const bool is_first = old.start == old.end;
        if (!is_first && (old.instruction != instruction || added.start > old.end || added.end < old.start)) {
            add_bits(offset, bytes, instruction);
            return;
        }
        const Range joined{std::min(old.start, added.start), std::max(old.end, added.end), instruction};
        if (range_.compare_exchange_weak(old, is_first ? added : joined, std::memory_order_relaxed)) {
            return;
        }
    }
}

void PageBytes::add_bits(unsigned offset, unsigned bytes, std::uint32_t instruction) {
    Bits* bits = bits_.load(std::memory_order_acquire);
    if (bits == nullptr) {
        auto fresh = std::make_unique<Bits>();
        bits = bits_.compare_exchange_strong(bits, fresh.get()) ? fresh.release() : bits;
    }
    for_each_line(offset, bytes, [&](unsigned line, std::uint64_t mask) {
        const std::atomic_ref known(bits->masks[line]);
        if ((mask & ~known.load(std::memory_order_relaxed)) != 0 &&
            known.fetch_or(mask, std::memory_order_relaxed) == 0) {
            bits->instructions[line] = instruction;
        }
    });
}

std::uint64_t PageBytes::line(unsigned number) const {
    const Range range = range_.load(std::memory_order_relaxed);
    const Bits* bits = bits_.load(std::memory_order_relaxed);
    const auto below = [first = number * line_bytes](unsigned offset) {
        return offset >= first + line_bytes ? all_bits : offset > first ? ~(all_bits << (offset - first)) : 0;
    };
    return (below(range.end) & ~below(range.start)) | (bits != nullptr ? bits->masks[number] : 0);
}

bool PageBytes::subtract(const PageBytes& other) {
    const Range range = range_;
    const unsigned length = range.end - range.start;
    const bool is_covered = other.has_all(range.start, length);
    if (!is_covered && (length == page_bytes || !first_in_common(other))) {
        return false;
    }
    range_ = Range{};
    if (!is_covered) {
        add_bits(range.start, length, range.instruction);
    }
    Bits* const bits = bits_;
    std::uint64_t left = 0;
    for (unsigned number = 0; bits != nullptr && number < lines; ++number) {
        left |= bits->masks[number] &= ~other.line(number);
    }
    return left == 0;
}

bool PageBytes::has_all(unsigned offset, unsigned bytes) const {
    std::uint64_t missing = 0;
    if (!range_.load().covers(offset, bytes)) {
        for_each_line(offset, bytes, [&](unsigned number, std::uint64_t mask) { missing |= mask & ~line(number); });
    }
    return missing == 0;
}

std::uint32_t PageBytes::instruction_at(unsigned offset) const {
    const Range range = range_;
    const Bits* bits = bits_;
    return bits == nullptr || range.covers(offset, 1) ? range.instruction : bits->instructions[offset / line_bytes];
}

std::optional<unsigned> PageBytes::first_in_common(const PageBytes& other) const {
    if (bits_ == nullptr && other.bits_ == nullptr) {
        const Range own = range_;
        const Range others = other.range_;
        const unsigned first = std::max(own.start, others.start);
        return first < std::min(own.end, others.end) ? std::optional(first) : std::nullopt;
    }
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

    void access(const Wave& wave, const Instruction& instruction, const Access& access) override {
        if (access.space != Space::global || access.lanes == 0 ||
            (instruction.category == Category::smem && wave.group->dispatch->own.holds((*access.addresses)[0]))) {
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
