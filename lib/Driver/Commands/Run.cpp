#include "Codegen/Entry.h"
#include "Driver/Commands/Output.h"
#include "Driver/Commands/Program.h"

using namespace mlir;

namespace tenure {

int run(const CommonOptions &common, const RunOptions &) {
  Program *program = Program::load(common);
  if (!program || !program->selectEntry())
    return 1;
  llvm::Expected<Libraries> libraries =
      Libraries::load(common.libraryFolder, common.sharedLibraries);
  if (!libraries)
    return failed(fail(libraries.takeError()));
  ModuleOp module = program->getModule();
  if (failed(program->lower(module, common.pipeline)))
    return 1;
  auto translated = translate(module, program->getCompileOptions().target);
  if (!translated ||
      failed(Program::checkSymbols(module, *translated->module, *libraries)))
    return 1;
  addMain(*translated->module, common.entry);
  auto address = loadObjects(
      compileInParts(std::move(*translated), program->getCompileOptions()),
      *libraries, "main");
  if (!address)
    return failed(fail(address.takeError()));
  clearProgress();
  return reinterpret_cast<int (*)()>(*address)();
}

} // namespace tenure
