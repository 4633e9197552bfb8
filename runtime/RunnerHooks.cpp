// MLIR's ExecutionEngine calls these in each library that has both. The second
// lets tasks end before their code is unmapped.

#include "tenure/Runtime.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
/// Registers nothing: the engine finds our symbols in the process.
TENURE_EXPORT void __mlir_execution_engine_init(void * /*symbols*/) {}
TENURE_EXPORT void __mlir_execution_engine_destroy() { tenureFinish(); }
}
// NOLINTEND(bugprone-reserved-identifier)
