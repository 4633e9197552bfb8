#include "Driver/Commands/Input.h"

#include "Driver/Commands/Output.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

namespace tenure {

/// The first bracket of `text` that is nested too deeply, or null. MLIR's
/// parser recurses on each.
static const char *findDeepBracket(StringRef text) {
  unsigned depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.front() == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (rest.starts_with("->") || rest.starts_with("<=") ||
               rest.starts_with(">=")) {
      ++at;
    } else if (llvm::is_contained({'(', '[', '{', '<'}, rest.front())) {
      if (++depth > maxBracketDepth)
        return rest.data();
    } else if (llvm::is_contained({')', ']', '}', '>'}, rest.front())) {
      depth -= depth > 0;
    }
  }
  return nullptr;
}

static LogicalResult checkText(llvm::MemoryBufferRef file) {
  StringRef text = file.getBuffer(), name = file.getBufferIdentifier();
  if (text.contains('\0'))
    return fail("'" + name +
                "' is neither MLIR text in UTF-8 nor MLIR bytecode");
  const char *bracket = findDeepBracket(text);
  if (!bracket)
    return success();
  StringRef before = text.take_front(bracket - text.begin());
  std::string place = llvm::formatv("{0}:{1}:{2}", name, before.count('\n') + 1,
                                    before.size() - before.rfind('\n'));
  llvm::WithColor::error(llvm::errs(), place)
      << "brackets are nested more than " << maxBracketDepth << " deep\n";
  return failure();
}

static LogicalResult checkDepth(Operation *op, unsigned regions,
                                unsigned loops) {
  if (op->getNumRegions() == 0)
    return success();
  if (++regions > maxRegionDepth)
    return emitError(op->getLoc())
           << "regions are nested more than " << maxRegionDepth << " deep";
  if (isa<LoopLikeOpInterface>(op) && ++loops > maxLoopDepth)
    return emitError(op->getLoc())
           << "loops are nested more than " << maxLoopDepth << " deep";
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (failed(checkDepth(&inner, regions, loops)))
        return failure();
  return success();
}

std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    (void)fail("cannot read '" + path + "': " + file.getError().message());
    return nullptr;
  }
  StringRef text = (*file)->getBuffer();
  if (text.consume_front("\xEF\xBB\xBF"))
    *file = llvm::MemoryBuffer::getMemBufferCopy(
        text, (*file)->getBufferIdentifier());
  if (!isBytecode(**file) && failed(checkText(**file)))
    return nullptr;
  return std::move(*file);
}

OwningOpRef<ModuleOp>
readModule(StringRef path, const std::shared_ptr<llvm::SourceMgr> &sources,
           MLIRContext &context) {
  std::unique_ptr<llvm::MemoryBuffer> file = readSource(path);
  if (!file)
    return nullptr;
  sources->AddNewSourceBuffer(std::move(file), llvm::SMLoc());

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module)
    return nullptr;
  if (failed(checkDepth(*module, 0, 0))) {
    // Destroying the module would recurse too.
    module.release();
    return nullptr;
  }
  if (failed(verify(*module)))
    return nullptr;
  while (llvm::hasSingleElement(*module->getBody())) {
    auto inner = dyn_cast<ModuleOp>(module->getBody()->front());
    if (!inner)
      break;
    inner->remove();
    module = inner;
  }
  if (module->getBody()->empty()) {
    (void)fail("'" + path + "' holds no MLIR operations");
    return nullptr;
  }
  return module;
}

} // namespace tenure
