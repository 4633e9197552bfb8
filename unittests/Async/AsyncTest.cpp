#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "tenure/Async/Passes.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace {

class AsyncTest : public testing::Test {
protected:
  AsyncTest() {
    context.loadDialect<arith::ArithDialect, async::AsyncDialect,
                        cf::ControlFlowDialect, func::FuncDialect,
                        scf::SCFDialect>();
    context.allowUnregisteredDialects();
  }

  LogicalResult run(StringRef source, std::unique_ptr<Pass> pass) {
    module = parseSourceString<ModuleOp>(source, &context);
    PassManager passes(&context);
    passes.addPass(std::move(pass));
    return module ? passes.run(*module) : failure();
  }

  template <typename OpType>
  SmallVector<OpType> find() {
    SmallVector<OpType> ops;
    module->walk([&](OpType op) { ops.push_back(op); });
    return ops;
  }

  /// The block that follows normal completion.
  Block *findCleanup() {
    return find<async::RuntimeSetAvailableOp>()[0]->getBlock()->getSuccessor(0);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
};

constexpr StringLiteral twoAwaits = R"mlir(
  func.func @start(%a: !async.value<i32>, %b: !async.token, %fine: i1) {
    %done = async.execute [%b] {
      cf.assert %fine, "fine"
      %x = async.await %a : !async.value<i32>
      "test.use"(%x) : (i32) -> ()
      async.yield
    }
    return
  })mlir";

DenseSet<Block *> getReachable(Block *start,
                               function_ref<bool(Block *, unsigned)> follows) {
  DenseSet<Block *> reached{start};
  for (SmallVector<Block *> worklist{start}; !worklist.empty();) {
    Block *block = worklist.pop_back_val();
    for (auto [exit, next] : llvm::enumerate(block->getSuccessors()))
      if (follows(block, exit) && reached.insert(next).second)
        worklist.push_back(next);
  }
  return reached;
}

TEST_F(AsyncTest, CleanupAndDestroyAreApart) {
  for (bool counts : {false, true}) {
    ASSERT_TRUE(
        succeeded(run(twoAwaits, counts ? tenure::createRefCountPass()
                                        : tenure::createAsyncToCoroPass())));
    Block *cleanup = findCleanup();
    ASSERT_TRUE(isa<async::CoroFreeOp>(cleanup->front()));
    DenseSet<Block *> undestroyed = getReachable(
        &cleanup->getParent()->front(), [](Block *block, unsigned exit) {
          return !isa<async::CoroSuspendOp>(block->back()) || exit != 2;
        });

    DominanceInfo dominance;
    auto suspends = find<async::CoroSuspendOp>();
    ASSERT_EQ(suspends.size(), 3U);
    for (async::CoroSuspendOp suspend : suspends) {
      EXPECT_EQ(
          DenseSet<Block *>(llvm::from_range, suspend->getSuccessors()).size(),
          3U);
      EXPECT_TRUE(dominance.dominates(suspend.getResumeDest(), cleanup));
      int frees = 0;
      for (Block *block :
           getReachable(suspend.getCleanupDest(),
                        [](Block *, unsigned) { return true; })) {
        EXPECT_TRUE(block == suspend.getSuspendDest() ||
                    !undestroyed.contains(block));
        frees += llvm::range_size(block->getOps<async::CoroFreeOp>());
      }
      EXPECT_EQ(frees, 1);
    }
  }
}

TEST_F(AsyncTest, CleanupMayUseWhatTheResumedBodyDefines) {
  ASSERT_TRUE(succeeded(run(twoAwaits, tenure::createAsyncToCoroPass())));
  Value loaded = find<async::RuntimeLoadOp>()[0];
  auto builder = OpBuilder::atBlockBegin(findCleanup());
  arith::AddIOp::create(builder, loaded.getLoc(), loaded, loaded);
  EXPECT_TRUE(succeeded(verify(*module)));
}

// The example in docs/async.md.
TEST_F(AsyncTest, PolicyMakesACallBorrow) {
  tenure::RefCountPolicy peekBorrows =
      [](OpOperand &use) -> std::optional<int> {
    auto call = dyn_cast<func::CallOp>(use.getOwner());
    if (call && call.getCallee() == "peek")
      return 0;
    return std::nullopt;
  };
  ASSERT_TRUE(succeeded(run(R"mlir(
    func.func private @peek(!async.token)
    func.func private @take(!async.token)
    func.func @f(%t: !async.token) {
      call @take(%t) : (!async.token) -> ()
      call @peek(%t) : (!async.token) -> ()
      return
    })mlir",
                            tenure::createPolicyRefCountPass({peekBorrows}))));
  auto calls = find<func::CallOp>();
  ASSERT_EQ(find<async::RuntimeAddRefOp>().size(), 1U);
  ASSERT_EQ(find<async::RuntimeDropRefOp>().size(), 1U);
  EXPECT_TRUE(isa<async::RuntimeAddRefOp>(calls[0]->getPrevNode()));
  EXPECT_TRUE(isa<async::RuntimeDropRefOp>(calls[1]->getNextNode()));
}

TEST_F(AsyncTest, PolicyDropAtALastUseIsTheOnlyDrop) {
  auto dropAfterUse = [](OpOperand &) { return -1; };
  ASSERT_TRUE(succeeded(run(R"mlir(
    func.func @f(%t: !async.token) {
      "test.use"(%t) : (!async.token) -> ()
      return
    })mlir",
                            tenure::createPolicyRefCountPass({dropAfterUse}))));
  auto drops = find<async::RuntimeDropRefOp>();
  ASSERT_EQ(drops.size(), 1U);
  EXPECT_EQ(drops[0].getCount(), 1U);

  std::string error;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { error = diagnostic.str(); });
  EXPECT_TRUE(failed(run(R"mlir(
    func.func @f(%t: !async.token) -> !async.token { return %t : !async.token }
  )mlir",
                         tenure::createPolicyRefCountPass({dropAfterUse}))));
  EXPECT_NE(error.find("cannot drop an operand"), std::string::npos);
}

} // namespace
