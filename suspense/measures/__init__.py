"""Arrays to numbers: what states, forecasts and a path of points say about a story."""
