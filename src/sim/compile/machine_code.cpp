#include "sim/compile/machine_code.hpp"

#include "sim/wave.hpp"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>

#include <map>
#include <mutex>

namespace ckit::sim::compile {
namespace {

/// Emits one group: all of it for as many lanes as the CPU takes at once, then for the next.
class Emitter {
public:
    Emitter(llvm::Function& function, unsigned wave_size)
        : function_(function), ir_(new_block()), wave_size_(wave_size), mask_type_(ir_.getIntNTy(wave_size)),
          dwords_type_(llvm::FixedVectorType::get(ir_.getInt32Ty(), width_)) {}

    void emit(const Group& group) {
        leave_partial_waves();
        vectors_ = ir_.CreateLoad(ir_.getPtrTy(), at(function_.getArg(0), offsetof(Wave, vector)));
        std::map<unsigned, llvm::Value*> masks;
        for (first_lane_ = 0; first_lane_ < wave_size_; first_lane_ += width_) {
            for (std::size_t index = 0; index < group.instructions.size(); ++index) {
                emit(*group.instructions[index], *group.formulas[index]);
            }
            for (const auto& [place, dwords] : std::exchange(written_, {})) {
                ir_.CreateStore(dwords, vector_register(place));
            }
            for (const auto& [place, flags] : std::exchange(flags_, {})) {
                llvm::Value* bits = ir_.CreateZExt(ir_.CreateBitCast(flags, ir_.getIntNTy(width_)), mask_type_);
                masks[place] = first_lane_ == 0 ? bits : ir_.CreateOr(masks[place], ir_.CreateShl(bits, first_lane_));
            }
        }
        for (const auto& [place, mask] : masks) {
            ir_.CreateAlignedStore(mask, scalar_register(place), llvm::Align(4));
        }
        ir_.CreateRetVoid();
    }

private:
    llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(function_.getContext(), "", &function_); }

    llvm::Value* at(llvm::Value* base, std::size_t bytes) { return ir_.CreatePtrAdd(base, ir_.getInt64(bytes)); }
    llvm::Value* vector_register(unsigned place) { return at(vectors_, place * sizeof(Lanes) + 4 * first_lane_); }
    llvm::Value* scalar_register(unsigned place) { return at(function_.getArg(0), offsetof(Wave, scalar) + 4 * place); }

    /// Loaded once for all lanes. Scalar registers are written only at the end.
    llvm::Value* scalar(unsigned place, llvm::Type* type) {
        llvm::Value*& known = scalars_[{place, type}];
        return known = known != nullptr ? known : ir_.CreateAlignedLoad(type, scalar_register(place), llvm::Align(4));
    }

    void leave_partial_waves() {
        llvm::BasicBlock* const whole = new_block();
        llvm::BasicBlock* const partial = new_block();
        ir_.CreateCondBr(ir_.CreateIsNull(ir_.CreateNot(scalar(sreg::exec, mask_type_))), whole, partial);
        ir_.SetInsertPoint(partial);
        llvm::Value* const general =
            ir_.CreateLoad(ir_.getPtrTy(), at(function_.getArg(1), offsetof(Instruction, general)));
        ir_.CreateCall(function_.getFunctionType(), general, {function_.getArg(0), function_.getArg(1)})->setTailCall();
        ir_.CreateRetVoid();
        ir_.SetInsertPoint(whole);
    }

    llvm::Value* read_mask(const Operand& operand) {
        if (operand.is_scalar() && flags_.contains(operand.value)) {
            return flags_[operand.value];
        }
        llvm::Value* const mask =
            operand.is_scalar() ? scalar(operand.value, mask_type_) : ir_.getInt64(operand.constant64());
        return ir_.CreateBitCast(ir_.CreateTrunc(ir_.CreateLShr(mask, first_lane_), ir_.getIntNTy(width_)),
                                 dwords_type_->getWithNewBitWidth(1));
    }

