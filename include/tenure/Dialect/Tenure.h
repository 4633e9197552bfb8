#ifndef TENURE_DIALECT_TENURE_H
#define TENURE_DIALECT_TENURE_H

#include "mlir/IR/Dialect.h"

#include "tenure/Dialect/Dialect.h.inc"

#endif // TENURE_DIALECT_TENURE_H
