"""Scenario files to problems; runs, sweeps, the free-agency ledger and backtests."""
