"""The course: one path through the walkthrough's stops and the experiments, with questions at each chapter's end."""
