// Formulas are inlined into their loops and kernels. That is wasted on a long one that several
// places call: it takes longer to compile, and saves next to nothing.
#pragma once

// Keeps one copy of a function, with all that it calls inlined into it.
#define LANEWISE_OUTLINED __attribute__((noinline, flatten))
