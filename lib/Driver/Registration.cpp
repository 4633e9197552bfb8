#include "tenure/Registration.h"

#include "tenure/Async/Passes.h"
#include "tenure/Check/Passes.h"
#include "tenure/Codegen/Passes.h"
#include "tenure/Dialect/Tenure.h"
#include "tenure/Driver/Passes.h"
#include "tenure/Fusion/Passes.h"
#include "tenure/Ownership/Passes.h"
#include "tenure/Pipeline.h"
#include "tenure/Planning/Passes.h"
#include "tenure/Schedule/Passes.h"

namespace tenure {

void registerDialect(mlir::DialectRegistry &registry) {
  registry.insert<TenureDialect>();
}

void registerPasses() {
  registerFusionPasses();
  registerSchedulePasses();
  registerOwnershipPasses();
  registerPlanningPasses();
  registerAsyncPasses();
  registerCheckPasses();
  registerCodegenPasses();
  registerDriverPasses();
  registerPipeline();
}

} // namespace tenure
