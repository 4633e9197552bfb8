#include "tenure/Dialect/Tenure.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "tenure/Dialect/Dialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tenure/Dialect/Types.cpp.inc"

#define GET_OP_CLASSES
#include "tenure/Dialect/Ops.cpp.inc"

void tenure::TenureDialect::initialize() {
  addTypes<HoldType>();
  addOperations<
#define GET_OP_LIST
#include "tenure/Dialect/Ops.cpp.inc"
      >();
}
