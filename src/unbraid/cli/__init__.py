"""The `unbraid` command. Each subcommand is a thin module, imported only when it runs."""

from unbraid.cli.app import main

__all__ = ["main"]
