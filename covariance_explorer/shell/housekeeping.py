"""Work at the server's start, and every few seconds after it."""

import gc
import ipaddress
import socket

import psutil
import streamlit as st
from threadpoolctl import threadpool_limits

from covariance_explorer.live.server import assets, compressed
from covariance_explorer.shell import internals, keeping
from covariance_explorer.shell.visit import visits


def start() -> None:
    internals.keep_uploads_in_memory()
    threadpool_limits(1, "blas")  # on matrices this small, its threads only take the cores from other users
    for name in assets():
        compressed(name)
    gc.collect()
    gc.freeze()  # later collections skip everything that was imported
    gc.set_threshold(20_000)  # a frame makes thousands of short-lived dicts
    for address in network_addresses():
        print(f"  Others on this network can open: {address}", flush=True)


def sweep() -> None:
    for visit in visits():
        if internals.is_connected(visit.streamlit_id):
            keeping.seen(visit.session)
    keeping.expire()
    gc.collect()  # in place of Streamlit's collection after every rerun


def network_addresses() -> list[str]:
    """From this machine's own interfaces. Streamlit would ask another host, so its own way is switched off."""
    if st.get_option("server.address") not in (None, "", "0.0.0.0", "::"):
        return []
    hosts = [one.address for found in psutil.net_if_addrs().values() for one in found if one.family == socket.AF_INET]
    scheme, prefix = "https" if st.get_option("server.sslCertFile") else "http", st.get_option("server.baseUrlPath")
    usable = [host for host in hosts if not (ipaddress.ip_address(host).is_loopback or host.startswith("169.254."))]
    return [f"{scheme}://{host}:{st.get_option('server.port')}/{prefix.strip('/')}".rstrip("/") for host in usable]
