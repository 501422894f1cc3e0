"""`cortex serve`: the REST routes and the portal, both clients of the socket."""
