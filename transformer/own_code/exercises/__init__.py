"""Write it yourself: the student writes eight functions, and they then run the real model. Start at `workbook.py`."""
