from .results import Backtest as Backtest
from .run import backtest as backtest
