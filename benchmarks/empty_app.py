"""The yardstick: a rerun that does nothing, with torch imported and the app's own settings."""

import streamlit as st
import torch  # noqa: F401

st.session_state["runs"] = st.session_state.get("runs", 0) + 1
st.button("Rerun")
st.text(f"run {st.session_state['runs']}")
