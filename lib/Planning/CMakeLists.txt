tenure_library(Planning PASSES
  SOURCES
    Alternate.cpp
    Arena.cpp
    Calls.cpp
    Carried.cpp
    DeadBuffers.cpp
    EntryCondition.cpp
    Grouping.cpp
    GuardedOutput.cpp
    Hoist.cpp
    InPlace.cpp
    Interference.cpp
    Packing.cpp
    PlanMemory.cpp
    Pressure.cpp
    Profile.cpp
    Reuse.cpp
    ShortenLives.cpp
    Sizes.cpp
    Stack.cpp
    Storage.cpp
    Temporaries.cpp
    Timeline.cpp
    UpdateInPlace.cpp
    Uses.cpp
  LINK TenureAnalysis TenureReport)
