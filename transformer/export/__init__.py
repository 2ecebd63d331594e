"""What can be taken away from the app: saved HTML, worksheets, and tables for a notebook."""
