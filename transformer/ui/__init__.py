"""The Streamlit side of the app: the shell, links, caches, and the sections of each page."""
