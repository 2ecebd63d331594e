"""What the browser draws, as plain data, and the scripts that draw it. Free of Streamlit."""
