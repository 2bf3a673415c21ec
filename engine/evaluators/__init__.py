"""Ways to judge a roster other than by WAR: each is a statistical tool that works on any table."""
