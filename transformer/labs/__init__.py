"""The experiments behind the pages: tensors in, tensors or DataFrames out. Free of Streamlit."""
