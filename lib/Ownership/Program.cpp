#include "Ownership/Program.h"

#include "Analysis/Completion.h"
#include "Analysis/Effects.h"
#include "Dialect/Marks.h"
#include "Ownership/Boundary.h"
#include "Ownership/Failures.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Async/IR/Async.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tenure {

template <typename Predicate>
static bool mentions(FunctionOpInterface function, Predicate predicate) {
  return llvm::any_of(function.getArgumentTypes(), predicate) ||
         llvm::any_of(function.getResultTypes(), predicate);
}

/// The name of the attribute by which a call or func.constant names a function.
static StringRef getReferenceName(Operation *op) {
  return isa<func::ConstantOp>(op) ? "value" : "callee";
}

class ProgramBuilder {
public:
  explicit ProgramBuilder(Program &program) : program(program) {}

  void build(Operation *module) {
    scan(module, nullptr);
    if (hasConstants)
      findOpenTypes(module);
    resolveReferences();
    for (size_t index = 0, end = program.functions.size(); index < end; ++index)
      addBoundary(program.functions[index]);
    for (Function &function : program.functions)
      if (!function.callee)
        join(addCallee(), function);
    for (const Reference &reference : references)
      connect(reference);
    narrowFailurePoints(program);
  }

private:
  /// A call or a func.constant.
  struct Reference {
    Operation *op;
    Function *from;
    Function *to = nullptr;
  };

  Function &addFunction(FunctionOpInterface op) {
    Function &function = program.functions.emplace_back(
        Function{op, unsigned(program.functions.size())});
    function.isSettled = op->getDiscardableAttr(settledAttrName) != nullptr;
    function.hasBuffers = mentions(op, carriesBuffer);
    functionOf[op] = &function;
    return function;
  }

  Callee &addCallee() {
    return program.callees.emplace_back(
        Callee{unsigned(program.callees.size())});
  }

  static void join(Callee &callee, Function &function) {
    function.callee = &callee;
    callee.functions.push_back(&function);
    callee.summary.parameters.resize(function.op.getNumArguments());
    callee.summary.results.resize(function.op.getNumResults());
  }

