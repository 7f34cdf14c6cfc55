#pragma once

#include "sim/check/zero_pages.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

namespace ckit::sim::check {

/// An array of words that start as zeros. A dense one is a plain array in large pages. A sparse one is a two-level
/// table that takes memory eight words at a time. All members but `clear` may be called from any thread.
class SparseWords {
public:
    enum class Layout : std::uint8_t { dense, sparse };

    SparseWords(std::uint64_t count, Layout layout) : words_(layout == Layout::dense ? count : count + 2 * leaf_words) {
        if (layout == Layout::dense) {
            words_.prefer_large_pages();
        } else {
            words_.prefer_large_pages(1 << 20);
            leaves_.emplace(count / leaf_words + 1);
        }
    }

    /// Takes no memory.
    std::uint64_t get(std::uint64_t index) const {
        const std::uint64_t place = leaves_ ? (leaf_of(index) * leaf_words) + (index % leaf_words) : index;
        return std::atomic_ref(words_[place]).load(std::memory_order_acquire);
    }

    std::uint64_t& at(std::uint64_t index) {
        if (!leaves_) {
            return words_[index];
        }
        const std::uint64_t leaf = leaf_of(index);
        return words_[((leaf != 0 ? leaf : add_leaf(index)) * leaf_words) + (index % leaf_words)];
    }

    void clear() { words_.clear(); }

private:
    static constexpr unsigned leaf_words = 8;

    std::uint64_t leaf_of(std::uint64_t index) const {
        return std::atomic_ref((*leaves_)[index / leaf_words]).load(std::memory_order_relaxed);
    }

    [[gnu::noinline]] std::uint64_t add_leaf(std::uint64_t index) {
        const std::lock_guard lock(mutex_);
        if (leaf_of(index) == 0) {
            std::atomic_ref((*leaves_)[index / leaf_words]).store(++leaf_count_, std::memory_order_relaxed);
        }
        return leaf_of(index);
    }

    ZeroPages<std::uint64_t> words_;
    std::optional<ZeroPages<std::uint32_t>> leaves_; ///< leaf 0 stays zeros, and stands for those not yet taken
    std::mutex mutex_;
    std::uint32_t leaf_count_ = 0;
};

} // namespace ckit::sim::check
