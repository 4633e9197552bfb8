#include "tenure/Registration.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace tenure {

namespace {
struct Replacement {
  StringLiteral stockName;
  StringLiteral pipeline;
  /// Whether our pass takes stock's options. Otherwise they are checked and
  /// ignored: they switch on what our pass always does.
  bool takesOptions = false;
};
} // namespace

static constexpr Replacement replacements[] = {
    {"affine-loop-fusion", "tenure-fuse", /*takesOptions=*/true},
    {"ownership-based-buffer-deallocation", "tenure-dealloc"},
    {"buffer-deallocation-pipeline", "tenure-dealloc,expand-realloc"},
    {"async-to-async-runtime", "tenure-async-to-coro"},
    {"async-func-to-async-runtime", "tenure-async-to-coro"},
    {"async-runtime-ref-counting", "tenure-refcount"},
    {"async-runtime-policy-based-ref-counting", "tenure-refcount{mode=policy}"},
    {"async-runtime-ref-counting-opt", "tenure-refcount"},
    {"convert-async-to-llvm", "tenure-async-to-llvm"},
};

static void replace(const Replacement &replacement) {
  const PassRegistryEntry *entry = PassInfo::lookup(replacement.stockName);
  if (!entry)
    entry = PassPipelineInfo::lookup(replacement.stockName);
  auto build = [&replacement, stock = *entry](
                   OpPassManager &passes, StringRef options,
                   function_ref<LogicalResult(const Twine &)> onError) {
    if (replacement.takesOptions)
      return PassInfo::lookup(replacement.pipeline)
          ->addToPipeline(passes, options, onError);
    OpPassManager unused;
    if (failed(stock.addToPipeline(unused, options, onError)))
      return failure();
    return parsePassPipeline(replacement.pipeline, passes);
  };
  const PassPipelineInfo ours(
      replacement.stockName, ("Runs " + replacement.pipeline).str(), build,
      [](function_ref<void(const mlir::detail::PassOptions &)>) {});
  // The registry refuses a second entry of one name, so overwrite the first.
  *const_cast<PassRegistryEntry *>(entry) = ours;
}

void replaceStockPasses() { llvm::for_each(replacements, replace); }

/// Splits `text` at the commas that are outside all brackets and quotes.
static SmallVector<StringRef> splitElements(StringRef text) {
  SmallVector<StringRef> elements;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"' || c == '\'')
      at = std::min(text.find(c, at + 1), text.size());
    depth += (c == '(' || c == '{') - (c == ')' || c == '}');
    if (c == ',' && depth == 0)
      elements.push_back(text.slice(std::exchange(start, at + 1), at).trim());
  }
  elements.push_back(text.substr(start).trim());
  return elements;
}

static bool needsModule(StringRef element) {
  StringRef name = element.split('{').first.rtrim();
  return name.starts_with("tenure-") ||
         llvm::any_of(replacements, [&](const Replacement &replacement) {
           return replacement.stockName == name;
         });
}

std::string liftModulePasses(StringRef pipeline) {
  auto [anchor, body] = pipeline.trim().split('(');
  anchor = anchor.rtrim();
  bool isFunction = anchor == "func.func" || anchor == "async.func";
  if (!body.consume_back(")") || (!isFunction && anchor != "builtin.module"))
    return pipeline.str();
  auto nest = [anchor = anchor](ArrayRef<std::string> elements) {
    return (anchor + "(" + llvm::join(elements, ",") + ")").str();
  };
  if (!isFunction)
    return nest(llvm::map_to_vector(splitElements(body), liftModulePasses));

  SmallVector<std::string> lifted, nested;
  auto closeNest = [&] {
    if (!nested.empty())
      lifted.push_back(nest(std::exchange(nested, {})));
  };
  for (StringRef element : splitElements(body)) {
    if (needsModule(element))
      closeNest();
    (needsModule(element) ? lifted : nested).push_back(element.str());
  }
  closeNest();
  return llvm::join(lifted, ",");
}

} // namespace tenure
