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

/// Loads lanes that are `stride` elements apart, of which the lowest in memory
/// is at `subscripts`. Touches nothing before that or after the highest.
mlir::Value loadStrided(mlir::ImplicitLocOpBuilder &builder,
                        mlir::VectorType type, mlir::Value memref,
                        llvm::SmallVector<mlir::Value> subscripts,
                        int64_t stride);

/// Stores the first `count` lanes of `vector`, which are not all, in pieces
/// whose sizes are the bits of `count`. A masked store can be far slower.
void storeLeadingLanes(mlir::ImplicitLocOpBuilder &builder, mlir::Value vector,
                       mlir::Value count, mlir::Value memref,
                       llvm::SmallVector<mlir::Value> subscripts);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_SHUFFLES_H
