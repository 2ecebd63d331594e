"""Two translators on many sentences. The page itself is the script pages/compare.py."""
