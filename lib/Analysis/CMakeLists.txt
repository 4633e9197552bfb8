tenure_library(Analysis
  SOURCES
    AddressRange.cpp
    Addresses.cpp
    BufferFlow.cpp
    Completion.cpp
    Effects.cpp
    FlowGraph.cpp
    Junctions.cpp
    Lifetimes.cpp
    OpRules.cpp
    Overlap.cpp
    ReleasePoints.cpp
    Roots.cpp
    TrivialLanes.cpp
  LINK TenureDialect)
