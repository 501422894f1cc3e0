"""What a palace has in common with the others of its daemon. The defaults are those of one that is alone."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
