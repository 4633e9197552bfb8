tenure_library(Codegen PASSES
  SOURCES
    BoundStack.cpp Checks.cpp Compile.cpp CoroutineFrames.cpp Entry.cpp
    ExpandOps.cpp InlineMath.cpp Jit.cpp
    LargeConstants.cpp Link.cpp LowerCopies.cpp LowerMath.cpp Outline.cpp
    Target.cpp ToLLVM.cpp
  LINK TenureAnalysis)
