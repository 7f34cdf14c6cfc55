#include "gpu/mfma.hpp"

#include "support/files.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace ckit::gpu {
namespace {

/// Evaluates the calculator's formulas, such as "(32 * floor(i / 4)) % 64 + j", in integers.
class Formula {
public:
    Formula(std::string_view text, const std::map<std::string, unsigned>& variables)
        : text_(text), variables_(variables) {}

    unsigned sum() {
        unsigned value = product();
        while (take("+")) {
            value += product();
        }
        return value;
    }

    bool take(std::string_view token) {
        text_ = trim(text_);
        const bool found = text_.starts_with(token);
        text_.remove_prefix(found ? token.size() : 0);
        return found;
    }

private:
    unsigned product() {
        unsigned value = factor();
        while (true) {
            if (take("*")) {
                value *= factor();
            } else if (take("/")) {
                value /= factor();
            } else if (take("%")) {
                value %= factor();
            } else {
                return value;
            }
        }
    }

    unsigned factor() {
        if (take("floor(") || take("(")) {
            const unsigned value = sum();
            take(")");
            return value;
        }
        const std::string word(text_.substr(0, text_.find_first_of(" +*/%().:]")));
        take(word);
        return variables_.contains(word) ? variables_.at(word) : std::stoul(word);
    }

    std::string_view text_;
    const std::map<std::string, unsigned>& variables_;
};

/// The register is "R", "R.[HIGH : LOW]" for some of its bits, or "[R+1 : R]" for a pair.
ElementPlace evaluate(std::string_view reg, std::string_view lane, const std::map<std::string, unsigned>& variables) {
    ElementPlace place{.lane = Formula(lane, variables).sum(), .bits = 32};
    Formula formula(reg, variables);
    if (formula.take("[")) {
        formula.sum();
        formula.take(":");
        place.bits = 64;
    }
    place.reg = formula.sum();
    if (formula.take(".[")) {
        const unsigned high = formula.sum();
        formula.take(":");
        place.first_bit = formula.sum();
        place.bits = high + 1 - place.first_bit;
    }
    return place;
}

void expect_layouts(const MfmaInstruction& mfma, const Strings& cells) {
    for (unsigned block = 0; block < mfma.blocks; ++block) {
        for (unsigned line = 0; line < mfma.m; ++line) {
            for (unsigned k = 0; k < mfma.k; ++k) {
                const std::map<std::string, unsigned> at{{"i", line}, {"j", line}, {"k", k}, {"block", block}};
                ASSERT_EQ(mfma.a_place(line, k, block), evaluate(cells[11], cells[12], at)) << line << " " << k;
                ElementPlace b = evaluate(cells[13], cells[14], at);
                if (mfma.form == MfmaForm::sparse && b.bits == 16) {
                    b.reg = k / 2 % 4; // the calculator's formula has k % 4, against Table 33 of the CDNA 3 guide
                }
                ASSERT_EQ(mfma.b_place(k, line, block), b) << line << " " << k;
            }
            for (unsigned j = 0; j < mfma.n; ++j) {
                ASSERT_EQ(mfma.d_place(line, j, block),
                          evaluate(cells[15], cells[16], {{"i", line}, {"j", j}, {"block", block}}));
            }
        }
    }
}

TEST(Mfma, AgreesWithAmdsCalculator) {
    const auto table = read_file_if_present("../shared/data/hardware/mfma.tsv");
    if (!table) {
        GTEST_SKIP() << "../shared/data/hardware/mfma.tsv is absent";
    }
    std::size_t rows = 0;
    for (const std::string_view line : split_lines(*table)) {
        if (!line.starts_with("gfx")) {
            continue;
        }
        const Strings cells = split(line, "\t");
        SCOPED_TRACE(cells[1]);
        const MfmaInstruction* mfma = find_mfma(target(cells[0]).arch, cells[1]);
        ASSERT_NE(mfma, nullptr);
        const unsigned figures[] = {mfma->m,
                                    mfma->n,
                                    mfma->k,
                                    mfma->blocks,
                                    mfma->operations(),
                                    mfma->cycles,
                                    mfma->a_registers(),
                                    mfma->b_registers(),
                                    mfma->d_registers()};
        for (std::size_t at = 0; at < std::size(figures); ++at) {
            EXPECT_EQ(std::to_string(figures[at]), cells[2 + at]) << "column " << 2 + at;
        }
        expect_layouts(*mfma, cells);
        ++rows;
    }
    EXPECT_EQ(rows, mfma_instructions(Arch::gfx90a).size() + mfma_instructions(Arch::gfx942).size());
}

TEST(Mfma, HasTheLayoutsOfTheIsaGuidesExamples) {
    const MfmaInstruction& two_blocks = *find_mfma(Arch::gfx942, "v_mfma_f32_32x32x1_2b_f32");
    EXPECT_EQ(two_blocks.a_place(31, 0, 1), (ElementPlace{63, 0, 0, 32}));
    EXPECT_EQ(two_blocks.d_place(12, 0), (ElementPlace{32, 4, 0, 32}));
    EXPECT_EQ(two_blocks.d_place(27, 1, 1), (ElementPlace{1, 31, 0, 32}));
    EXPECT_EQ(find_mfma(Arch::gfx942, "v_mfma_f32_4x4x4_16b_f16")->a_place(3, 3, 15), (ElementPlace{63, 1, 16, 16}));
    EXPECT_EQ(find_mfma(Arch::gfx942, "v_smfmac_f32_16x16x32_f16")->b_place(21, 0), (ElementPlace{32, 2, 16, 16}));
}

TEST(Mfma, Gfx950SplitsALaneOf32BytesBetweenTheHalvesOfK) {
    const MfmaInstruction& fp8 = *find_mfma(Arch::gfx950, "v_mfma_scale_f32_16x16x128_f8f6f4");
    EXPECT_EQ(fp8.a_place(1, 16), (ElementPlace{17, 0, 0, 8}));
    EXPECT_EQ(fp8.a_place(1, 65), (ElementPlace{1, 4, 8, 8}));
    EXPECT_EQ(find_mfma(Arch::gfx950, "v_smfmac_f32_16x16x64_f16")->b_place(41, 2), (ElementPlace{18, 4, 16, 16}));

    const MfmaInstruction narrow = fp8.with_types(MatrixType::fp4, MatrixType::fp6);
    EXPECT_EQ(narrow.a_place(1, 65), (ElementPlace{33, 0, 4, 4}));
    EXPECT_EQ(narrow.b_place(37, 0), (ElementPlace{16, 0, 30, 6}));
    EXPECT_EQ(narrow.b_registers(), 6U);
    EXPECT_EQ(narrow.cycles, fp8.cycles / 2);
    EXPECT_EQ(find_mfma(Arch::gfx950, "v_mfma_f32_16x16x8_xf32"), nullptr);
}

} // namespace
} // namespace ckit::gpu
