/* The graph target only lowers kernels, so this is never compiled. */
