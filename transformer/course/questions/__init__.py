"""Questions made from the current run. Each function asks one, or none if the model or the sentence allows none."""
