tenure_library(Schedule PASSES
  SOURCES
    Chunks.cpp
    Coalesce.cpp
    Cycles.cpp
    DeclaredLoops.cpp
    Distribute.cpp
    Guards.cpp
    Kernel.cpp
    Legality.cpp
    Pack.cpp
    Prefetch.cpp
    Promote.cpp
    Remarks.cpp
    Runs.cpp
    Schedule.cpp
    Search.cpp
    Shuffles.cpp
    Skew.cpp
    Threads.cpp
    Tile.cpp
    TileEmitter.cpp
    TileReductions.cpp
    TileStatements.cpp
    Windows.cpp
  LINK TenureFusion)
