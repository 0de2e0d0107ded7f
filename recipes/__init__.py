"""How the shipped readers are made. Nothing here is installed."""
