"""From passages to spans: tokens, windows, the runtime and decoding."""
