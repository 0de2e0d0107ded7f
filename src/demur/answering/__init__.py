"""The one path of a question: request, passages, candidates, scores, answers."""
