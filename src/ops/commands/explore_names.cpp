#include "explore/names/kernel_name.hpp"
#include "ops/define.hpp"

namespace ckit::ops {
namespace {

struct Arguments {
    Strings name;
};

explore::KernelName parse(const Session& /*session*/, const Arguments& arguments) {
    const std::string text = join(arguments.name, " ");
    explore::KernelName name = explore::parse_kernel_name(text);
    if (!name.get("family")) {
        throw Error(Status::usage,
                    "'" + explore::short_name(text) + "' is not a kernel name of CK, aiter, hipBLASLt or rocBLAS",
                    "for a short name of ckit's own, give the kernel's `name` from `ckit profile --json`; `ckit "
                    "explore explain kernel names` shows the forms that are read");
    }
    return name;
}

Define<Arguments> define(const std::string& command, const std::string& summary) {
    Define<Arguments> define(command, summary);
    define.positional(&Arguments::name, "name", "the name as a profiler or a log prints it, whole or cut off")
        .required();
    return define;
}

} // namespace

void add_explore_names(Table& table) {
    table.push_back(define("explore name", "Take a kernel's name apart, and say what each field means for speed")
                        .example("ckit explore name 'DeviceGemmXdl<256, 256, 128, 4, 8, 32, 32, 4, 2>'")
                        .run(parse, explore::to_text));
    table.push_back(define("explore fmha", "Take an attention kernel's name apart")
                        .tool("")
                        .example("ckit explore fmha fmha_bwd_dot_do_o_d128_bf16_group_o2_psdv")
                        .run(parse, explore::to_text));
}

} // namespace ckit::ops
