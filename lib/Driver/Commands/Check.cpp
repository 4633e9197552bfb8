#include "Driver/Commands/Program.h"
#include "tenure/Check/Passes.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tenure {

int checkLifetimes(const CommonOptions &common) {
  Program *program = Program::load(common);
  if (!program)
    return 1;
  PassManager passes(program->getModule().getContext());
  passes.addPass(createCheckPass());
  return failed(passes.run(program->getModule()));
}

} // namespace tenure
