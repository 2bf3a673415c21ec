"""Data to candidate values: readers, WAR, forecasts, team abilities and shooter multipliers."""
