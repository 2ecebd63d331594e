"""A page of your own. Try it with `glass-transformer --pages examples/pages`."""

import pandas as pd
import streamlit as st

import transformer

trace = transformer.current()  # the visitor's sentence and model
steps = [name for name in trace if name.endswith("self_attention.weights")]
step = st.selectbox("Attention", steps)
strongest = trace[step][0].amax(dim=-1).mean(dim=-1)  # for each head, the mean of its rows' largest weights

st.bar_chart(pd.Series(strongest.tolist()), x_label="Head", y_label="Largest weight", height=200)
transformer.show("walkthrough", step=step, head=int(strongest.argmax()), tour=False)
