// The logarithm of the gamma function, and its derivatives.
#pragma once

#include "kernels/math/digamma.h"
#include "kernels/math/log_gamma.h"
#include "kernels/math/polygamma.h"
