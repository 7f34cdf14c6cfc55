// The bytes of global memory that one command touches, exactly, a page at a time.
#pragma once

#include "sim/observer.hpp"

#include <atomic>
#include <memory_resource>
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

/// A set of the bytes of a page. Most are one range, which one instruction touched, and take no further memory. What
/// does not adjoin that range goes to a bitmap.
class PageBytes {
public:
    static constexpr unsigned line_bytes = 64;
    static constexpr unsigned lines = page_bytes / line_bytes;

    /// The whole page.
    PageBytes() = default;
    static PageBytes none();

    PageBytes(PageBytes&& other) noexcept : range_(other.range_.load()), bits_(other.bits_.exchange(nullptr)) {}
    PageBytes& operator=(PageBytes&& other) noexcept;
    ~PageBytes() { delete bits_.load(); }

    /// May be called from several threads at once.
    void add(unsigned offset, unsigned bytes, std::uint32_t instruction);

    /// Returns whether nothing is left. The whole page stays whole unless `other` is.
    bool subtract(const PageBytes& other);

    bool has(unsigned offset) const { return (line(offset / line_bytes) >> offset % line_bytes & 1) != 0; }
    bool has_all(unsigned offset, unsigned bytes) const;
    std::optional<unsigned> first_in_common(const PageBytes& other) const;

    /// The address of an instruction that touched the byte's line. 0 for a copy or a fill.
    std::uint32_t instruction_at(unsigned offset) const;

private:
    struct alignas(8) Range {
        std::uint16_t start = 0;
        std::uint16_t end = 0;
        std::uint32_t instruction = 0;

        bool covers(unsigned offset, unsigned bytes) const { return start <= offset && offset + bytes <= end; }
    };

    struct Bits {
        std::array<std::uint64_t, lines> masks{};
        std::array<std::uint32_t, lines> instructions{};
    };

    void add_bits(unsigned offset, unsigned bytes, std::uint32_t instruction);
    std::uint64_t line(unsigned number) const;

    std::atomic<Range> range_ = Range{.end = page_bytes};
    std::atomic<Bits*> bits_ = nullptr; ///< owned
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

    std::pmr::unordered_map<Key, PageBytes>& pages() { return pages_; }

    /// Whether the kernel wrote its caches back, as it does before it hands data to others.
    bool has_released() const { return released_; }

private:
    class Recorder;

    PageBytes& page(Key key);

    std::function<void(std::uint64_t)> on_new_page_;
    std::uint64_t serial_;
    std::mutex mutex_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<Key, PageBytes> pages_{&arena_};
    std::atomic<bool> released_ = false;
};

} // namespace ckit::sim
