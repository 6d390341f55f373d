"""Work at the server's start, and every few seconds after it."""

import gc

from threadpoolctl import threadpool_limits

from covariance_explorer.live.server import assets, compressed
from covariance_explorer.shell import budget, internals, keeping, network
from covariance_explorer.shell.visit import visits

OBJECTS_PER_COLLECTION = 20_000  # a frame makes thousands of short-lived dicts


def start() -> None:
    internals.keep_uploads_in_memory()
    threadpool_limits(1, "blas")  # on matrices this small, its threads only take the cores from other users
    for name in assets():
        compressed(name)
    gc.collect()
    gc.freeze()  # later collections skip everything that was imported
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    for address in network.addresses():
        print(f"  Others on this network can open: {address}", flush=True)


def sweep() -> None:
    for visit in visits():
        if internals.is_connected(visit.streamlit_id):
            keeping.seen(visit.session)
    keeping.expire()
    budget.release()  # in place of Streamlit's collection after every rerun
    budget.make_room(0)  # small jobs ask for no room, but what they leave behind adds up
