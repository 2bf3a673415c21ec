from engine.errors import InfeasibleError, InputError

__all__ = ["InfeasibleError", "InputError"]
