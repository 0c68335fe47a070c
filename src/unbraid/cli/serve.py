"""`unbraid serve`"""

from unbraid.errors import needs_extra
from unbraid.service.settings import Settings


def serve(*, settings: Settings | None = None) -> None:
    """Run the HTTP service and its page."""
    with needs_extra("serve"):
        from unbraid.service import server
    server.serve(settings or Settings())
