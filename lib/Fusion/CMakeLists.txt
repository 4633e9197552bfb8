tenure_library(Fusion PASSES
  SOURCES
    Arguments.cpp
    Contract.cpp
    Fuse.cpp
    Graph.cpp
    Inline.cpp
    InlineCost.cpp
    Merge.cpp
    MergeCost.cpp
    Versions.cpp
  LINK TenurePolyhedral TenureReport)
