// Tenure's passes and dialect, for stock mlir-opt.

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "tenure/Registration.h"

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Tenure", TENURE_VERSION,
          tenure::registerPasses};
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Tenure", TENURE_VERSION,
          [](mlir::DialectRegistry *registry) {
            tenure::registerDialect(*registry);
          }};
}
