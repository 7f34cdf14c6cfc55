"""Writes seeded random HIP programs whose functions are compiled for both host and device, and compared bit for bit.

Every operation comes from fixtures/trust/defined.hpp, which leaves nothing to the implementation, so any difference is
a fault of the simulator or of the compiler. To look at one: python3 random_programs.py FIRST_SEED COUNT > program.hip
"""

import random
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "trust"

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
FLOATS = ["f16", "f32", "f64"]
PAIRS = ["u16x2", "i16x2", "f16x2", "f32x2"]
SCALARS = INTEGERS + FLOATS + ["u32", "i32", "f32", "f32", "f16"]
TYPES = SCALARS + PAIRS

# Name and number of arguments.
ON_INTEGERS = {
    "add": 2, "sub": 2, "mul": 2, "mul_high": 2, "mad": 3, "mul24": 2, "divide": 2, "modulo": 2, "add_saturated": 2,
    "sub_saturated": 2, "lesser": 2, "greater": 2, "median": 3, "distance": 2, "bit_and": 2, "bit_or": 2, "bit_xor": 2,
    "bit_not": 1, "blend": 3, "shift_left": 2, "shift_right": 2, "rotate": 2, "field": 3, "count_ones": 1,
    "leading_zeros": 1, "trailing_zeros": 1, "reverse_bits": 1, "swap_bytes": 1, "dot_bytes": 3,
}  # fmt: skip
ON_FLOATS = {
    "add": 2, "sub": 2, "mul": 2, "fused": 3, "divide": 2, "root": 1, "negate": 1, "magnitude": 1, "lesser": 2,
    "greater": 2, "unit_clamp": 1, "with_sign": 2, "down": 1, "up": 1, "inward": 1, "nearest": 1, "mantissa": 1,
    "scale": 2,
}  # fmt: skip
ON_PAIRS = {"add": 2, "sub": 2, "mul": 2, "mad": 3, "lesser": 2, "greater": 2, "negate": 1, "swapped": 1, "mixed": 2}
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]
CLASSES = ["isnan", "isinf", "isfinite", "isnormal"]
SIZES = {name: int(name[1:3]) * (2 if name in PAIRS else 1) for name in TYPES}

INPUTS = 12
STATEMENTS = 24


class Function:
    """The body of one function. Variables are only ever assigned, so every one is defined on every path."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = []
        self.lines = []
        self.inputs = 0

    def variable(self, type_):
        names = [name for name, its_type in self.variables if its_type == type_]
        if names and self.random.random() < 0.7:
            return self.random.choice(names)
        self.inputs += 1
        # One input in five is the same in all lanes, which takes it through scalar registers.
        source = "uniform" if self.random.random() < 0.2 else "own"
        return f"input<{type_}>({source}[{self.inputs % INPUTS}])"

    def constant(self, type_):
        if type_ in PAIRS:
            return f"{type_}{{{self.constant(type_[:3])}, {self.constant(type_[:3])}}}"
        if type_ in FLOATS:
            return f"{type_}({self.random.choice([0.0, 0.5, 1.0, -1.0, 2.0, -4.0, 3.0, 0.1, 1000.0])})"
        edges = [0, 1, 2, 3, 7, 8, 16, 24, 31, 64, 255, 65535, -1, -16, -17, self.random.getrandbits(31)]
        return f"{type_}({self.random.choice(edges)})"

    def condition(self, depth):
        type_ = self.random.choice(SCALARS)
        left = self.expression(type_, depth)
        if type_ in FLOATS and self.random.random() < 0.25:
            return f"__builtin_{self.random.choice(CLASSES)}({left})"
        negation = self.random.choice(["", "!"])
        return f"{negation}({left} {self.random.choice(COMPARISONS)} {self.expression(type_, depth)})"

    def conversion(self, type_, depth):
        same_size = [other for other in TYPES if SIZES[other] == SIZES[type_] and other != type_]
        if self.random.random() < 0.25:
            return f"reinterpret<{type_}>({self.expression(self.random.choice(same_size), depth)})"
        if type_ in PAIRS:
            return f"{type_}{{{self.expression(type_[:3], depth)}, {self.expression(type_[:3], depth)}}}"
        source = self.random.choice(TYPES)
        element = self.random.choice([".x", ".y"]) if source in PAIRS else ""
        return f"convert<{type_}>(({self.expression(source, depth)}){element})"

    def expression(self, type_, depth):
        roll = self.random.random()
        if depth == 0 or roll < 0.1:
            return self.constant(type_) if self.random.random() < 0.2 else self.variable(type_)
        if roll < 0.3:
            return self.conversion(type_, depth - 1)
        if roll < 0.38:
            choices = " : ".join(self.expression(type_, depth - 1) for _ in range(2))
            return f"{type_}({self.condition(depth - 1)} ? {choices})"
        table = ON_PAIRS if type_ in PAIRS else ON_FLOATS if type_ in FLOATS else ON_INTEGERS
        name = self.random.choice(list(table))
        call = f"{name}<{type_}>({', '.join(self.expression(type_, depth - 1) for _ in range(table[name]))})"
        return f"through_call({call})" if roll > 0.98 else call

    def assignment(self):
        name, type_ = self.random.choice(self.variables)
        return f"{name} = {self.expression(type_, 2)};"

    def control(self):
        roll = self.random.random()
        index = f"{self.expression('u32', 1)} % 8"
        if roll < 0.35:
            return f"if ({self.condition(1)}) {{ {self.assignment()} }} else {{ {self.assignment()} }}"
        if roll < 0.6:
            leave = self.random.choice(["break", "continue"])
            body = f"{self.assignment()} if ({self.condition(0)}) {leave}; {self.assignment()}"
            return f"for (u32 left = {index}; left != 0; --left) {{ {body} }}"
        if roll < 0.75:
            cases = " ".join(f"case {case}: {self.assignment()} break;" for case in range(3))
            return f"switch ({index}) {{ {cases} }}"
        return f"table[{index}] += {self.expression('u32', 2)} ^ table[{self.expression('u32', 1)} % 8];"

    def text(self, name):
        for _ in range(STATEMENTS):
            if len(self.variables) > 4 and self.random.random() < 0.25:
                self.lines.append(self.control())
            type_ = self.random.choice(TYPES)
            variable = f"x{len(self.variables)}"
            self.lines.append(f"{type_} {variable} = {self.expression(type_, 3)};")
            self.variables.append((variable, type_))
        outputs = [f"out[{slot}] = output({variable});" for slot, (variable, _) in enumerate(self.variables)]
        body = ["u32 table[8] = {};", *self.lines, *outputs, f"out[{STATEMENTS}] = checksum(table);"]
        head = f"BOTH void {name}(const u64* own, const u64* uniform, u64* out) {{"
        return "\n    ".join([head, *body]) + "\n}\n"


def program(seeds):
    sizes = f"constexpr int input_count = {INPUTS};\nconstexpr int output_count = {STATEMENTS + 1};\n"
    headers = "".join(f'#include "{FIXTURES / name}"\n' for name in ["defined.hpp", "differential.hpp"])
    functions = "\n".join(Function(seed).text(f"seed_{seed}") for seed in seeds)
    calls = "".join(f"    compare<seed_{seed}>({seed});\n" for seed in seeds)
    return f"{sizes}{headers}\n{functions}\nint main() {{\n{calls}    return verdict();\n}}\n"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(program(range(first, first + count)))
