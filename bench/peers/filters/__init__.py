"""The peers' functions for the jobs in bench/filters.py, in modules named as the peers' own are.

A function takes the job's `Filter`, then the inputs, then for an image `out`. With `longer` set,
it does the one further operation too. NPP's are in native/npp_filters.c.
"""
