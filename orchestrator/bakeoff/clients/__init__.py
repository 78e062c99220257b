"""Ollama's and OpenAI's wire formats, and the one stopwatch."""
