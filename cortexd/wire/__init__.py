"""The objects that the socket returns. `cortex --json` prints them, and `Client` returns them.

Fields are only ever added. Times are ISO 8601 with the local offset.
"""

from cortexd.wire.about import *
from cortexd.wire.common import *
from cortexd.wire.context import *
from cortexd.wire.daemon import *
from cortexd.wire.dmn import *
from cortexd.wire.drawers import *
from cortexd.wire.evolution import *
from cortexd.wire.facts import *
from cortexd.wire.guards import *
from cortexd.wire.history import *
from cortexd.wire.identity import *
from cortexd.wire.memories import *
from cortexd.wire.overview import *
from cortexd.wire.review import *
from cortexd.wire.search import *
from cortexd.wire.sources import *
from cortexd.wire.sync import *
from cortexd.wire.team import *
from cortexd.wire.transfer import *
from cortexd.wire.wings import *
