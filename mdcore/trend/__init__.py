"""Stage 4: the slowly changing picture. `estimator.TrendEstimator` is the way in."""
