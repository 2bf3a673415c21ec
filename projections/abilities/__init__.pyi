from .games import read_games as read_games
from .games import read_prior_means as read_prior_means
from .posterior import Abilities as Abilities
from .posterior import fit_abilities as fit_abilities
from .totals import WINS_PER_RUN as WINS_PER_RUN
from .totals import abilities_from_totals as abilities_from_totals
