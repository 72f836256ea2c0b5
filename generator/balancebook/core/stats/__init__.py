"""All the statistics: distributions, intervals, and tests of whether a gap is more than luck.

A `Distribution` holds the weights of a number's outcomes, and gives its mean, percentiles and
chances. An *estimate* is a simulated Value, which always carries a 95% *interval*. `intervals`,
`samples` and `batch_means` make estimates. `significance` has the one rule for whether a figure
really changed, and `goodness_of_fit` tests logged plays against a model's prediction.

A cached `check` must not load NumPy, so only `samples` and `batch_means` import it at the top.
"""
