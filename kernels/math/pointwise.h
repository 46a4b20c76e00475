// The family of short formulas that fit no other.
#pragma once

#include "kernels/math/blend.h"
#include "kernels/math/euclid.h"
#include "kernels/math/fill.h"
#include "kernels/math/predicates.h"
