// The family of the circular functions and their inverses.
#pragma once

#include "kernels/math/inverse_trig.h"
#include "kernels/math/trig.h"
