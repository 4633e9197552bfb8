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

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_SHUFFLES_H
