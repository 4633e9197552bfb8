#ifndef TENURE_SCHEDULE_SHUFFLES_H
#define TENURE_SCHEDULE_SHUFFLES_H

#include "mlir/IR/Builders.h"

namespace tenure::nest {

/// Transposes N vectors of N lanes; N is a power of two.
llvm::SmallVector<mlir::Value> transpose(mlir::ImplicitLocOpBuilder &builder,
                                         llvm::SmallVector<mlir::Value> rows);

/// Combines all lanes of `vector`, in halves, into one scalar.
mlir::Value
foldLanes(mlir::ImplicitLocOpBuilder &builder, mlir::Value vector,
          llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> combine);

/// The elements `start`, `start + stride`... of the memory from `first` up to
/// `end`, of which `load` gives the vector at an offset.
mlir::Value pickLanes(mlir::ImplicitLocOpBuilder &builder, int lanes,
                      int64_t first, int64_t end, int64_t start, int64_t stride,
                      llvm::function_ref<mlir::Value(int64_t)> load);

/// Stores the first `count` lanes of `vector`, which are not all, in pieces
/// whose sizes are the bits of `count`. A masked store can be far slower.
void storeLeadingLanes(mlir::ImplicitLocOpBuilder &builder, mlir::Value vector,
                       mlir::Value count, mlir::Value memref,
                       llvm::SmallVector<mlir::Value> subscripts);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_SHUFFLES_H
