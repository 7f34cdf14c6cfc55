"""Writes one source per softmax instance, and the dispatcher that chooses among them."""

import argparse
from pathlib import Path

DATA_TYPES = {"fp16": "demo::half", "fp32": "float"}
WIDTHS = [64, 256, 1024, 4096]

INSTANCE = """#include "softmax_kernel.hpp"

using dtype_0 = {type};
using trait_0 = softmax_traits_<dtype_0, {per_lane}>;

template <>
std::string softmax_fwd_<trait_0>(softmax_args args) {{
    softmax_kernel<trait_0><<<args.rows, 64>>>(args);
    return "{name}";
}}
"""

CASE = """    if (data_type == "{data_type}" && args.columns <= {width}) {{
        return softmax_fwd_<softmax_traits_<{type}, {per_lane}>>(args);
    }}
"""

DISPATCHER = """#include "softmax_fwd.hpp"

std::string softmax_fwd(const std::string& data_type, softmax_args args) {{
{cases}    return "";
}}
"""


def sources() -> dict[str, str]:
    files = {}
    cases = ""
    for data_type, cpp_type in DATA_TYPES.items():
        for width in WIDTHS:
            name = f"softmax_fwd_{data_type}_n{width}"
            files[f"{name}.cpp"] = INSTANCE.format(name=name, type=cpp_type, per_lane=width // 64)
            cases += CASE.format(data_type=data_type, width=width, type=cpp_type, per_lane=width // 64)
    files["softmax_fwd_api.cpp"] = DISPATCHER.format(cases=cases)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--list_blobs", type=Path, help="only write the sources' paths, to this file")
    args = parser.parse_args()
    if args.list_blobs:
        args.list_blobs.write_text("".join(f"{args.output_dir / name}\n" for name in sources()))
        return
    for name, text in sources().items():
        (args.output_dir / name).write_text(text)


if __name__ == "__main__":
    main()
