"""Resolution for languages that declare their types. `notation` says what a language writes for it."""
