"""The suites that run on one device, by the names that --suite takes."""

from workloads import numerics, standard, variants

SUITES = {"workloads": standard.suite, "variants": variants.suite, "numerics": numerics.suite}
