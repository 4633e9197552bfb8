#include "Analysis/ReleasePoints.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace tenure;

namespace {

/// Mostly short forward edges, so that there are chains to step over.
std::string makeRandomFunction(std::mt19937 &random) {
  constexpr unsigned numBlocks = 14;
  std::string text = "func.func @f() {\n";
  for (unsigned block = 0; block + 1 < numBlocks; ++block) {
    unsigned other =
        std::min<unsigned>(block + 1 + random() % 2, numBlocks - 1);
    if (random() % 6 == 0)
      other = 1 + random() % (numBlocks - 1);
    text += llvm::formatv("\"work\"() : () -> ()\n"
                          "\"branch\"()[^b{0}, ^b{1}] : () -> ()\n^b{0}:\n",
                          block + 1, other);
  }
  return text + "\"work\"() : () -> ()\nreturn\n}";
}

/// The blocks from whose start a use is reached without entering `home`.
DenseSet<Block *> findLiveIn(Block *home, SmallVector<Block *> uses) {
  DenseSet<Block *> live;
  while (!uses.empty())
    if (Block *block = uses.pop_back_val();
        block != home && live.insert(block).second)
      llvm::append_range(uses, block->getPredecessors());
  return live;
}

/// How many releases there are from the first op of `block` to that of one of
/// its successors.
size_t countReleases(ArrayRef<ReleasePoint> points, Block *block,
                     unsigned exit) {
  return llvm::count(points, ReleasePoint::after(&block->front())) +
         llvm::count(points, ReleasePoint::onEdge(&block->back(), exit)) +
         llvm::count(points, ReleasePoint::atStart(block->getSuccessor(exit)));
}

void checkResource(const FlowGraph &graph, Block *home, std::mt19937 &random) {
  LiveRange range(graph, graph.after(&home->front()));
  SmallVector<Block *> uses;
  for (Block &block : *home->getParent())
    if (graph.getDominance().properlyDominates(home, &block) &&
        random() % 4 == 0) {
      uses.push_back(&block);
      range.addUse(graph.at(&block.front()));
    }
  DenseSet<Block *> live = findLiveIn(home, uses);
  auto points = range.getReleasePoints();
  for (Block &block : *home->getParent()) {
    EXPECT_EQ(range.contains(graph.entry(&block)), live.contains(&block));
    bool isHeld = &block == home || live.contains(&block);
    for (auto [exit, successor] : llvm::enumerate(block.getSuccessors()))
      EXPECT_EQ(countReleases(points, &block, exit),
                isHeld && !live.contains(successor));
  }
}

TEST(ReleasePoints, AgreeWithPlainLivenessOnRandomGraphs) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect>();
  context.allowUnregisteredDialects();
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string text = makeRandomFunction(random);
    SCOPED_TRACE(text);
    OwningOpRef<Operation *> function = parseSourceString(text, &context);
    ASSERT_TRUE(function);
    FlowGraph graph(*function);
    for (Block &home : function->getRegion(0))
      checkResource(graph, &home, random);
  }
}

} // namespace
