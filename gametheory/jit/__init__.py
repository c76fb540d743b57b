"""What the compiled code shares: the kernel decorator, SIMD lanes and threads."""
