"""From a reading to a confidence, and from labelled answers to certified thresholds."""
