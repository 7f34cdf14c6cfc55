// Which instructions a GPU has, by asking LLVM's assembler about every mnemonic that its printer knows.
#pragma once

#include "report/kernel.hpp"

namespace ckit::codeobj {

/// Older spellings that the assembler still takes count too. Targets that LLVM does not know are left out.
report::Mnemonics mnemonics_of(const Strings& targets);

} // namespace ckit::codeobj
