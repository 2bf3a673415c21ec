from .api import InfeasibleError as InfeasibleError
from .api import InputError as InputError
