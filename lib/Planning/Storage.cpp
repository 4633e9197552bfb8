#include "Planning/Storage.h"

#include "Planning/Sizes.h"

using namespace mlir;

namespace tenure {

void inheritAlignment(memref::AllocOp alloc, memref::AllocOp heir) {
  heir.setAlignment(std::max(alloc.getAlignment(), heir.getAlignment()));
}

void takeOver(memref::AllocOp alloc, memref::AllocOp heir) {
  inheritAlignment(alloc, heir);
  alloc.replaceAllUsesWith(heir.getResult());
  alloc.erase();
}

memref::AllocOp allocateBytes(OpBuilder &builder, Location location,
                              Value bytes) {
  auto alloc = memref::AllocOp::create(
      builder, location, getAsOpFoldResult(bytes), builder.getI8Type());
  alloc.setAlignment(arenaAlignment);
  return alloc;
}

void replaceByView(memref::AllocOp alloc, Value storage, Value offset) {
  OpBuilder builder(alloc);
  Value view = memref::ViewOp::create(builder, alloc.getLoc(), alloc.getType(),
                                      storage, offset, alloc.getDynamicSizes());
  alloc.replaceAllUsesWith(view);
  alloc.erase();
}

} // namespace tenure
