tenure_library(Check PASSES
  SOURCES
    Buffers.cpp
    Calls.cpp
    Check.cpp
    Control.cpp
    Deaths.cpp
    Findings.cpp
    Scalars.cpp
    State.cpp
    Tasks.cpp
  LINK TenureAnalysis)
