#include "Codegen/Jit.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <dlfcn.h>

using namespace llvm;

namespace tenure {

Expected<Libraries> Libraries::load(StringRef folder,
                                    ArrayRef<std::string> extra) {
  std::vector<std::string> paths{(folder + "/libtenure_runtime.so").str()};
  append_range(paths, extra);
  paths.push_back((folder + "/libtenure_support.so").str());
  append_range(paths, ArrayRef<const char *>{"libmvec.so.1", "libm.so.6",
                                             "libgcc_s.so.1", "libc.so.6"});
  Libraries libraries;
  for (const std::string &path : paths) {
    void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (!handle)
      return createStringError("cannot load a library: %s", dlerror());
    libraries.handles.push_back(handle);
  }
  return libraries;
}

void *Libraries::find(StringRef name) const {
  if (void *address = interposed.lookup(name))
    return address;
  std::string terminated = name.str();
  // Each library also answers for libc, whose functions a preloaded allocator
  // may replace.
  void *ofLibc = dlsym(handles.back(), terminated.c_str());
  for (void *handle : handles)
    if (void *address = dlsym(handle, terminated.c_str()))
      return address == ofLibc ? dlsym(RTLD_DEFAULT, terminated.c_str())
                               : address;
  return nullptr;
}

namespace {
class LibrarySearch : public orc::DefinitionGenerator {
public:
  explicit LibrarySearch(Libraries libraries)
      : libraries(std::move(libraries)) {}

  Error tryToGenerate(orc::LookupState &, orc::LookupKind, orc::JITDylib &dylib,
                      orc::JITDylibLookupFlags,
                      const orc::SymbolLookupSet &wanted) override {
    orc::SymbolMap found;
    for (const auto &[name, flags] : wanted)
      if (void *address = libraries.find(*name))
        found[name] = {orc::ExecutorAddr::fromPtr(address),
                       JITSymbolFlags::Exported};
    if (found.empty())
      return Error::success();
    return dylib.define(orc::absoluteSymbols(std::move(found)));
  }

private:
  Libraries libraries;
};
} // namespace

Expected<Invoker *> loadObjects(std::vector<SmallString<0>> objects,
                                const Libraries &libraries) {
  Expected<std::unique_ptr<orc::LLJIT>> created = orc::LLJITBuilder().create();
  if (!created)
    return created.takeError();
  // Workers may run this code until the process ends.
  orc::LLJIT &jit = **created;
  BuryPointer(std::move(*created));

  jit.getMainJITDylib().addGenerator(
      std::make_unique<LibrarySearch>(libraries));
  for (SmallString<0> &object : objects)
    if (Error error =
            jit.addObjectFile(std::make_unique<SmallVectorMemoryBuffer>(
                std::move(object), /*RequiresNullTerminator=*/false)))
      return error;
  Expected<orc::ExecutorAddr> initialiser = jit.lookup(initialiserName);
  if (!initialiser)
    return initialiser.takeError();
  initialiser->toPtr<void()>()();
  Expected<orc::ExecutorAddr> address = jit.lookup(invokerName);
  if (!address)
    return address.takeError();
  return address->toPtr<Invoker>();
}

} // namespace tenure
