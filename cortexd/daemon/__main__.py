"""`python -m cortexd.daemon`, which is how a client starts the daemon of its own installation."""

from cortexd.daemon.main import main

main()