  void scan(Operation *op, Function *function) {
    if (op->getNumRegions() != 0 && isa<FunctionOpInterface>(op)) {
      auto inner = cast<FunctionOpInterface>(op);
      function = inner.isExternal() ? nullptr : &addFunction(inner);
      if (!function ||
          SymbolTable::getSymbolVisibility(op) !=
              SymbolTable::Visibility::Private ||
          !isa<func::FuncOp, async::FuncOp>(op))
        expose(op);
    } else {
      scanOp(op, function);
    }
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        if (function)
          function->hasBuffers |= llvm::any_of(block.getArguments(), isBuffer);
        for (Operation &nested : block)
          scan(&nested, function);
      }
  }

  void scanOp(Operation *op, Function *function) {
    if (function && !function->hasBuffers)
      function->hasBuffers = llvm::any_of(op->getResultTypes(), carriesBuffer);
    FlowContext &context = program.context;
    if (function && isa<func::CallOp, async::CallOp, func::CallIndirectOp,
                        func::ConstantOp>(op)) {
      references.push_back({op, function});
      hasConstants |= isa<func::ConstantOp>(op);
    } else if (isa<memref::StoreOp, affine::AffineStoreOp>(op)) {
      if (isBuffer(op->getOperand(0)))
        context.storedTypes.insert(op->getOperand(0).getType());
    } else if (isa<cf::AssertOp, async::AwaitOp, async::AwaitAllOp>(op)) {
      if (function)
        function->failurePoints.push_back(op);
    } else if (isa<async::RuntimeSetErrorOp, async::RuntimeIsErrorOp>(op)) {
      context.tasksMayFail = true;
    } else if (!isa_and_present<arith::ArithDialect, memref::MemRefDialect,
                                scf::SCFDialect, cf::ControlFlowDialect,
                                affine::AffineDialect, async::AsyncDialect>(
                   op->getDialect()) &&
               !isa<func::ReturnOp>(op)) {
      scanForeignOp(op);
    }
  }

  /// An op that we do not follow may cancel tasks, and call what it names.
  void scanForeignOp(Operation *op) {
    program.context.tasksMayFail |=
        llvm::any_of(op->getOperandTypes(), isAsyncHandle);
    if (op->isRegistered() && !isa<SymbolUserOpInterface, CallOpInterface>(op))
      return;
    op->getAttrDictionary().walk([&](SymbolRefAttr name) {
      if (Operation *symbol = program.symbols.lookupNearestSymbolFrom(op, name))
        expose(symbol);
    });
  }

  /// Notes that code outside the module may call or define `symbol`.
  void expose(Operation *symbol) {
    auto function = dyn_cast<FunctionOpInterface>(symbol);
    if (!function || !exposed.insert(symbol))
      return;
    // Whoever has a handle can cancel its task, or fail it.
    program.context.tasksMayFail |= mentions(function, isAsyncHandle);
  }

  /// Notes that functions of any type within `type` may cross the boundary.
  void open(Type type) {
    type.walk([&](FunctionType nested) { openTypes.insert(nested); });
  }

  void findOpenTypes(Operation *module) {
    for (Operation *symbol : exposed) {
      auto function = cast<FunctionOpInterface>(symbol);
      for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                                function.getResultTypes()))
        open(type);
    }
    module->walk([&](Operation *op) {
      auto constant = dyn_cast<func::ConstantOp>(op);
      if (constant && !functionOf.contains(lookUp(op)))
        open(constant.getType());
      if (isa<arith::SelectOp, async::CallOp>(op) ||
          isa_and_present<func::FuncDialect, scf::SCFDialect,
                          cf::ControlFlowDialect, affine::AffineDialect>(
              op->getDialect()))
        return;
      for (Type type : op->getOperandTypes())
        open(type);
      for (Type type : op->getResultTypes())
        open(type);
    });
  }

  Operation *lookUp(Operation *op) {
    return program.symbols.lookupNearestSymbolFrom(
        op, op->getAttrOfType<SymbolRefAttr>(getReferenceName(op)));
  }

  void resolveReferences() {
    for (Reference &reference : references) {
      if (isa<func::CallIndirectOp>(reference.op))
        continue;
      reference.to = functionOf.lookup(lookUp(reference.op));
      auto constant = dyn_cast<func::ConstantOp>(reference.op);
      if (reference.to && constant && openTypes.contains(constant.getType())) {
        expose(reference.to->op);
        reference.to = nullptr;
      }
      if (reference.to)
        referencesTo[reference.to].push_back(reference.op);
    }
    for (const Reference &reference : references) {
      auto constant = dyn_cast<func::ConstantOp>(reference.op);
      if (!constant || !reference.to || reference.to->callee)
        continue;
      Callee *&group = groups[constant.getType()];
      if (!group)
        group = &addCallee();
      group->indirectType = cast<FunctionType>(constant.getType());
      join(*group, *reference.to);
    }
  }

  void addBoundary(Function &function) {
    if (!exposed.contains(function.op))
      return;
    auto inside = referencesTo.find(&function);
    if (function.isSettled || inside == referencesTo.end() ||
        !mentions(function.op, carriesBuffer))
      return makeExported(function);
    func::FuncOp op = createWrapper(function.op);
    Function &wrapper = addFunction(op);
    Operation *call = &op.front().front();
    references.push_back({call, &wrapper, &function});
    inside->second.push_back(call);
    program.wrappers.push_back({&wrapper, &function, inside->second});
    makeExported(wrapper);
  }

  static void makeExported(Function &function) {
    function.isExported = true;
    if (!function.isSettled)
      isolateReturnedValues(function.op);
  }

  void connect(const Reference &reference) {
    Operation *op = reference.op;
    if (isa<func::ConstantOp>(op))
      return;
    Callee *callee = nullptr;
    if (auto indirect = dyn_cast<func::CallIndirectOp>(op))
      callee = groups.lookup(indirect.getCallee().getType());
    else if (reference.to && !reference.to->isExported)
      callee = reference.to->callee;
    if (!callee) {
      if (!reference.from->isSettled)
        isolateReceivedValues(op);
      return;
    }
    callee->calls.push_back({op, reference.from});
    reference.from->callees.push_back(callee);
    program.calleeOfCall[op] = callee;
    program.context.summaries[op] = &callee->summary;
  }

  Program &program;
  DenseMap<Operation *, Function *> functionOf;
  std::vector<Reference> references;
  DenseMap<Function *, SmallVector<Operation *, 2>> referencesTo;
  SetVector<Operation *> exposed;
  DenseSet<Type> openTypes;
  DenseMap<Type, Callee *> groups;
  bool hasConstants = false;
};

Program::Program(Operation *module) { ProgramBuilder(*this).build(module); }

Program::~Program() {
  for (Wrapper &wrapper : wrappers)
    if (!wrapper.outer->op->getBlock())
      wrapper.outer->op->erase();
}

std::vector<Function *> Program::getBottomUpOrder() const {
  std::vector<Function *> order;
  BitVector seen(callees.size());
  SmallVector<std::pair<const Callee *, bool>> stack;
  for (const Callee &callee : llvm::reverse(callees))
    stack.push_back({&callee, false});
  while (!stack.empty()) {
    auto [callee, isFinished] = stack.pop_back_val();
    if (isFinished)
      llvm::append_range(order, callee->functions);
    if (isFinished || seen.test(callee->index))
      continue;
    seen.set(callee->index);
    stack.push_back({callee, true});
    for (Function *function : callee->functions)
      for (Callee *next : function->callees)
        stack.push_back({next, false});
  }
  return order;
}

void Program::keepNeededWrappers() {
  for (auto &[outer, inner, references] : wrappers) {
    if (outer->op.getFunctionType() == inner->op.getFunctionType() &&
        llvm::hasNItems(outer->op.front(), 2))
      continue;
    SymbolTable &table = symbols.getSymbolTable(inner->op->getParentOp());
    std::string name = inner->op.getName().str();
    do
      name += "_body";
    while (table.lookup(name));
    table.remove(inner->op);
    SymbolTable::setSymbolName(inner->op, name);
    SymbolTable::setSymbolVisibility(inner->op,
                                     SymbolTable::Visibility::Private);
    inner->op->removeAttr("llvm.emit_c_interface");
    table.insert(inner->op);
    table.insert(outer->op, inner->op->getIterator());
    auto reference = FlatSymbolRefAttr::get(inner->op.getContext(), name);
    for (Operation *op : references)
      op->setAttr(getReferenceName(op), reference);
  }
}

} // namespace tenure
