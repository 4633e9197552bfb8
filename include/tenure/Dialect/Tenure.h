#ifndef TENURE_DIALECT_TENURE_H
#define TENURE_DIALECT_TENURE_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Async/IR/AsyncTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "tenure/Dialect/Dialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tenure/Dialect/Types.h.inc"

#define GET_OP_CLASSES
#include "tenure/Dialect/Ops.h.inc"

#endif // TENURE_DIALECT_TENURE_H
