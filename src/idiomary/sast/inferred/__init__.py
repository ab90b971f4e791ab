"""Resolution for languages in which any name may hold anything, so that types have to be inferred."""
