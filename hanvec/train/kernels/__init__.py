"""What the trainers' kernels share: compilation, SIMD, random numbers, and threads in lockstep."""
