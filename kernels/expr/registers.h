// Prepares a pass for a back end that works on tiles.
#pragma once

#include "kernels/expr/program.h"

namespace lanewise::expr {

// Finds the chains, then gives each instruction its tile register.
void AllocateRegisters(Pass& pass);

}  // namespace lanewise::expr
