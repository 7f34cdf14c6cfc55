// The bytes of global memory that one command touches, exactly, a page at a time.
#pragma once

#include "sim/observer.hpp"

#include <atomic>
#include <unordered_map>

namespace ckit::sim {

enum class Use : std::uint8_t {
    read,
    write,
    atomic, ///< a read-modify-write that gives nothing back
    signal, ///< an atomic or volatile write, which others may be waiting for
    poll,   ///< an atomic or volatile read, which may be a wait
};

constexpr bool changes_memory(Use use) {
    return use != Use::read && use != Use::poll;
}

inline constexpr std::uint64_t page_bytes = 4096;

/// A set of the bytes of a page.
class PageBytes {
public:
    static constexpr unsigned line_bytes = 64;
    static constexpr unsigned lines = page_bytes / line_bytes;

    /// A default one is the whole page, and takes no memory.
    static PageBytes none();

    /// May be called from several threads at once, but not on the whole page.
    void add(unsigned offset, unsigned bytes, std::uint32_t instruction);

    /// Returns whether nothing is left. The whole page stays whole unless `other` is.
    bool subtract(const PageBytes& other);

    bool has(unsigned offset) const { return (line(offset / line_bytes) >> offset % line_bytes & 1) != 0; }
    bool has_all(unsigned offset, unsigned bytes) const;
    std::optional<unsigned> first_in_common(const PageBytes& other) const;

    /// The address of the first instruction that touched the byte's line. 0 for a copy or a fill.
    std::uint32_t instruction_at(unsigned offset) const;

private:
    static constexpr unsigned part_lines = 8;

    struct Part {
        std::array<std::uint64_t, part_lines> masks{};
        std::array<std::uint32_t, part_lines> instructions{};
    };

    /// A part is made when one of its lines is first touched.
    struct Bits {
        ~Bits();
        Part* find(unsigned line) const { return parts[line / part_lines].load(std::memory_order_acquire); }
        Part& make(unsigned line);

        std::array<std::atomic<Part*>, lines / part_lines> parts{};
    };

    std::uint64_t line(unsigned number) const {
        if (!bits_) {
            return ~std::uint64_t{0};
        }
        const Part* part = bits_->find(number);
        return part != nullptr ? part->masks[number % part_lines] : 0;
    }

    std::unique_ptr<Bits> bits_;
};

class Footprint {
public:
    /// A page's address, with the use in its low bits.
    using Key = std::uint64_t;
    static Key key(std::uint64_t address, Use use) { return address / page_bytes * page_bytes + static_cast<Key>(use); }
    static std::uint64_t page_of(Key key) { return key / page_bytes * page_bytes; }
    static Use use_of(Key key) { return static_cast<Use>(key % page_bytes); }

    /// `on_new_page` is called with a page's address before a kernel first uses it in some way.
    explicit Footprint(std::function<void(std::uint64_t)> on_new_page);

    /// For a copy or a fill.
    void add(std::uint64_t address, std::uint64_t bytes, Use use);

    /// For a workgroup of a kernel. It must not outlive the footprint.
    std::unique_ptr<WorkgroupObserver> recorder();

    std::unordered_map<Key, PageBytes>& pages() { return pages_; }

    /// Whether the kernel wrote its caches back, as it does before it hands data to others.
    bool has_released() const { return released_; }

private:
    class Recorder;

    PageBytes& page(Key key);

    std::function<void(std::uint64_t)> on_new_page_;
    std::uint64_t serial_;
    std::mutex mutex_;
    std::unordered_map<Key, PageBytes> pages_;
    std::atomic<bool> released_ = false;
};

} // namespace ckit::sim
