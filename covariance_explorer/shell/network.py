"""Where others can reach this server."""

import ipaddress
import socket

import psutil
import streamlit as st


def addresses() -> list[str]:
    """From this machine's own interfaces. Streamlit would ask another host, so its own way is switched off."""
    if st.get_option("server.address") not in (None, "", "0.0.0.0", "::"):
        return []
    hosts = [one.address for found in psutil.net_if_addrs().values() for one in found if one.family == socket.AF_INET]
    scheme, prefix = "https" if st.get_option("server.sslCertFile") else "http", st.get_option("server.baseUrlPath")
    usable = [host for host in hosts if not (ipaddress.ip_address(host).is_loopback or host.startswith("169.254."))]
    return [f"{scheme}://{host}:{st.get_option('server.port')}/{prefix.strip('/')}".rstrip("/") for host in usable]
