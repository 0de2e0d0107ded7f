"""demur behind the interfaces of other tools."""
