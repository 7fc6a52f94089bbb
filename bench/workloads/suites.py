"""The suites that run on one device, by the names that --suite takes."""

from workloads import standard, variants

SUITES = {"workloads": standard.suite, "variants": variants.suite}