    llvm::Value* read_dword(const Operand& operand, const valu::Read& read) {
        const unsigned place = operand.value + read.dword;
        if (operand.is_vector()) {
            return written_.contains(place) ? written_[place] : ir_.CreateLoad(dwords_type_, vector_register(place));
        }
        const std::uint64_t constant = valu::width(read.kind) == 64 ? operand.constant64() : operand.value;
        return ir_.CreateVectorSplat(width_, operand.is_scalar() ? scalar(place, ir_.getInt32Ty())
                                                                 : ir_.getInt32(constant >> (32 * read.dword)));
    }

    void emit(const Instruction& instruction, const Formula& formula) {
        const valu::Plan& plan = valu::plan_of(instruction);
        std::vector<Simd> sources;
        for (const valu::Read& read : std::span(plan.reads).first(plan.read_count)) {
            const Operand& operand = instruction.sources[read.operand];
            sources.emplace_back(ir_, read.kind == valu::Kind::mask ? read_mask(operand) : read_dword(operand, read));
        }
        std::vector<Simd> results = formula(sources);
        if (plan.has_flag || plan.result.kind == valu::Kind::mask) {
            if (const unsigned place = (plan.has_flag ? instruction.second_result : instruction.result).value;
                place != sreg::null) {
                flags_[place] = results.back().value;
            }
            results.pop_back();
        }
        for (unsigned dword = 0; dword < results.size(); ++dword) {
            written_[instruction.result.value + dword] = results[dword].value;
        }
    }

    llvm::Function& function_;
    llvm::IRBuilder<> ir_;
    unsigned wave_size_;
    unsigned width_ = use_avx512() ? 16 : 8;
    llvm::Type* mask_type_;
    llvm::Type* dwords_type_;

    llvm::Value* vectors_ = nullptr;
    std::map<std::pair<unsigned, llvm::Type*>, llvm::Value*> scalars_;
    unsigned first_lane_ = 0;
    std::map<unsigned, llvm::Value*> written_; ///< these two by register, for the lanes from `first_lane_`
    std::map<unsigned, llvm::Value*> flags_;
};

/// Null where none can be made. Never destroyed, as its code may be running.
llvm::orc::LLJIT* jit() {
    static llvm::orc::LLJIT* const made = [] {
        llvm::InitializeNativeTarget();
        llvm::InitializeNativeTargetAsmPrinter();
        auto created = llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create();
        return llvm::expectedToOptional(std::move(created)).value_or(nullptr).release();
    }();
    return made;
}

} // namespace

std::vector<Handler> make_handlers(std::span<const Group> groups) {
    static std::mutex mutex;
    static std::size_t functions = 0;
    const std::scoped_lock lock(mutex);
    auto context = std::make_unique<llvm::LLVMContext>();
    auto module = std::make_unique<llvm::Module>("kernel", *context);
    llvm::Type* const pointer = llvm::PointerType::get(*context, 0);
    auto* const type = llvm::FunctionType::get(llvm::Type::getVoidTy(*context), {pointer, pointer}, false);
    std::vector<std::string> names;
    for (const Group& group : groups) {
        auto* const function = llvm::Function::Create(
            type, llvm::Function::ExternalLinkage, names.emplace_back("group" + std::to_string(functions++)), *module);
        function->setDoesNotThrow();
        // UndefinedBehaviorSanitizer reads the bytes before a function that is called through a pointer.
        function->setPrefixData(llvm::ConstantInt::get(llvm::Type::getInt128Ty(*context), 0));
        Emitter(*function, group.instructions.front()->wave_size).emit(group);
    }
    if (jit() == nullptr || llvm::errorToBool(jit()->addIRModule({std::move(module), std::move(context)}))) {
        return {};
    }
    std::vector<Handler> handlers;
    for (const std::string& name : names) {
        const auto address = llvm::expectedToOptional(jit()->lookup(name));
        if (!address) {
            return {};
        }
        handlers.push_back(address->toPtr<Handler>());
    }
    return handlers;
}

} // namespace ckit::sim::compile
