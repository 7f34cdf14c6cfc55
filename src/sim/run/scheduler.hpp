// Spreads the workgroups of a dispatch over threads.
//
// A thread takes workgroups in order and normally runs each to its end. When those that it holds all wait for memory to
// change, it starts more beside them, up to as many as the GPU could hold at once, so whatever makes progress on the
// GPU makes progress here. When every workgroup is stuck and no more can start, that is a deadlock.
#pragma once

#include "sim/observer.hpp"

namespace ckit::sim {

class ThreadPool;

/// Throws the first Stop of any workgroup.
void run_dispatch(const Dispatch& dispatch, std::span<const std::shared_ptr<Observer>> observers, ThreadPool& pool,
                  unsigned threads);

} // namespace ckit::sim
