#pragma once

#include "hip/call.hpp"

#include <map>
#include <mutex>

namespace ckit::hip {

/// Small values behind opaque handles. No handle is given out twice, so a stale one is always refused.
template <typename T>
class Handles {
public:
    Handle add(const T& value) {
        const std::scoped_lock lock(mutex_);
        const auto* handle = reinterpret_cast<Handle>(next_++);
        values_[handle] = value;
        return handle;
    }

    T get(Handle handle) {
        const std::scoped_lock lock(mutex_);
        return find(handle)->second;
    }

    void set(Handle handle, const T& value) {
        const std::scoped_lock lock(mutex_);
        find(handle)->second = value;
    }

    void remove(Handle handle) {
        const std::scoped_lock lock(mutex_);
        values_.erase(find(handle));
    }

private:
    auto find(Handle handle) {
        const auto found = values_.find(handle);
        require(found != values_.end(), Result::invalid_handle);
        return found;
    }

    std::mutex mutex_;
    std::map<Handle, T> values_;
    std::uintptr_t next_ = 0x1000; ///< past HIP's special handles
};

} // namespace ckit::hip
