"""A student's answers travel to the teacher as text. The browser writes it, and the teachers' page reads it."""
