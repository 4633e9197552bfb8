#include "tenure/Dialect/OwnershipInterface.h"

#include "tenure/Dialect/OwnershipInterface.cpp.inc"
