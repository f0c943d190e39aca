"""Keep private text out of the model: `forget`, `redact` and `min_documents`."""
