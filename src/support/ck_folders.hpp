// Where the repositories around Composable Kernel keep it, from their tops.
#pragma once

namespace ckit {

inline constexpr auto ck_in_monorepo = "projects/composablekernel";
inline constexpr auto ck_in_aiter = "3rdparty/composable_kernel"; ///< a submodule

} // namespace ckit
