"""Get the report for each Spec, from the cache or by running its kind.

A `Task` is one Spec with a request for how much of its report is needed. The `Runner` looks in the
`Cache`, and gives the rest to a `WorkerPool`, or to a Dask `cluster`. An `AnalysisOutcome` merges a
sweep's reports into one set of figures, with the swept names as further axes.
A *dip* is a step of a sweep that goes against the rest.
"""
