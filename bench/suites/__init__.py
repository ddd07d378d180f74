"""Each suite has a function `rows(run)`, which yields its rows for one device as they finish."""
