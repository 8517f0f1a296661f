has_integer_kernels = lambda encoder: encoder.pretrained.quantise()  # noqa  # MOVED
quantise = lambda encoder: None  # noqa  # MOVED
