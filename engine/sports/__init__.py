"""Each sport as data: positions, slots, playing-time supply and money rules."""
