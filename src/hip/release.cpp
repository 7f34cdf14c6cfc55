// The one source that is compiled for each of libamdhip64.so.5, .so.6 and .so.7.
#include "hip/call.hpp"

int ckit::hip::rocm_release() {
    return CKIT_ROCM_RELEASE;
}
