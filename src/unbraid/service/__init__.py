"""The HTTP service and its page. `server`, `app`, `routes` and `guard` need the `serve` extra."""
