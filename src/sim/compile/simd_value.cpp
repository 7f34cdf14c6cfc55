#include "sim/compile/simd_value.hpp"

#include <llvm/IR/IRBuilder.h>

namespace ckit::sim::compile {
namespace {

using Binary = llvm::Instruction::BinaryOps;

/// A bare number takes the other operand's type.
llvm::Value* beside(Simd operand, Simd other) {
    return operand.value != nullptr ? operand.value : llvm::ConstantInt::get(other.value->getType(), operand.number);
}

llvm::IRBuilderBase& builder_of(Simd a, Simd b) {
    return *(a.builder != nullptr ? a.builder : b.builder);
}

Simd binary(Binary operation, Simd a, Simd b) {
    return {builder_of(a, b), builder_of(a, b).CreateBinOp(operation, beside(a, b), beside(b, a))};
}

Simd compare(llvm::CmpInst::Predicate predicate, Simd a, Simd b) {
    return {builder_of(a, b), builder_of(a, b).CreateICmp(predicate, beside(a, b), beside(b, a))};
}

Simd shift(Binary operation, Simd a, Simd b) {
    return binary(operation, a, Simd(builder_of(a, b), beside(b, a)) & 31);
}

} // namespace

Simd operator+(Simd a, Simd b) {
    return binary(Binary::Add, a, b);
}

Simd operator-(Simd a, Simd b) {
    return binary(Binary::Sub, a, b);
}

Simd operator*(Simd a, Simd b) {
    return binary(Binary::Mul, a, b);
}

Simd operator&(Simd a, Simd b) {
    return binary(Binary::And, a, b);
}

Simd operator|(Simd a, Simd b) {
    return binary(Binary::Or, a, b);
}

Simd operator^(Simd a, Simd b) {
    return binary(Binary::Xor, a, b);
}

Simd operator~(Simd a) {
    return {*a.builder, a.builder->CreateNot(a.value)};
}

Simd operator<<(Simd a, Simd b) {
    return shift(Binary::Shl, a, b);
}

Simd operator>>(Simd a, Simd b) {
    return shift(Binary::LShr, a, b);
}

Simd shift_right(Sign sign, Simd a, Simd b) {
    return shift(sign == Sign::none ? Binary::LShr : Binary::AShr, a, b);
}

Simd high_product(Sign sign, Simd a, Simd b) {
    llvm::IRBuilderBase& ir = *a.builder;
    llvm::Type* const type = a.value->getType();
    const auto wide = [&](Simd each) {
        return ir.CreateIntCast(each.value, type->getExtendedType(), sign != Sign::none);
    };
    return {ir, ir.CreateTrunc(ir.CreateLShr(ir.CreateMul(wide(a), wide(b)), 32), type)};
}

Simd is_less(Sign sign, Simd a, Simd b) {
    return compare(sign == Sign::none ? llvm::CmpInst::ICMP_ULT : llvm::CmpInst::ICMP_SLT, a, b);
}

Simd is_equal(Simd a, Simd b) {
    return compare(llvm::CmpInst::ICMP_EQ, a, b);
}

Simd choose(Simd condition, Simd when_true, Simd when_false) {
    llvm::IRBuilderBase& ir = *condition.builder;
    return {ir, ir.CreateSelect(condition.value, beside(when_true, when_false), beside(when_false, when_true))};
}

Simd one_where(Simd condition) {
    llvm::IRBuilderBase& ir = *condition.builder;
    return {ir, ir.CreateZExt(condition.value, condition.value->getType()->getWithNewBitWidth(32))};
}

} // namespace ckit::sim::compile
