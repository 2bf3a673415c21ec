"""Hockey: expected goals, shooter multipliers, and forecasts of skaters and goalies.

A season goes by the year in which it starts.
"""
